"""The native loop: handlers that LLVM builds once for each machine, and the stacks they run on."""

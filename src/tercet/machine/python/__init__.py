"""The Python loop. It needs no LLVM, and runs short scripts."""

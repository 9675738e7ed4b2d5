"""The prompt: `loop` runs entries, which come from `terminal` or from a pipe."""

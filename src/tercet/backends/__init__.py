"""Back ends: each turns the IR into something callable, and none knows a language."""

"""From a tree to IR."""

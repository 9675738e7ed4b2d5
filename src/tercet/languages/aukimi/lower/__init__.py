"""From the tree and its resolved names to the IR."""

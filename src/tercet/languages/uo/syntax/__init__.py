"""From text to a tree: tokens, the parser and included files."""

"""The language server. It compiles scripts and reads what they include; it never runs anything."""

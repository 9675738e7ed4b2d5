"""Tools for authors. They read the compiler's own diagnostics, index of symbols and IR."""

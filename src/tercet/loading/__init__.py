"""From files to a compiled module: folders, decoding and compiling."""

"""Between a script and its host: signatures, conversion, exposed objects and callbacks."""

"""Source text and what is said about it, with the helpers that the parsers share."""

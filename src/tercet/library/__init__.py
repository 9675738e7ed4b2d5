"""What the languages' libraries share: declarations, metered text, searching, sorting and JSON."""

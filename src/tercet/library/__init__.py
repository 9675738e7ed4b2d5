"""What the languages' libraries share: declarations, metered text, searching and sorting."""

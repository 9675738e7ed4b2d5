"""What the languages' libraries share: metered text, searching and sorting."""

"""What the names and types of a program stand for."""

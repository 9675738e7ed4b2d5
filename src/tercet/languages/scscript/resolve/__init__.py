"""What each name of a program stands for."""

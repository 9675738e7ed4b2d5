"""Compiles hot functions for what the native loop has seen them do."""

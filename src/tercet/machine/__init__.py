"""Runs the IR: as instructions in the Python loop or the native loop, and as optimised code."""

"""Finds a script's tests, runs each in a fresh script, and words what came of them."""

"""The values of a running script, and the primitives that work on them."""

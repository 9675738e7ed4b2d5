"""Values, and the primitives that work on them."""

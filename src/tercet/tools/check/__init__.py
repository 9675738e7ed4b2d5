"""The checker: all that the compiler says of a program, and what its index and its IR show."""

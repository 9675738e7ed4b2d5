"""What the code of a `uo` program does when it runs: values, operators, calls and scheduling."""

"""What a running script stands on: values, errors, primitives, tasks and their requests."""

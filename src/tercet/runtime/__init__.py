"""What a running script stands on: values, errors, primitives, the meter and tasks."""

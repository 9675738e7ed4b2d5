"""The Python interface: engines, scripts, their scheduler and their limits."""

"""Tercet: a scripting engine that Python programs embed."""

"""All that needs pygame. Call `outlet.require_pygame` before importing any of it."""

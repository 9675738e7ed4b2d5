"""Shares a thread among tasks: the run loop, the clock, the limits and asyncio."""

"""The worlds that Tercet ships for its scripts, written on the public interface alone."""

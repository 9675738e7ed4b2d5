"""All that tells `injection` from `uo`."""

from typing import NamedTuple


class Dialect(NamedTuple):
    old_spelling: bool = False
    """Dots stand anywhere in a name, a string may wrap, `else if` goes on with a chain, and the
    keywords that came later are names wherever they can be."""
    forgiving: bool = False
    """A fault spoils only its own procedure, an unknown name fails when it is reached, and the
    last definition of a name wins."""
    text_serials: bool = False
    """Text that spells a number may be ordered and tested like that number."""
    lenient: bool = False
    """Surplus arguments are dropped, a block need not be closed, an element that was never stored
    is 0, and the oldest built-ins take values of any kind."""


MODERN = Dialect()
OLD = Dialect(old_spelling=True, forgiving=True, text_serials=True, lenient=True)

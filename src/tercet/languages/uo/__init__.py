"""ClassicUO Basic, and Injection, its older spelling.

`syntax` parses, `resolve` binds the names and reports mistakes, and `lower` writes the IR, which
applies the primitives of `values` and `library`.
"""

from tercet.languages.uo.language import Basic, Injection
from tercet.runtime.primitive import stand_for_numbers

stand_for_numbers(__name__, {True: 1, False: 0})
UO = Basic()
INJECTION = Injection()

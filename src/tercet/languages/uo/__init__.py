"""ClassicUO Basic, and Injection, its older spelling.

`syntax` parses, `resolving` binds the names and reports mistakes, and `lowering` writes the IR,
which applies the primitives of `runtime` and `library`.
"""

from tercet.languages.uo.language import Basic, Injection

UO = Basic()
INJECTION = Injection()

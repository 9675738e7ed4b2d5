"""Finding every use of a name, and changing it only if the program still means the same."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache

from tercet.source.symbols import Reference, Symbol
from tercet.source.text import Source, Span
from tercet.tools.check.files import path_of
from tercet.tools.check.fixing import Edit, edited
from tercet.tools.check.lines import holds
from tercet.tools.check.pieces import pieces
from tercet.tools.check.program import Checked
from tercet.tools.lsp.names import MEMBER_KINDS, WORD, occurrences
from tercet.tools.lsp.objections import objection
from tercet.tools.lsp.workspace import Workspace

_NAMING_TRAPS = ("local-copy", "hidden-procedure", "constant-assigned")


class RenameError(Exception):
    """Why the name has to stay as it is."""


def uses(workspace: Workspace, programs: Iterable[Checked], symbol: Symbol) -> list[Reference]:
    """Return each place where the symbol stands, in any of the programs, in order."""
    name_of = cache(workspace.name_of)

    def identity(each: Symbol) -> Hashable:
        if each.span is None:
            return each.name, each.signature
        return name_of(each.span.source), each.span.start

    wanted = identity(symbol)
    found: dict[tuple[str, int], Reference] = {}
    for program in programs:
        for each in occurrences(program):
            if each.symbol.name == symbol.name and identity(each.symbol) == wanted:
                found.setdefault((name_of(each.span.source), each.span.start), each)
    return [found[place] for place in sorted(found)]


def require_own(symbol: Symbol, workspace: Workspace) -> None:
    if symbol.span is None or workspace.uri_of(symbol.span.source) is None:
        raise RenameError(f"`{symbol.name}` belongs to the library or to the host")


def renamed(
    workspace: Workspace, programs: Sequence[Checked], symbol: Symbol, name: str
) -> list[Span]:
    """Return the spans to replace by `name`, or raise `RenameError`."""
    require_own(symbol, workspace)
    language = programs[0].setup.language
    kinds = [piece.kind for piece in pieces(Source("", name), language) if piece.text.strip()]
    if not WORD.fullmatch(name) or kinds != ["name"]:
        raise RenameError(f"`{name}` cannot be a name in {language.name}")
    spans = [each.span for each in uses(workspace, programs, symbol)]
    edits = defaultdict(list)
    sources = {}
    for span in spans:
        file = workspace.name_of(span.source)
        sources[file] = span.source
        edits[file].append(Edit(span.start, span.end, name))
    texts = {file: edited(source.text, edits[file]) for file, source in sources.items()}
    for program in programs:
        # A file that two programs share has a symbol in each.
        own = next((each.symbol for each in uses(workspace, [program], symbol)), symbol)
        if reason := objection(program, own, name):
            raise RenameError(reason)
        if doubt := next(_doubts(program, own, symbol.name), None):
            raise RenameError(f"Cannot tell whether the `{doubt.text}` at {doubt} is this one")
        if symbol.kind in MEMBER_KINDS and (doubt := next(_doubts(program, own, name), None)):
            raise RenameError(f"The `{doubt.text}` at {doubt} could come to mean this one")
        main = program.source
        source = Source(main.name, texts.get(main.name, main.text))
        after = workspace.compile(source, program.setup, texts)
        if _errors(after) - _errors(program) or _bindings(after) != _bindings(program):
            raise RenameError(f"`{name}` would clash with another name, or change what this means")
    return spans


def _doubts(program: Checked, symbol: Symbol, spelling: str) -> Iterator[Span]:
    """Yield each like word that the index lacks, and that may yet mean the symbol."""
    language = program.setup.language
    known = {(each.span.source, each.span.start) for each in occurrences(program)}
    for source in {source for source, _ in known if source is program.source or path_of(source)}:
        names = (piece for piece in pieces(source, language) if piece.kind == "name")
        for word in (w for name in names for w in WORD.finditer(source.text, name.start, name.end)):
            alike = language.fold(word[0]) == language.fold(spelling)
            if alike and (source, word.start()) not in known:
                span = Span(source, *word.span())
                if _may_mean(span, symbol, failed=program.failed):
                    yield span


def _may_mean(word: Span, symbol: Symbol, *, failed: bool) -> bool:
    """Members and named arguments may be matched at run time, and a faulty line may hold any."""
    text = word.source.text
    if symbol.kind in MEMBER_KINDS and text.endswith(".", 0, word.start):
        return True
    if symbol.kind == "parameter" and text.startswith(":=", word.end):
        return True
    return failed and (symbol.scope is None or holds(symbol.scope, word))


def _errors(program: Checked) -> Counter[str]:
    return Counter(
        found.code
        for found in program.compilation.diagnostics
        if found.severity == "error" or found.code in _NAMING_TRAPS
    )


def _bindings(program: Checked) -> list[int]:
    """Return which of the names, in the order of the text, mean the same thing."""
    places = sorted(occurrences(program), key=lambda each: (each.span.source.name, each.span.start))
    numbers: dict[Symbol, int] = {}
    return [numbers.setdefault(each.symbol, len(numbers)) for each in places]

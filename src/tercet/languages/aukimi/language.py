"""aukimi BASIC as the engine sees it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from tercet.ir.ops import Function, Module
from tercet.languages.aukimi.driver import AukimiDriver
from tercet.languages.aukimi.library import COMMANDS, METHODS
from tercet.languages.aukimi.lower.program import compile_program
from tercet.languages.aukimi.lower.targets import SPRITE_FIELDS
from tercet.languages.aukimi.outline import TOP_LEVEL
from tercet.languages.aukimi.resolve.records import TYPE_SYMBOLS
from tercet.languages.aukimi.syntax import lexer
from tercet.languages.aukimi.syntax.constants import PREDEFINED
from tercet.languages.aukimi.syntax.directives import DIRECTIVES
from tercet.languages.aukimi.syntax.parser import parse
from tercet.languages.aukimi.values import places
from tercet.languages.aukimi.values.chains import in_order
from tercet.languages.aukimi.values.objects import Array, List, Map, Struct
from tercet.languages.aukimi.values.text import text_of
from tercet.languages.aukimi.values.types import BUILT_IN, SPRITE
from tercet.languages.contract import HOSTS_MEMBER, Context, Driver, EntryPoint, Language
from tercet.runtime.errors import Fault
from tercet.runtime.instance import Instance
from tercet.runtime.kinds import STR
from tercet.runtime.task import Task
from tercet.source.scanner import Scanner, Token
from tercet.source.symbols import Symbol
from tercet.source.text import Source

if TYPE_CHECKING:
    from tercet.languages.prompting import Prompt
    from tercet.runtime.stored import Stored
    from tercet.source.layout import Layout

_CONSTANT_DOCS = {
    "true": "1, as a comparison that holds gives.",
    "false": "0, as a comparison that fails gives.",
    "pi": "The ratio of a circle's circumference to its diameter.",
}
_SPECIMEN = """
TYPE Inner
  x AS float
ENDTYPE
TYPE Loose
  x
ENDTYPE
TYPE Outer
  typed {as_type}
  untyped
ENDTYPE
FUNCTION touch(place REF {as_type})
  place = place
ENDFUNCTION
FUNCTION pass(items REF {as_type}[])
ENDFUNCTION items
FUNCTION use(anything, record AS Outer)
  LOCAL plain AS Inner
  DIM typed[1] {as_type}
  DIM untyped[1]
  grid {as_type}[][]
  NewMap table()
  loose AS Loose[]
  loose.insertSorted(anything)
  LOCAL one {as_type}
  one = anything
  typed = pass(anything)
  plain = plain
  typed[0] = typed[typed.length]
  untyped[0] = untyped[untyped.length]
  anything[0] = anything[1]
  grid[0] = anything
  grid.insert(anything)
  grid.insert(anything, 0)
  typed.insert(one, 0)
  untyped.insert(one, 0)
  typed.insertSorted(one)
  untyped.insertSorted(one)
  typed.length = 0
  untyped.length = 0
  typed.insert(anything)
  untyped.insert(anything)
  record.typed = record.untyped
  record.untyped = anything
  touch(typed[0])
  touch(anything[0])
  touch(record.typed)
  touch(anything.untyped)
ENDFUNCTION
"""


class Aukimi(Language):
    name = "aukimi"
    numbers = None
    nothing = None
    plain = STR
    token_classes: ClassVar[Mapping[str, str]] = {
        "number": "number", "bits": "number", "text": "string", "open comment": "comment",
        "directive": "directive",
    }  # fmt: skip

    def fold(self, name: str) -> str:
        return lexer.function_key(name)

    def compile(self, context: Context) -> Module:
        return compile_program(context)

    def specimens(self) -> Iterator[str]:
        distinct = {kind: name for name, kind in BUILT_IN.items()}
        yield from (
            _SPECIMEN.format(as_type=f"AS {name}") for name in (*distinct.values(), "Inner")
        )
        yield f"FUNCTION Use(x)\nx.{HOSTS_MEMBER} = x.{HOSTS_MEMBER}\nENDFUNCTION"

    def driver(self, instance: Instance) -> Driver:
        return AukimiDriver(instance)

    def stored(self) -> "Stored":
        from tercet.languages.aukimi.stored import STORED

        return STORED

    def entry_points(self, module: Module) -> Iterator[EntryPoint]:
        functions = {function.key: function for function in module.functions}
        for versions in module.info.functions.values():
            yield from (EntryPoint(v.name, functions[v.key], v.required) for v in versions)

    def top_levels(self, module: Module) -> list[Function]:
        return [function for function in module.functions if function.key == TOP_LEVEL]

    def to_host(self, task: Task, value: Any) -> Any:
        if type(value) is float:
            return int(value) if value.is_integer() else value
        if type(value) is Array:
            task.allocate_elements(len(value))
            return list(value)
        if isinstance(value, Struct):
            return {field.name: getattr(value, field.slot) for field in value.type.fields.values()}
        if type(value) is List:
            task.allocate_elements(value.size)
            return [item for _, item in in_order(task, value)]
        if type(value) is Map:
            task.allocate_elements(3 * value.size)
            return {value.keys[slot]: item for slot, item in in_order(task, value)}
        return value

    def contents(self, task: Task, held: Any) -> Any:
        return places.peek(task, held)

    def store_through(self, task: Task, held: Any, value: Any) -> bool:
        if not isinstance(held, places.Link):
            return super().store_through(task, held, value)
        places.write(task, held, value)
        return True

    def from_host(self, task: Task, value: Any) -> Any:
        if isinstance(value, int):
            if value.bit_length() > 1023 or float(value) != value:
                raise Fault(
                    "The host gave an integer that a script's number cannot hold exactly",
                    "Numbers are exact up to 2 ^ 53; pass a larger one as text",
                )
            return float(value)
        if type(value) is dict and not all(type(key) is str for key in value):
            keys = [text_of(task, self.from_host(task, key)) for key in value]
            table = dict(zip(keys, value.values(), strict=True))
            if len(table) < len(value):
                raise Fault("The host gave a dict with two keys that are the same as text")
            return table
        return value

    def text(self, task: Task, value: Any) -> str:
        return text_of(task, value)

    def library(self) -> Iterable[Symbol]:
        for versions in (*COMMANDS.values(), *METHODS.values()):
            yield from (version.symbol for version in versions)
        for key in PREDEFINED:
            name, doc = key.upper(), _CONSTANT_DOCS[key]
            yield Symbol(name, "constant", signature=name, doc=doc, topic="Constants.")

    def keywords(self) -> Iterable[str]:
        words = (lexer.RESERVED, lexer.ALIASES, lexer.WORD_OPERATORS, lexer.CONTEXTUAL, DIRECTIVES)
        return [word for group in words for word in group]

    def scanner(self) -> Scanner:
        return lexer.SCANNER

    def tokens(self, source: Source) -> Iterator[Token]:
        return lexer.tokens(source)

    def parse(self, context: Context) -> object:
        return parse(context)

    def layout(self, source: Source) -> "Layout":
        from tercet.languages.aukimi.syntax.layout import lay_out

        return lay_out(source)

    def types(self) -> Iterator[Symbol]:
        yield from TYPE_SYMBOLS.values()
        for name in SPRITE_FIELDS:
            yield Symbol(name, "field", parent=TYPE_SYMBOLS[SPRITE.name], signature=name)
        yield Symbol("length", "field", signature="length", doc="The last index of an array.")

    def hooks(self) -> Iterator[Symbol]:
        from tercet.languages.aukimi.resolve.lifecycle import describe_lifecycle

        return describe_lifecycle()

    def prompt(self) -> "Prompt":
        from tercet.languages.aukimi.prompt import AukimiPrompt

        return AukimiPrompt(self)

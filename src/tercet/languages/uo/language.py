"""What the engine sees of the two dialects."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from tercet.ir.ops import Function, Module
from tercet.languages.contract import HOSTS_MEMBER, Context, Driver, EntryPoint, Language
from tercet.languages.uo import library
from tercet.languages.uo.dialect import MODERN, OLD, Dialect
from tercet.languages.uo.driver import Runner
from tercet.languages.uo.library.table import METHODS
from tercet.languages.uo.lower import lower
from tercet.languages.uo.resolve import resolve
from tercet.languages.uo.resolve.names import SELECTORS
from tercet.languages.uo.resolve.session import TYPE_NAMES
from tercet.languages.uo.syntax import lexer
from tercet.languages.uo.syntax.files import parse
from tercet.languages.uo.syntax.lexer import CONTEXTUAL_KEYWORDS, KEYWORDS
from tercet.languages.uo.values import marshal
from tercet.languages.uo.values.objects import HOST_NULL, ClassInstance, Dictionary, Entry
from tercet.runtime.instance import Instance
from tercet.runtime.kinds import FLOAT
from tercet.runtime.task import Task
from tercet.source.scanner import Scanner, Token
from tercet.source.symbols import Symbol
from tercet.source.text import Source

if TYPE_CHECKING:
    from tercet.languages.prompting import Prompt
    from tercet.runtime.stored import Stored
    from tercet.source.layout import Layout

_FIELD_TYPES = ("Integer", "Boolean", "Double", "String", "Variant", "Part")
_SPECIMEN = """
Structure Part
  Public n As Integer
End Structure
Structure Plain
{fields}End Structure
Class Thing
{fields}  Public Link As Thing
  Public Function Work(a)
    Return a
  End Function
End Class
Sub Use(x)
  Dim held As Thing = New Thing()
  held = x
  x.Link = x
  x.Work(x)
  x.Add(x.Work(x))
{lines}End Sub
"""


class Basic(Language):
    name = "uo"
    depth_limit = 32
    numbers = (-(2**31), 2**31 - 1)
    nothing = None
    null = HOST_NULL
    plain = FLOAT
    dialect: ClassVar[Dialect] = MODERN
    token_classes: ClassVar[Mapping[str, str]] = {
        lexer.NUMBER: "number", lexer.STRING: "string", lexer.UNCLOSED: "string",
    }  # fmt: skip

    def fold(self, name: str) -> str:
        return name.lower()

    def compile(self, context: Context) -> Module:
        model = resolve(parse(context, self.dialect), context, self.dialect)
        return Module() if context.report.errors else lower(model, context, self.dialect)

    def specimens(self) -> Iterator[str]:
        fields = [f"  Public {name}Field As {name}\n" for name in _FIELD_TYPES]
        lines = [f"  x.{name}Field = x.{name}Field\n" for name in _FIELD_TYPES]
        for method in (each for table in METHODS.values() for each in table.values()):
            calls = (", ".join("x" * len(form.parameters)) for form in method.forms)
            lines += (f"  x.{method.name}({arguments})\n" for arguments in calls)
        yield _SPECIMEN.format(fields="".join(fields), lines="".join(lines))
        yield f"Sub Use(x)\n  x.{HOSTS_MEMBER} = x.{HOSTS_MEMBER}\nEnd Sub"
        # With no Structure in a program, `=` has a shorter way.
        yield "Function Same(x, y)\n  Return (x = y) + (x <> y)\nEnd Function"

    def driver(self, instance: Instance) -> Driver:
        return Runner(instance)

    def stored(self) -> "Stored":
        from tercet.languages.uo.stored import STORED

        return STORED

    def entry_points(self, module: Module) -> Iterator[EntryPoint]:
        functions = {function.key: function for function in module.functions}
        for each in module.info.procedures:
            required = sum(not p.optional and not p.rest for p in each.parameters)
            yield EntryPoint(each.name, functions[each.key], required)

    def top_levels(self, module: Module) -> list[Function]:
        return [each for each in module.functions if each.key == module.info.initialiser]

    def storage(self, value: Any) -> list[Any] | dict[Any, Any] | None:
        return value.table if type(value) is Dictionary else super().storage(value)

    def to_host(self, task: Task, value: Any) -> Any:
        return marshal.to_host(task, value)

    def members(self, task: Task, value: Any) -> Any:
        if isinstance(value, ClassInstance):
            pairs = zip(value.fields, value.slots, strict=True)
            return {field.name: getattr(value, slot) for field, slot in pairs}
        if type(value) is Entry:
            return {"Key": value.key, "Value": value.value}
        return marshal.to_host(task, value)

    def globals_seen_by(self, module: Module, function: Function) -> dict[str, str]:
        home = f"{function.name.partition('.')[0].lower()}."
        names = {each.name: key for key, each in module.info.variables.items()}
        return {n[len(home) :] if key.startswith(home) else n: key for n, key in names.items()}

    def from_host(self, task: Task, value: Any) -> Any:
        return marshal.from_host(task, value)

    def text(self, task: Task, value: Any) -> str:
        return marshal.printed(task, value)

    def library(self) -> Iterator[Symbol]:
        yield from library.symbols()
        for word in SELECTORS:
            doc = "Its own name as a String, for commands that take an object, a filter or a layer."
            yield Symbol(
                word, "constant", signature=f'{word} = "{word}"', doc=doc, topic="Selectors."
            )

    def keywords(self) -> list[str]:
        return [*KEYWORDS.values(), *CONTEXTUAL_KEYWORDS]

    def scanner(self) -> Scanner:
        return lexer.scanner(self.dialect.old_spelling)

    def tokens(self, source: Source) -> Iterator[Token]:
        return lexer.tokens(source, old_spelling=self.dialect.old_spelling)

    def parse(self, context: Context) -> object:
        return parse(context, self.dialect)

    def layout(self, source: Source) -> "Layout":
        from tercet.languages.uo.syntax.layout import lay_out

        return lay_out(source, self.dialect)

    def types(self) -> Iterator[Symbol]:
        return (Symbol(name, "type", signature=name) for name in TYPE_NAMES)

    def hooks(self) -> Iterator[Symbol]:
        yield Symbol("Main", "function", signature="Main()", doc="Runs when the file is run.")

    def prompt(self) -> "Prompt":
        from tercet.languages.uo.prompt import BasicPrompt

        return BasicPrompt(self, self.dialect)


class Injection(Basic):
    name = "injection"
    dialect = OLD

"""scScript as the engine sees it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from tercet.ir.ops import Function, Module
from tercet.languages.contract import Context, Driver, EntryPoint, Language
from tercet.languages.scscript import library
from tercet.languages.scscript.driver import ScriptDriver
from tercet.languages.scscript.lower import lower
from tercet.languages.scscript.resolve.resolver import Resolver
from tercet.languages.scscript.syntax.lexer import KEYWORDS, SCANNER
from tercet.languages.scscript.syntax.parser import parse
from tercet.languages.scscript.values.objects import INT_MAX, INT_MIN, all_held, held
from tercet.languages.scscript.values.printing import as_text
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.instance import Instance
from tercet.runtime.kinds import FLOAT, STR
from tercet.runtime.task import Task
from tercet.runtime.values import Cell
from tercet.source.scanner import Scanner, Token
from tercet.source.symbols import Symbol
from tercet.source.text import Source

if TYPE_CHECKING:
    from tercet.languages.prompting import Prompt
    from tercet.runtime.stored import Stored
    from tercet.source.layout import Layout


class ScScript(Language):
    name = "scscript"
    numbers = (INT_MIN, INT_MAX)
    nothing = 0
    plain = FLOAT | STR
    token_classes: ClassVar[Mapping[str, str]] = {
        "number": "number", "string": "string", "character": "string", "open comment": "comment",
    }  # fmt: skip

    def fold(self, name: str) -> str:
        return name

    def compile(self, context: Context) -> Module:
        body = parse(context.source, context.report)
        if context.symbols is None:
            resolver = Resolver(context)
        else:
            from tercet.languages.scscript.resolve.inspection import Inspector

            resolver = Inspector(context, context.symbols)
        return lower(context, body, resolver.script(body))

    def specimens(self) -> Iterator[str]:
        for key in ("k{}", "{}"):
            literals = (", ".join(f"{key.format(n)}: 0" for n in range(size)) for size in range(9))
            yield "".join(f"Var d{n} = {{{literal}}};" for n, literal in enumerate(literals))

    def driver(self, instance: Instance) -> Driver:
        return ScriptDriver(instance)

    def stored(self) -> "Stored":
        from tercet.languages.scscript.stored import STORED

        return STORED

    def entry_points(self, module: Module) -> Iterator[EntryPoint]:
        for function in module.functions:
            if function.info is not None and function.info.holder is not None:
                yield EntryPoint(function.info.holder, function, function.info.ins)

    def top_levels(self, module: Module) -> list[Function]:
        return [module.functions[at] for at in (module.info.top_level, *module.info.modules)]

    def globals_seen_by(self, module: Module, function: Function) -> dict[str, str]:
        files = (module.functions[at] for at in module.info.modules)
        prefix = next((each.key for each in files if each.span.source is function.span.source), "")
        named = (
            (key.removeprefix(prefix), key) for key in module.globals if key.startswith(prefix)
        )
        return {name: key for name, key in named if name.isidentifier()}

    def to_host(self, task: Task, value: Any) -> Any:
        if type(value) is list:
            return all_held(value)
        if isinstance(value, dict) and (
            type(value) is not dict or Cell in map(type, value.values())
        ):
            return {key: held(member) for key, member in value.items()}
        return value

    @compiled
    def from_host(self, task: Task, value: Any) -> Any:
        if type(value) is int and not (value >= INT_MIN and value <= INT_MAX):
            raise Fault("This integer does not fit an Int, which has 64 bits", "Pass it as a float")
        if type(value) is dict:
            for key in value:
                if type(key) is float:
                    raise Fault("A key must be a Str or an Int, not a float")
        return value

    def text(self, task: Task, value: Any) -> str:
        return as_text(task, value)

    def library(self) -> Iterable[Symbol]:
        return library.symbols()

    def keywords(self) -> Iterable[str]:
        return KEYWORDS

    def scanner(self) -> Scanner:
        return SCANNER

    def tokens(self, source: Source) -> Iterator[Token]:
        return SCANNER.tokens(source)

    def parse(self, context: Context) -> object:
        return parse(context.source, context.report)

    def layout(self, source: Source) -> "Layout":
        from tercet.languages.scscript.syntax.layout import lay_out

        return lay_out(source)

    def prompt(self) -> "Prompt":
        from tercet.languages.scscript.prompt import ScriptPrompt

        return ScriptPrompt(self)

"""How the values and the code that every language has are stored."""

from typing import TYPE_CHECKING, Any

from tercet.embed.program import Origin
from tercet.errors import LoadError, SaveError, UsageError
from tercet.library.fields import Cursor, Rule
from tercet.machine.executable import Executable
from tercet.runtime import stored
from tercet.runtime.code import Env
from tercet.runtime.errors import Fault
from tercet.runtime.stored import (
    COUNT,
    FLAG,
    OR_UNSET,
    TEXT,
    Form,
    Headed,
    Reader,
    Spec,
    Writer,
    optional,
    ref,
    require,
    row,
    series,
    table,
)
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES
from tercet.runtime.values import MISSING, Cell, Closure, closure_class
from tercet.source.text import Source

if TYPE_CHECKING:
    from tercet.embed.saving.graph import GraphReader

_ENV = ref(Env)
_CELLS = table(TEXT, ref(Cell))
_CAPTURES = table(TEXT, OR_UNSET)
_SUCCESSOR = optional(_ENV)
RAW_TEXT = stored.checked(
    Spec(lambda writer, text: writer.token(text), lambda reader: reader.token()),
    lambda text: type(text) is str,
)


def origin_spec(text: Spec) -> Spec:
    included = series(row(text, row(text, text)), tuple)
    return row(text, text, text, optional(text), included, make=Origin)


def code_for(reader: "GraphReader", origin: Origin, reloading: bool, limit: int | None) -> Any:
    try:
        program = reader.engine.program_from(origin, limit, reloading=reloading)
    except (LoadError, UsageError) as error:
        raise SaveError(f"The saved program does not load with this Api: {error}") from error
    reader.check_time()
    return program, reader.engine.use(program, reloading=reloading)


class _Code(Form):
    has_head = True
    _VERSION = optional(row(origin_spec(TEXT), FLAG))

    def head(self, writer: Writer, target: Any) -> None:
        current = target is writer.instance.env.code
        self._VERSION.write(writer, None if current else (target.origin, target.reloading))

    def make(self, reader: Any) -> Any:
        instance, version = reader.instance, self._VERSION.read(reader)
        if version is None:
            return instance.env.code
        origin, reloading = version
        require(origin.language == instance.language.name)
        code = code_for(reader, origin, reloading, instance.limits.source)[1]
        reader.pay(OBJECT_BYTES * sum(each.count_ops() for each in code.module.functions))
        return code


class _Globals(Headed):
    def write(self, writer: Writer, target: Any) -> None:
        _CELLS.write(writer, dict(zip(target.code.globals, target.cells, strict=True)))
        _SUCCESSOR.write(writer, target.successor)

    def fill(self, reader: Reader, target: Any) -> None:
        cells = _CELLS.read(reader)
        reader.pay(ELEMENT_BYTES * len(target.code.globals))
        target.cells = [cells.get(key) or Cell(MISSING) for key in target.code.globals]
        require(len({*map(id, target.cells)}) == len(target.cells))
        target.successor = _SUCCESSOR.read(reader)


def _captures(closure: Closure) -> list[str]:
    code: Any = closure.env.code
    names: list[str] = code.module.functions[closure.routine.index].captures
    return names


def _closure(reader: Reader, head: tuple[Any, str]) -> Closure:
    env, key = head
    routine = env.code.by_key[key]
    require(routine.shape >= 0)
    closure = closure_class(len(env.code.module.functions[routine.index].captures))()
    closure.env, closure.routine = env, routine
    return closure


class _Closures(Headed):
    def write(self, writer: Writer, target: Any) -> None:
        pairs = zip(_captures(target), target.slots, strict=True)
        _CAPTURES.write(writer, {name: getattr(target, slot) for name, slot in pairs})

    def fill(self, reader: Reader, target: Any) -> None:
        values = _CAPTURES.read(reader)
        for name, slot in zip(_captures(target), target.slots, strict=True):
            setattr(target, slot, values[name])


class _Errors(Form):
    def make(self, reader: Reader) -> Any:
        return Fault("")


class _Lists(Form):
    def write(self, writer: Writer, target: Any) -> None:
        writer.values(target)

    def fill(self, reader: Reader, target: Any) -> None:
        target += reader.values()


class _Dicts(Form):
    def write(self, writer: Writer, target: Any) -> None:
        stored.write_table(writer, target)

    def fill(self, reader: Reader, target: Any) -> None:
        target.update(reader.table())


def _text(reader: Reader, text: str) -> str:
    reader.pay(text.__sizeof__())
    return text


def _source(reader: Reader, head: tuple[str, str]) -> Source:
    reader.pay(len(head[1]) // 4)
    return Source(*head)


def _cursor(text: str, rule: Rule, number: int, start: int, count: int | None) -> Cursor:
    cursor = Cursor(text, rule)
    cursor.number, cursor.start, cursor.count = number, start, count
    return cursor


CURSORS = stored.checked(
    series(
        stored.via(
            row(TEXT, row(TEXT, FLAG, COUNT, make=Rule), COUNT, COUNT, optional(COUNT)),
            lambda it: (it.text, it.rule, it.number, it.start, it.count),
            lambda fields: _cursor(*fields),
        ),
        tuple,
    ),
    lambda cursors: len(cursors) <= 2,
)
"""They are only a cache, but what is in it decides some counts of steps."""

FORMS = [
    Headed("text", str, RAW_TEXT, str, _text),
    _Lists("list", list),
    _Dicts("dict", dict),
    Form("cell", Cell, value=OR_UNSET),
    _Code("code", Executable, inner=True),
    _Globals(
        "globals",
        Env,
        ref(Executable),
        lambda env: env.code,
        lambda _, code: Env(code, []),
        inner=True,
        check=stored.ending("successor"),
    ),
    _Closures("closure", Closure, row(_ENV, TEXT), lambda it: (it.env, it.routine.key), _closure),
    Headed("source", Source, row(TEXT, TEXT), lambda it: (it.name, it.text), _source, inner=True),
    _Errors("error", Fault, message=TEXT, hint=TEXT, frames=stored.TRACE),
]

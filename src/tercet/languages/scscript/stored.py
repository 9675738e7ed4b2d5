"""What an scScript script keeps in a save."""

from collections.abc import Iterator
from typing import Any

from tercet.errors import SaveError
from tercet.ir.ops import Constant
from tercet.languages.scscript import driver, library
from tercet.languages.scscript.library import arrays, system, tasks
from tercet.languages.scscript.resolve.outside import Outside
from tercet.languages.scscript.values import ordering
from tercet.languages.scscript.values.objects import Builtin, Granted, Job, Method, Namespace
from tercet.runtime import stored
from tercet.runtime.host import HostObject
from tercet.runtime.stored import (
    COUNT,
    TEXT,
    VALUE,
    VALUES,
    Form,
    Headed,
    Reader,
    Step,
    Stored,
    optional,
    ref,
)
from tercet.runtime.task import Task
from tercet.runtime.values import Cell
from tercet.source.text import clip

_JOB, _ARRAY = ref(Job), ref(list)


def _builtin(reader: Reader, path: str) -> Any:
    group, _, name = path.rpartition(".")
    stored.require(type(found := library.namespace(group)[name]) is Builtin)
    return found


def _path(value: Granted | Namespace) -> str:
    return value.name if isinstance(value, Namespace) else value.function.symbol.name


def _provided(reader: Reader, path: str) -> Any:
    """Prefer the program's own constant, since functions and dicts are compared by identity."""
    for value in _constants(reader):
        if _path(value) == path:
            return value
    found = Outside(reader.host).find(path)
    if found is None or not isinstance(found.value, Granted | Namespace):
        raise SaveError(f"The script holds `{clip(path, 80)}`, which this Api does not offer")
    return found.value


def _constants(reader: Reader) -> Iterator[Granted | Namespace]:
    blocks = (block for each in reader.instance.env.code.module.functions for block in each.blocks)
    found = [a.value for b in blocks for op in b.ops for a in op.args if type(a) is Constant]
    for value in found:
        if isinstance(value, Granted | Namespace):
            yield value
            found += value.values() if isinstance(value, Namespace) else ()


STORED = Stored(
    forms=[
        Headed("built-in", Builtin, TEXT, lambda each: each.declaration.path, _builtin),
        Headed("host function", Granted, TEXT, _path, _provided),
        Headed("names", Namespace, TEXT, _path, _provided),
        Form("method", Method, owner=ref(HostObject), name=TEXT),
        Form(
            "job",
            Job,
            check=stored.ending("joined"),
            task=ref(Task),
            result=VALUE,
            joined=optional(_JOB),
        ),
        Form(
            "merging",
            ordering.Merging,
            inner=True,
            before=VALUE,
            source=VALUES,
            merged=VALUES,
            width=COUNT,
            left=COUNT,
            middle=COUNT,
            right=COUNT,
            end=COUNT,
        ),
        stored.driver(driver.ScriptDriver),
    ],
    steps=[
        Step("top level", driver._keep_result),
        Step("try", system._succeeded, on_fault=system._failed),
        Step("sort key", arrays._add_key, (VALUE, VALUES, VALUES, _ARRAY)),
        Step("compared", ordering._answered, (ref(ordering.Merging),)),
        Step("sorted", arrays._store_all, (_ARRAY,)),
        Step("job", None, (_JOB, VALUE, stored.ARGUMENTS), first=tasks._run),
        Step("end of job", tasks._keep, (_JOB,)),
        Step("join", tasks._result_of, (_JOB,), cleanup=tasks._end_joining),
    ],
    state=ref(Cell),
    task_state=optional(_JOB),
)

"""`Throw`, and what `Catch` receives."""

from typing import Any

from tercet.languages.uo.values.objects import describe
from tercet.languages.uo.values.text import incoming, outgoing
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import NEVER, STR
from tercet.runtime.primitive import primitive
from tercet.runtime.task import Task


@primitive("uo.throw", returns=NEVER)
@compiled
def throw(task: Task, message: Any) -> None:
    if type(message) is not str:
        raise _not_text(message)
    raise Fault(message if message.isascii() else outgoing(task, message))


def _not_text(value: Any) -> Fault:
    return Fault(f"`Throw` needs a String, not {describe(value)}", "Write `Throw CStr(x)`.")


@primitive("uo.message_of", returns=STR)
@compiled
def message_of(task: Task, error: Fault) -> str:
    return error.message if error.message.isascii() else incoming(task, error.message)

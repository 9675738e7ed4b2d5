"""`Throw`, and what `Catch` receives."""

from typing import Any

from tercet.languages.uo.values.objects import describe
from tercet.languages.uo.values.text import incoming, outgoing
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import NEVER, STR
from tercet.runtime.primitive import primitive
from tercet.runtime.task import Task


@primitive("uo.throw", returns=NEVER)
def throw(task: Task, message: Any) -> None:
    if type(message) is not str:
        raise Fault(f"`Throw` needs a String, not {describe(message)}", "Write `Throw CStr(x)`.")
    raise Fault(outgoing(task, message))


@primitive("uo.message_of", returns=STR)
def message_of(task: Task, error: Fault) -> str:
    return incoming(task, error.message)

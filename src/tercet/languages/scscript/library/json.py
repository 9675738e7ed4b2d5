"""JSON text. Its `true`, `false` and `null` are `True`, `False` and `Null`."""

import math
import re
from typing import Any, ClassVar

from tercet.languages.scscript.library.group import A_STR, AN_INT, ANYTHING, Group
from tercet.languages.scscript.values import objects
from tercet.languages.scscript.values.objects import all_held, held
from tercet.library.json import Codec
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import STR, VALUE
from tercet.runtime.primitive import Held
from tercet.runtime.task import Task

GROUP = Group("Json")


class _ScriptCodec(Codec):
    least, greatest = objects.INT_MIN, objects.INT_MAX
    words: ClassVar = {True: True, False: False, None: None}
    escaped = re.compile(r'["\\\x00-\x1f\x7f\ud800-\udfff]')
    short_escapes: ClassVar = {**Codec.short_escapes, '"': r"\""}
    array, table = list, dict

    def exported(self, value: Any) -> Any:
        if type(value) is list:
            return all_held(value)
        if isinstance(value, dict):
            return {key: held(member) for key, member in value.items()}
        if value is not None and type(value) is not bool:
            raise Fault(f"JSON cannot hold {self.describe(value)}")
        return value

    def imported(self, task: Task, text: str) -> str:
        return text

    units = imported

    def number_text(self, number: float) -> str:
        return repr(number)

    def checked_number(self, number: float) -> float:
        if not math.isfinite(number):
            raise Fault(f"A number in JSON must be finite, not {number}")
        return number

    def describe(self, value: Any) -> str:
        return objects.describe(value)

    def bad_key(self, key: Any) -> Fault:
        message = f"A key in JSON must be a Str, not {self.describe(key)}"
        return Fault(message, "Convert it with `Sys.Str(k)`")


_CODEC = _ScriptCodec()


@GROUP.function("Parse(text)", A_STR, returns=VALUE)
def parse(task: Task, text: str) -> Any:
    """Give the value that strict JSON spells. A number with no point or exponent is an Int."""
    return _CODEC.parse(task, text, "The text")


@GROUP.function("Text(v, indented)", ANYTHING, AN_INT, returns=STR)
def write(task: Task, value: Held, indented: int) -> str:
    """Give a value as JSON, on one line unless `indented`."""
    return _CODEC.write(task, value, indented=indented != 0)

"""How uo's values stand for those of JSON."""

import re
from typing import Any, ClassVar

from tercet.languages.uo.values import lists, objects
from tercet.languages.uo.values.display import decimal_text, displayed
from tercet.languages.uo.values.objects import (
    JSON_FALSE,
    JSON_NULL,
    JSON_TRUE,
    Dictionary,
    JsonBoolean,
    List,
    describe,
)
from tercet.languages.uo.values.text import incoming, joined
from tercet.library.json import Codec
from tercet.library.text import chunks
from tercet.runtime.errors import Fault
from tercet.runtime.task import Task


class BasicCodec(Codec):
    least, greatest = objects.LEAST, objects.GREATEST
    words: ClassVar = {True: JSON_TRUE, False: JSON_FALSE, None: JSON_NULL}
    escaped = re.compile(r"""[^ -~]|["&'+<>\\`]""")
    array, table = List, Dictionary

    def exported(self, value: Any) -> Any:
        if type(value) is Dictionary:
            return value.table
        if type(value) is List:
            return lists.elements(value)
        if type(value) is list or type(value) is bool:
            return value
        if type(value) is JsonBoolean:
            return bool(value.flag)
        if type(value) is not objects.JsonNull:
            raise Fault(
                f"JSON cannot hold {describe(value)}",
                "Use `JsonNull()`." if value is None else "Copy what matters into a Dictionary.",
            )
        return None

    def imported(self, task: Task, text: str) -> str:
        return self.units(task, incoming(task, text))

    def units(self, task: Task, text: str) -> str:
        for piece in chunks(task, text):
            if displayed(piece) != joined(piece):
                raise Fault(f"JSON cannot hold half a surrogate pair, as in {describe(text)}")
        return text

    def number_text(self, number: float) -> str:
        return decimal_text(number)

    def describe(self, value: Any) -> str:
        return describe(value)

    def bad_key(self, key: Any) -> Fault:
        return Fault(f"A key in JSON must be a String, not {describe(key)}")

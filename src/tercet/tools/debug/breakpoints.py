"""Breakpoints, and the statements that they come to stand on."""

import operator
import re
from collections.abc import Callable, Iterator
from itertools import count

from tercet.ir.statements import Statement
from tercet.machine.executable import Executable
from tercet.tools.debug.protocol import Message
from tercet.tools.debug.sources import Sources

_TESTS: dict[str, Callable[[int, int], bool]] = {
    "": operator.eq, "=": operator.eq, "==": operator.eq, ">": operator.gt, ">=": operator.ge,
    "<": operator.lt, "<=": operator.le, "%": lambda hits, every: not hits % every,
}  # fmt: skip
_numbers = count(1)


def statements_of(code: Executable) -> Iterator[Statement]:
    for function in code.module.functions:
        yield from function.statements.all if function.statements else ()


class Breakpoint:
    def __init__(self, given: Message, line: int) -> None:
        self.id = next(_numbers)
        self.line = line
        self.condition = str(given.get("condition") or "").strip()
        self.message = str(given.get("logMessage") or "")
        self.found: Statement | None = None
        self.hits = 0
        wanted = str(given.get("hitCondition") or "").strip() or ">0"
        match = re.fullmatch(r"(==?|[<>]=?|%|)\s*(\d{1,18})", wanted)
        self._hits = match if match and (match[1] != "%" or int(match[2])) else None

    @property
    def mistake(self) -> str:
        return "" if self._hits else "Write a hit count as 5, >= 5 or % 5"

    def count_hit(self) -> bool:
        """Return whether it is one of those that were asked for."""
        self.hits += 1
        return self._hits is not None and _TESTS[self._hits[1]](self.hits, int(self._hits[2]))


class Breakpoints:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.by_home: dict[str | int, list[Breakpoint]] = {}
        self.at: dict[Statement, Breakpoint] = {}

    def place(self, codes: list[Executable]) -> list[Breakpoint]:
        """Put each on the first statement from its line on. Return those that have moved."""
        self.at, moved = {}, dict[Breakpoint, Statement | None]()
        for code in codes:
            rows: dict[str | int, list[tuple[int, int, Statement]]] = {}
            for each in statements_of(code):
                if (home := self._sources.home(each.span.source)) in self.by_home:
                    rows.setdefault(home, []).append((each.span.line, each.span.start, each))
            for home, row in rows.items():
                for point in (each for each in self.by_home[home] if not each.mistake):
                    if later := [each for each in row if each[0] >= point.line]:
                        moved[point] = moved.get(point, point.found)
                        self._stand(point, later)
        return [
            point
            for point, was in moved.items()
            if was is None or (point.found and point.found.span.line != was.span.line)
        ]

    def _stand(self, point: Breakpoint, later: list[tuple[int, int, Statement]]) -> None:
        # A loop's line is one statement for its start and another for each further turn.
        start = min(each[1] for each in later)
        for _, at, statement in later:
            if at == start:
                self.at[statement], point.found = point, statement

    def describe(self, point: Breakpoint, *, loaded: bool) -> Message:
        if point.found is not None:
            place = self._sources.place(point.found.span)
            return {"id": point.id, "verified": True, "line": place["line"]}
        waiting = "No statement has been loaded from here on" if loaded else ""
        reason = point.mistake or waiting
        line = point.line - 1 + self._sources.first_line
        return {"id": point.id, "verified": not reason, "line": line} | (
            {"message": reason} if reason else {}
        )

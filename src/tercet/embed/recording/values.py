"""How values and errors are stored in a log.

A scalar is a token as it is. Anything else begins with a binary token of one letter.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, cast

from tercet.embed.saving.hosts import number_of
from tercet.interop.marshal import MAX_DEPTH
from tercet.interop.outline import StandIn
from tercet.interop.signatures import is_plain
from tercet.interop.waits import Wait
from tercet.runtime.errors import Cancelled, Fault, LimitReached, Unwind
from tercet.runtime.host import FileRefused, HostObject
from tercet.runtime.stored import require
from tercet.runtime.task import ENTRY_BYTES
from tercet.scheduler.failures import Fatal, HostFault, from_host
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.inspection import onlooker

Token: TypeAlias = Callable[[], Any]


class _Unconverted:
    """A result of the host's that the next entry holds, as the script got it."""


class _Awaited:
    def __await__(self) -> Iterator[None]:
        return iter(())


def count(token: Token) -> int:
    require(type(number := token()) is int and 0 <= number < 2**58)
    return int(number)


def text(token: Token) -> str:
    require(type(found := token()) is str)
    return str(found)


# What a function of the host's has returned, or a reading


def raw_tokens(value: Any) -> list[Any]:
    if is_plain(value):
        return [value]
    if isinstance(value, Wait):
        seconds = None if value.seconds is None else float(max(min(value.seconds, 1e300), -1))
        frames = value.frames and min(value.frames, 2**62)
        default = [value.default] if is_plain(value.default) else [b"?"]
        return [b"W", seconds, frames, value.signal, *default]
    return [b"A" if hasattr(type(value), "__await__") else b"?"]


def reading_tokens(value: Any) -> list[Any]:
    if type(value) is tuple:
        return [b"T", len(value), *value]
    if type(value) is int and not is_plain(value):
        return [b"I", str(value)]
    return [b"B", value] if type(value) is bytes else [value]


def read_raw(token: Token, *, nested: bool = False) -> Any:
    letter = token()
    if type(letter) is not bytes:
        require(is_plain(letter))
        return letter
    if letter == b"W" and not nested:
        seconds, frames, signal = token(), token(), token()
        default = read_raw(token, nested=True)
        return Wait(seconds=seconds, frames=frames, signal=signal, default=default)
    if letter == b"T":
        members = tuple([token() for _ in range(count(token))])
        require(all(map(is_plain, members)))
        return members
    if letter == b"B":
        require(type(data := token()) is bytes)
        return data
    return int(text(token)) if letter == b"I" else {b"A": _Awaited, b"?": _Unconverted}[letter]()


# A script's values


def value_tokens(fiber: Fiber, value: Any) -> list[Any]:
    """`value` is new, and so is a tree, but for the host's objects and the script's callbacks."""
    instance, tokens, pending = fiber.instance, list[Any](), [value]
    while pending:
        value = pending.pop()
        if is_plain(value):
            tokens.append(value)
        elif value is instance.language.null:
            tokens.append(b"N")
        elif type(value) is HostObject:
            tokens += (b"O", value.type_name, number_of(value))
        elif (members := instance.language.storage(value)) is None:
            lent = (each.id for each in instance.marshaller.callbacks() if each.value is value)
            tokens += (b"C", next(lent, 0))
        elif isinstance(members, dict):
            tokens += (b"D", len(members), *members)
            pending += reversed(members.values())
        else:
            tokens += (b"L", len(members))
            pending += reversed(members)
    return tokens


def read_value(
    token: Token, fiber: Fiber, host: StandIn, callbacks: dict[int, Any], depth: int = 0
) -> Any:
    letter, language = token(), fiber.instance.language
    if type(letter) is not bytes:
        least, greatest = language.numbers or (1, 0)
        require(type(letter) is not int or least <= letter <= greatest)
        fiber.allocate(len(letter) if type(letter) is str else 0)
        return letter
    if letter == b"N":
        return language.null
    if letter == b"C":
        return callbacks[token()].value
    if letter == b"O":
        target, marshaller = host.object(text(token), count(token)), fiber.instance.marshaller
        return marshaller.wrap(target, marshaller.classes[type(target)])
    require(depth <= MAX_DEPTH + 1 and letter in (b"L", b"D"))
    fiber.allocate((size := count(token)) * ENTRY_BYTES)
    keys = [token() for _ in range(size)] if letter == b"D" else None
    members = [read_value(token, fiber, host, callbacks, depth + 1) for _ in range(size)]
    if keys is None:
        return members
    require(all(type(key) in (str, int, float) and is_plain(key) for key in keys))
    table = cast(dict[Any, Any], language.storage(made := language.from_host(fiber, {})))
    for at, key in enumerate(keys):
        table[key] = members[at]
        if not at % 256:
            fiber.instance.account(fiber, 0)
    return made


def path_to(fiber: Fiber, wanted: Any, value: Any) -> list[int] | None:
    """Return the positions that lead from `value` down to one of its members."""
    pending: list[tuple[Any, list[int]]] = [(value, [])]
    for value, path in pending:
        if value is wanted:
            return path
        if len(path) < MAX_DEPTH:
            pending += ((each, [*path, at]) for at, each in enumerate(members_of(fiber, value)))
    return None


def members_of(fiber: Fiber, value: Any) -> list[Any]:
    plain = fiber.instance.language.to_host(onlooker(fiber.instance), value)
    return [*plain.values()] if isinstance(plain, dict) else plain if type(plain) is list else []


# Errors


def error_tokens(error: BaseException, passing: BaseException | None = None) -> list[Any]:
    """`passing` is what the script's own code has last raised under this crossing.

    The text of a host's exception is left out, as no script is told it.
    """
    failure: BaseException = error
    if isinstance(error, Exception) and isinstance(failure := from_host(error, ""), HostFault):
        return ["exception", type(error).__name__, ""]
    if failure is passing:
        return ["passing", "", ""]
    if isinstance(failure, LimitReached):
        return [f"limit {failure.limit}", failure.message, failure.hint]
    if isinstance(failure, FileRefused):
        return ["missing" if failure.missing else "refused", failure.message, failure.hint]
    if isinstance(failure, Fault | Fatal):
        return ["fault" if isinstance(failure, Fault) else "fatal", failure.message, failure.hint]
    return ["stopped", "", ""]


def read_error(token: Token, passing: BaseException | None = None) -> BaseException:
    kind, message, hint = text(token), text(token), text(token)
    if kind == "passing" and passing is not None:
        return passing
    if kind == "exception":
        exception: Exception = type(message, (Exception,), {})()
        return exception
    if kind.startswith("limit "):
        return LimitReached(kind.removeprefix("limit "), message, hint)
    if kind in ("missing", "refused"):
        return FileRefused(message, hint, missing=kind == "missing")
    kinds: dict[str, type[Unwind]] = {"fault": Fault, "fatal": Fatal}
    return Cancelled() if kind == "stopped" else kinds[kind](message, hint)

"""Between the errors that scripts see and those that the host sees."""

from tercet.errors import FatalError, LimitError, RunError, ScriptError, StoppedError
from tercet.runtime.errors import Fault, LimitReached, Unwind
from tercet.runtime.task import as_limit
from tercet.source.text import clip

# The host keeps errors, and a script chooses the text of some.
_MAX_MESSAGE = 10_000


class HostFault(Fault):
    """A host function raised an exception, whose text is for the host's eyes only."""


class Escape(BaseException):
    """Takes an error of the run loop past the host function under which that loop was running."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class Fatal(Unwind):
    """A `FatalError` on its way out of the script."""


def public(error: Unwind) -> RunError:
    frames = error.frames if error.scene is None else error.scene.with_locals(error.frames)
    message = clip(error.message, _MAX_MESSAGE)
    result: RunError
    if isinstance(error, LimitReached):
        result = LimitError(message, error.hint, frames)
        result.limit = error.limit
        result.others = () if error.scene is None else error.scene.others
    elif isinstance(error, HostFault):
        detail = str(error.__cause__)
        result = ScriptError(f"{message}: {detail}" if detail else message, "", frames)
        result.discreet = message
    elif isinstance(error, Fatal):
        result = FatalError(message, error.hint, frames)
    else:
        kind = ScriptError if isinstance(error, Fault) else StoppedError
        result = kind(message, error.hint, frames)
    result.__cause__ = error.__cause__
    return result


def from_host(error: Exception, function: str) -> Unwind:
    """Return what a script meets when the host's `function` raises `error`."""
    failure: Unwind
    if isinstance(limit := as_limit(error), LimitReached):
        return limit
    if isinstance(error, FatalError):
        failure = Fatal(error.message, error.hint)
    elif isinstance(error, ScriptError):
        if isinstance(error.fault, Fault):
            return error.fault
        failure = Fault(error.discreet or error.message, error.hint)
    elif isinstance(error, LimitError):
        failure = LimitReached(error.limit, error.message, error.hint)
    else:
        failure = HostFault(f"The host's `{function}` failed with {type(error).__name__}")
    failure.__cause__ = error
    return failure

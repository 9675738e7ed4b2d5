"""Reads entries, runs them, and outlives their errors and Ctrl-C."""

import signal
import threading
from _thread import start_new_thread
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from tercet.embed.script import Script
from tercet.errors import LoadError, RunError, StoppedError, UsageError
from tercet.source.diagnostics import Diagnostic
from tercet.tools.repl.help import answer
from tercet.tools.repl.session import Session


def is_whole(session: Session, text: str) -> bool:
    return bool(answer(session, text)) or session.is_finished(text)


def entries_of(lines: Iterable[str], session: Session) -> Iterator[str]:
    """Gather lines into entries, as typing them would."""
    pending: list[str] = []
    for line in lines:
        pending.append(line.rstrip("\r\n"))
        text = "\n".join(pending)
        if is_whole(session, text):
            pending = []
            yield text
    if pending:
        yield "\n".join(pending)


def converse(
    session: Session,
    entries: Iterable[str],
    on_diagnostics: Callable[[Sequence[Diagnostic]], None],
    on_error: Callable[[RunError], None],
    on_help: Callable[[str], None],
) -> None:
    """Run each entry, until there are no more or the script ends itself."""
    for text in entries:
        if not text.strip():
            continue
        if told := answer(session, text):
            on_help(told)
            continue
        try:
            diagnostics, error = _enter(session, text)
        except KeyboardInterrupt:
            diagnostics, error = [], StoppedError("The script was stopped")
        on_diagnostics(diagnostics)
        if error is not None:
            on_error(error)
        if session.ended:
            return


def _enter(session: Session, text: str) -> tuple[Sequence[Diagnostic], RunError | None]:
    try:
        entry = session.compile(text)
    except LoadError as error:
        return error.diagnostics, None
    try:
        with _stopped_by_interrupt(session.script):
            session.run(entry)
    except RunError as error:
        # A warning that has just come true would say the same thing twice.
        failed = str(error.frames[0].span) if error.frames else ""
        return [found for found in entry.warnings if str(found.span) != failed], error
    except UsageError as error:
        return entry.warnings, RunError(str(error))
    return entry.warnings, None


@contextmanager
def _stopped_by_interrupt(script: Script) -> Iterator[None]:
    """Let Ctrl-C stop the script at its next poll, where no value is half changed.

    A second one raises `KeyboardInterrupt`, for a host function that never returns.
    """

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # From this thread, `stop` would unwind the very task that the handler has interrupted.
        start_new_thread(script.stop, ())

    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.SIG_IGN or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)

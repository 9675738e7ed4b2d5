"""Reads entries from a person, with editing, history, completion and colour."""

import os
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from tercet.tools.lexers import lexer_class
from tercet.tools.repl.completion import Names
from tercet.tools.repl.loop import is_whole
from tercet.tools.repl.session import Session

_INDENT = "    "
# The terminal's own colours, which suit its background whether that is dark or light.
_STYLE = {
    "prompt": "bold",
    "pygments.keyword": "ansimagenta",
    "pygments.name.builtin": "ansicyan",
    "pygments.literal.string": "ansigreen",
    "pygments.literal.number": "ansiyellow",
    "pygments.comment": "ansibrightblack",
    "pygments.comment.preproc": "ansimagenta",
    "pygments.error": "ansired",
}


def typed_entries(session: Session, history_path: str) -> Iterator[str]:
    """Yield each entry until Ctrl-D. Ctrl-C drops the one that is being typed."""
    name = session.language.name
    prompt: PromptSession[str] = PromptSession(
        f"{name}> ",
        multiline=True,
        prompt_continuation=f"{'...':>{len(name) + 1}} ",
        lexer=PygmentsLexer(lexer_class(name)),
        style=Style.from_dict(_STYLE),
        include_default_pygments_style=False,
        completer=Names(session),
        complete_while_typing=False,
        history=_history(history_path),
        key_bindings=_keys(session),
    )
    while True:
        try:
            text = prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        yield text


def _keys(session: Session) -> KeyBindings:
    keys = KeyBindings()
    editing = has_focus("DEFAULT_BUFFER")

    @Condition
    def in_margin() -> bool:
        return not get_app().current_buffer.document.current_line_before_cursor.strip()

    @keys.add("enter", filter=editing)
    def _(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        document = buffer.document
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif document.on_last_line and is_whole(session, document.text):
            buffer.validate_and_handle()
        else:
            if document.on_last_line:
                buffer.cursor_position = len(document.text)
            buffer.newline(copy_margin=not event.app.paste_mode())

    @keys.add("tab", filter=editing & in_margin)
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text(_INDENT)

    @keys.add("backspace", filter=editing & in_margin)
    def _(event: KeyPressEvent) -> None:
        column = event.current_buffer.document.cursor_position_col
        event.current_buffer.delete_before_cursor((column - 1) % len(_INDENT) + 1 if column else 1)

    return keys


def _history(path: str) -> History:
    """Keep the history in a file that only its owner can read, if one can be written."""
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
        return FileHistory(path)
    return InMemoryHistory()

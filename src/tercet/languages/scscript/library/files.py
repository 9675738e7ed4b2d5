"""Text files in UTF-8, within the folder that the host has granted."""

import io
from typing import Any

from tercet.languages.scscript.library.group import A_STR, ANYTHING, Group
from tercet.runtime.errors import Fault
from tercet.runtime.host import FileRefused
from tercet.runtime.kinds import STR, VALUE
from tercet.runtime.primitive import Held
from tercet.runtime.task import Task

GROUP = Group("File")

MAX_BYTES = 16 << 20


@GROUP.function("Read(path)", A_STR, returns=STR)
def read(task: Task, path: str) -> str:
    """Give a file's text, with a newline for every line end. It may have up to 16 MiB."""
    try:
        data = task.instance.files.read(task, path, MAX_BYTES)
    except FileRefused as refusal:
        if refusal.missing:
            refusal.hint = "Paths start at the script's folder, or at that of `tercet run --files`"
        raise
    task.allocate(len(data) * (1 if data.isascii() else 4))
    task.bulk(len(data))
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise Fault(f"`{path}` is not UTF-8", "Save it again as UTF-8") from None


@GROUP.function("ReadOr(path, otherwise)", A_STR, ANYTHING, returns=VALUE)
def read_or(task: Task, path: str, otherwise: Held) -> Any:
    """Do as `File.Read` does, but give `otherwise` if there is no such file."""
    try:
        return read(task, path)
    except FileRefused as refusal:
        if not refusal.missing:
            raise
    return otherwise


@GROUP.function("Write(path, text)", A_STR, A_STR)
def write(task: Task, path: str, text: str) -> int:
    """Replace a file whole, or leave it as it was. Missing folders are made."""
    task.allocate_text(len(text), text)
    try:
        data = text.encode()
    except UnicodeEncodeError:
        raise Fault("UTF-8 cannot hold half a surrogate pair") from None
    if len(data) > MAX_BYTES:
        raise Fault(f"A file can have at most {MAX_BYTES >> 20} MiB")
    task.instance.files.write(task, path, data, parents=True)
    return 0

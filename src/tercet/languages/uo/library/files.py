"""File and MemoryStream. Every path goes through the folder that the host granted."""

from contextlib import suppress
from typing import Any, Literal

from tercet.languages.uo.library.table import builtin, string
from tercet.languages.uo.values.display import displayed
from tercet.languages.uo.values.numerals import MAX_NUMERAL_LENGTH, read_whole
from tercet.languages.uo.values.resources import Resource, hold, let_go
from tercet.languages.uo.values.text import outgoing, text_of
from tercet.library.text import find
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import INT, NONE, OBJECT
from tercet.runtime.task import OBJECT_BYTES, Task

MAX_FILE_BYTES = 16 << 20
MAX_PATH_LENGTH = 4096
_LINE_STEPS = 20
# A stop may have to write so many files, and cannot be paused.
_MAX_UNSAVED = 32


def path_of(task: Task, value: Any, taker: str) -> str:
    path = string(task, value, taker)
    if len(path) > MAX_PATH_LENGTH:
        raise Fault(f"A path has at most {MAX_PATH_LENGTH} characters, not {len(path):,}")
    task.allocate_text(len(path), path)
    return displayed(path)


def _being_written(task: Task, path: str) -> bytes | None:
    """A script reads what it has itself written so far, though the disk does not hold that yet."""
    for file in reversed(task.instance.state.writers):
        if file.unsaved and file.path.lower() == path.lower():
            task.allocate_text(len(file.lines))
            return bytes(file.lines)
    return None


def read_bytes(task: Task, path: str, limit: int) -> bytes:
    """Return a file's UTF-8, without its byte order mark."""
    data = _being_written(task, path)
    if data is None:
        data = task.instance.files.read(task, path, limit)
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Fault(f"`{path}` is saved as UTF-16, not as UTF-8", "Save it again as UTF-8.")
    return data.removeprefix(b"\xef\xbb\xbf")


class File(Resource):
    """It holds nothing open: `Open` reads the whole file, and closing it writes the whole file."""

    __slots__ = ("lines", "mode", "path", "position", "text", "unsaved")
    type_name = "File"

    def __init__(self, path: str) -> None:
        self.path = path
        self.release()

    def release(self) -> None:
        self.mode: Literal["", "Open", "Create"] = ""
        self.text, self.position = "", 0
        self.lines = bytearray()
        """All that has been written since `Create`."""
        self.unsaved = False

    def note_change(self, task: Task) -> None:
        """A script need not close its files, so one that has too many unsaved saves the oldest."""
        if not self.unsaved:
            self.unsaved, state = True, task.instance.state
            others = [each for each in state.writers if each.unsaved and each is not self]
            for each in others:
                each.unsaved = each.path.lower() != self.path.lower()
            state.writers = (*others[1 - _MAX_UNSAVED :], self)
            if len(others) >= _MAX_UNSAVED:
                try:
                    others[0].save(task)
                finally:
                    others[0].unsaved = False

    def save(self, task: Task) -> None:
        if self.unsaved:
            task.allocate(len(self.lines))
            task.instance.files.write(task, self.path, bytes(self.lines))
            self.unsaved = False

    def abandon(self, task: Task) -> None:
        """Half a file must not take the place of a whole one, but it is better than none."""
        try:
            if self.unsaved and self.lines:
                with suppress(Fault):
                    task.instance.files.write_if_new(self.path, bytes(self.lines))
        finally:
            self.release()

    def close(self, task: Task) -> None:
        try:
            self.save(task)
        except Fault:
            self.release()
            raise
        let_go(task, self)
        self.release()

    def require(self, mode: str, method: str) -> None:
        if self.mode != mode:
            purpose = "reading" if mode == "Open" else "writing"
            raise Fault(
                f"`{self.path}` is not open for {purpose}", f"Call `{mode}()` before `{method}`."
            )


@builtin("File(fileName) As Object", returns=OBJECT)
def new_file(task: Task, name: Any) -> File:
    """A file in the script's folder. Nothing is read or written until `Open` or `Create`."""
    task.allocate(2 * OBJECT_BYTES)
    return File(path_of(task, name, "File"))


@builtin("Open()", of=File, returns=NONE)
def file_open(task: Task, file: File) -> None:
    """Open an existing file, of up to 16 MiB, for reading from its first line."""
    file.close(task)
    data = read_bytes(task, file.path, MAX_FILE_BYTES)
    task.allocate_text(len(data))
    # Only digits are ever read from it, and those are the same in every encoding that is left.
    file.text = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode("latin-1")
    file.mode = "Open"


@builtin("Create()", of=File, returns=NONE)
def file_create(task: Task, file: File) -> None:
    """Open it for writing, empty. What is written replaces the old file when it is closed."""
    file.close(task)
    task.instance.files.prepare_write(task, file.path)
    hold(task, file)
    file.mode = "Create"
    file.note_change(task)


@builtin("WriteLn(value)", of=File, returns=NONE)
def file_write_line(task: Task, file: File, value: Any) -> None:
    """Add a value's text as a line."""
    file.require("Create", "WriteLn")
    text = outgoing(task, text_of(task, value))
    task.allocate_text(2 * len(text), text)
    task.pay(_LINE_STEPS)
    file.lines += text.encode() + b"\n"
    file.note_change(task)


@builtin("ReadNumber() As Integer", of=File, returns=INT)
def file_read_number(task: Task, file: File) -> int:
    """The Integer on the next line. Any other line, and the end of the file, gives 0."""
    file.require("Open", "ReadNumber")
    text, start = file.text, file.position
    end = find(task, text, "\n", start)
    if end < 0:
        end = len(text)
    file.position = end + 1
    return read_whole(task, text[start:end]) or 0 if end - start <= MAX_NUMERAL_LENGTH else 0


@builtin("Close()", of=File, returns=NONE)
def file_close(task: Task, file: File) -> None:
    """Close it, if it is open, and save what was written. It can be opened again."""
    file.close(task)


class MemoryStream(Resource):
    __slots__ = ("data", "position")
    type_name = "MemoryStream"

    def __init__(self) -> None:
        self.data: bytearray | None = bytearray()
        self.position = 0

    def release(self) -> None:
        self.data = None

    def contents(self) -> bytearray:
        if self.data is None:
            raise Fault("This MemoryStream was closed by `End Using`")
        return self.data


@builtin("MemoryStream() As Object", returns=OBJECT)
def new_stream(task: Task) -> MemoryStream:
    """A new, empty buffer of bytes. A script cannot write to it."""
    task.allocate(2 * OBJECT_BYTES)
    return MemoryStream()


@builtin("Length() As Integer", of=MemoryStream, returns=INT)
def stream_length(stream: MemoryStream) -> int:
    """How many bytes it holds."""
    return len(stream.contents())


@builtin("Position() As Integer", of=MemoryStream, returns=INT)
def stream_position(stream: MemoryStream) -> int:
    """How many bytes have been read."""
    stream.contents()
    return stream.position


@builtin("ReadByte() As Integer", of=MemoryStream, returns=INT)
def stream_read_byte(stream: MemoryStream) -> int:
    """The next byte, or -1 at the end."""
    data = stream.contents()
    if stream.position >= len(data):
        return -1
    stream.position += 1
    return data[stream.position - 1]


@builtin("ToArray()", of=MemoryStream, returns=OBJECT)
def stream_to_array(task: Task, stream: MemoryStream) -> list[int]:
    """A new Array of all its bytes."""
    task.allocate_elements(len(stream.contents()))
    return list(stream.contents())


@builtin("Rewind()", of=MemoryStream, returns=NONE)
def stream_rewind(stream: MemoryStream) -> None:
    """Read from the first byte again."""
    stream.contents()
    stream.position = 0


@builtin("Clear()", of=MemoryStream, returns=NONE)
def stream_clear(stream: MemoryStream) -> None:
    """Empty it."""
    stream.contents().clear()
    stream.position = 0


@builtin("SaveToFile(fileName)", of=MemoryStream, returns=NONE)
def stream_save(task: Task, stream: MemoryStream, name: Any) -> None:
    """Replace a file with all its bytes. If that fails, the old file stays whole."""
    task.instance.files.write(task, path_of(task, name, "SaveToFile"), bytes(stream.contents()))

"""The Debug Adapter Protocol's messages, on a pair of streams."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any, BinaryIO, TypeAlias

Message: TypeAlias = dict[str, Any]

_MAX_MESSAGE = 16 << 20
_MAX_HEADER = 1000


class Refusal(Exception):
    """A request cannot be done. The text is for the user."""


class Connection:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._numbers = count(1)
        self._lock = threading.Lock()

    def requests(self) -> Iterator[Message]:
        """Yield each, until the stream ends or stops making sense."""
        while True:
            length = -1
            while line := self._incoming.readline(_MAX_HEADER).strip():
                name, _, value = line.partition(b":")
                if name.lower() == b"content-length" and value.strip().isdigit():
                    length = int(value)
            if not 0 <= length <= _MAX_MESSAGE:
                return
            try:
                message = json.loads(self._incoming.read(length))
            except (ValueError, RecursionError):
                continue
            if isinstance(message, dict) and message.get("type") == "request":
                yield message

    def respond(self, request: Message, body: Message | None = None) -> None:
        self._answer(request, success=True, body=body or {})

    def refuse(self, request: Message, reason: str) -> None:
        # In `format`, braces would name variables.
        error = {"id": 1, "format": "{reason}", "variables": {"reason": reason}}
        self._answer(request, success=False, message=reason, body={"error": error})

    def event(self, event: str, **body: Any) -> None:
        self._send(type="event", event=event, body=body)

    def _answer(self, request: Message, **fields: Any) -> None:
        number, command = request.get("seq"), request.get("command")
        self._send(type="response", request_seq=number, command=command, **fields)

    def _send(self, **fields: Any) -> None:
        with self._lock, suppress(OSError):  # The reader finds out that the editor has gone.
            data = json.dumps({"seq": next(self._numbers), **fields}).encode()
            self._outgoing.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
            self._outgoing.flush()

"""The order of a session, which pygls does not hold a client to."""

from typing import Any

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    heard = False
    """Whether any client has spoken."""

    @property
    def exit_status(self) -> int:
        return int(self.heard and not self._shutdown)

    def handle_message(self, message: Any) -> None:
        self.heard = True
        method = getattr(message, "method", None)
        started = self._workspace is not None
        if method in (None, types.EXIT):
            refusal = None
        elif self._shutdown:
            refusal = types.ErrorCodes.InvalidRequest, "The server has been shut down"
        elif method == types.INITIALIZE:
            again = types.ErrorCodes.InvalidRequest, "`initialize` may be sent only once"
            refusal = again if started else None
        else:
            early = types.ErrorCodes.ServerNotInitialized, "`initialize` must come first"
            refusal = None if started else early
        if refusal is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, None, types.ResponseError(*refusal))

"""Answers an editor's requests. A thread reads them, and the script's own thread does the rest."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, NoReturn

from tercet.runtime.errors import LimitReached, Unwind
from tercet.source.text import Span, printable
from tercet.tools.debug.breakpoints import Breakpoint, Breakpoints
from tercet.tools.debug.control import Debugger
from tercet.tools.debug.protocol import Connection, Message, Refusal
from tercet.tools.debug.sources import Sources
from tercet.tools.debug.stops import BACKWARD, Move, Stop
from tercet.tools.debug.views import Thread, View, threads_of

_CAPABILITIES = {
    **dict.fromkeys(
        (
            "supportsConfigurationDoneRequest", "supportsConditionalBreakpoints",
            "supportsHitConditionalBreakpoints", "supportsLogPoints", "supportsEvaluateForHovers",
            "supportsSetVariable", "supportsSetExpression", "supportsStepBack",
            "supportsExceptionInfoRequest",
            "supportsDelayedStackTraceLoading",
        ),
        True,
    ),
    "exceptionBreakpointFilters": [
        {"filter": "uncaught", "label": "Uncaught errors", "default": True},
        {"filter": "all", "label": "All errors", "default": False},
    ],
}  # fmt: skip
_MOVES = ("continue", "next", "stepIn", "stepOut", *BACKWARD)
_IDLE_THREAD = 1


class Adapter:
    def __init__(self, connection: Connection, leave: Callable[[], NoReturn]) -> None:
        """`leave` ends the process, wherever the script is."""
        self.connection, self._leave = connection, leave
        self.sources = Sources()
        self.debugger = Debugger(self, Breakpoints(self.sources))
        self._requests: SimpleQueue[Message] = SimpleQueue()
        self._launch: Message | None = None
        self.started = self._configured = False
        self._stop: Stop | None = None
        self._view: View | None = None
        self._move: Move | None = None
        self._last_number = 0
        self._script: object = None
        """The live script whose past is being shown."""
        self._thread_ids: dict[tuple[int, int, int], int] = {}
        self._threads: dict[int, Thread] = {}
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for request in self.connection.requests():
            if request.get("command") == "disconnect":
                self.connection.respond(request)
                self.connection.event("terminated")
                break
            self._requests.put(request)
        self._leave()

    # The session

    def await_launch(self) -> Message:
        while self._launch is None:
            self._answer(self._requests.get())
        arguments: Message = self._launch.get("arguments") or {}
        return arguments

    def start(self) -> None:
        """The program has compiled. Return when the editor has set its breakpoints."""
        assert self._launch is not None
        self.started = True
        self.connection.respond(self._launch)
        points = self.debugger.breakpoints.by_home.values()
        self.moved([each for some in points for each in some if each.found is None])
        while not self._configured:
            self._answer(self._requests.get())
        arguments = self._launch.get("arguments") or {}
        self.debugger.enabled = not arguments.get("noDebug")
        self.debugger.pause("entry") if arguments.get("stopOnEntry") else self.debugger.arm()

    def finish(self, status: int, reason: str) -> NoReturn:
        """Tell that the run is over, or for what `reason` it has not begun."""
        if self._launch is not None and not self.started:
            self.connection.refuse(self._launch, reason)
        else:
            self.connection.event("exited", exitCode=status)
        self.connection.event("terminated")
        self.debugger.engine = None
        while True:
            self._answer(self._requests.get())

    # For the debugger

    def has_requests(self) -> bool:
        return not self._requests.empty()

    def attend(self) -> None:
        while self.has_requests():
            self._answer(self._requests.get())

    def stopped(self, stop: Stop) -> Move:
        self._stop, self._move = stop, None
        self._script = self._script if stop.past else stop.instance
        self._view = View(stop, self.sources, self.debugger.evaluator, self._last_number)
        self._find_threads()
        own = (n for n, each in self._threads.items() if each == (stop.fiber, 0) or not stop.fiber)
        body: Message = {"reason": stop.reason, "threadId": next(own, _IDLE_THREAD)}
        if stop.error is not None:
            body |= {"description": "Paused on an error", "text": printable(stop.error.message)}
        if stop.breakpoint is not None:
            body["hitBreakpointIds"] = [stop.breakpoint]
        self.connection.event("stopped", allThreadsStopped=True, **body)
        while (move := self._next_move()) is None:
            pass
        self._last_number, self._stop, self._view = self._view.last, None, None
        return move

    def _next_move(self) -> Move | None:
        self._answer(self._requests.get())
        return self._move

    def log(self, text: str, span: Span) -> None:
        place = self.sources.place(span)
        self.connection.event("output", category="console", output=f"{text}\n", **place)

    def moved(self, breakpoints: list[Breakpoint]) -> None:
        for point in breakpoints:
            described = self.debugger.breakpoints.describe(point, loaded=True)
            self.connection.event("breakpoint", reason="changed", breakpoint=described)

    # Requests

    def _answer(self, request: Message) -> None:
        command, arguments = str(request.get("command")), request.get("arguments") or {}
        if command == "launch" and self._launch is None and isinstance(arguments, dict):
            self._launch = request
            return
        try:
            if command in _MOVES:
                body = self._go(command, arguments)
            elif handler := getattr(self, f"_on_{command}", None):
                body = handler(arguments)
            else:
                raise Refusal(f"The request `{printable(command)}` is not supported here")
        except (Refusal, Unwind) as refusal:
            self.connection.refuse(request, printable(str(refusal)))
        except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
            self.connection.refuse(request, f"The request cannot be understood: {error!r}")
        else:
            self.connection.respond(request, body)
            if command == "initialize":
                self.connection.event("initialized")

    def _on_initialize(self, arguments: Message) -> Message:
        self.sources.first_line = int(arguments.get("linesStartAt1", True))
        self.sources.first_column = int(arguments.get("columnsStartAt1", True))
        self.sources.uris = arguments.get("pathFormat") == "uri"
        return _CAPABILITIES

    def _on_configurationDone(self, _: Message) -> None:
        self._configured = True

    def _on_setBreakpoints(self, arguments: Message) -> Message:
        given = arguments.get("breakpoints") or [{"line": n} for n in arguments.get("lines", ())]
        points = [Breakpoint(it, int(it["line"]) + 1 - self.sources.first_line) for it in given]
        breakpoints = self.debugger.breakpoints
        breakpoints.by_home[self.sources.home_of(arguments["source"])] = points
        self.debugger.place_breakpoints()
        return {"breakpoints": [breakpoints.describe(it, loaded=self.started) for it in points]}

    def _on_setExceptionBreakpoints(self, arguments: Message) -> None:
        self.debugger.filters = set(arguments["filters"])

    def _on_source(self, arguments: Message) -> Message:
        return {"content": self.sources.text(arguments["sourceReference"])}

    def _on_pause(self, _: Message) -> None:
        if self._stop is None:
            self.debugger.pause()

    def _go(self, command: str, arguments: Message) -> Message:
        self._stopped_view()
        thread = self._threads.get(arguments.get("threadId", 0))
        self._move = Move(command, thread.fiber if thread else None)
        return {"allThreadsContinued": True}

    def _stopped_view(self) -> View:
        if self._view is None:
            raise Refusal("The script is not stopped")
        return self._view

    def _find_threads(self) -> None:
        engine, stop, ids = self.debugger.engine, self._stop, self._thread_ids
        if stop is not None and stop.past:
            owners = [(self._script, stop.instance)]
        else:
            owners = [(it._instance, it._instance) for it in engine.scripts] if engine else []
        self._threads = {
            ids.setdefault((id(owner), *key), len(ids) + 1): thread
            for owner, instance in owners
            for key, thread in threads_of(instance)
        }

    def _on_threads(self, _: Message) -> Message:
        self._find_threads()
        named = []
        for number, thread in self._threads.items():
            # Only a script that is stopped has written down where all its tasks are.
            calls = thread.calls() if self._stop is not None else None
            if calls or calls is None or (self._stop and thread.fiber is self._stop.fiber):
                name = calls[-1].frame.function if calls else f"Task {number}"
                named.append({"id": number, "name": name})
        return {"threads": named or [{"id": _IDLE_THREAD, "name": "The script"}]}

    def _on_stackTrace(self, arguments: Message) -> Message:
        thread = self._threads.get(arguments["threadId"])
        start, count = arguments.get("startFrame", 0), arguments.get("levels", 0)
        return self._stopped_view().stack(thread, start, count)

    def _on_scopes(self, arguments: Message) -> Message:
        return {"scopes": self._stopped_view().scopes(arguments["frameId"])}

    def _on_variables(self, arguments: Message) -> Message:
        start, count = arguments.get("start", 0), arguments.get("count", 0)
        found = self._stopped_view().variables(arguments["variablesReference"], start, count)
        kind = arguments.get("filter")
        wanted = (
            it for it in found if not kind or it["name"].startswith("[") == (kind == "indexed")
        )
        return {"variables": [*wanted]}

    def _on_evaluate(self, arguments: Message) -> Message:
        text, console = arguments["expression"], arguments.get("context", "repl") == "repl"
        described = self._stopped_view().evaluate(arguments.get("frameId"), text, console=console)
        return {"result": described.pop("value"), **described}

    def _on_setVariable(self, arguments: Message) -> Message:
        given = (arguments[name] for name in ("variablesReference", "name", "value"))
        return self._stopped_view().assign_member(*given)

    def _on_setExpression(self, arguments: Message) -> Message:
        path, value = arguments["expression"], arguments["value"]
        return self._stopped_view().assign(arguments.get("frameId"), path, value)

    def _on_exceptionInfo(self, _: Message) -> dict[str, Any]:
        if self._stop is None or (error := self._stop.error) is None:
            raise Refusal("The script has not stopped on an error")
        return {
            "exceptionId": "limit" if isinstance(error, LimitReached) else "error",
            "description": "\n".join(map(printable, filter(None, (error.message, error.hint)))),
            "breakMode": "always" if self._stop.caught else "unhandled",
        }

"""Checks a program's handlers against the events that the host has declared."""

from tercet.ir.ops import Module
from tercet.languages.contract import Language
from tercet.runtime.host import Host
from tercet.source.diagnostics import Fix, Report, nearest


def check_handlers(module: Module, language: Language, host: Host, report: Report) -> None:
    entries = [*language.entry_points(module)]
    handled = {language.fold(entry.name) for entry in entries}
    fitting = {
        key
        for entry in entries
        if (key := language.fold(entry.name)) in host.events
        and entry.required <= host.events[key].most
    }
    unhandled = [event.symbol.name for key, event in host.events.items() if key not in handled]
    for name, function, required in entries:
        span, key = function.span, language.fold(name)
        if key in host.events and key not in fitting:
            event = host.events[key]
            message = f"`{name}` needs {required} values, but its event comes with {event.most}"
            fix = Fix(f"The host raises it as `{event.symbol.signature}`")
            report.error("handler-parameters", message, span, fix)
        elif key not in host.events and (match := _slip_for(name, unhandled)):
            message = f"`{name}` is no event, but `{match}` is, and nothing handles that"
            report.warn("misspelt-event", message, span, Fix(f"Rename it to `{match}`"))


def _slip_for(name: str, events: list[str]) -> str | None:
    """Names such as `OnHit` and `OnQuit` are near too, so it must have the very same letters."""
    return nearest(name, [each for each in events if sorted(each.lower()) == sorted(name.lower())])

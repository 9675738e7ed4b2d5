"""Tells a misspelt `UO.` command from one that this host merely lacks."""

from tercet.languages.uo.library import BUILTINS
from tercet.runtime.host import Host

_PREFIX = "uo."


class Commands:
    def __init__(self, host: Host) -> None:
        self._functions = host.functions
        own = [key for key in host.functions if key.startswith(_PREFIX)]
        self.hosted = bool(own) and not host.incomplete
        self._keys = [key for key in BUILTINS if key.startswith(_PREFIX)] + own
        self._meant: dict[str, str | None] = {}

    def meant(self, written: str) -> str | None:
        """Return the command that `written` is a slip for."""
        short = written.lower().removeprefix(_PREFIX)
        if short not in self._meant:
            near = (key for key in self._keys if _is_slip(short, key.removeprefix(_PREFIX)))
            self._meant[short] = next(map(self._spelling, near), None)
        return self._meant[short]

    def _spelling(self, key: str) -> str:
        return self._functions[key].symbol.name if key in self._functions else BUILTINS[key].name


def _is_slip(written: str, known: str) -> bool:
    """Whether one letter is added, dropped or changed, or two are swapped.

    Short names and first letters are exempt: `GetX` and `GetY`, or `GetName` and `SetName`, are
    different commands.
    """
    longest = max(len(written), len(known))
    if longest < 5 or abs(len(written) - len(known)) > 1 or written[:1] != known[:1]:
        return False
    pairs = enumerate(zip(written, known, strict=False))
    same = next((k for k, (one, other) in pairs if one != other), longest - 1)
    one, other = written[same:], known[same:]
    swapped = one[1::-1] + one[2:] == other
    return swapped or one[1:] in (other, other[1:]) or one == other[1:]

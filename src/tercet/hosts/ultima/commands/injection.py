"""The commands and forms that only Injection has."""

from tercet.hosts.ultima.commands.finding import count
from tercet.hosts.ultima.commands.moving import drop_picked
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.world import World

_COUNTERS = {
    "BM": 0x0F7B, "BP": 0x0F7A, "GA": 0x0F84, "GS": 0x0F85, "MR": 0x0F86, "NS": 0x0F88,
    "SA": 0x0F8C, "SS": 0x0F8D, "VA": 0x0F8F, "EN": 0x0F87, "WH": 0x0F91, "FD": 0x0F81,
    "BR": 0x0F79, "H": 0x0F0C, "C": 0x0F07, "M": 0x0F09, "L": 0x0F0B, "B": 0x0E21,
    "AR": 0x0F3F, "BT": 0x1BFB,
}  # fmt: skip


def _declare_counter(name: str, type_: int) -> None:
    @command(name, f"The units of the type 0x{type_:04X} that the character carries.", old=True)
    def counter(world: World) -> int:
        return count(world, type_)


for _name, _type in _COUNTERS.items():
    _declare_counter(_name, _type)


@command("Drop DropHere", old=True)
def drop_any(world: World) -> None:
    """Raise a cursor, and put the stack that is picked at the character's feet."""
    drop_picked(world, 0, 0, 0, 0)


@command("Drag", old=True)
def drag_some(world: World, from_x: Arg, from_y: Arg, to_x: Arg, to_y: Arg, amount: Arg) -> None:
    """Drag some of a stack across the screen. There is none here, so it shows only in the trace."""


@command("Drop", old=True)
def drop_any_at(world: World, count: Arg, x: Arg, y: Arg, z: Arg) -> None:
    """Raise a cursor, and put some of the stack that is picked on a tile."""
    drop_picked(world, count, x, y, z)

"""Asking the player to pick. A second later the player picks the next of the world's `picks` or,
if none is left, cancels."""

from collections.abc import Callable

from tercet.hosts.ultima.client import CLIENTS, Target, number
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import GREATEST
from tercet.hosts.ultima.things import Thing, Tile
from tercet.hosts.ultima.world import World


@command("ClientRequestObjectTarget ClientRequestTileTarget")
def request(world: World) -> None:
    """Forget the last response, raise the client's own cursor, and return."""
    client = world.client

    def respond(target: Target) -> None:
        if isinstance(target, Thing):
            place = (target.stats[axis] for axis in Tile._fields)
            client.response = [target.serial, target.kind.type, *place]
        else:
            client.response = [0, *client.tile_fields]

    world.check_room()
    client.response = []
    client.request = client.raise_cursor(CLIENTS, respond)


@command("ClientTargetResponse")
def response(world: World) -> list[int]:
    """An array of the pick's serial, type, x, y and z. It is empty if there was no pick."""
    return list(world.client.response)


@command("ClientTargetResponsePresent")
def has_response(world: World) -> int:
    """1 once the last request was answered or cancelled, else 0."""
    return int(world.client.request is not None and world.client.cursor is not world.client.request)


@command("WaitForClientTargetResponse")
def wait_for_response(world: World, max_wait_time_ms: Arg) -> int:
    """Wait for that. Gives 1, or 0 at the limit, where the cursor stays up."""
    return world.wait_for(lambda: has_response(world), number(max_wait_time_ms, "time"))


def ask_for_pick(world: World, take: Callable[[Thing], object]) -> None:
    """Raise the client's own cursor and return, as Injection does. `take` gets any object."""

    def picked(target: Target) -> None:
        if isinstance(target, Thing) and world.has_room():
            take(target)

    world.check_room()
    world.client.raise_cursor(CLIENTS, picked)


def wait_for_pick(world: World) -> Thing | None:
    """Raise the client's own cursor, and wait until it is answered, cancelled or replaced."""
    picks: list[Target] = []
    world.check_room()
    cursor = world.subs.own.cursor = world.client.raise_cursor(CLIENTS, picks.append)
    world.wait_for(lambda: world.client.cursor is not cursor, GREATEST)
    return picks[0] if picks and isinstance(picks[0], Thing) else None

"""The character's steps, and what the client keeps about walking: options, bans and a queue."""

from collections import deque
from typing import TYPE_CHECKING, NamedTuple

import tercet
from tercet.hosts.ultima.client import ANY
from tercet.hosts.ultima.paths import Ground, Place, Squares, beside, on_map
from tercet.hosts.ultima.things import Tile

if TYPE_CHECKING:
    from tercet.hosts.ultima.world import World

MAX_QUEUED = 5
SIGHT = 24
"""In tiles. A client knows of no item further off, so a ban on objects cannot reach it."""
_STEP_SECONDS = 0.4
_SEQUENCES = 256
_QUEUE_MILLISECONDS = 10_000


class _Queued(NamedTuple):
    direction: int
    running: bool
    moves: bool
    """If not, it is only a turn."""


class Walker:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._player = world.player
        self.options = {
            "moveCheckStamina": int(not world.old),
            "moveExitOnDisconnect": int(not world.old),
            "moveThroughNPC": 1000,
            "moveThroughCorner": 0,
            "moveBetweenTwoCorners": 0,
            "moveTurnCost": 0,
            "moveHeuristicMult": 93,
            "moveOpenDoor": 0,
        }
        self.always_runs = False
        self.keys_enabled = True
        self.bad_places: set[Place] = set()
        self.bad_objects: dict[tuple[int, int], int] = {}
        """The radius to keep clear of, by type and colour."""
        self.route: object = None
        """Stands for the walk that is under way."""
        self.queue: deque[_Queued] = deque()
        self._sent = 0
        self._stride_ends = 0.0

    @property
    def moving(self) -> bool:
        return self.route is not None or bool(self.queue) or self._world.now < self._stride_ends

    def able(self) -> bool:
        return bool(self._player.stats["online"] and not self._player.stats["paralyzed"])

    def willing(self) -> bool:
        """Return whether the options let the client try to walk."""
        stats, options = self._player.stats, self.options
        if stats["stamina"] < options["moveCheckStamina"]:
            self._world.note("there is too little stamina to walk")
            return False
        return bool(stats["online"] or not options["moveExitOnDisconnect"])

    # The ground

    def bare_ground(self, avoid_creatures: bool = False) -> Ground:
        """Return the ground without the macro's bans."""
        world, options = self._world, self.options
        allowed = options["moveThroughCorner"], options["moveBetweenTwoCorners"]
        corners = tuple(count for count, allow in enumerate(allowed, 1) if allow)
        blocked = world.plan.blocked
        if avoid_creatures:
            others = (each for each in world.things.ground if each is not self._player)
            blocked |= {each.tile()[:2] for each in others if each.kind.creature}
        return Ground(blocked.__contains__, corners)

    def ground(self, avoid_creatures: bool = False) -> Ground:
        """Return the ground with the bans as they are now, which later changes do not reach."""
        bare = self.bare_ground(avoid_creatures)
        if not self.bad_places and not self.bad_objects:
            return bare
        places, squares = frozenset(self.bad_places), Squares(self._radii())
        return bare._replace(shut=lambda at: at in places or at in squares or bare.shut(at))

    def _radii(self) -> dict[Place, int]:
        radii: dict[Place, int] = {}
        here = self._player.tile()
        for thing in self._world.things.ground if self.bad_objects else ():
            kind, tile = thing.kind, thing.tile()
            if not kind.creature and here.distance(tile) <= SIGHT:
                keys = ((type_, hue) for type_ in (kind.type, ANY) for hue in (kind.colour, ANY))
                for radius in (self.bad_objects[key] for key in keys if key in self.bad_objects):
                    radii[tile[:2]] = max(radius, radii.get(tile[:2], 0))
        return radii

    def is_open(self, tile: Tile) -> bool:
        if on_map(tile.x, tile.y) and tile[:2] not in self._world.plan.blocked:
            return True
        self._world.note(f"{tile.x}, {tile.y} is blocked")
        return False

    # Steps

    def pace(self, running: bool) -> float:
        fast = running or self.always_runs
        return _STEP_SECONDS / (1 + fast) / (2 if self._player.worn("Mount") else 1)

    def stride(self, running: bool) -> None:
        """Make the calling script wait for as long as a step takes."""
        seconds = self.pace(running)
        self._stride_ends = self._world.now + seconds
        tercet.sleep(seconds)
        self._stride_ends = 0

    def step(self, direction: int, running: bool = False) -> bool:
        """Face a direction, and go one tile that way at once, unless it is blocked."""
        player = self._player
        player.stats |= {"direction": direction, "running": int(running or self.always_runs)}
        tile = beside(player.tile(), direction)
        if not self.is_open(tile):
            return False
        self._world.set_stat(player, "x", tile.x)
        self._world.set_stat(player, "y", tile.y)
        return True

    # The queue

    def predicted(self) -> tuple[Tile, int]:
        """Return where the queued steps will leave the character, and facing which way."""
        tile, facing = self._player.tile(), self._player.stat("direction")
        for facing, _, moves in self.queue:
            tile = beside(tile, facing) if moves else tile
        return tile, facing

    def queue_turn(self, direction: int) -> None:
        if self.queue:
            self.queue.append(_Queued(direction, False, False))
        else:
            self._world.set_stat(self._player, "direction", direction)

    def queue_step(self, direction: int, running: bool) -> int:
        """Return the number of the request, which starts again after 255."""
        self.queue.append(_Queued(direction, running, True))
        if len(self.queue) == 1:
            self._start_next()
        self._sent += 1
        return (self._sent - 1) % _SEQUENCES

    def finish_queue(self) -> None:
        """Make the calling script wait for the queued steps."""
        self._world.wait_for(lambda: not self.queue, _QUEUE_MILLISECONDS)

    def _start_next(self) -> None:
        while self.queue and not self.queue[0].moves:
            self._world.set_stat(self._player, "direction", self.queue.popleft().direction)
        if self.queue:
            self._world.later(self.pace(self.queue[0].running), self._arrive)

    def _arrive(self) -> None:
        direction, running, _ = self.queue.popleft()
        if not self.able() or not self.step(direction, running):
            self.queue.clear()
        self._start_next()

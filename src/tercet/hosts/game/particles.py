"""Emitters, and the particles that they throw out. Each particle is shown as a sprite."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import atan2, degrees, radians
from random import Random
from typing import TypeAlias

from tercet.hosts.game import limits
from tercet.hosts.game.geometry import Point, turned
from tercet.hosts.game.ids import Table
from tercet.hosts.game.pictures import Picture
from tercet.hosts.game.sprite import BLENDED, Sprite
from tercet.hosts.game.values import WHITE, Area, colour, finite

KeyFrames: TypeAlias = list[tuple[float, tuple[float, ...]]]
"""Ages in rising order, each with the values that a particle has then."""


@dataclass(slots=True, eq=False)
class Particle:
    x: float
    y: float
    across: float
    down: float
    spin: float
    """Degrees a second."""
    age: float = 0.0


@dataclass(slots=True, eq=False)
class Emitter:
    x: float
    y: float
    frequency: float = 10.0
    life: float = 3.0
    size: float = 0.0
    zone: Area = (0.0, 0.0, 0.0, 0.0)
    direction: Point = (0.0, 10.0)
    spread: float = radians(360)
    speeds: tuple[float, float] = (1.0, 1.0)
    spins: tuple[float, float] = (0.0, 0.0)
    faces_direction: bool = False
    most: int = -1
    picture: Picture | None = None
    depth: int = 10
    blend: int = BLENDED
    visible: bool = True
    active: bool = True
    fixed: bool = False
    blends_colours: bool = True
    colours: KeyFrames = field(default_factory=list)
    scales: KeyFrames = field(default_factory=list)
    forces: dict[tuple[float, float], Point] = field(default_factory=dict)
    """Each acceleration, by the ages between which it acts."""
    alive: list[Particle] = field(default_factory=list)
    emitted: int = 0
    due: float = 0.0
    """The part of a particle that has built up since the last one."""

    @property
    def spent(self) -> bool:
        return 0 <= self.most <= self.emitted

    def born(self, chance: Random, stretch: float) -> Particle:
        left, top, right, bottom = self.zone
        x, y = self.x + chance.uniform(left, right), self.y + chance.uniform(top, bottom)
        # The turn is made in square units, so that a burst is round on the screen.
        turn = degrees(self.spread) * (chance.random() - 0.5)
        across, down = turned(self.direction[0], self.direction[1] / stretch, turn)
        speed = chance.uniform(*self.speeds)
        return Particle(x, y, across * speed, down * stretch * speed, chance.uniform(*self.spins))

    def move(self, seconds: float) -> None:
        self.alive = [each for each in self.alive if each.age + seconds <= self.life]
        for each in self.alive:
            each.age += seconds
            for (start, end), (across, down) in self.forces.items():
                if start <= each.age < end:
                    each.across += across * seconds
                    each.down += down * seconds
            each.x += each.across * seconds
            each.y += each.down * seconds

    def sprites(self, stretch: float) -> Iterator[Sprite]:
        for each in self.alive:
            tint = _at(self.colours, each.age, self.blends_colours) or WHITE
            (scale,) = _at(self.scales, each.age, True) or (1.0,)
            width, height = finite(self.size * scale), finite(self.size * scale * stretch)
            angle = each.spin * each.age
            if self.faces_direction:
                angle = degrees(atan2(each.down, each.across)) + 90
            box = finite(each.x - width / 2), finite(each.y - height / 2), width, height
            yield Sprite(
                self.picture,
                *box,
                angle % 360,
                colour=colour(*tint),
                depth=self.depth,
                fixed=self.fixed,
                blend=self.blend,
            )


def _at(frames: KeyFrames, age: float, blended: bool) -> tuple[float, ...]:
    passed = bisect_right(frames, age, key=lambda frame: frame[0])
    if not (blended and 0 < passed < len(frames)):
        return frames[max(passed - 1, 0)][1] if frames else ()
    (start, before), (end, after) = frames[passed - 1 : passed + 1]
    share = (age - start) / (end - start)
    return tuple(a + (b - a) * share for a, b in zip(before, after, strict=True))


class Emitters(Table[Emitter]):
    def __init__(self) -> None:
        remedy = "Call `DeleteParticles` when one is done with"
        super().__init__("particle emitter", limits.MAX_EMITTERS, remedy)
        self.particles = 0
        self.crowded = False
        """Whether any particle was left out, for the limit."""
        # Not the script's generator, whose numbers must not depend on the scenery.
        self._chance = Random(0)

    def remove(self, number: int) -> None:
        if number in self:
            self.particles -= len(self.pop(number).alive)

    def advance(self, emitter: Emitter, seconds: float, stretch: float) -> None:
        if not emitter.active or seconds <= 0 or (emitter.spent and not emitter.alive):
            return
        before = len(emitter.alive)
        if not emitter.spent:
            # Six frames of 1/60 s must make a particle at 10 a second, however the sum rounds.
            count, emitter.due = divmod(emitter.due + emitter.frequency * seconds + 1e-9, 1)
            emitter.emitted += int(count)
            wanted = int(count) if seconds <= emitter.life else 0
            made = min(wanted, limits.MAX_PARTICLES - self.particles)
            self.crowded |= made < wanted
            emitter.alive += (emitter.born(self._chance, stretch) for _ in range(made))
        emitter.move(seconds)
        self.particles += len(emitter.alive) - before

    def sprites(self, stretch: float) -> Iterator[Sprite]:
        for emitter in self.values():
            if emitter.visible and emitter.size:
                yield from emitter.sprites(stretch)

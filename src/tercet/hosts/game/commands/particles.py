"""Particles. An emitter throws them out, and each lives for a time. They touch nothing."""

from bisect import insort
from math import degrees, radians, tau

import tercet
from tercet.hosts.game import limits, values
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command, creator, drawing, made
from tercet.hosts.game.commands.settings import Settings
from tercet.hosts.game.particles import Emitter, KeyFrames
from tercet.hosts.game.sprite import ADDED, OPAQUE
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole, area, colour, finite, length, whole, within

_LEAST = 0.001
_MAX_FREQUENCY = 500.0
_MAX_LIFE = 120.0

_emitters = Settings(__name__, "Particles", "scene.emitters")


@creator("CreateParticles")
def create(game: GameState, id: int | None, x: float, y: float) -> int:
    """Make an emitter. Its particles are not seen until they are given a size."""
    game.scene.wants_window = True
    return game.scene.emitters.add(id, Emitter(finite(x), finite(y)))


@command("DeleteParticles")
def delete(game: GameState, id: int) -> None:
    """Delete an emitter and its particles, if it exists."""
    game.scene.emitters.remove(id)


def _frequency(rate: float) -> float:
    return min(length(rate), _MAX_FREQUENCY)


def _life(seconds: float) -> float:
    return min(max(finite(seconds), _LEAST), _MAX_LIFE)


def _spread(angle: float) -> float:
    return min(length(angle), tau)


def _set_spread(emitter: Emitter, angle: float) -> None:
    emitter.spread = _spread(radians(angle))


def _set_most(emitter: Emitter, count: float) -> None:
    emitter.most = whole(count)


def _set_blend(emitter: Emitter, mode: float) -> None:
    emitter.blend = within(mode, OPAQUE, ADDED)


def _switch(name: str, field: str, what: str) -> None:
    _emitters.setter(name, lambda emitter, on: setattr(emitter, field, on), bool, what)


_emitters.existence("an emitter")
_emitters.position("an emitter")
_emitters.setting("Frequency", "frequency", _frequency, "the particles a second; at first 10")
_emitters.setting("Life", "life", _life, "the seconds that a particle lasts; at first 3")
_emitters.setting("Size", "size", length, "the width of a particle")
_emitters.setting("Depth", "depth", values.depth, "how far back particles are; at first 10")
_emitters.setting("Visible", "visible", bool, "whether the particles are drawn")
_emitters.setting("Active", "active", bool, "whether the particles are made and move")
_emitters.setter("Angle", _set_spread, float, "the degrees over which directions vary, up to 360")
_emitters.getter("Angle", lambda emitter: degrees(emitter.spread), float, "that angle")
_emitters.setting("AngleRad", "spread", _spread, "that angle in radians")
_emitters.getter("DirectionX", lambda emitter: emitter.direction[0], float, "a new one's speed")
_emitters.getter("DirectionY", lambda emitter: emitter.direction[1], float, "a new one's speed")
_emitters.setter("Max", _set_most, Whole, "after how many particles an emitter stops, or -1")
_emitters.getter(
    "MaxReached",
    lambda emitter: emitter.spent and not emitter.alive,
    bool,
    "1 if it has stopped so, and its particles are gone",
)
_emitters.setter("Transparency", _set_blend, Whole, "the blending: 0 none, 1 alpha, 2 added")
_switch("FaceDirection", "faces_direction", "whether a particle's top points where it goes")
_switch("ColorInterpolation", "blends_colours", "whether colours fade into each other; at first 1")
_emitters.picture("Image", "picture", "the particles")
_emitters.fixing("an emitter")


@command("ResetParticleCount")
def reset(game: GameState, id: int) -> None:
    """Count from 0 again towards the most that an emitter makes."""
    game.scene.emitters[id].emitted = 0


@command("SetParticlesStartZone")
def set_zone(game: GameState, id: int, x: float, y: float, x2: float, y2: float) -> None:
    """Set the box in which particles start, measured from the emitter."""
    game.scene.emitters[id].zone = area(x, y, x2, y2)


@command("SetParticlesDirection")
def set_direction(game: GameState, id: int, x: float, y: float) -> None:
    """Set how far a new particle moves in a second; at first 0, 10."""
    game.scene.emitters[id].direction = finite(x), finite(y)


@command("SetParticlesVelocityRange")
def set_speeds(game: GameState, id: int, least: float, most: float) -> None:
    """Multiply each new particle's speed by a number between these."""
    game.scene.emitters[id].speeds = max(finite(least), _LEAST), max(finite(most), _LEAST)


@command("SetParticlesRotationRange")
def set_spins(game: GameState, id: int, least: float, most: float) -> None:
    """Have each new particle turn by between so many degrees a second."""
    game.scene.emitters[id].spins = finite(least), finite(most)


@command("SetParticlesRotationRangeRad")
def set_spins_in_radians(game: GameState, id: int, least: float, most: float) -> None:
    """Do so in radians."""
    set_spins(game, id, degrees(finite(least)), degrees(finite(most)))


# Changes over a particle's life. Programs add the same ones again whenever they reuse an emitter.


def _check_room(count: int) -> None:
    if count >= limits.MAX_PARTICLE_CHANGES:
        what = "forces, colours or scales in a particle emitter"
        raise limits.exceeded(limits.MAX_PARTICLE_CHANGES, what)


def _add_frame(frames: KeyFrames, age: float, parts: tuple[float, ...]) -> None:
    if (frame := (length(age), parts)) not in frames:
        _check_room(len(frames))
        insort(frames, frame, key=lambda each: each[0])


@command("AddParticlesForce")
def add_force(game: GameState, id: int, start: float, end: float, x: float, y: float) -> None:
    """Speed particles up by so much a second, while their age is between two times."""
    forces, ages = game.scene.emitters[id].forces, (length(start), length(end))
    if ages[0] < ages[1]:
        _check_room(len(forces) - (ages in forces))
        across, down = forces.get(ages, (0.0, 0.0))
        forces[ages] = finite(across + finite(x)), finite(down + finite(y))


@command("AddParticlesColorKeyFrame")
def add_colour(
    game: GameState, id: int, age: float, red: Whole, green: Whole, blue: Whole, alpha: Whole
) -> None:
    """Set the colour that particles have at an age."""
    _add_frame(game.scene.emitters[id].colours, age, colour(red, green, blue, alpha))


@command("AddParticlesScaleKeyFrame")
def add_scale(game: GameState, id: int, age: float, scale: float) -> None:
    """Set how many times their size particles have at an age."""
    _add_frame(game.scene.emitters[id].scales, age, (length(scale),))


def _clearing(name: str, field: str) -> None:
    @made(__name__, f"ClearParticles{name}", f"Drop an emitter's {field}.")
    def clear(game: GameState, id: int) -> None:
        getattr(game.scene.emitters[id], field).clear()


for _name, _field in (("Forces", "forces"), ("Colors", "colours"), ("Scales", "scales")):
    _clearing(_name, _field)


# The particles that there are


@command("UpdateParticles")
def update(game: GameState, id: int, seconds: float) -> None:
    """Move an emitter on at once, beside what each frame does."""
    emitter, seconds = game.scene.emitters[id], length(seconds)
    count = len(emitter.alive) + int(emitter.frequency * min(seconds, emitter.life))
    tercet.charge(STEPS_PER_OBJECT * count * (10 + len(emitter.forces)))
    game.scene.emitters.advance(emitter, seconds, game.scene.screen.stretch)


@command("OffsetParticles")
def offset(game: GameState, id: int, x: float, y: float) -> None:
    """Move the particles, and not their emitter."""
    alive, x, y = game.scene.emitters[id].alive, finite(x), finite(y)
    tercet.charge(STEPS_PER_OBJECT * len(alive))
    for each in alive:
        each.x, each.y = each.x + x, each.y + y


@command("DrawParticles")
def stamp(game: GameState, id: int) -> None:
    """Leave a copy of visible particles, as they are now, behind all sprites and texts."""
    emitter = game.scene.emitters[id]
    if emitter.visible:
        tercet.charge(10 * STEPS_PER_OBJECT * len(emitter.alive))
        for sprite in emitter.sprites(game.scene.screen.stretch):
            drawing.add_mark(game, sprite)

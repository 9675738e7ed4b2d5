"""Entities and messages."""

from typing import Any

import tercet
from tercet.hosts.game.commands import command
from tercet.hosts.game.entities import Entity
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import shown


@command("CreateEntity")
def create(game: GameState, name: str, image: int = 0, trigger: bool = False) -> int:
    """Make a sprite that has a name, and give its id. Every sprite command works on it.

    When two entities begin or cease to overlap, their scripts get `onCollisionEnter(other)` or
    `onCollisionExit(other)`; if either is a `trigger`, `onTriggerEnter` or `onTriggerExit`.
    """
    return game.cast.create(name, image, trigger)


@command("AttachScript")
def attach(game: GameState, entity: int, file: str) -> None:
    """Give an entity a script, with variables of its own. It starts at the end of this frame."""
    target, found = _unscripted(game, entity), game.library.find(file)
    if found is None:
        message = f"The script `{shown(file)}` is not beside this one or in its `media` folder"
        raise SkippableError(message)
    target.scripted = True
    game.cast.arrivals.append((target, found[0].real_path(found[1])))


@command("AttachScript")
def attach_main(game: GameState, entity: int) -> None:
    """Attach the main script itself, so that a game in one file hears of an entity's overlaps."""
    cast, target = game.cast, _unscripted(game, entity)
    script, present = tercet.current_script(), cast.caller()
    if present is not cast.main and not (present.deleted and cast.main.script in (None, script)):
        hint = "Give the other a script of its own: `AttachScript(entity, file)`"
        raise SkippableError(f"This script is already attached to `{shown(present.name)}`", hint)
    if present is not cast.main:
        present.script = None
    target.scripted, target.script, cast.owners[script] = True, script, target


@command("GetEntity")
def own(game: GameState) -> int:
    """Give the id of the entity that this script is attached to, or 0."""
    return game.cast.caller().id


@command("FindEntity")
def find(game: GameState, name: str) -> int:
    """Give the id of the oldest entity of this name, or 0 if there is none."""
    return next(game.cast.named(name), game.cast.main).id


@command("SendMessage")
def send(game: GameState, to: int | str | Entity, message: str, data: Any = 0) -> None:
    """Call `onMessage(message$, data, sender)` in other scripts at the end of the frame.

    `to` is an entity's id, an `other` or a `sender`, a name for all entities that have it, or 0
    for the main script. Each gets a copy of `data`. With nobody to get it, nothing happens.
    """
    cast = game.cast
    if isinstance(to, str):
        found = [cast.main] if to == cast.main.name else list(cast.named(to))
    else:
        number = to if isinstance(to, int) else to.id
        found = [cast.entities[number]] if number in cast.entities else [cast.main] * (not number)
    cast.post([each for each in found if each.scripted and not each.deleted], message, data)


def _unscripted(game: GameState, number: int) -> Entity:
    entity = game.cast.entities.get(number)
    if entity is None or entity.deleted:
        raise SkippableError(f"There is no entity {number}", "Make one with `CreateEntity`")
    if entity.scripted:
        raise SkippableError(f"The entity `{shown(entity.name)}` already has a script")
    return entity

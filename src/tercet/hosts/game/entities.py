"""Entities: sprites with names, whose overlaps are watched, and which may have scripts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.contact import near_pairs, overlap
from tercet.hosts.game.scene import Scene
from tercet.hosts.game.values import shown

_VALUE_BYTES = 64


@dataclass(slots=True, eq=False)
class Entity:
    """An entity, as `other` or `sender`. Its `id` is that of its sprite."""

    id: int
    name: str
    trigger: bool = False
    scripted: bool = False
    """Whether a script is attached, even one that has yet to start."""
    script: tercet.Script | None = None
    deleted: bool = False


class Message(NamedTuple):
    receiver: Entity
    text: str
    data: Any
    sender: Entity


class Contact(NamedTuple):
    """Two entities that began or ceased to overlap."""

    one: Entity
    other: Entity
    began: bool

    @property
    def event(self) -> str:
        kind = "Trigger" if self.one.trigger or self.other.trigger else "Collision"
        return f"on{kind}{'Enter' if self.began else 'Exit'}"


class Cast:
    """The entities, and what they have in store for the end of the frame. It runs no script."""

    def __init__(self, scene: Scene) -> None:
        self.main = Entity(0, "main", scripted=True)
        """Stands for the main script in messages. It has no sprite."""
        self.entities: dict[int, Entity] = {}
        self.owners: dict[tercet.Script, Entity] = {}
        self.starting: Entity | None = None
        """The one whose script is being loaded, and so is not among `owners` yet."""
        self.arrivals: list[tuple[Entity, str]] = []
        """Each with the path of the script that it is to have."""
        self.departures: list[Entity] = []
        self.messages: list[Message] = []
        self._message_bytes = 0
        self._scene = scene
        self._named: dict[str, dict[Entity, None]] = {}
        self._touching: dict[tuple[Entity, Entity], None] = {}

    def create(self, name: str, image: int, trigger: bool) -> int:
        if len(name) > limits.MAX_NAME_LENGTH:
            raise limits.exceeded(limits.MAX_NAME_LENGTH, "characters in an entity's name")
        if len(self.entities) >= limits.MAX_ENTITIES:
            hint = "Call `DeleteSprite` when one is done with, and make scenery of plain sprites"
            raise limits.exceeded(limits.MAX_ENTITIES, "entities", hint)
        number = self._scene.add_sprite(None, image)
        entity = self.entities[number] = Entity(number, name, trigger)
        self._named.setdefault(name, {})[entity] = None
        return number

    def named(self, name: str) -> Iterator[Entity]:
        return iter(self._named.get(name, ()))

    def caller(self) -> Entity:
        """Return the entity of the script that is calling a command."""
        return self.owners.get(tercet.current_script()) or self.starting or self.main

    def delete_sprite(self, number: int) -> None:
        """An entity's sprite lasts out the frame, since its script may be about to use it."""
        entity = self.entities.get(number)
        if entity is None:
            self._scene.remove_sprite(number)
        elif not entity.deleted:
            entity.deleted = self._scene.sprites[number].leaving = True
            self.departures.append(entity)
            del self._named[entity.name][entity]
            if not self._named[entity.name]:
                del self._named[entity.name]

    def forget(self, entity: Entity) -> None:
        if entity.script is not None:
            del self.owners[entity.script]
        entity.script = None
        del self.entities[entity.id]
        self._scene.remove_sprite(entity.id)

    def post(self, receivers: list[Entity], text: str, data: Any) -> None:
        hint = f"Send fewer or smaller ones than this `{shown(text, 40)}`"
        if len(self.messages) + len(receivers) > limits.MAX_MESSAGES:
            raise limits.exceeded(limits.MAX_MESSAGES, "messages in one frame", hint)
        total = self._message_bytes + _weight([text, data]) * len(receivers)
        if total > limits.MAX_MESSAGE_BYTES:
            raise limits.exceeded(limits.MAX_MESSAGE_BYTES, "bytes of messages in one frame", hint)
        sender, self._message_bytes = self.caller(), total
        self.messages += [Message(receiver, text, data, sender) for receiver in receivers]

    def take_messages(self) -> list[Message]:
        messages, self.messages, self._message_bytes = self.messages, [], 0
        return messages

    def contacts(self) -> Iterator[Contact]:
        """Compare the overlaps with those of the last frame. Partings come first."""
        present = [entity for entity in self.entities.values() if not entity.deleted]
        boxes = [self._scene.sprites[entity.id].shape() for entity in present]
        pairs: list[tuple[int, int]] = []
        for pair in near_pairs(boxes, [entity.scripted for entity in present]):
            if len(pairs) == limits.MAX_OVERLAPS:
                raise limits.exceeded(limits.MAX_OVERLAPS, "overlaps between entities at once")
            pairs.append(pair)
        now = {
            (present[one], present[other]): None
            for one, other in sorted(pairs)
            if overlap(boxes[one], boxes[other])
        }
        for parted in [each for each in self._touching if each not in now]:
            del self._touching[parted]
            yield Contact(*parted, began=False)
        for met in now:
            # A shot that the handler of its first hit deleted makes no second.
            if met not in self._touching and not (met[0].deleted or met[1].deleted):
                self._touching[met] = None
                yield Contact(*met, began=True)


def _weight(value: Any) -> int:
    """Estimate the bytes of a script's value, which has crossed and so is not deep."""
    if isinstance(value, str):
        return _VALUE_BYTES + len(value) * (1 if value.isascii() else 4)
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return _VALUE_BYTES + (sum(map(_weight, value)) if isinstance(value, list) else 0)

"""The server's side: it finds the rule for what a macro did, and carries it out."""

from collections.abc import Mapping
from functools import partial
from random import Random
from typing import TYPE_CHECKING

from tercet.hosts.ultima.client import SERVERS, Target
from tercet.hosts.ultima.plan import MAX_LINE, Reply, Rule, Step, fold
from tercet.hosts.ultima.things import Thing, Tile

if TYPE_CHECKING:
    from tercet.hosts.ultima.world import World

REACH = 2
_MAX_TALLIES = 10_000
_TOLERANCE = 1e-6
_OPEN_TO_GHOSTS = ("say", "press", "click")
# These are complete without an answer, so the lack of one is not worth a line in the trace.
_NEED_NO_ANSWER = ("say", "press")


class Server:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._things = world.things
        # Apart from the macro's own, so that a call of `UO.Random` changes nobody's luck.
        self._luck = Random(world.random.getrandbits(64))
        self._tallies: dict[tuple[int, object], tuple[int, float]] = {}
        """How often each rule has answered, for a target or for all, and when that is forgotten."""
        self._busy_until: dict[int, float] = {}
        self.bank_open = False
        self._banks_anywhere = not any(s.opens_bank for r in world.plan.rules for s in r.steps)
        self._rules: dict[str, list[Rule]] = {}
        for rule in world.plan.rules:
            self._rules.setdefault(rule.verb, []).append(rule)
        for rule in self._rules.get("", ()):
            world.engine.call_later(rule.at, partial(self._strike, rule))

    def hears(self, verb: str, near: Target | None = None) -> bool:
        """Return whether the character can act. If not, the server says why, where it would."""
        world = self._world
        world.check_room()
        if not world.player.stats["online"]:
            world.note("nothing is sent, for the character is offline")
        elif world.player.stats["dead"] and verb not in _OPEN_TO_GHOSTS:
            self.say("You are dead and cannot do that.")
        elif near is not None and self._things.distance(near) > REACH:
            self.say("That is too far away.")
        else:
            return True
        return False

    def say(self, text: str, source: Thing | None = None, *, spoken: bool = True) -> None:
        self._world.later(self._world.plan.lag, self._world.write, text[:MAX_LINE], source, spoken)

    def answer(self, verb: str, subject: Thing | str, reply: Reply | None = None) -> None:
        """Take an action. The first rule that fits answers it, or asks for a target."""
        world = self._world
        used = subject if isinstance(subject, Thing) else None
        key = subject.kind.key if isinstance(subject, Thing) else fold(subject)
        rules = [rule for rule in self._rules.get(verb, ()) if _concerns(rule, key)]
        if reply is not None:
            rules = [rule for rule in rules if _fits(rule.reply, reply)]
        if verb == "say" and "bank" in key and self._banks_anywhere:
            world.later(world.plan.lag, self._open_bank)
        for rule in rules:
            if rule.busy and world.now + _TOLERANCE < self._busy_until.get(rule.number, 0):
                return self.say(rule.busy)
        for rule in rules:
            if rule.on:
                take = partial(self._aimed, rules, used)
                return world.later(world.plan.lag, world.client.raise_cursor, SERVERS, take)
            if self._try(rule, used, used if verb == "attack" else None):
                return None
        if verb not in _NEED_NO_ANSWER:
            world.note("no rule answers")
        return None

    def _aimed(self, rules: list[Rule], used: Thing | None, target: Target) -> None:
        word = "tile" if isinstance(target, Tile) else target.kind.key
        if used is None or used.amount:
            for rule in rules:
                if (word in rule.on or "any" in rule.on) and self._try(rule, used, target):
                    return
        self._world.note("no rule answers")

    def _strike(self, rule: Rule) -> None:
        if self._world.has_room():
            self._try(rule, None, None)
        if rule.every:
            self._world.engine.call_later(rule.every, partial(self._strike, rule))

    def _try(self, rule: Rule, used: Thing | None, target: Target | None) -> bool:
        """Set a rule going, if all that it asks for holds."""
        world = self._world
        if not self._holds(rule, target):
            return False
        place = target[:2] if isinstance(target, Tile) else target and target.serial
        key = rule.number, place if rule.per_target else None
        count, until = self._tallies.get(key, (0, 0))
        if world.now + _TOLERANCE >= until:
            count, until = 0, world.now + rule.renew
        if count >= rule.times or (rule.chance < 1 and self._luck.random() >= rule.chance):
            return False
        self._tallies[key] = count + 1, until
        if len(self._tallies) > _MAX_TALLIES + len(world.plan.rules):
            del self._tallies[next(each for each in self._tallies if each[1] is not None)]
        self._busy_until[rule.number] = world.now + max(step.after for step in rule.steps)
        for step in rule.steps:
            if step.after:
                world.later(step.after, self._carry_out, step, used, target)
            else:
                self._carry_out(step, used, target)
        return True

    def _holds(self, rule: Rule, target: Target | None) -> bool:
        things = self._things
        if rule.tiles and isinstance(target, Tile) and target[:2] not in rule.tiles:
            return False
        if target is not None and things.distance(target) > rule.range:
            return False
        for key, tiles in rule.near.items():
            if not any(things.distance(thing) <= tiles for thing in things.of_kind(key)):
                return False
        who = self._creature(rule.steps[0].who, target)
        for stat, compare, value in rule.conditions:
            if who is None or not compare(who.stat(stat), value):
                return False
        carried = things.player.carried() if rule.has else []
        return all(
            sum(thing.amount for thing in carried if thing.kind.key == key) >= amount
            for key, amount in rule.has.items()
        )

    def _creature(self, who: str, target: Target | None) -> Thing | None:
        thing = target if who == "target" else self._things.first(who)
        return thing if isinstance(thing, Thing) and thing.kind.creature else None

    def _carry_out(self, step: Step, used: Thing | None, target: Target | None) -> None:
        world = self._world
        self.remove(step.remove, used, target)
        self.add(step.add)
        if who := self._creature(step.who, target):
            for stat, value in step.set.items():
                world.set_stat(who, stat, value)
            for stat, value in step.change.items():
                base = who.stats.get(stat, 0) if stat == "weight" else who.stat(stat)
                world.set_stat(who, stat, base + value)
        for line in step.journal:
            world.write(line)
        if step.opens_bank:
            self._open_bank()
        if step.gump is not None:
            world.gumps.open(step.gump)
        if step.menu is not None:
            world.client.open_menu(step.menu)

    def _open_bank(self) -> None:
        if box := self._world.player.worn("Bank"):
            self.bank_open = True
            self._world.client.names["lastcontainer"] = box.serial
            self._world.note("the bank box opens")

    def shut_bank(self) -> None:
        if self.bank_open:
            self.bank_open = False
            self._world.note("the bank box shuts")

    def locks(self, container: Thing | None) -> bool:
        """Return whether a container is the bank box, or in it, while that is shut."""
        if self.bank_open or container is None:
            return False
        locked = any(each.layer == "Bank" for each in container.holders())
        if locked:
            self._world.note("the bank box is shut")
        return locked

    def add(self, amounts: Mapping[str, int]) -> None:
        for key, amount in amounts.items():
            kind = self._world.plan.kinds[key]
            made = self._things.add(kind, amount)
            self._world.note(f"+{made} {kind.name}" + ", and the world is full" * (made < amount))

    def remove(self, amounts: Mapping[str, int], *first: Target | None) -> None:
        """Take from the objects `first`, then from what is carried, and then from anywhere."""
        things = self._things
        for key, amount in amounts.items():
            left = amount
            for thing in (*first, *things.player.carried(), *things.of_kind(key)):
                if left and isinstance(thing, Thing) and thing.kind.key == key and thing.amount:
                    left -= things.take(thing, left)
            self._world.note(f"-{amount - left} {self._world.plan.kinds[key].name}")


def _fits(wanted: Reply, sent: Reply) -> bool:
    filled = wanted.checked <= sent.checked and wanted.entered.items() <= sent.entered.items()
    return filled and wanted.id in (None, sent.id)


def _concerns(rule: Rule, key: str) -> bool:
    if rule.verb == "say":
        return any(words in key for words in rule.subjects)
    return key in rule.subjects or "any" in rule.subjects

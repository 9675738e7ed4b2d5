"""Reads a world file into a `Plan`."""

import operator
import os
import re
from collections.abc import Collection, Iterable

from tercet.hosts.ultima.commands import COMMANDS
from tercet.hosts.ultima.plan import (
    FLAGS,
    GREATEST,
    LAYER_NAMED,
    MAX_RULES,
    MAX_STACK,
    MAX_THINGS,
    PLACE,
    POOLS,
    STATS,
    Answer,
    Condition,
    Form,
    Kind,
    Menu,
    Plan,
    Reply,
    Rule,
    Step,
    argument_key,
    bounds,
    fold,
    numeral,
    signed,
    skill_stat,
)
from tercet.hosts.ultima.tables import Entry, WorldError, advice, clip
from tercet.hosts.ultima.things import ALIASES
from tercet.hosts.ultima.unsimulated import UNSIMULATED

MAX_FILE_BYTES = 1 << 20
_MAX_SECONDS = 1_000_000_000
_LEAST_PERIOD = 0.01
_MAX_DEPTH = 8

_TOP_KEYS = (
    "character", "items", "creatures", "rules", "globals", "journal", "picks", "blocked", "lag",
    "answers",
)  # fmt: skip
_LOOK_KEYS = ("name", "type", "colour", "color", "serial")
_CREATURE_KEYS = (*_LOOK_KEYS, "title", *STATS)
_ITEM_KEYS = (*_LOOK_KEYS, "amount", "stacks", "weight", "in", "layer", *PLACE)
_VERBS = ("use", "cast", "skill", "attack", "say", "choose", "buy", "sell", "press", "reply")
_STEP_KEYS = ("after", "who", "journal", "remove", "add", "set", "change", "menu", "gump", "open")
_RULE_KEYS = (
    *_VERBS, "at", "every", "on", "tiles", "range", "if", "has", "chance", "times", "per_target",
    "renew", "busy", "near", "from", "checked", "entered", *_STEP_KEYS, "then",
)  # fmt: skip
_RESERVED = (*ALIASES, "self", "backpack", "ground", "my", "target", "tile", "any", "all")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
    "!=": operator.ne,
}  # fmt: skip
_HUMAN = 0x0190
_BACKPACK = 0x0E75


def read_world(path: str | os.PathLike[str]) -> Plan:
    """Read a world file, or raise `WorldError`."""
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise WorldError(f"{name}: A world file may have at most {MAX_FILE_BYTES:,} bytes")
        return parse_world(data.decode("utf-8-sig"), name)
    except OSError as error:
        raise WorldError(f"Cannot read `{name}`: {error.strerror}") from None
    except UnicodeDecodeError:
        raise WorldError(f"{name}: A world file must be saved as UTF-8") from None


def parse_world(text: str, name: str = "<world>") -> Plan:
    """Read the text of a world file, or raise `WorldError`."""
    import tomllib

    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise WorldError(f"{name}: This is not valid TOML. {error}") from None
    except ValueError:
        raise WorldError(f"{name}: A number has too many digits") from None
    except RecursionError:
        raise WorldError(f"{name}: Lists or tables are nested too deeply") from None
    return _Reader(Entry(name, "", document).table(_TOP_KEYS)).plan()


class _Reader:
    def __init__(self, top: Entry) -> None:
        self._top = top
        self._lag = top.get("lag", 0.05).number(0.001, 3600)
        self._kinds: dict[str, Kind] = {}
        self._entries: dict[str, Entry] = {}
        self._serials: dict[int, str] = {}
        self._skills: dict[str, str] = {}

    def plan(self) -> Plan:
        top = self._top
        self._character(top.get("character", {}))
        for key, entry in top.get("creatures", {}).pairs():
            entry.table(_CREATURE_KEYS)
            self._keep(entry, self._creature(self._new_key(key, entry), key, entry))
        for key, entry in top.get("items", {}).pairs():
            self._keep(entry, self._item(self._new_key(key, entry), key, entry.table(_ITEM_KEYS)))
        rules = top.get("rules", []).members()
        if len(rules) > MAX_RULES:
            top["rules"].fail(f"has more than {MAX_RULES:,} rules")
        return Plan(
            self._ordered(),
            {name: value.shown() for name, value in top.get("globals", {}).pairs()},
            _texts(top.get("journal", [])),
            tuple(self._known(each) for each in top.get("picks", []).members()),
            _tiles(top.get("blocked", [])),
            self._lag,
            tuple(self._rule(number, entry) for number, entry in enumerate(rules, 1)),
            dict(_answers(name, entry) for name, entry in top.get("answers", {}).pairs()),
            self._skill_caps(top.get("character", {}).get("skill_caps", {})),
        )

    # Objects

    def _character(self, entry: Entry) -> None:
        entry.table([*_CREATURE_KEYS, "skills", "skill_caps", "backpack"])
        kind = self._creature("self", "Player", entry)
        stats = dict(kind.stats)
        for name, value in entry.get("skills", {}).pairs():
            self._skills[skill_stat(name)] = name
            stats[skill_stat(name)] = _stat_value(skill_stat(name), value)
        self._keep(entry, kind._replace(stats=stats))
        pack = entry.get("backpack", {}).table(_LOOK_KEYS)
        look = _look("backpack", "backpack", pack, pack.get("type", _BACKPACK), self._place(pack))
        self._keep(pack, look._replace(home="self", layer="Bpack"))

    def _skill_caps(self, table: Entry) -> dict[str, int]:
        caps = {}
        for name, entry in table.pairs():
            if (stat := skill_stat(name)) not in self._skills:
                hint = advice(name, self._skills.values()) if self._skills else "Add it there"
                entry.fail(f"is not one of `character.skills`. {hint}")
            caps[stat] = _stat_value(stat, entry)
        return caps

    def _creature(self, key: str, name: str, entry: Entry) -> Kind:
        stats = dict.fromkeys(POOLS.values(), 100) | dict.fromkeys([*FLAGS, "weight"], 0)
        stats |= {"online": 1, "notoriety": 1, "max_followers": 5, "race": 1, **self._place(entry)}
        stats |= {stat: _stat_value(stat, entry[stat]) for stat in STATS if stat in entry}
        for pool, attribute in POOLS.items():
            most = stats.get(f"max_{pool}", stats[attribute])
            if stats.setdefault(pool, 0 if pool == "life" and stats["dead"] else most) > most:
                entry[pool].fail(f"is above its maximum, {most}. Set `{attribute}` or `max_{pool}`")
        stats["dead"] |= not stats["life"]
        look = _look(key, name, entry, entry.get("type", _HUMAN), stats)
        return look._replace(creature=True, title=entry.get("title", "").text())

    def _item(self, key: str, name: str, entry: Entry) -> Kind:
        layer = ""
        if "layer" in entry:
            layers = {
                k: each for k, each in LAYER_NAMED.items() if each not in ("Invalid", "Bpack")
            }
            layer = layers[
                _one_of(entry["layer"], layers, "a layer", dict.fromkeys(layers.values()))
            ]
        home = "self" if layer else "ground" if "x" in entry or "y" in entry else "backpack"
        return _look(key, name, entry, entry["type"], self._place(entry))._replace(
            amount=entry.get("amount", 1).whole(0, MAX_STACK),
            stacks=entry.get("stacks", "amount" in entry).flag(),
            weight=entry.get("weight", 1).number(0, 1000),
            home=fold(entry.get("in", home).text()),
            layer=layer,
        )

    def _place(self, entry: Entry) -> dict[str, int]:
        start = self._kinds["self"].stats if self._kinds else {"x": 1000, "y": 1000, "z": 0}
        return {axis: entry.get(axis, start[axis]).whole(*PLACE[axis]) for axis in PLACE}

    def _new_key(self, key: str, entry: Entry) -> str:
        if fold(key) in _RESERVED or fold(key) in self._kinds:
            entry.fail("has a name that is taken. Choose another")
        if not key[:1].isalpha():
            entry.fail("needs a name that starts with a letter")
        return fold(key)

    def _keep(self, entry: Entry, kind: Kind) -> None:
        if kind.serial and self._serials.setdefault(kind.serial, entry.path) != entry.path:
            entry["serial"].fail(f"is already the serial of `{self._serials[kind.serial]}`")
        self._kinds[kind.key], self._entries[kind.key] = kind, entry

    def _ordered(self) -> dict[str, Kind]:
        """Put each container before what it holds."""
        ordered: dict[str, Kind] = {}
        count = 0
        for key, kind in self._kinds.items():
            count += 1 if kind.stacks else kind.amount
            if count > MAX_THINGS:
                self._entries[key].fail(f"takes the world past {MAX_THINGS:,} objects")
            chain: dict[str, Kind] = {}
            while key != "ground" and key not in ordered:
                inner = chain[key] = self._kinds[key]
                home = self._entries[key].get("in", inner.home)
                key = self._known(home, "ground")
                if key in chain:
                    home.fail("puts a container inside itself")
                if key != "ground" and not self._kinds[key].amount:
                    home.fail("names a container of which there is none at the start")
            ordered |= reversed(chain.items())
        return ordered

    def _known(self, entry: Entry, *words: str) -> str:
        key = fold(entry.text())
        if key not in self._kinds and key not in words:
            _one_of(entry, [*words, *self._kinds], "an item or a creature of this file")
        return key

    # Rules

    def _rule(self, number: int, entry: Entry) -> Rule:
        entry.table(_RULE_KEYS)
        verbs = [verb for verb in _VERBS if verb in entry]
        causes = verbs + [key for key in ("at", "every") if key in entry][:1]
        if not causes:
            entry.fail(f"needs a key that sets it off: {', '.join(_VERBS)}, at or every")
        if len(causes) > 1:
            entry.fail(f"has both `{causes[0]}` and `{causes[1]}`. Make a rule for each")
        verb = "".join(verbs)
        on = tuple(self._known(each, "tile", "any") for each in entry.get("on", []).members())
        for key, needed, met in (
            ("on", "an action, such as `use` or `cast`", verb),
            ("busy", "an action, such as `use` or `cast`", verb),
            ("tiles", '`on = "tile"`', "tile" in on),
            ("range", "a target: add `on`", on or verb == "attack"),
            ("per_target", "a target: add `on`", on or verb == "attack"),
            ("per_target", "`times`", "times" in entry),
            ("renew", "`times`", "times" in entry),
            *((key, "`reply`", verb == "reply") for key in ("from", "checked", "entered")),
        ):
            if key in entry and not met:
                entry[key].fail(f"needs {needed}")
        aimed = bool(on) or verb == "attack"
        steps = [self._step(entry, self._lag if verb else 0, aimed)]
        for then in entry.get("then", []).members():
            steps.append(self._step(then.table(_STEP_KEYS), steps[-1].after, aimed))
        every = entry["every"].number(_LEAST_PERIOD, _MAX_SECONDS) if "every" in entry else 0
        return Rule(
            number,
            verb,
            tuple(self._subject(verb, each) for each in entry.get(verb, []).members()),
            entry.get("at", every).number(0, _MAX_SECONDS),
            every,
            on,
            _tiles(entry.get("tiles", [])),
            entry.get("range", GREATEST).whole(0, GREATEST),
            tuple(self._condition(*pair) for pair in entry.get("if", {}).pairs()),
            self._amounts(entry.get("has", {})),
            {
                self._known(Entry(each.file, each.path, name)): each.whole(0, GREATEST)
                for name, each in entry.get("near", {}).pairs()
            },
            _reply(entry),
            entry.get("chance", 1).number(0, 1),
            entry.get("times", GREATEST).whole(1, GREATEST),
            entry.get("per_target", False).flag(),
            entry.get("renew", _MAX_SECONDS).number(_LEAST_PERIOD, _MAX_SECONDS),
            entry.get("busy", "").text(),
            tuple(steps),
        )

    def _subject(self, verb: str, entry: Entry) -> str:
        if verb in ("use", "attack"):
            return self._known(entry, "any")
        if verb == "reply":
            return "any" if entry.value == "any" else str(_control(entry))
        return str(entry.whole(0, 0xFFFF)) if verb == "press" else fold(entry.text())

    def _step(self, entry: Entry, after: float, aimed: bool) -> Step:
        who = self._known(entry.get("who", "self"), "target")
        if who == "target" and not aimed:
            entry["who"].fail("is the target, but the rule has none: add `on`")
        if who != "target" and not self._kinds[who].creature:
            entry["who"].refuse("`self`, `target` or a creature")
        menu = gump = None
        if "menu" in entry:
            table = entry["menu"].table(("prompt", "choices"))
            menu = Menu(table["prompt"].text(), _texts(table["choices"]))
        if "gump" in entry:
            gump = _form(entry["gump"])
        if "open" in entry and self._kinds[self._known(entry["open"])].layer != "Bank":
            entry["open"].refuse('the bank box: the item with `layer = "Bank"`')
        return Step(
            entry.get("after", after).number(0, _MAX_SECONDS),
            who,
            _texts(entry.get("journal", [])),
            self._amounts(entry.get("remove", {}), whole_stock=True),
            self._amounts(entry.get("add", {})),
            self._stats(entry.get("set", {}), relative=False),
            self._stats(entry.get("change", {}), relative=True),
            menu,
            gump,
            "open" in entry,
        )

    def _amounts(self, table: Entry, *, whole_stock: bool = False) -> dict[str, int]:
        amounts = {}
        for name, entry in table.pairs():
            key = self._known(Entry(entry.file, entry.path, name))
            if key in ("self", "backpack"):
                entry.fail("is always there. Name an item or a creature")
            everything = whole_stock and entry.value == "all"
            amounts[key] = GREATEST if everything else entry.whole(1, MAX_STACK)
        return amounts

    def _stat(self, name: str, entry: Entry) -> str:
        if name not in STATS and skill_stat(name) not in self._skills:
            hint = advice(name, [*STATS, *self._skills.values()])
            entry.fail(f"is neither a stat nor one of `character.skills`. {hint}")
        return name if name in STATS else skill_stat(name)

    def _stats(self, table: Entry, *, relative: bool) -> dict[str, int]:
        stats = {}
        for name, entry in table.pairs():
            stat = self._stat(name, entry)
            if relative and stat in FLAGS:
                entry.fail("is true or false, so it belongs under `set`")
            stats[stat] = _stat_value(stat, entry, relative=relative)
        return stats

    def _condition(self, name: str, entry: Entry) -> Condition:
        stat = self._stat(name, entry)
        if not isinstance(entry.value, str) or stat in FLAGS:
            return Condition(stat, operator.eq, _stat_value(stat, entry))
        match = re.fullmatch(r"([<>]=?|[=!]=) *(-?\d{1,9}(?:\.\d)?)", entry.value.strip())
        if match is None:
            entry.refuse('a number, or a comparison such as "< 50"')
        value = float(match[2]) if "." in match[2] else int(match[2])
        limit = _stat_value(stat, Entry(entry.file, entry.path, value))
        return Condition(stat, _COMPARISONS[match[1]], limit)


def _look(key: str, name: str, entry: Entry, type_: Entry, stats: dict[str, int]) -> Kind:
    return Kind(
        key,
        entry.get("name", name).text(),
        type_.whole(0, 0xFFFF),
        stats,
        entry.get("color" if "color" in entry else "colour", 0).whole(0, 0xFFFF),
        entry["serial"].whole(1, GREATEST) if "serial" in entry else 0,
    )


def _form(entry: Entry) -> Form:
    """A gump may have any fields, of any text, so only the numbers in them make controls."""
    fields = {fold(field): _texts(value) for field, value in entry.pairs()}

    def numbers(*keys: str) -> tuple[int, ...]:
        found = (numeral(text) for key in keys for text in fields.get(key, ()))
        return tuple(signed(number) for number in found if number is not None)

    return Form(
        next(iter(numbers("id", "gumpid")), 0),
        next(iter(numbers("serial")), 0),
        numbers("buttons", "button"),
        numbers("checks"),
        numbers("radios"),
        numbers("entries"),
        fields,
    )


def _control(entry: Entry) -> int:
    return signed(entry.whole(0, 0xFFFFFFFF))


def _reply(rule: Entry) -> Reply:
    entered = {}
    for key, entry in rule.get("entered", {}).pairs():
        if (number := numeral(key)) is None:
            entry.fail("must be the number of a text entry")
        entered[signed(number)] = entry.shown()
    checked = frozenset(map(_control, rule.get("checked", []).members()))
    return Reply(_control(rule["from"]) if "from" in rule else None, checked, entered)


def _answers(name: str, entry: Entry) -> tuple[str, dict[str, Answer]]:
    key = name.lower().removeprefix("uo.")
    if key == "uo":
        entry.fail("is no command. Write each name without `UO.`")
    if key not in UNSIMULATED and key not in COMMANDS:
        names = [*UNSIMULATED.values(), *(each.name[3:] for each in COMMANDS.values())]
        entry.fail(f"is no command. {advice(name, names)}")
    pairs = entry.pairs() if isinstance(entry.value, dict) else [("any", entry)]
    return key, {argument_key(given.split(",")): _answer(each) for given, each in pairs}


def _answer(entry: Entry, depth: int = 0) -> Answer:
    value = entry.value
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return [_answer(each, depth + 1) for each in entry.members()]
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, int):
        return signed(entry.whole(-GREATEST - 1, 0xFFFFFFFF))
    if not isinstance(value, str | float):
        entry.refuse(f"a number, text, true, false, or a list of those, {_MAX_DEPTH} deep at most")
    return value if isinstance(value, float) else entry.text()


def _stat_value(stat: str, entry: Entry, *, relative: bool = False) -> int:
    if stat in FLAGS:
        return int(entry.flag())
    least, most = bounds(stat)
    if relative:
        least, most = least - most, most - least
    if stat in STATS:
        return entry.whole(least, most)
    return round(entry.number(least // 10, most // 10) * 10)


def _one_of(
    entry: Entry, keys: Collection[str], wanted: str, spellings: Iterable[str] | None = None
) -> str:
    name = entry.text()
    if fold(name) not in keys:
        entry.fail(
            f'names "{clip(name)}", which is not {wanted}. {advice(name, spellings or keys)}'
        )
    return fold(name)


def _texts(entry: Entry) -> tuple[str, ...]:
    return tuple(each.shown() for each in entry.members())


def _tiles(entry: Entry) -> frozenset[tuple[int, int]]:
    tiles = set()
    for each in entry.members():
        if not isinstance(each.value, list) or len(each.value) != 2:
            each.refuse("a pair such as [1000, 1002], inside a list of pairs")
        x, y = (axis.whole(*PLACE["x"]) for axis in each.members())
        tiles.add((x, y))
    return frozenset(tiles)

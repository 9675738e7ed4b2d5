"""Tweens. They move only when one of the `Update` commands gives them time."""

from collections.abc import Callable, Mapping
from functools import partial

import tercet
from tercet.hosts.game import limits, values
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command, creator, made, sprites
from tercet.hosts.game.commands.settings import PARTS, Settings, reading, with_part
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.lettering import Text
from tercet.hosts.game.sprite import Sprite
from tercet.hosts.game.state import GameState
from tercet.hosts.game.tweens import CURVES, Chain, Run, Track, Tween
from tercet.hosts.game.values import finite, length, within

Change = Callable[[GameState, int, float], None]

_RUN_STEPS = 50 * STEPS_PER_OBJECT
_tweens = Settings(__name__, "Tween", "tweens.all")


def _targets(game: GameState, kind: str) -> Mapping[int, Sprite | Text]:
    return game.scene.sprites if kind == "Sprite" else game.scene.texts


def _field(kind: str, field: str, fit: Callable[[float], float]) -> Change:
    return lambda game, target, value: setattr(_targets(game, kind)[target], field, fit(value))


def _part(kind: str, position: int) -> Change:
    def change(game: GameState, target: int, value: float) -> None:
        found = _targets(game, kind)[target]
        found.colour = with_part(found.colour, position, value)

    return change


def _anchor(axis: int, game: GameState, sprite: int, value: float) -> None:
    x, y = game.scene.sprites[sprite].anchor()
    sprites.set_anchor(game, sprite, *((x, value) if axis else (value, y)))


def _size(axis: int, game: GameState, sprite: int, value: float) -> None:
    found, value = game.scene.sprites[sprite], length(value)
    sprites.set_size(game, sprite, *((found.width, value) if axis else (value, found.height)))


def _common(kind: str) -> dict[str, Change | None]:
    return {
        "X": _field(kind, "x", finite),
        "Y": _field(kind, "y", finite),
        "Angle": _field(kind, "angle", values.angle),
        **{name: _part(kind, position) for position, name in enumerate(PARTS)},
    }


_TRACKS: dict[str, dict[str, Change | None]] = {
    "Sprite": {
        **_common("Sprite"),
        "XByOffset": partial(_anchor, 0),
        "YByOffset": partial(_anchor, 1),
        "SizeX": partial(_size, 0),
        "SizeY": partial(_size, 1),
    },
    "Text": {
        **_common("Text"),
        "Size": _field("Text", "size", length),
        "Spacing": _field("Text", "spacing", finite),
        "LineSpacing": _field("Text", "line_spacing", finite),
    },
    "Custom": {f"{word}{n}": None for word in ("Float", "Integer") for n in range(1, 5)},
}


def _of_kind(game: GameState, number: int, kind: str) -> Tween:
    tween = game.tweens.all[number]
    if tween.kind != kind:
        raise SkippableError(f"Tween {number} was not made by `CreateTween{kind}`")
    return tween


def _track(kind: str, name: str, change: Change | None) -> None:
    doc = "Have a tween take this from `start` to `end`, along a curve such as `TweenLinear()`."

    @made(__name__, f"SetTween{kind}{name}", doc)
    def set_track(game: GameState, tween: int, start: float, end: float, curve: int) -> None:
        def apply(target: int, value: float) -> None:
            if change is not None and target in _targets(game, kind):
                change(game, target, value)

        found, shape = (
            _of_kind(game, tween, kind),
            list(CURVES.values())[within(curve, 0, len(CURVES) - 1)],
        )
        found.tracks[name] = Track(finite(start), finite(end), shape, apply)
        found.values[name] = finite(start)
        if curve < 0:
            del found.tracks[name]


def _custom_value(name: str) -> None:
    def read(tween: Tween) -> float:
        value = tween.values.get(name, 0.0)
        return round(value) if name.startswith("Integer") else value

    kind = int if name.startswith("Integer") else float
    _tweens.getter(f"Custom{name}", read, kind, "a value that a custom tween has reached")


def _declare(kind: str) -> None:
    """A custom tween has no target, so that argument is left out."""

    def create(game: GameState, id: int | None, seconds: float) -> int:
        return game.tweens.all.add(id, Tween(kind, length(seconds)))

    create.__doc__ = f"Make a {kind.lower()} tween that lasts so long."
    creator(f"CreateTween{kind}")(create)
    for name, change in _TRACKS[kind].items():
        _track(kind, name, change)

    def targeted(
        name: str, doc: str, timed: bool = False
    ) -> Callable[[Callable[..., object]], None]:
        def declare(action: Callable[..., object]) -> None:
            def plain(game: GameState, tween: int, target: int) -> object:
                return action(game, (tween, target))

            def plain_custom(game: GameState, tween: int) -> object:
                return action(game, (tween, 0))

            def with_time(game: GameState, tween: int, target: int, seconds: float) -> object:
                return action(game, (tween, target), length(seconds))

            def custom_with_time(game: GameState, tween: int, seconds: float) -> object:
                return action(game, (tween, 0), length(seconds))

            forms: tuple[Callable[..., object], ...]
            forms = (with_time, custom_with_time) if timed else (plain, plain_custom)
            result = action.__annotations__["return"]
            made(__name__, name.format(kind), doc, result=result)(forms[kind == "Custom"])

        return declare

    @targeted("PlayTween{}", "Start a tween, after a delay of so many seconds.", timed=True)
    def play(game: GameState, key: tuple[int, int], delay: float) -> None:
        if len(game.tweens.runs) >= limits.MAX_TWEENS:
            raise limits.exceeded(limits.MAX_TWEENS, "tweens playing")
        game.tweens.runs[key] = Run(_of_kind(game, key[0], kind), key[1], -delay)

    @targeted("UpdateTween{}", "Let so many seconds pass for one tween.", timed=True)
    def update(game: GameState, key: tuple[int, int], seconds: float) -> None:
        game.tweens.advance(key, seconds)

    @targeted("StopTween{}", "Stop a tween where it is.")
    def stop(game: GameState, key: tuple[int, int]) -> None:
        game.tweens.runs.pop(key, None)

    @targeted("PauseTween{}", "Pause a tween.")
    def pause(game: GameState, key: tuple[int, int]) -> None:
        if key in game.tweens.runs:
            game.tweens.runs[key].paused = True

    @targeted("ResumeTween{}", "Let a paused tween go on.")
    def resume(game: GameState, key: tuple[int, int]) -> None:
        if key in game.tweens.runs:
            game.tweens.runs[key].paused = False

    @targeted("GetTween{}Playing", "Give 1 from when a tween is started until it ends.")
    def playing(game: GameState, key: tuple[int, int]) -> bool:
        return key in game.tweens.runs

    @made(__name__, f"GetTween{kind}Exists", "Give 1 if there is such a tween of this kind.")
    def exists(game: GameState, tween: int) -> bool:
        return tween in game.tweens.all and game.tweens.all[tween].kind == kind

    @made(__name__, f"ClearTween{kind}", "Have a tween change nothing.")
    def clear(game: GameState, tween: int) -> None:
        _of_kind(game, tween, kind).tracks.clear()


for _number, _name in enumerate(CURVES):
    _doc = "Give the number of a curve. The exact shapes are ours."
    reading(__name__, f"Tween{_name}", partial(lambda number, _: number, _number), int, _doc)
for _kind in _TRACKS:
    _declare(_kind)
for _name in _TRACKS["Custom"]:
    _custom_value(_name)
_tweens.existence("a tween")
_tweens.setting("Duration", "seconds", length, "how many seconds a tween lasts")


@command("DeleteTween")
def delete(game: GameState, tween: int) -> None:
    """Delete a tween, if it exists, and stop it."""
    tweens = game.tweens
    tercet.charge(STEPS_PER_OBJECT * len(tweens.runs))
    tweens.all.pop(tween, None)
    tweens.runs = {key: run for key, run in tweens.runs.items() if key[0] != tween}


@command("UpdateAllTweens")
def update_all(game: GameState, seconds: float) -> None:
    """Let so many seconds pass for every tween and chain."""
    tweens = game.tweens
    tercet.charge(_RUN_STEPS * (len(tweens.runs) + tweens.links.used) + len(tweens.chains))
    for key in list(tweens.runs):
        tweens.advance(key, length(seconds))
    for chain in tweens.chains.values():
        chain.advance(length(seconds))


# Chains


@creator("CreateTweenChain")
def create_chain(game: GameState, id: int | None) -> int:
    """Make a chain, which plays tweens one after another."""
    return game.tweens.chains.add(id, Chain())


@command("AddTweenChainText")
@command("AddTweenChainSprite")
def add_link(game: GameState, chain: int, tween: int, target: int, delay: float) -> None:
    """Add a tween to the end of a chain."""
    found, link = game.tweens.chains[chain], (game.tweens.all[tween], target, length(delay))
    game.tweens.links.take(1)
    found.links.append(link)


@command("AddTweenChainCustom")
def add_custom_link(game: GameState, chain: int, tween: int, delay: float) -> None:
    """Add a tween to the end of a chain."""
    add_link(game, chain, tween, 0, delay)


@command("PlayTweenChain")
def play_chain(game: GameState, chain: int) -> None:
    """Start a chain from its first tween, or let a paused one go on."""
    found = game.tweens.chains[chain]
    tercet.charge(STEPS_PER_OBJECT * len(found.links))
    if not (found.paused and found.left):
        found.rewind()
    found.paused = False


@command("PauseTweenChain")
def pause_chain(game: GameState, chain: int) -> None:
    """Pause a chain."""
    game.tweens.chains[chain].paused = True


@command("SetTweenChainTime")
def seek_chain(game: GameState, chain: int, seconds: float) -> None:
    """Put a chain where it is so long after its start. One that was not playing is then paused."""
    found = game.tweens.chains[chain]
    tercet.charge(_RUN_STEPS * len(found.links))
    paused, found.paused = found.paused or not found.left, False
    found.rewind()
    found.advance(length(seconds))
    found.paused = paused


@command("GetTweenChainEndTime")
def chain_seconds(game: GameState, chain: int) -> float:
    """Give how many seconds a whole chain lasts, with its delays."""
    links = game.tweens.chains[chain].links
    tercet.charge(len(links))
    return sum(tween.seconds + delay for tween, _, delay in links)


@command("UpdateTweenChain")
def update_chain(game: GameState, chain: int, seconds: float) -> None:
    """Let so many seconds pass for one chain."""
    tercet.charge(_RUN_STEPS * len(game.tweens.chains[chain].left))
    game.tweens.chains[chain].advance(length(seconds))


@command("StopTweenChain")
def stop_chain(game: GameState, chain: int) -> None:
    """Stop a chain where it is."""
    game.tweens.chains[chain].left = []


Settings(__name__, "TweenChain", "tweens.chains").getter(
    "Playing", lambda chain: bool(chain.left), bool, "1 from when a chain is started until it ends"
)


@command("ClearTweenChain")
def clear_chain(game: GameState, chain: int) -> None:
    """Take every tween out of a chain."""
    found = game.tweens.chains[chain]
    game.tweens.links.give_back(len(found.links))
    found.links, found.left = [], []


@command("DeleteTweenChain")
def delete_chain(game: GameState, chain: int) -> None:
    """Delete a chain, if it exists."""
    if chain in game.tweens.chains:
        clear_chain(game, chain)
        del game.tweens.chains[chain]

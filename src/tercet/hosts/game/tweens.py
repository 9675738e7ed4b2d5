"""Tweens: numbers that go from one value to another as a script lets time pass."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tercet.hosts.game import limits
from tercet.hosts.game.ids import Table


def _smooth(share: float) -> float:
    return share * share * (3 - 2 * share)


def _bounce(share: float) -> float:
    """A fall and three hops, each half as long as the last. Time is in half hops of the first."""
    time = share * 2.75
    top, reach = next(
        hop for hop in ((0, 1), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)) if time <= sum(hop)
    )
    return 1 - reach**2 + (time - top) ** 2


CURVES: dict[str, Callable[[float], float]] = {
    "Linear": lambda share: share,
    "Smooth1": _smooth,
    "Smooth2": lambda share: _smooth(_smooth(share)),
    "EaseIn1": lambda share: share**2,
    "EaseIn2": lambda share: share**4,
    "EaseOut1": lambda share: 1 - (1 - share) ** 2,
    "EaseOut2": lambda share: 1 - (1 - share) ** 4,
    "Bounce": _bounce,
    "Overshoot": lambda share: 1 + (share - 1) ** 2 * (2.7 * share - 1),
}


class Track(NamedTuple):
    start: float
    end: float
    curve: Callable[[float], float]
    apply: Callable[[int, float], None]
    """Gives the value to the sprite or text of an id."""


@dataclass(slots=True, eq=False)
class Tween:
    kind: str
    seconds: float
    tracks: dict[str, Track] = field(default_factory=dict)
    values: dict[str, float] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Run:
    """A tween at work on one sprite or text."""

    tween: Tween
    target: int
    elapsed: float
    """It starts below 0 if there is a delay."""
    paused: bool = False

    def advance(self, seconds: float) -> bool:
        """Return whether it has ended."""
        tween = self.tween
        self.elapsed += 0 if self.paused else seconds
        if self.elapsed < 0 or self.paused:
            return False
        ended = self.elapsed + 1e-9 >= tween.seconds
        for name, (start, end, curve, apply) in tween.tracks.items():
            value = end if ended else start + (end - start) * curve(self.elapsed / tween.seconds)
            tween.values[name] = value
            apply(self.target, value)
        return ended


@dataclass(slots=True, eq=False)
class Chain:
    links: list[tuple[Tween, int, float]] = field(default_factory=list)
    """Each tween, with its target and its delay."""
    left: list[Run] = field(default_factory=list)
    """What is yet to play, the next one last."""
    paused: bool = False

    def rewind(self) -> None:
        self.left = [Run(tween, target, -delay) for tween, target, delay in reversed(self.links)]

    def advance(self, seconds: float) -> None:
        while self.left and not self.paused and self.left[-1].advance(seconds):
            ended = self.left.pop()
            seconds = max(ended.elapsed - ended.tween.seconds, 0)


class Tweens:
    def __init__(self) -> None:
        self.all = Table[Tween]("tween", limits.MAX_TWEENS, "Call `DeleteTween`")
        self.chains = Table[Chain]("tween chain", limits.MAX_TWEENS, "Call `DeleteTweenChain`")
        self.links = limits.Allowance(limits.MAX_TWEENS, "tweens in chains")
        self.runs: dict[tuple[int, int], Run] = {}
        """By the ids of the tween and its target."""

    def advance(self, key: tuple[int, int], seconds: float) -> None:
        if key in self.runs and self.runs[key].advance(seconds):
            del self.runs[key]

"""What the compiler tells the driver about a program."""

from typing import NamedTuple

from tercet.languages.aukimi.values.types import Schema, Type

TOP_LEVEL = "(top level)"
NEW_DECLARATIONS = "(new declarations)"
"""The function that a reload runs. It takes the keys of the variables that exist already."""
RANDOM_STATE = "(random)"
"""The first global of every program. In a global, it is within reach of a fast path."""

_NAMES = (
    ("main",),
    ("start", "onStart"),
    ("update", "onUpdate"),
    ("fixedUpdate", "onFixedUpdate"),
    ("lateUpdate",),
    ("onDestroy",),
    ("onCollisionEnter", "onCollision"),
    ("onCollisionExit",),
    ("onTriggerEnter", "onTrigger"),
    ("onTriggerExit",),
    ("onAnimationEvent", "onAnimEvent"),
    ("onMessage",),
)
LIFECYCLE = {alias.lower(): names[0] for names in _NAMES for alias in names}
"""The engine's name for each function that it calls, by the key of every name that it may have."""


class Callee(NamedTuple):
    """How to call one version of a function."""

    key: str
    name: str
    required: int
    by_reference: tuple[bool, ...]
    """One for each parameter but a variadic one."""
    variadic: bool

    @property
    def most(self) -> float:
        return float("inf") if self.variadic else len(self.by_reference)

    def accepts(self, count: int) -> bool:
        return self.required <= count and (self.variadic or count <= len(self.by_reference))


class Outline(NamedTuple):
    functions: dict[str, list[Callee]]
    lifecycle: dict[str, Callee]
    owns_loop: bool
    """Whether the top level is run as `main`."""
    variables: dict[str, Type]
    """The type of each top-level variable that something declares or assigns."""
    schema: Schema

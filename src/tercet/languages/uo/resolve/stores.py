"""Finds which variables can be stored to, and so which `ByRef` parameters need a `Cell`.

A variable that is passed `ByRef` counts as stored to only if the callee can change that parameter,
which may depend on what it passes on in turn.
"""

from itertools import islice

from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import Local, Model, Parameter, Procedure
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Expr
from tercet.languages.uo.values import arguments
from tercet.languages.uo.values.program import Shape

PLACES = (bound.Use, bound.GlobalUse, bound.Member, tree.Index)
_MAX_CALLBACKS_TRIED = 256


class Stores:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._loans: dict[Local, list[tuple[Procedure | None, Expr]]] = {}
        """What is passed to each parameter that is not yet known to change, and by whom."""
        self._changed: list[Local] = []
        self._dynamic: list[tuple[Procedure | None, bound.DynamicCall]] = []
        self._fitting: dict[tuple[str, Shape], tuple[list[Procedure], bool]] = {}

    def store(self, within: Procedure | None, target: Expr, *, lent: bool = False) -> None:
        while isinstance(target, bound.Member):
            # Storing to a field of a structure stores a new structure where the old one was.
            owners = self._model.owners.get(target.name.lower(), ())
            if not any(owner.syntax.structure for owner in owners):
                return
            target = target.owner
        span = target.span
        if isinstance(target, bound.Use):
            target.local.lent |= lent
            self.change(target.local)
            if target.sure or target.local.outer is None:
                return
            if isinstance(target.local.outer, bound.Member):
                return
            target = target.local.outer
        if isinstance(target, bound.GlobalUse) and within is not None:
            variable = target.variable
            if not variable.module and not variable.binding.constant:
                within.written.setdefault(variable, span)

    def change(self, local: Local) -> None:
        if not local.changed:
            local.changed = True
            self._changed.append(local)

    def call(self, within: Procedure | None, call: bound.ScriptCall) -> None:
        for position, parameter in by_ref(call.procedure, call.shape):
            self._lend(within, call.arguments[position], parameter)

    def dynamic_call(self, within: Procedure | None, call: bound.DynamicCall) -> None:
        self._dynamic.append((within, call))

    def _lend(self, within: Procedure | None, argument: Expr, parameter: Parameter) -> None:
        if parameter.local.changed:
            self.store(within, argument, lent=True)
        elif isinstance(argument, PLACES):
            self._loans.setdefault(parameter.local, []).append((within, argument))

    def settle(self) -> None:
        """Finish, once every body has been seen."""
        for within, call in self._dynamic:
            self._find_targets(within, call)
        while self._changed:
            for within, argument in self._loans.pop(self._changed.pop(), ()):
                self.store(within, argument, lent=True)

    def _find_targets(self, within: Procedure | None, call: bound.DynamicCall) -> None:
        method, shape = call.method.lower(), call.shape
        if (method, shape) not in self._fitting:
            self._fitting[method, shape] = self._fit(method, shape)
        targets, exhaustive = self._fitting[method, shape]
        if call.otherwise is not None and call.otherwise not in targets:
            targets = [call.otherwise, *targets]
        call.targets = targets[: bound.MAX_INLINE_TARGETS]
        call.exhaustive = exhaustive and len(targets) == len(call.targets)
        if call.exhaustive:
            call.by_ref = frozenset(at for target in targets for at, _ in by_ref(target, shape))
            for target in targets:
                self.call(within, bound.ScriptCall(call.span, target, call.arguments, shape))
        else:
            call.by_ref = frozenset(range(shape.size))
            for argument in call.arguments:
                self.store(within, argument, lent=True)

    def _fit(self, method: str, shape: Shape) -> tuple[list[Procedure], bool]:
        """Return the procedures that such a call fits, and whether all were tried."""
        members = (owner.members[method] for owner in self._model.owners.get(method, ()))
        callbacks = self._model.addressed if method in ("", "invoke") else {}
        fitting = [
            target
            for target in (*members, *islice(callbacks, _MAX_CALLBACKS_TRIED))
            if isinstance(target, Procedure)
            and not isinstance(arguments.match(target.info.parameters, shape), arguments.Mismatch)
        ]
        return fitting[: bound.MAX_INLINE_TARGETS + 1], len(callbacks) <= _MAX_CALLBACKS_TRIED


def by_ref(procedure: Procedure, shape: Shape) -> list[tuple[int, Parameter]]:
    order = arguments.match(procedure.info.parameters, shape)
    assert not isinstance(order, arguments.Mismatch)
    return [
        (position, parameter)
        for position, parameter in zip(order, procedure.parameters, strict=False)
        if position is not None and parameter.info.by_ref
    ]

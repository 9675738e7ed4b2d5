"""Finds which variables can be stored to, and so which `ByRef` parameters need a `Cell`.

A variable that is passed `ByRef` counts as stored to only if the callee can change that parameter,
which may depend on what it passes on in turn.
"""

from tercet.languages.uo.resolving import arguments, bound
from tercet.languages.uo.resolving.model import Local, Model, Parameter, Procedure
from tercet.languages.uo.runtime.program import Shape
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Expr

PLACES = (bound.Use, bound.GlobalUse, bound.Member, tree.Index)


class Stores:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._loans: dict[Local, list[tuple[Procedure | None, Expr]]] = {}
        """What is passed to each parameter that is not yet known to change, and by whom."""
        self._changed: list[Local] = []
        self._dynamic: list[tuple[Procedure | None, bound.DynamicCall]] = []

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
        found: dict[tuple[str, Shape], tuple[list[Procedure], frozenset[int]]] = {}
        for within, call in self._dynamic:
            key = (call.method.lower(), call.shape)
            if key not in found:
                targets = self._targets(*key)
                found[key] = targets, _positions(targets, call.shape)
            call.targets, call.by_ref = found[key]
            if call.otherwise is not None:
                call.by_ref |= _positions([call.otherwise], call.shape)
                if call.otherwise not in self._model.addressed:
                    call.targets = [call.otherwise, *call.targets[: bound.MAX_INLINE_TARGETS]]
            if len(call.targets) > bound.MAX_INLINE_TARGETS:
                for position in call.by_ref:
                    self.store(within, call.arguments[position], lent=True)
                continue
            for target in call.targets:
                self.call(within, bound.ScriptCall(call.span, target, call.arguments, call.shape))
        while self._changed:
            for within, argument in self._loans.pop(self._changed.pop(), ()):
                self.store(within, argument, lent=True)

    def _targets(self, method: str, shape: Shape) -> list[Procedure]:
        members = [owner.members[method] for owner in self._model.owners.get(method, ())]
        callbacks = self._model.addressed if method in ("", "invoke") else ()
        return [
            target
            for target in (*members, *callbacks)
            if isinstance(target, Procedure)
            and not isinstance(arguments.match(target.info.parameters, shape), arguments.Mismatch)
        ]


def by_ref(procedure: Procedure, shape: Shape) -> list[tuple[int, Parameter]]:
    order = arguments.match(procedure.info.parameters, shape)
    assert not isinstance(order, arguments.Mismatch)
    return [
        (position, parameter)
        for position, parameter in zip(order, procedure.parameters, strict=False)
        if position is not None and parameter.info.by_ref
    ]


def _positions(targets: list[Procedure], shape: Shape) -> frozenset[int]:
    return frozenset(position for target in targets for position, _ in by_ref(target, shape))

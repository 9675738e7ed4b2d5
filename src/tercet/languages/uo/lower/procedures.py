"""Lowers the entry and exit of a procedure, and the initialiser of the globals.

File-level variables are copied into each call. They live in the module's globals, so a procedure
that stores to one saves it on entry and puts it back on every way out. One that only the host
can call has no caller to put it back for, and so the handler of an event keeps its writes.
"""

from functools import partial

from tercet.ir.ops import Block, Constant, Function, Operand, Variable
from tercet.languages.uo.lower.calls import CallLowerer
from tercet.languages.uo.lower.flow import Resumption
from tercet.languages.uo.lower.statements import StatementLowerer
from tercet.languages.uo.lower.unit import Unit
from tercet.languages.uo.lower.variables import UNIT
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import Binding, Global, Procedure
from tercet.runtime import basics
from tercet.runtime.kinds import UNSET


def lower_procedure(unit: Unit, function: Function, procedure: Procedure) -> None:
    function.info = procedure.info
    frame = StatementLowerer(unit, function, procedure)
    b, syntax = frame.b, procedure.syntax
    for parameter in procedure.parameters:
        received = b.parameter(parameter.info.name, place=parameter.place)
        if parameter.place:
            frame.own_cells[parameter.local] = received
        else:
            frame.variables[parameter.local] = received
    if (fault := syntax.fault) is not None:
        b.span = fault.span
        message = f"`{procedure.name}` cannot run. {fault.message}"
        b.fail(message, fault.fix.message if fault.fix else "")
        return
    cells = [(cell, frame.variable(local)) for local, cell in frame.own_cells.items()]
    for cell, variable in cells:
        b.move(variable, b.apply(basics.read_cell, cell))
    written = procedure.written if procedure.called or procedure.owner else {}
    saved = {index: b.load_global(index) for index in map(unit.index, written)}
    frame.has_epilogue = bool(cells or saved)
    failed = Block()
    if frame.has_epilogue:
        b.handler = failed
    _enter(frame, procedure)
    if procedure.resumes:
        frame.flow.resumption = Resumption(b)
    frame.block(syntax.body)
    b.span = syntax.header
    if b.open:
        frame.leave(None)
    if frame.flow.resumption is not None:
        frame.flow.resumption.finish()
    b.handler = None
    b.place(frame.exit)
    _restore(frame, cells, saved)
    b.leave(frame.result)
    if frame.has_epilogue:
        error = b.catch(failed, passes_on=True)
        _restore(frame, cells, saved)
        b.reraise(error)


def _enter(frame: StatementLowerer, procedure: Procedure) -> None:
    b = frame.b
    for parameter in procedure.parameters:
        if parameter.info.optional:
            default = parameter.syntax.default
            compute = partial(frame.value, default) if default else lambda: UNIT
            b.when_unset(frame.variable(parameter.local), compute)
    for parameter in procedure.parameters:
        b.span = parameter.syntax.span
        if parameter.failure is not None:
            frame.value(parameter.failure)
        frame.bind(parameter.local, Binding(parameter.info.type), frame.variable(parameter.local))
    if procedure.result is not None:
        b.move(frame.result, Constant(frame.unit.types.default(procedure.type)))


def _restore(
    frame: StatementLowerer, cells: list[tuple[Variable, Variable]], saved: dict[int, Variable]
) -> None:
    for cell, variable in cells:
        frame.b.apply(basics.write_cell, cell, variable)
    for index, value in saved.items():
        frame.b.store_global(index, value)


def lower_initialiser(unit: Unit, function: Function, *, reloading: bool) -> None:
    """After a reload it runs again in each live run, where it skips what has a value."""
    frame = CallLowerer(unit, function, None)
    b = frame.b
    found: dict[int, Operand] = {}
    for statement in unit.model.initialiser:
        assert isinstance(statement, bound.Bind) and isinstance(statement.variable, Global)
        b.span = statement.span
        b.statement(statement.span)
        index, unset, done = unit.index(statement.variable), Block(), Block()
        if reloading:
            if index not in found:
                found[index] = b.load_global(index)
            b.test(found[index], UNSET, unset, done)
            b.place(unset)
        value = frame.value(statement.value)
        b.span = statement.span
        b.store_global(index, frame.convert(value, statement.binding.type))
        if reloading:
            b.place(done)
    b.leave(UNIT)

"""The builder, the passes, the printer and the verifier, on IR that no language wrote."""

from unittest.mock import patch

import pytest

from tercet.ir.builder import Builder
from tercet.ir.ops import Block, Constant, Module
from tercet.ir.printer import print_module
from tercet.ir.verifier import InvalidIRError, verify_module
from tercet.passes import inference, prepare
from tercet.passes.inference import entry_state, infer
from tercet.passes.liveness import find_live
from tercet.runtime import basics, fast
from tercet.runtime.kinds import ANY, FLOAT, INT, NUMBER, UNSET, VALUE
from tercet.runtime.primitive import Primitive
from tercet.source.text import Source, Span

halve = Primitive("halve", lambda number: number / 2, returns=FLOAT)
halve.case(NUMBER)(lambda number: fast.to_float(number) / 2.0)


def begin():
    module = Module()
    return module, Builder(module.add_function("f", "f", Span(Source("a", ""), 0, 0)))


def halving_loop():
    module, builder = begin()
    limit, value = builder.parameter("limit"), builder.variable("value")
    test, empty, body, done = Block(), Block(), Block(), Block()
    builder.move(value, Constant(64))
    builder.place(test)
    builder.branch(builder.apply(basics.int_less, limit, value), empty, done)
    builder.place(empty)
    builder.place(body)
    builder.move(value, builder.apply(halve, value))
    builder.jump(test)
    builder.leave(Constant("never"))
    builder.place(done)
    builder.leave(value)
    function = module.functions[0] = prepare(builder.function, module)
    return module, function, value


def test_the_passes_tidy_the_graph_and_charge_for_entry_and_each_turn():
    module, _, _ = halving_loop()
    assert [line.partition(";")[0].rstrip() for line in print_module(module).splitlines()] == [
        "function f(%limit.0)",
        "b0:",
        "    charge 7",
        "    %value.1 = 64",
        "    jump b1",
        "b1:",
        "    charge 5",
        "    %2 = int.less(%limit.0, %value.1)",
        "    if %2 then b2 else b3",
        "b2:",
        "    %value.1 = halve(%value.1)",
        "    jump b1",
        "b3:",
        "    return %value.1",
    ]


def test_inference_joins_what_comes_round_a_loop():
    _, function, value = halving_loop()
    live = find_live(function)
    entering = infer(function, live, function.blocks[0], entry_state(function, live, (ANY,)))
    assert entering[function.blocks[1]][value] == INT | FLOAT


def test_inference_does_not_reach_the_side_of_a_test_that_cannot_be_taken():
    module, builder = begin()
    unset, held = Block(), Block()
    builder.test(builder.variable("never_stored"), UNSET, unset, held)
    for block in (unset, held):
        builder.place(block)
        builder.leave(Constant(None))
    function = builder.function
    prepare(function, module)
    live = find_live(function)
    entering = infer(function, live, function.blocks[0], entry_state(function, live, ()))
    assert (unset in entering, held in entering) == (True, False)


def test_liveness_goes_round_inner_loops_and_back_to_an_earlier_handler():
    _, builder = begin()
    early, caught = builder.parameter("early"), builder.parameter("caught")
    handler, outer, inner, latch = Block(), Block(), Block(), Block()
    builder.jump(outer)
    builder.catch(handler)
    builder.leave(caught)
    builder.place(outer)
    builder.apply(halve, early)
    builder.place(inner)
    builder.test(builder.load_global(0), INT, inner, latch)
    builder.handler = handler
    builder.place(latch)
    builder.jump(outer)
    assert find_live(builder.function) == [{early, caught}, {caught}, *[{early, caught}] * 3]


def jump_into_a_handler(builder):
    builder.leave(builder.catch(Block()))


@pytest.mark.parametrize(
    ("write", "fault"),
    [
        (lambda b: b.apply(halve, Constant(1)), "no terminator"),
        (lambda b: b.jump(Block()), "never placed"),
        (lambda b: b.leave(b.apply(halve)), "does not take 0 arguments"),
        (lambda b: b.leave(b.call(b.function, [Constant(1)])), "does not take 1 arguments"),
        (lambda b: b.leave(begin()[1].variable()), "another function"),
        (lambda b: b.leave(Constant(2**63)), "does not fit"),
        (lambda b: b.leave(b.load_global(0)), "no such global"),
        (jump_into_a_handler, "jumps into a handler"),
    ],
)
def test_the_verifier_names_the_stage_and_the_fault(write, fault):
    module, builder = begin()
    write(builder)
    with pytest.raises(InvalidIRError, match=f"after lowering, in f at b0: .*{fault}"):
        verify_module(module)


def read_after_a_store(items):
    fast.append(items, 1)
    return fast.item(items, 0)


@pytest.mark.parametrize(
    ("patterns", "body", "fault"),
    [
        ((list,), read_after_a_store, "cannot follow an effect"),
        ((INT, FLOAT), lambda left, right: left + right, "of one kind"),
        ((VALUE,), lambda items: fast.item(items, 0), "wrong class"),
        ((INT,), lambda number: 1 if number < 0 else 0, "cannot branch"),
    ],
)
def test_a_fast_path_that_could_be_unsafe_is_refused(patterns, body, fault):
    with pytest.raises(TypeError, match=fault):
        fast.trace(body, patterns)


def test_inference_stays_linear_when_a_kind_creeps_along_a_row_of_variables():
    module, builder = begin()
    row, again = [builder.variable() for _ in range(500)], Block()
    for variable in row:
        builder.move(variable, Constant(1))
    builder.place(again)
    for target, source in zip(row, [*row[1:], Constant(0.5)], strict=True):
        builder.move(target, source)
    builder.jump(again)
    function = prepare(builder.function, module)
    live = find_live(function)
    with patch.object(inference, "advance", wraps=inference.advance) as spy:
        entering = infer(function, live, function.blocks[0], entry_state(function, live, ()))
    assert all(kind & FLOAT for kind in entering[function.blocks[1]].values())
    assert spy.call_count < 20 * len(row)

"""The native loop, which is built before any script is seen, has a handler for their fast paths."""

from pathlib import Path

import pytest

import tercet
from benchmarks.workloads import WORKLOADS
from tercet.embed.handlers import handlers_for
from tercet.ir import ops
from tercet.languages import language_named
from tercet.machine.native.format import handler_key
from tests.machine.differential import LANGUAGES, generate

PROGRAMS = Path(__file__).parents[2] / "benchmarks/programs"
# The form of these follows that of a record that holds records or untyped fields.
SHAPED_BY_THE_PROGRAM = {"aukimi.default", "aukimi.copy"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_fast_path_of_many_programs_has_a_handler(language):
    engine = tercet.Engine()
    texts = [generate(language, seed) for seed in range(60)]
    texts += [each.source(language) for each in WORKLOADS.values() if each.language == language]
    programs = [engine.compile(text, language) for text in texts]
    programs += (engine.compile_file(path) for path in PROGRAMS.glob("*.[!l]*"))
    handlers = handlers_for(language_named(language))
    handlers.obtain(wait=True)
    missing = set()
    for code in (engine.code_of(program) for program in programs if program.language == language):
        keys = handlers.attach(code).addresses
        every = (op for each in code.module.functions for block in each.blocks for op in block.ops)
        for op in (op for op in every if isinstance(op, ops.Apply)):
            for case in op.primitive.cases(len(op.args)):
                key = handler_key(case, branches=False, pays=op.primitive.steps > 0)
                if key not in keys and op.primitive.name not in SHAPED_BY_THE_PROGRAM:
                    missing.add((op.primitive.name, key))
    assert missing == set()

"""Saves from every release open, and altered ones do no harm."""

import json
from collections import Counter

import pytest

import tercet
from tercet.embed.saving import envelope
from tests.saving import altering, world
from tests.saving.collecting import AWAITING, EXPECTED, FOLDER, contents, names_in

SAVES = json.loads(EXPECTED.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", SAVES)
def test_a_stored_save_goes_on_as_it_did(name, backend):
    assert world.play_out((FOLDER / name).read_bytes(), backend) == SAVES[name]


def test_the_corpus_holds_every_form_and_step():
    """If this fails, run `python -m tests.saving.collecting`."""
    found = {each for name in SAVES for each in contents((FOLDER / name).read_bytes())}
    common = set.intersection(*map(names_in, AWAITING))
    assert common - {name for _, name in found} == {"recorded wait"}  # Recordings have it.
    assert {(k, name) for k in AWAITING for name in names_in(k) - common} - found == set()


def test_cut_or_damaged_bytes_are_refused():
    data = min(((FOLDER / name).read_bytes() for name in SAVES), key=len)
    flipped = [data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :] for at in range(len(data))]
    body = memoryview(data)[envelope.HEADER.size :]
    mended = [envelope.sealed([body[:at]]) for at in range(len(body))]
    with tercet.Engine(world.api) as engine:
        for bad in (*(data[:at] for at in range(len(data))), *flipped, *mended, data + b"\0"):
            with pytest.raises(tercet.SaveError):
                engine.restore(bad)
        assert engine.scripts == []


def test_altered_saves_give_an_error_or_keep_to_their_limits():
    counts = Counter(map(altering.outcome, range(1000)))
    assert counts.keys() <= {"SaveError", "UsageError", "failed", "ran"}
    assert min(counts["failed"], counts["ran"]) > 30


@pytest.mark.parametrize(
    "tail", [[2**40], [1, "list", 2**40], [3_000_000, "list", *[0] * 3_000_000]]
)
def test_a_save_that_claims_much_is_refused_before_it_is_built(tail):
    data = envelope.sealed([envelope.packed(["scscript", "x", "", False, 0, False, *tail])])
    with pytest.raises(tercet.SaveError):
        tercet.Engine(limits=tercet.Limits(memory=1 << 20)).restore(data)

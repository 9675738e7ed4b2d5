"""The examples, cut off and edited. `TERCET_EXHAUSTIVE=1` takes every token, not a sample."""

import random
from types import SimpleNamespace

import pytest
from lsprotocol import types

from tercet.source.text import Source
from tercet.tools.check.pieces import pieces
from tercet.tools.check.recheck import Rechecker
from tercet.tools.lsp.abilities import Abilities
from tercet.tools.lsp.server import Server
from tercet.tools.lsp.workspace import Workspace
from tests.tools.samples import EXAMPLES, EXHAUSTIVE, check_example, name_of, setups_for


def tokens_of(program):
    return list(pieces(program.source, program.setup.language))


@pytest.mark.parametrize("example", EXAMPLES, ids=name_of)
def test_cut_off_example_gets_every_answer(example):
    whole = check_example(example)
    ends = [token.end for token in tokens_of(whole)]
    server = Server(Workspace(setups_for(example)))
    server.publisher.abilities = Abilities(code_actions=True, nested_symbols=True)
    features, uri = server.protocol.fm.features, example.as_uri()
    server.files.open(uri, "", whole.source.text, 0)
    document = server.files.documents[uri]
    server.files.findings(document)
    for end in ends if EXHAUSTIVE else random.Random(example.name).sample(ends, 3):
        text = whole.source.text[:end]
        server.files.change(uri, text, end)
        for quick in (True, False):
            for found in server.files.findings(document, quick=quick):
                assert 0 <= found.span.start <= found.span.end <= len(found.span.source.text)
        position = server.positions.position(document.source, end)
        params = SimpleNamespace(
            text_document=types.TextDocumentIdentifier(uri),
            position=position,
            range=types.Range(types.Position(0, 0), position),
            context=SimpleNamespace(include_declaration=True, only=None, trigger_character=None),
        )
        for method in (
            "completion",
            "hover",
            "signatureHelp",
            "definition",
            "references",
            "documentHighlight",
            "documentLink",
            "foldingRange",
            "formatting",
        ):
            features[f"textDocument/{method}"](params)
        assert features["textDocument/codeAction"](params) is not None
        assert features["textDocument/documentSymbol"](params) is not None
        assert min(features["textDocument/semanticTokens/full"](params).data, default=0) >= 0


def told(findings):
    return [(found.code, found.span.source.name, found.span.start) for found in findings]


def test_short_way_agrees_with_a_full_check():
    """Each edit drops a line, doubles one, or puts one word of the file in place of another."""
    chance, answered, differing = random.Random(1), 0, []
    for example in EXAMPLES:
        base = check_example(example)
        rechecker, text, tokens = Rechecker(base), base.source.text, tokens_of(base)
        for _ in range(100 if EXHAUSTIVE else 3):
            token, other = chance.choice(tokens), chance.choice(tokens)
            start, line = base.source.line_starts[token.line - 1], base.source.line(token.line)
            edited = chance.choice(
                [
                    text[:start] + text[start + len(line) :],
                    f"{text[:start]}{line}\n{text[start:]}",
                    text[: token.start] + other.text + text[token.end :],
                ]
            )
            quick = rechecker.findings(Source(str(example), edited))
            if quick is not None:
                answered += 1
                full = check_example(example, edited).findings
                if told(quick) != told(full):
                    differing.append(
                        (name_of(example), line, {*map(str, quick)} ^ {*map(str, full)})
                    )
    assert answered > len(EXAMPLES)
    assert not differing, "\n".join(map(str, differing))

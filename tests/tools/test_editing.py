"""The editor's features, asked of a server in this process. In a text, `¦` is the cursor."""

import json
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tercet.tools.check.fixing import Edit, edited
from tercet.tools.lsp.names import occurrences
from tercet.tools.lsp.server import Server
from tercet.tools.lsp.workspace import Workspace
from tests.harness import run
from tests.tools.samples import EXAMPLES, EXHAUSTIVE, plain


class Editor:
    def __init__(self, path, marked):
        self.server = Server(Workspace(plain))
        self.server.files.add_folder(path.parent.as_uri())
        self.uri = path.as_uri()
        self.server.files.open(self.uri, "", marked.replace("¦", ""), 0)
        self.document = self.server.files.documents[self.uri]
        self.offset = max(marked.find("¦"), 0)

    def ask(self, method, **more):
        position = self.server.positions.position(self.document.source, self.offset)
        identifier = types.TextDocumentIdentifier(self.uri)
        params = SimpleNamespace(text_document=identifier, position=position, context=None, **more)
        features = self.server.protocol.fm.features
        return features[method if "/" in method else f"textDocument/{method}"](params)

    def applied(self, edits):
        source, offset = self.document.source, self.server.positions.offset
        made = (
            Edit(offset(source, each.range.start), offset(source, each.range.end), each.new_text)
            for each in edits
        )
        return edited(source.text, sorted(made))

    def renamed(self, name):
        return self.applied(self.ask("rename", new_name=name).changes[self.uri])


TYPES = """\
TYPE Spot
  x, y
ENDTYPE
TYPE Coin
  at AS Spot
  worth
ENDTYPE
DIM coins[3] AS Coin
DIM grid[3, 3] AS Spot
FUNCTION Best() AS Coin
ENDFUNCTION coins[0]
hero AS Sprite
"""
CLASS = "Class Bag\n Public size As Integer\n Public Sub Fill()\n {}\n End Sub\nEnd Class\n"
MAIN = "Sub Main()\n Dim mine = New Bag(), t = File(1)\n {}\nEnd Sub\n"


@pytest.mark.parametrize(
    ("suffix", "text", "wanted"),
    [
        ("auk", TYPES + "coins[0].¦", "at worth"),
        ("auk", TYPES + "IF coins[Abs(1)].at.¦", "x y"),
        ("auk", TYPES + "Console(grid[1, 2].¦)", "x y"),
        ("auk", TYPES + "Best().w¦", "at worth"),
        ("auk", TYPES + "c = Best()\nc.¦", "at worth"),
        ("auk", TYPES + "hero.¦", "x y angle visible width height"),
        (
            "auk",
            TYPES + "coins.¦",
            "insert remove swap reverse sort insertSorted find indexOf toJSON fromJSON save load "
            "length",
        ),
        ("bas", CLASS.format("") + MAIN.format("mine.¦"), "size Fill"),
        ("bas", CLASS.format("") + MAIN.format("With mine\n .¦\n End With"), "size Fill"),
        ("bas", CLASS.format("Me.¦"), "size Fill"),
        ("bas", CLASS.format("") + MAIN.format("t.¦"), "Open Create WriteLn ReadNumber Close"),
        ("bas", CLASS.format("") + MAIN.format("t = New ¦"), "Bag"),
        ("bas", CLASS.format("Dim n As ¦"), "Bag Integer Double String Boolean Object Variant"),
        ("bas", "Sub M¦", "Main"),
        ("scs", "Var P = {Hp: 1, Bag: {Gold: 2}};\nP.¦", "Hp Bag"),
        ("auk", '#include "¦', "lib/ other.auk"),
        ("auk", '#include "lib/pa¦"', "part.agc"),
        ("auk", '#include "../¦"', ""),
        ("bas", 'Include "¦"', "lib/ other.bas"),
    ],
)
def test_completion(tmp_path, suffix, text, wanted):
    (tmp_path / "lib").mkdir()
    for name in ("lib/part.agc", "other.auk", "other.bas", f"main.{suffix}"):
        (tmp_path / name).touch()
    items = Editor(tmp_path / f"main.{suffix}", text).ask("completion")
    assert [item.label for item in items] == wanted.split()


def test_completion_of_types_and_lifecycle_functions(tmp_path):
    found = {item.label for item in Editor(tmp_path / "a.auk", TYPES + "n AS ¦").ask("completion")}
    assert {"Coin", "integer", "Sprite"} <= found
    assert not {"coins", "IF", "Abs"} & found
    editor = Editor(tmp_path / "a.auk", "FUNCTION onStart()\nENDFUNCTION\nFUNCTION up¦")
    items = {item.label: item.text_edit.new_text for item in editor.ask("completion")}
    assert (items["update"], "start" in items) == ("update(dt)", False)


def test_folds_highlights_symbols_links_and_formatting(tmp_path):
    (tmp_path / "part.auk").write_text("FUNCTION FarAway()\nENDFUNCTION")
    text = '#include "part.auk"\n// a\n// b\nif 1\n¦n = 1\nwhile n\nDEC n\nendwhile\n'
    text += "else\nFarAway()\nendif"
    editor = Editor(tmp_path / "a.auk", text)
    folds = [(each.start_line, each.end_line) for each in editor.ask("foldingRange")]
    assert folds == [(1, 2), (3, 7), (5, 6), (8, 9)]
    lit = [(each.range.start.line, each.kind.name) for each in editor.ask("documentHighlight")]
    assert lit[:2] == [(4, "Write"), (5, "Read")]
    (found,) = editor.ask("workspace/symbol", query="faw")
    (link,) = editor.ask("documentLink")
    editor.offset = 12
    targets = {found.location.uri, link.target, editor.ask("definition").uri}
    assert targets == {(tmp_path / "part.auk").as_uri()}
    assert "IF 1\n  n = 1\n  WHILE n\n    DEC n\n" in editor.applied(editor.ask("formatting"))
    assert Editor(tmp_path / "a.auk", "if (").ask("formatting") is None


@pytest.mark.parametrize(
    ("suffix", "text", "name", "reason"),
    [
        ("auk", '¦out$ = out$ + "a"\nConsole(out$)', "row", "starts as"),
        ("auk", "FUNCTION ¦update(dt)\nENDFUNCTION", "tick", "engine calls"),
        ("auk", "FUNCTION ¦tick(dt)\nENDFUNCTION", "onUpdate", "engine would"),
        ("auk", "FUNCTION ¦TestIt()\nENDFUNCTION", "CheckIt", "tercet test"),
        ("auk", TYPES.replace("x,", "¦x,") + "Console(coins[0])", "left", "printed"),
        ("auk", "n = 1\nFUNCTION F()\n¦m = 2\nENDFUNCTION m", "n", "clash"),
        ("bas", "Sub ¦Main()\nEnd Sub", "Start", "engine calls"),
        ("sc", "sub ¦Eat()\nend sub\nsub main()\nUO.Exec('exec eat')\nend sub", "Dine", "may name"),
    ],
)
def test_rename_that_would_change_the_meaning(tmp_path, suffix, text, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        Editor(tmp_path / f"a.{suffix}", text).renamed(name)


def test_rename_keeps_the_output():
    chance, accepted = random.Random(1), 0
    for path in EXAMPLES:
        if path.parent.name in ("aukimi", "scscript", "uo") and (
            EXHAUSTIVE or path.stem == "hello"
        ):
            accepted += renames(path, chance, 60 if EXHAUSTIVE else 8)[0]
    assert accepted > 5


def renames(path, chance, count):
    """Rename to new names, to others of the program and to special ones. Count the answers."""
    editor = Editor(path, path.read_text("utf-8"))
    (program,) = editor.server.files.programs(editor.document)
    language, source = editor.document.language, program.source
    places = [each for each in occurrences(program) if each.span.source is source]
    own = [each for each in places if each.symbol.span]
    wanted, accepted = run(source.text, language, frames=300)[:2], 0
    for _ in range(count):
        editor.offset = chance.choice(own).span.start
        special = chance.choice(["update", "main", "length", "Add", "PI", "self", "Count", "mod"])
        name = chance.choice(["fresh", "fresh$", special, chance.choice(places).span.text])
        try:
            text = editor.renamed(name)
        except JsonRpcException:
            continue
        accepted += 1
        output, error, _ = run(text, language, frames=300)
        assert (output, type(error)) == (wanted[0], type(wanted[1])), (path, editor.offset, name)
    return accepted, count - accepted


def test_one_file_under_two_names(tmp_path):
    (tmp_path / "real.scs").touch()
    (tmp_path / "link.scs").symlink_to("real.scs")
    editor = Editor(tmp_path / "real.scs", "Var ¦A = 1;")
    files, other = editor.server.files, (tmp_path / "link.scs").as_uri()
    files.open(other, "", "Var B = 1;\nC;", 0)
    assert editor.renamed("Z") == "Var Z = 1;"
    assert files.findings(files.documents[other])[0].code == "unknown-name"
    files.close(editor.uri)
    editor.uri = other
    assert editor.ask("definition").uri == other


def session(*messages):
    """Return the server's exit status and what it said. A number among `messages` is an id."""
    wire = b""
    for method, *more in messages:
        message = {"jsonrpc": "2.0", "method": method}
        message |= {"id" if isinstance(each, int) else "params": each for each in more}
        body = json.dumps(message).encode()
        wire += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    command = [sys.executable, "-m", "tercet", "lsp"]
    done = subprocess.run(command, input=wire, capture_output=True, timeout=60)
    parts = (part.partition(b"\r\n\r\n")[2] for part in done.stdout.split(b"Content-Length")[1:])
    said = [json.loads(part) for part in parts]
    return done.returncode, {each.get("method") or each["id"]: each for each in said}


def test_a_client_with_no_capabilities_and_a_session_out_of_order():
    file = {"uri": "untitled:a"}
    text = "FUNCTION F(n)\nENDFUNCTION\nF(1"
    cursor = {"textDocument": file, "position": {"line": 2, "character": 3}}
    status, said = session(
        ("textDocument/hover", 1, cursor),
        ("initialize", 2, {"capabilities": {}}),
        ("initialized", {}),
        ("initialize", 3, {"capabilities": {}}),
        (
            "textDocument/didOpen",
            {"textDocument": file | {"languageId": "aukimi", "version": 1, "text": text}},
        ),
        ("textDocument/documentSymbol", 4, {"textDocument": file}),
        ("textDocument/signatureHelp", 5, cursor),
        ("shutdown", 6),
        ("textDocument/hover", 7, cursor),
        ("exit",),
    )
    assert (status, "client/registerCapability" in said) == (0, False)
    assert [said[number]["error"]["code"] for number in (1, 3, 7)] == [-32002, -32600, -32600]
    assert said[2]["result"]["capabilities"]["renameProvider"] is True
    assert said[4]["result"][0]["location"]["uri"] == "untitled:a"
    assert said[5]["result"]["signatures"][0]["parameters"] == [{"label": "n"}]


def test_watchers_are_registered_and_an_exit_without_shutdown_is_told():
    capabilities = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    start = ("initialize", 1, {"capabilities": capabilities})
    status, said = session(start, ("initialized", {}), ("exit",))
    (registration,) = said["client/registerCapability"]["params"]["registrations"]
    assert (status, "auk" in registration["registerOptions"]["watchers"][0]["globPattern"]) == (
        1,
        True,
    )

"""The language server, driven over its pipes by a real client. In a text, `¦` is the cursor."""

import asyncio
import os
import subprocess
import sys
from itertools import count

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, client_capabilities

from tercet.tools.lsp.views import LEGEND

pytestmark = pytest.mark.asyncio(loop_scope="module")

HOST = '''
import tercet
print("a host that talks as it is imported")
api = tercet.Api()
class Player:
    hp = 1
api.expose(Player, read=["hp"])
api.declare("hero", Player)
@api.function(name="Game.Spawn")
def spawn(kind: str, x: float = 0.0) -> int:
    """Make a creature."""
'''

_UO = """\
' Adds <b>two</b> numbers.
Sub Plus(first, second)
    Var total = first + second
    Return total
End Sub
Sub Main()
    UO.Print("я😀" + CStr(Plus(1, 2)))
    Game.Spawn("rat", 1)
End Sub
"""
PROGRAMS = {
    "uo": ("main.bas", _UO),
    "injection": ("main.sc", _UO),
    "aukimi": (
        "main.auk",
        """\
' Adds <b>two</b> numbers.
FUNCTION Plus(first, second)
    total = first + second
    EXITFUNCTION total
ENDFUNCTION
FUNCTION main()
    Console("я😀" + Str(Plus(1, 2)))
    Game.Spawn("rat", 1)
ENDFUNCTION
""",
    ),
    "scscript": (
        "main.scs",
        """\
// Adds <b>two</b> numbers.
Function Plus(first, second)() {
    Var total = first + second;
    Return total;
}
Function Main()() {
    Show.Line("я😀", Plus(1, 2));
    Game.Spawn("rat", 1);
}
""",
    ),
}
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
versions = count(1)


async def started(folder, encoding=None):
    (folder / "my_host.py").write_text(HOST)
    command = [sys.executable, "-m", "tercet", "lsp", "--api", "my_host:api"]
    config = ClientServerConfig(command, server_env=os.environ | {"PYTHONPATH": str(folder)})
    client = await config.start()
    capabilities = client_capabilities("visual-studio-code")
    if encoding:
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=folder.as_uri()))
    return client


async def stopped(client):
    await client.shutdown_session()
    await client.stop()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    client = await started(folder)
    yield client, folder
    await stopped(client)


class Editor:
    def __init__(self, client, path, text, encoding="utf-16"):
        self.client, self.uri, self.codec = client, path.as_uri(), _CODECS[encoding]
        self.id = types.TextDocumentIdentifier(self.uri)
        self.text = self.original = text
        item = types.TextDocumentItem(self.uri, "plaintext", next(versions), text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def width(self, text):
        return len(text.encode(self.codec[0])) // self.codec[1]

    def type(self, text):
        """Replace the text, and return where its cursor is."""
        self.text = text.replace("¦", "")
        document = types.VersionedTextDocumentIdentifier(version=next(versions), uri=self.uri)
        change = types.TextDocumentContentChangeWholeDocument(self.text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        *above, line = text.partition("¦")[0].split("\n")
        return types.Position(len(above), self.width(line))

    def at(self, marked):
        return self.type(self.original.replace(marked.replace("¦", ""), marked, 1))

    def cut(self, marked):
        """Leave the text unfinished at the start of its last call."""
        return self.type(self.original.partition("Game.Spawn")[0] + marked)

    def offset(self, position):
        lines = self.text.split("\n")
        start = lines[position.line].encode(self.codec[0])[: position.character * self.codec[1]]
        return sum(len(line) + 1 for line in lines[: position.line]) + len(
            start.decode(self.codec[0])
        )

    def read(self, range_):
        return self.text[self.offset(range_.start) : self.offset(range_.end)]

    def apply(self, edit):
        text = self.text
        for each in sorted(edit.changes[self.uri], key=lambda e: -self.offset(e.range.start)):
            start, end = self.offset(each.range.start), self.offset(each.range.end)
            text = text[:start] + each.new_text + text[end:]
        return text

    async def diagnostics(self, codes, uri=None):
        """Wait until these are what the server has published."""
        uri = uri or self.uri
        async with asyncio.timeout(60):
            while uri not in (seen := self.client.diagnostics) or codes != [
                each.code for each in seen[uri]
            ]:
                await asyncio.sleep(0.01)
        return list(seen[uri])

    async def complete(self, position):
        params = types.CompletionParams(self.id, position)
        return {
            item.label: item for item in await self.client.text_document_completion_async(params)
        }

    async def hover(self, position):
        return await self.client.text_document_hover_async(types.HoverParams(self.id, position))

    async def signature(self, position):
        params = types.SignatureHelpParams(self.id, position)
        answer = await self.client.text_document_signature_help_async(params)
        if answer is None:
            return None
        (signature,) = answer.signatures
        start, end = signature.parameters[answer.active_parameter].label
        return signature.label[start:end]

    async def definition(self, position):
        params = types.DefinitionParams(self.id, position)
        return await self.client.text_document_definition_async(params)

    async def references(self, position, declaration=True):
        params = types.ReferenceParams(types.ReferenceContext(declaration), self.id, position)
        return await self.client.text_document_references_async(params)

    async def rename(self, position, name):
        params = types.RenameParams(self.id, position, name)
        return await self.client.text_document_rename_async(params)

    async def colours(self):
        params = types.SemanticTokensParams(self.id)
        data = (await self.client.text_document_semantic_tokens_full_async(params)).data
        found, line, column = set(), 0, 0
        for at in range(0, len(data), 5):
            down, across, length, colour, _ = data[at : at + 5]
            line, column = line + down, across + (0 if down else column)
            span = types.Range(types.Position(line, column), types.Position(line, column + length))
            found.add((self.read(span), LEGEND.token_types[colour]))
        return found


@pytest.fixture
def open_file(server):
    client, folder = server
    folder /= f"case{next(versions)}"
    editors = []

    def open_(name, text, *, saved=()):
        for each, content in {name: text, **dict(saved)}.items():
            (folder / each).parent.mkdir(parents=True, exist_ok=True)
            (folder / each).write_text(content, encoding="utf-8")
        editors.append(Editor(client, folder / name, text))
        return editors[-1]

    yield open_
    for each in editors:
        each.close()


@pytest.fixture(params=PROGRAMS)
def editor(request, open_file):
    return open_file(*PROGRAMS[request.param])


async def test_diagnostics_follow_typing_and_a_fix_mends(editor):
    await editor.diagnostics([])
    editor.type(editor.original.replace("Plus(1", "Pluss(1"))
    (found,) = await editor.diagnostics(["unknown-name"])
    assert editor.read(found.range) == "Pluss"
    params = types.CodeActionParams(editor.id, found.range, types.CodeActionContext([found]))
    (action,) = await editor.client.text_document_code_action_async(params)
    assert editor.apply(action.edit) == editor.original
    editor.type(editor.original.replace('"rat", 1', '"rat", "one"'))
    (found,) = await editor.diagnostics(["wrong-argument"])
    assert found.severity == types.DiagnosticSeverity.Warning
    editor.type(editor.original)
    await editor.diagnostics([])


async def test_completion(editor):
    inside = await editor.complete(editor.at("first + ¦second"))
    assert {"first", "second", "Plus", "Game", "hero"} <= inside.keys()
    assert "while" in map(str.lower, inside)
    unfinished = await editor.complete(editor.cut("Pl¦"))
    assert editor.read(unfinished["Plus"].text_edit.range) == "Pl"
    assert not {"first", "total", "Pl"} & unfinished.keys()
    assert "first" in await editor.complete(editor.type(editor.original.split("first +")[0] + "¦"))
    members = await editor.complete(editor.cut("Game.¦"))
    assert (list(members), members["Spawn"].documentation) == (["Spawn"], "Make a creature.")
    assert list(await editor.complete(editor.cut("hero.¦"))) == ["hp"]
    assert await editor.complete(editor.at('"ra¦t"')) == {}
    assert await editor.complete(editor.at("numbers.¦")) == {}


async def test_hover(editor):
    own = await editor.hover(editor.at("Pl¦us(1"))
    assert (editor.read(own.range), "Plus(first, second)" in own.contents.value) == ("Plus", True)
    assert r"Adds \<b\>two" in own.contents.value
    host = (await editor.hover(editor.at("Sp¦awn"))).contents.value
    assert "Game.Spawn(kind: str, x: float = 0.0) -> int" in host
    assert "Make a creature." in host
    assert await editor.hover(editor.at('"r¦at"')) is None


async def test_signature_help(editor):
    assert await editor.signature(editor.at("Plus(1, ¦2")) == "second"
    assert await editor.signature(editor.cut('Game.Spawn("a, (", ¦')) == "x: float = 0.0"
    assert await editor.signature(editor.cut("Game.Spawn(Plus(1, 2)¦")) == "kind: str"
    assert await editor.signature(editor.cut("Game.Spawn(1, Plus((¦")) == "first"
    assert await editor.signature(editor.cut("Plus(1, 2)¦")) is None


async def test_definition_and_references(editor):
    cursor = editor.at("Plus¦(1")
    place = await editor.definition(cursor)
    assert (place.uri, place.range.start.line, editor.read(place.range)) == (editor.uri, 1, "Plus")
    found = [(e.range.start.line, editor.read(e.range)) for e in await editor.references(cursor)]
    assert found == [(1, "Plus"), (6, "Plus")]
    assert len(await editor.references(cursor, declaration=False)) == 1
    assert await editor.definition(editor.at("Sp¦awn")) is None


async def test_rename(editor):
    cursor = editor.at("¦Plus(1")
    params = types.PrepareRenameParams(editor.id, cursor)
    assert editor.read(await editor.client.text_document_prepare_rename_async(params)) == "Plus"
    assert editor.apply(await editor.rename(cursor, "Sum")) == editor.text.replace("Plus", "Sum")
    cursor = editor.at("to¦tal")
    assert editor.apply(await editor.rename(cursor, "all")) == editor.text.replace("total", "all")
    for name, words in [("first", "clash"), ("While", "cannot be"), ("a b", "cannot be")]:
        with pytest.raises(JsonRpcException, match=words):
            await editor.rename(cursor, name)
    with pytest.raises(JsonRpcException, match="host"):
        await editor.rename(editor.at("Sp¦awn"), "Make")


async def test_outline_and_colours(editor):
    params = types.DocumentSymbolParams(editor.id)
    plus, main = await editor.client.text_document_document_symbol_async(params)
    assert (editor.read(plus.selection_range), main.name.lower()) == ("Plus", "main")
    assert (plus.range.start.line, plus.range.end.line) == (1, 4)
    assert await editor.colours() >= {
        (editor.text.split("\n")[0], "comment"),
        (editor.text.split("\n")[1].split()[0], "keyword"),
        ("Plus", "function"),
        ("second", "parameter"),
        ("total", "variable"),
        ('"я😀"', "string"),
        ("2", "number"),
    }


async def test_library_members_and_out_lists(open_file):
    editor = open_file("a.scs", "Function Split(Text)(Head, Tail) {}\n")
    assert "Sqrt" in await editor.complete(editor.type("Math.¦"))
    assert await editor.signature(editor.cut('Split("a")(X, ¦')) == "Tail"
    editor = open_file("a.auk", "TYPE P\n x\n y\nENDTYPE\np AS P\n")
    assert list(await editor.complete(editor.cut("p.¦"))) == ["x", "y"]
    editor = open_file("a.bas", "Enum Way\n Up\n Down\nEnd Enum\nSub Main()\n")
    assert list(await editor.complete(editor.cut("x = Way.¦"))) == ["Up", "Down"]


async def test_rename_refuses_a_member_found_at_run_time(open_file):
    both = "TYPE P\n size\nENDTYPE\nTYPE Q\n size\nENDTYPE\n"
    editor = open_file("a.auk", both + "FUNCTION F(any)\nENDFUNCTION any.size\n")
    with pytest.raises(JsonRpcException, match=r"Cannot tell .*a\.auk:8:17"):
        await editor.rename(editor.at("si¦ze"), "width")


_SUB = "Sub Help()\nEnd Sub\n", 'Include "lib/part.{}"\nSub Main()\n Help()\nEnd Sub\n'
INCLUDES = {
    "bas": _SUB,
    "sc": _SUB,
    "auk": ("FUNCTION Help()\nENDFUNCTION\n", '#include "lib/part.{}"\n\n Help()\n'),
}


@pytest.mark.parametrize("suffix", INCLUDES)
async def test_across_includes(open_file, suffix):
    library, text = INCLUDES[suffix][0], INCLUDES[suffix][1].format(suffix)
    saved = {f"lib/part.{suffix}": library, f"other.{suffix}": text}
    main = open_file(f"main.{suffix}", text, saved=saved)
    cursor = main.at("He¦lp")
    place = await main.definition(cursor)
    assert (place.uri.endswith(f"/lib/part.{suffix}"), place.range.start.line) == (True, 0)
    files = {uri.rpartition("/")[2] for uri in (await main.rename(cursor, "Aid")).changes}
    assert files == {f"{name}.{suffix}" for name in ("main", "other", "part")}
    part = open_file(f"lib/part.{suffix}", library)
    assert len(await part.references(part.at("He¦lp"))) == 3
    part.type(library.replace("Help", "Gone"))
    await main.diagnostics(["unknown-name"])
    part.close()
    await main.diagnostics([])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-32"])
async def test_other_position_encodings_and_line_ends(tmp_path, encoding):
    client = await started(tmp_path, encoding)
    text = '// a\u2028b\fc\r\nVar Sum = 1;\r\nShow.Line("я😀", Sum, Summ);'
    editor = Editor(client, tmp_path / "я 😀.scs", text, encoding)
    (found,) = await editor.diagnostics(["unknown-name"])
    assert editor.read(found.range) == "Summ"
    assert editor.read((await editor.hover(editor.at("Sum¦, "))).range) == "Sum"
    assert {('"я😀"', "string"), ("Sum", "variable")} <= await editor.colours()
    await stopped(client)


@pytest.mark.parametrize("args", [[], ["--api", "planted:api"]])
async def test_nothing_in_the_workspace_is_imported(tmp_path, args):
    for name in ("planted", "pygls", "lsprotocol"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    command = [sys.executable, "-m", "tercet", "lsp", *args]
    done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
    assert (done.returncode, "No module named" in done.stderr) == (
        (2, True) if args else (0, False)
    )
    assert not (tmp_path / "ran").exists()

"""The granted folder, includes, and files as people save them."""

import os
import pickle

import pytest

import tercet
from tercet.languages import language_named
from tercet.loading import compiling
from tercet.runtime.host import FileRefused, Host
from tercet.source.limits import MAX_FILES
from tercet.source.text import Source


@pytest.fixture
def home(tmp_path):
    home = tmp_path / "home"
    (home / "Maps").mkdir(parents=True)
    (home / "Maps" / "Town.txt").write_text("town")
    (home / ".env").write_text("secret")
    (tmp_path / "outside.txt").write_text("secret")
    (home / "link.txt").symlink_to(tmp_path / "outside.txt")
    (home / "up").symlink_to(tmp_path)
    (home / "alias").symlink_to(home / ".env")
    (home / "dangling").symlink_to(tmp_path / "new.txt")
    os.mkfifo(home / "pipe")
    return home


def test_names_match_in_any_case_and_with_either_slash(home):
    folder = tercet.Folder(home)
    assert folder.locate(r".\maps\..\MAPS/town.TXT") == "Maps/Town.txt"
    folder.write(None, "maps/TOWN.txt", b"city!")
    assert [path.read_text() for path in (home / "Maps").iterdir()] == ["city!"]
    assert folder.read(None, "maps/town.txt", 5) == b"city!"
    with pytest.raises(FileRefused, match="larger than"):
        folder.read(None, "maps/town.txt", 4)
    with pytest.raises(FileRefused) as caught:
        folder.read(None, "maps/none.txt", 9)
    assert caught.value.missing


@pytest.mark.parametrize(
    "path",
    [
        "../outside.txt", r"Maps\..\..\outside.txt", "{}/outside.txt", r"C:\outside.txt",
        "link.txt", "up/outside.txt", "dangling", ".env", "alias", "pipe", "Maps", "", "a\0b",
        "\udc80", "x" * 2000, "x" * 300, "a/" * 40,
    ],
    ids=lambda path: ascii(path[:24]),
)  # fmt: skip
def test_a_path_that_is_not_granted_is_refused(home, path):
    folder, path = tercet.Folder(home), path.format(home.parent)
    before = sorted(home.parent.iterdir()), sorted(home.iterdir())
    with pytest.raises(FileRefused):
        folder.read(None, path, 100)
    with pytest.raises(FileRefused) as caught:
        folder.write(None, path, b"gone", parents=True)
    assert str(home) not in caught.value.message
    assert (sorted(home.parent.iterdir()), sorted(home.iterdir())) == before
    assert (home.parent / "outside.txt").read_text() == (home / ".env").read_text() == "secret"


def test_an_overlay_takes_the_writes_and_is_read_first(home):
    folder = tercet.Folder(home, overlay=home / "game.data")
    assert folder.read(None, "Maps/Town.txt", 9) == b"town"
    assert not (home / "game.data").exists()
    folder.write(None, "Maps/Town.txt", b"ruins")
    assert folder.read(None, "maps/town.txt", 9) == b"ruins"
    assert (home / "Maps" / "Town.txt").read_text() == "town"
    with pytest.raises(FileRefused, match="does not exist"):
        folder.write(None, "saves/1.txt", b"")
    folder.write(None, "saves/1.txt", b"", parents=True)
    assert (home / "game.data" / "saves" / "1.txt").exists()


def test_an_overlay_that_is_a_link_grants_nothing(home):
    with pytest.raises(FileRefused):
        tercet.Folder(home, overlay=home / "up").write(None, "outside.txt", b"gone")
    assert (home.parent / "outside.txt").read_text() == "secret"


def test_writing_is_bounded_and_a_failure_leaves_the_old_file(home, monkeypatch):
    with pytest.raises(FileRefused, match="read-only"):
        tercet.Folder(home, writable=False).write(None, "a.txt", b"")
    folder = tercet.Folder(home, quota=10)
    folder.write(None, "Maps/Town.txt", b"x" * 14)
    with pytest.raises(FileRefused, match="only 10 bytes"):
        folder.write(None, "Maps/Town.txt", b"x" * 15)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(FileRefused, match="No space"):
        folder.write(None, "Maps/Town.txt", b"new")
    assert [path.read_text() for path in (home / "Maps").iterdir()] == ["x" * 14]


def test_a_host_function_can_use_the_granted_folder(one, home):
    one.options["files"] = home

    @one.api.function
    def Copy(source: str, target: str) -> bool:
        files = tercet.current_script().engine.files
        files.write_bytes(target, files.read_bytes(source))
        return files.exists(target)

    script = one.load("def Go(a, b); return Copy(a, b); end")
    assert script.call("Go", "maps/town.txt", "saves/copy.txt") == 1
    assert (home / "saves" / "copy.txt").read_text() == "town"
    with pytest.raises(tercet.ScriptError, match="is outside the folder"):
        script.call("Go", "link.txt", "stolen.txt")


def test_includes_need_a_grant_and_travel_with_the_program(home):
    (home / "Maps" / "main.auk").write_text('#include "../LIB.auk"\n')
    (home / "lib.auk").write_text("FUNCTION Half(n)\nENDFUNCTION 1 DIV n\n")
    with pytest.raises(tercet.LoadError, match="granted no folder"):
        tercet.Engine().compile('#include "lib.auk"', "aukimi")
    program = tercet.Engine(files=home).compile_file(home / "Maps" / "main.auk")
    (home / "lib.auk").unlink()
    with tercet.Engine() as engine, pytest.raises(tercet.ScriptError) as caught:
        engine.load(pickle.loads(pickle.dumps(program))).call("Half", 0)
    assert caught.value.frames[0].file == str(home / "lib.auk")


def compile_with(text, reader):
    source, language = Source("main.auk", text), language_named("aukimi")
    return compiling.compile_source(source, language, Host({}, {}), reader, symbols=True)


def test_the_count_of_files_is_limited():
    def including(count):
        return "".join(f'#include "{n}.auk"\n' for n in range(count))

    assert not compile_with(including(MAX_FILES - 1), lambda path: (path, "")).failed
    (error,) = compile_with(including(MAX_FILES), lambda path: (path, "")).diagnostics
    assert f"at most {MAX_FILES} files" in error.message


RUSSIAN = "Съешь же ещё этих мягких французских булок"
FRENCH = "Le cœur déçu, mais l’âme plutôt naïve"


@pytest.mark.parametrize(
    ("words", "encoding", "newline"),
    [
        (RUSSIAN, "utf-8", "\r"),
        (RUSSIAN, "utf-8-sig", "\r\n"),
        (RUSSIAN, "utf-16", "\r\n"),
        (FRENCH, "utf-16-le", "\n"),
        (FRENCH, "utf-16-be", "\n"),
        (RUSSIAN, "cp1251", "\r\n"),
        (FRENCH, "cp1252", "\r\n"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, words, encoding, newline):
    text = f"// {words}\n" + f'Function Get()()\n\tReturn "{words}";'
    path = tmp_path / "SAVED.SCS"
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    with tercet.Engine() as engine:
        assert engine.load(engine.compile_file(path)).call("Get") == words


@pytest.mark.parametrize(("words", "encoding"), [("Нет бинтов", "cp1251"), ("não há", "cp1252")])
def test_one_foreign_line_in_a_long_english_file_is_read_rightly(tmp_path, words, encoding):
    english = "// Walk to the bank, and put everything that is heavy into the box.\n" * 400
    path = tmp_path / "long.scs"
    path.write_bytes(f'{english}Function Get()() Return "{words}";'.encode(encoding))
    with tercet.Engine() as engine:
        assert engine.load(engine.compile_file(path)).call("Get") == words

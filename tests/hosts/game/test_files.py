"""Finding media, and save files."""

import io
import random
import re

import pytest

from tercet.hosts.game.media import UnusableError, image_size
from tests.hosts.game.samples import blank_png, png, wav

WIDTH = 'Console(GetImageWidth(LoadImage("{}")))'


def test_media_are_found_beside_the_script_or_in_media_whatever_the_case(run):
    files = {"A.png": blank_png(1, 1), "Media/a.png": blank_png(2, 1)}
    files["Media/Art/B.PNG"] = blank_png(3, 1)
    text = "\n".join(map(WIDTH.format, ("a.PNG", "media/A.png", "art\\b.png", "/media/art/b.png")))
    assert run(text, files=files) == (0, "1\n2\n3\n3\n", "")


def test_a_missing_file_is_named_once_and_the_game_goes_on(run):
    done = run(
        f"""{WIDTH.format("hero.png")} : s = CreateSprite(LoadImage("hero.png"))
        SetSpriteAnimation(s, 100, 90, 8) : PlaySprite(s) : Console(SpriteWidth(s))
        PlaySound(LoadSound("zap.wav")) : PlayMusic(LoadMusic("a" + Chr(27) + ".ogg"))"""
    )
    assert (done.status, done.stdout) == (0, "64\n100\n")
    assert re.findall(r"warning: The (\w+ `.*?`)", done.stderr) == [
        "image `hero.png`",
        "sound `zap.wav`",
        "music `a?.ogg`",
    ]


def test_media_come_only_from_the_folder(start, save, tmp_path):
    save({"game/.hidden.png": blank_png(1, 1)})
    outside = tmp_path.parent / f"{tmp_path.name}-outside.png"
    outside.write_bytes(blank_png(1, 1))
    (tmp_path / "link.png").symlink_to(outside)
    names = ["game/.hidden.png", f"../{outside.name}", outside, f"raw:{outside}", "link.png"]
    assert start("\n".join(map(WIDTH.format, names))).lines == ["64"] * 5


@pytest.mark.parametrize(
    ("load", "content", "words"),
    [
        ("LoadImage", b"<svg/>", "not PNG, JPEG or BMP"),
        ("LoadImage", blank_png(1, 1)[:18], "cut short"),
        ("LoadImage", png([[(0, 0, 0, 0)]], (50_000, 50_000)), "50,000 by 50,000"),
        ("LoadSound", b"OggS" + bytes(99), "not Ogg Vorbis"),
        ("LoadSound", wav(10)[:24] + bytes(4) + wav(10)[28:], "not a PCM WAV"),
        ("LoadMusic", b"MThd", "not Ogg"),
    ],
    ids=range(6),
)
def test_an_unusable_file_gives_a_warning_with_the_cause(start, load, content, words):
    [warning] = start(f'{load}("x")', {"x": content}).warnings
    assert "`x`" in warning and words in warning


@pytest.mark.parametrize("kind", ["png", "jpg", "bmp"])
def test_the_size_in_a_header_is_the_one_that_pygame_finds(kind):
    pygame = pytest.importorskip("pygame")
    file = io.BytesIO()
    pygame.image.save(pygame.Surface((37, 300)), file, f"a.{kind}")
    assert image_size(file.getvalue()) == (37, 300)


def test_a_damaged_sound_header_is_never_an_error(start):
    chance, files = random.Random(1), {}
    for n in range(150):
        data = bytearray(wav(4))
        data[chance.choice([*range(24), *range(28, 44)])] = chance.choice([0, 1, 3, 255])
        files[f"{n}.wav"] = bytes(data[: chance.choice([30, 45, 99])])
    session = start('FOR n = 0 TO 149 : LoadSound(Str(n) + ".wav") : NEXT', files)
    assert len(session.game.audio.sounds) == 150
    with pytest.raises(UnusableError):
        image_size(b"\xff\xd8" + b"\xff\xe0\0\0" * 5000)


def test_a_save_file_goes_beside_the_script_and_is_read_back_next_time(run, tmp_path):
    done = run(
        """f = OpenToWrite(GetWritePath() + "saves/a.dat") : WriteInteger(f, -2.9) : CloseFile(f)
        f = OpenToWrite("saves/a.dat", 1) : WriteInteger(f, 2 ^ 32 + 7) : CloseFile(f)
        OpenToWrite(3, "saves/a.dat", 1) : WriteLine(3, "é") : CloseFile(3)
        OpenToWrite(3, "main.auk") : WriteLine(3, "left open")"""
    )
    assert done == (0, "", "")
    assert (
        tmp_path / "main.data/saves/a.dat"
    ).read_bytes() == b"\xfe\xff\xff\xff\7\0\0\0\xc3\xa9\n"
    done = run(
        """f = OpenToRead("SAVES/A.DAT") : Console([GetFileSize(f), ReadInteger(f), ReadInteger(f)])
        Console(ReadLine(f)) : Console([FileEOF(f), ReadInteger(f), GetFileExists("b.dat")])
        OpenToRead(1, "main.auk") : Console(ReadLine(1))
        f = OpenToRead("level.txt") : Console(ReadLine(f) + ReadLine(f))""",
        files={"media/level.txt": b"\xef\xbb\xbfa\r\nb"},
    )
    assert done.stdout == "[11, -2, 7]\né\n[1, 0, 0]\nleft open\nab\n"


@pytest.mark.parametrize("wait", ["", "Sync()"])
def test_an_error_halfway_through_saving_leaves_the_old_file(run, tmp_path, wait):
    text = f'WriteInteger(OpenToWrite("a.dat"), 1)\n{wait}\nSetSpriteX(9, 0)'
    assert run(text, files={"main.data/a.dat": "old"}).status == 1
    assert (tmp_path / "main.data/a.dat").read_text() == "old"


@pytest.mark.parametrize("path", ["../a.dat", ".profile", "c:/a.dat", ""])
def test_a_path_outside_the_folder_is_refused_when_it_is_opened(run, path):
    done = run(f'OpenToWrite("{path}")\nConsole("opened")')
    assert (done.status, done.stdout) == (1, "")
    assert done.stderr.startswith("main.auk:1:1: error: ")

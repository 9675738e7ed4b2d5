"""No script can hang or exhaust the host through the game's commands."""

import pytest

from tercet.hosts.game import limits
from tests.hosts.game.samples import png, wav

FILES = {
    "idle.auk": "",
    "spin.auk": "WHILE 1 : ENDWHILE",
    "hog.auk": "DIM a[1000000]",
    "fork.auk": 'FOR i = 1 TO 2 : AttachScript(CreateEntity("a"), "fork.auk") : NEXT',
    "large.png": png([[(0, 0, 0, 0)]], (4000, 4000)),
    "slow.wav": wav(100_000, rate=1),
}


def forever(text):
    return f"WHILE 1\n{text}\nENDWHILE"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (forever("CreateSprite(0)"), "20,000 sprites"),
        (forever('CreateText("")'), "2,000 texts"),
        ("CreateText(Spaces(4096)) : CreateText(Spaces(4097))", "4,096 characters"),
        (forever("CreateImageColor(0, 0, 0, 0)"), "5,000 images"),
        (forever('LoadImage("large.png")'), "bytes of images and sounds"),
        ('LoadSound("slow.wav")', "bytes of images and sounds"),
        (forever('LoadSound("")'), "1,000 sounds"),
        ('SetSpriteAnimation(CreateSprite(LoadImage("large.png")), 1, 1, 1e7)', "of animation"),
        (forever("DrawEllipse(0, 0, 1, 1, 0, 0, 0)"), "50,000 shapes"),
        (forever("CreateMemblock(1e7)"), "bytes of images and sounds"),
        (forever("CreateEditBox()"), "200 edit box"),
        (forever("CreateTweenCustom(1)"), "10,000 tweens"),
        (forever("TapKey(1)"), "1,000 inputs"),
        ("CreateText(1, Spaces(4096))\n" + forever("DrawText(1)"), "50,000 shapes"),
        (forever('CreateEntity("a")'), "2,000 entities"),
        ("CreateEntity(Spaces(101))", "100 characters"),
        (FILES["fork.auk"], "512 attached scripts"),
        ('AttachScript(CreateEntity("a"), "hog.auk")', "memory limit of 2 MiB"),
        ('AttachScript(CreateEntity("a"), "spin.auk")', "time limit"),
        (
            'FOR i = 1 TO 210 : AttachScript(CreateEntity("a"), "idle.auk") : NEXT',
            "20,000 overlaps",
        ),
        (forever('SendMessage(0, "")'), "10,000 messages"),
        (forever('SendMessage(0, "", [Spaces(1000000)])'), "bytes of messages"),
        (
            'SendMessage(0, "")\n'
            'FUNCTION onMessage() : SendMessage(0, "") : SendMessage(0, "") : ENDFUNCTION',
            "10,000 messages",
        ),
        (forever('OpenToRead("idle.auk")'), "32 open files"),
        ('f = OpenToWrite("a")\n' + forever("WriteLine(f, Spaces(9999))"), "bytes in a save file"),
        ("n = 0\n" + forever("INC n : CloseFile(OpenToWrite(Str(n)))"), "256 different files"),
        ("CreateSprite(0)\nDO\nSync()\nLOOP", "time limit"),
        ("FOR i = 1 TO 9999 : CreateSprite(0) : NEXT\n" + forever("SpriteHit(0, 0)"), "time limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_limit_ends_the_game(run, text, words):
    done = run(text, "--timeout", 0.1 if words == "time limit" else 30, files=FILES)
    assert done.status == 4
    assert words in done.stderr.split("limit: ", 1)[1]


def test_the_events_of_a_frame_share_one_time_limit(run):
    text = """FOR i = 1 TO 2000 : SendMessage(0, "") : NEXT
        FUNCTION onMessage() : FOR i = 1 TO 100000 : NEXT : ENDFUNCTION"""
    done = run(text, "--timeout", 0.2, "--frames", 1)
    assert done.status == 4 and "time limit" in done.stderr


def test_what_is_deleted_no_longer_counts(run):
    text = """FOR i = 1 TO 600
          image = LoadImage("large.png") : e = CreateEntity("a", image)
          SetSpriteAnimation(e, 1, 1, 400) : AttachScript(e, "idle.auk") : Sync()
          DeleteSprite(e) : DeleteImage(image)
        NEXT"""
    assert run(text, files=FILES) == (0, "", "")


def test_warnings_printed_lines_and_sounds_are_bounded(start):
    session = start(
        """s = LoadSound("a.wav")
        FOR i = 1 TO 300 : LoadImage(Str(i)) : Print(Spaces(999) + Chr(10)) : PlaySound(s)
        NEXT""",
        {"a.wav": wav(1)},
    )
    assert len(session.warnings) == limits.MAX_WARNINGS
    assert len(session.game.scene.sketch.printed) == limits.MAX_PRINTED_LINES
    assert len(session.game.audio.voices) == 32

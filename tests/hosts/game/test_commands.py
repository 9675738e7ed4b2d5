"""The commands, on a scene that is never drawn."""

import random

import pytest

from tercet.hosts.game import Game
from tercet.hosts.game.contact import near_pairs
from tercet.hosts.game.controls import LEFT_BUTTON, RIGHT_BUTTON
from tercet.hosts.game.geometry import Box
from tests.hosts.game.samples import blank_png, wav

LOOP = "\nDO\nSync()\nLOOP"


def test_every_command_has_a_docstring():
    functions = Game().api.functions
    assert [name for name, each in functions.items() if not all(f.__doc__ for f in each)] == []


def test_ids_are_the_scripts_own_or_picked_and_each_kind_has_its_own(start):
    session = start(
        """CreateSprite(1, 0) : CreateText(1, "a") : CreateImageColor(1, 0, 0, 0, 0)
        CreateSprite(100002, 0)
        Console([CreateSprite(0), CreateSprite(1), CreateText("b"), CreateImageColor(1, 2, 3, 4)])
        DeleteSprite(100003) : DeleteSprite(55) : DeleteText(55) : DeleteImage(55)
        Console([CreateSprite(0), GetSpriteExists(100003), GetSpriteExists(1)])
        DeleteAllSprites() : DeleteAllText() : DeleteAllImages()"""
    )
    assert session.lines == ["[100001, 100003, 100001, 100001]", "[100004, 0, 1]"]
    scene = session.game.scene
    assert not (scene.sprites or scene.texts or scene.images)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("SetSpriteX(4, 0)", "There is no sprite 4"),
        ("CreateSprite(9)", "There is no image 9"),
        ("CreateSprite(1, 0) : CreateSprite(1, 0)", "id 1 for a new sprite is already taken"),
        ('CreateText(0, "")', "is not from 1"),
        ("SetSpriteFrame(CreateSprite(0), 1)", "has no frames"),
        ("SetSpriteAnimation(CreateSprite(0), 1, 1, 1)", "cannot be cut"),
        ("SetSpriteAnimation(CreateSprite(CreateImageColor(0, 0, 0, 0)), 1, 1, 2)", "holds 1"),
        ("PlaySound(3)", "There is no sound 3"),
        ('OpenToRead("none.dat")', "There is no file `none.dat`"),
        ('ReadInteger(OpenToWrite("a.dat"))', "is open for writing"),
        ('WriteInteger(OpenToRead("main.auk"), 1)', "is open for reading"),
        ('AttachScript(CreateSprite(0), "main.auk")', "There is no entity"),
        ('AttachScript(CreateEntity("a"), "none.auk")', "`none.auk` is not beside"),
        ('e = CreateEntity("a") : AttachScript(e) : AttachScript(e)', "already has a script"),
        ('AttachScript(CreateEntity("a")) : AttachScript(CreateEntity("b"))', "attached to `a`"),
    ],
)
def test_a_mistake_is_an_error_unless_the_error_mode_skips_it(run, text, words):
    done = run(text)
    assert done.status == 1
    assert done.stderr.startswith("main.auk:1:") and words in done.stderr
    assert run(f'SetErrorMode(0)\n{text}\nConsole("on")') == (0, "on\n", "")


def test_a_skipped_command_gives_zero_and_mode_one_warns_once(run):
    done = run('SetErrorMode(1)\nConsole([GetSpriteX(4), GetSpriteVisible(4), ReadLine(4) = ""])')
    assert done.stdout == "[0, 0, 1]\n"
    assert done.stderr == "warning: There is no sprite 4\nwarning: There is no open file 4\n"


def test_sprites_are_placed_and_sized_by_commands_short_names_and_fields(run, backend):
    text = """
        s AS Sprite = CreateSprite(LoadImage("wide.png"))
        Console([s.x, s.y, s.width, s.height, s.visible, SpriteWidth(CreateSprite(0))])
        s.x = 3 : SpriteY(s, 4.5) : s.angle = -90 : s.visible = 0
        Console([SpriteX(s), s.y, SpriteAngle(s), GetSpriteVisible(s)])
        SetSpriteSize(s, 20, -1) : Console([s.width, s.height])
        SetSpriteScale(s, 2, 3) : SetSpriteScale(s, 2, 3) : Console([s.width, s.height])
        SetSpriteSize(s, -1, 1) : SetSpriteImage(s, 0) : Console([s.width, s.height])
        SetSpriteColorAlpha(s, 300) : a = SpriteColorAlpha(s)
        SetSpriteColor(s, 0, 0, 0, 127.9) : Console([a, GetSpriteColorAlpha(s)])
    """
    done = run(text, "--backend", backend, files={"wide.png": blank_png(8, 2)})
    assert done.stdout.splitlines() == [
        "[0, 0, 8, 2, 1, 10]",
        "[3, 4.5, 270, 0]",
        "[20, 5]",
        "[40, 15]",
        "[4, 1]",
        "[255, 127]",
    ]


def test_overlap_is_of_turned_boxes_and_touching_is_not_enough(start):
    session = start(
        """CreateSprite(1, 0) : CreateSprite(2, 0) : SetSpriteVisible(2, 0)
        SetSpritePosition(2, 10, 0) : a = GetSpriteCollision(1, 2)
        SetSpriteAngle(2, 90) : b = GetSpriteCollision(1, 2)
        SetSpriteAngle(2, 45) : c = GetSpriteCollision(1, 2)
        SetSpritePosition(2, 9, 9) : Console([a, b, c, GetSpriteCollision(1, 2)])
        Console([GetSpriteHitTest(2, 9.5, 9.5), GetSpriteHitTest(2, 14, 8), GetSpriteHit(50, 50)])
        SetSpritePosition(2, 0, 0) : a = GetSpriteHit(5, 5)
        SetSpriteDepth(1, 3) : Console([a, GetSpriteHit(5, 5)])"""
    )
    assert session.lines == ["[0, 0, 1, 0]", "[0, 1, 0]", "[2, 1]"]


def test_the_sweep_misses_no_overlap_and_shared_points_mean_overlap():
    draw = random.Random(1).uniform
    boxes = [
        Box(draw(0, 90), draw(0, 90), draw(1, 30), draw(1, 9), draw(0, 360) * (n % 2))
        for n in range(60)
    ]
    pairs = [(a, b) for b in range(60) for a in range(b)]
    overlapping = {(a, b) for a, b in pairs if boxes[a].overlaps(boxes[b])}
    assert overlapping <= set(near_pairs(boxes, [True] * 60))
    points = [
        [box.outward(draw(0, box.width), draw(0, box.height)) for _ in range(15)] for box in boxes
    ]
    sharing = {(a, b) for a, b in pairs if any(boxes[a].holds(*point) for point in points[b])}
    assert len(sharing) > 20 and sharing <= overlapping


def test_a_character_is_half_as_wide_as_it_is_high(start):
    session = start(
        """t = CreateText("abc") : Console([GetTextTotalWidth(t), GetTextTotalHeight(t)])
        SetTextString(t, "ab" + Chr(10) + "abcd") : TextSize(t, 10) : TextPosition(t, 50, 0)
        SetTextAlignment(t, 2) : Console([TextTotalWidth(t), TextTotalHeight(t)])
        Console([GetTextHitTest(t, 31, 19), GetTextHitTest(t, 51, 5)])
        SetTextColor(t, 1, 2, 3, 4) : SetTextColorGreen(t, 999) : SetTextVisible(t, 0)
        Console([TextColorRed(t), TextColorGreen(t), TextColorBlue(t), GetTextVisible(t)])
        SetTextString(t, 12) : Print(2.5) : Print([1, 2]) : Console(MakeColor(1, 2, 3, 4))"""
    )
    assert session.lines == ["[6, 4]", "[20, 20]", "[1, 0]", "[1, 255, 3, 0]", str(0x04030201)]
    scene = session.game.scene
    assert (scene.texts[100001].string, scene.sketch.printed) == ("12", ["2.5", "[1, 2]"])


@pytest.mark.parametrize(
    ("play", "shown"),
    [
        ("PlaySprite(1)", "111111222222333333l1"),
        ("PlaySprite(1, 60, 0)", "123f" + "3" * 16),
        ("PlaySprite(1, 30, 1, 3, 2)", "3322l3322l3322l3322l332"),
        ("PlaySprite(1) : SetSpriteSpeed(1, 0)", "1" * 19),
        ("PlaySprite(1, 60) : StopSprite(1)", "1" * 19),
        ("PlaySprite(1, 60) : SetSpriteFrame(1, 2)", "2" * 19),
    ],
)
def test_an_animation_keeps_time_and_raises_its_event(start, play, shown):
    session = start(
        f"""CreateSprite(1, LoadImage("sheet.png")) : SetSpriteAnimation(1, 4, 2, 3) : {play}
        FUNCTION update() : Console(GetSpriteCurrentFrame(1)) : ENDFUNCTION
        FUNCTION onAnimationEvent(event$, s) : Console(Left(event$, s)) : ENDFUNCTION""",
        {"sheet.png": blank_png(8, 4)},
    )
    assert "".join(session.frames(19)) == shown
    sprite = session.game.scene.sprites[1]
    assert [frame[1:3] for frame in sprite.frames] == [(0, 0), (4, 0), (0, 2)]
    assert (sprite.width, sprite.height) == (4, 2)


def test_a_press_lasts_one_frame_and_a_quick_tap_is_not_lost(start):
    session = start(
        """FUNCTION update()
          keys = [GetRawKeyState(39), GetRawKeyPressed(39), GetRawKeyReleased(39), GetDirectionX()]
          Console([keys, GetPointerState(), GetPointerPressed(), GetRawMouseRightState()])
        ENDFUNCTION"""
    )
    controls = session.game.controls
    controls.press(39)
    controls.press(LEFT_BUTTON)
    controls.release(LEFT_BUTTON)
    assert session.frames(2) == ["[[1, 1, 0, 1], 1, 1, 0]", "[[1, 0, 0, 1], 0, 0, 0]"]
    controls.release(39)
    controls.press(37)
    controls.press(RIGHT_BUTTON)
    assert session.frames() == ["[[0, 0, 1, -1], 0, 0, 1]"]


def test_a_drawing_lasts_one_frame_or_as_long_as_the_script_sleeps(start):
    session = start('Print("a")\nSync()\nPrint("b")\nSleep(1000)' + LOOP)
    seen = []
    for count in (0, 1, 30, 40):
        session.frames(count)
        seen.append(session.game.scene.sketch.printed)
    assert seen == [["a"], ["b"], ["b"], []]


def test_sounds_and_music_keep_time_with_no_speakers(start):
    session = start(
        """LoadSound(1, "a.wav") : once = PlaySound(1, 50) : ever = PlaySound(1, 80, 1)
        one = LoadMusicOGG("a.wav") : two = LoadMusic("a.wav") : PlayMusicOGG(one, 2)
        StopMusicOGG(two) : SetMusicVolumeOGG(one, 130) : SetSoundInstanceVolume(ever, 20)
        Console([GetSoundsPlaying(1), GetSoundInstanceVolume(once), GetMusicVolumeOGG(one)])
        Sleep(150)
        Console([GetSoundInstancePlaying(once), GetSoundInstanceLoopCount(ever)])
        Console([GetMusicPlayingOGG(one), GetMusicLoopCountOGG(one), GetMusicDurationOGG(one)])
        PauseMusicOGG(one) : Sleep(150) : Console(Round(100 * GetMusicPositionOGG(one)))
        ResumeMusicOGG(one) : StopSound(1) : Sleep(150)
        Console([GetMusicPlaying(), GetSoundsPlaying(1)])""",
        {"a.wav": wav(4410)},
    )
    assert session.frames(30) == ["[2, 50, 100]", "[0, 1]", "[1, 1, 0.1]", "5", "[0, 0]"]


def test_the_opening_lines_of_most_programs_work_or_warn_once(run):
    text = """SetWindowTitle("a") : SetWindowSize(800, 600, 0) : SetWindowAllowResize(1)
        a = GetVirtualWidth() : SetVirtualResolution(320, 200) : SetOrientationAllowed(1, 1, 1, 1)
        SetScissor(0, 0, 0, 0) : UseNewDefaultFonts(1) : SetOrientationAllowed(0, 0, 1, 1)
        SetTextFont(CreateText(""), LoadFont("x.ttf"))
        Console([a, GetVirtualWidth(), GetDeviceHeight(), GetScreenBoundsTop()])"""
    done = run(text)
    assert (done.status, done.stdout) == (0, "[100, 320, 600, -20]\n")
    orientation, font = done.stderr.splitlines()
    assert "`SetOrientationAllowed` has no effect here" in orientation and "`x.ttf`" in font

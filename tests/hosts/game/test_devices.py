"""Pixels, the window and the speakers, on SDL's dummy drivers."""

import io
import random
from pathlib import Path
from types import SimpleNamespace

import pytest

from tercet.hosts.game import Outlet, screenshot
from tests.hosts.game.samples import blank_png, png, wav

pygame = pytest.importorskip("pygame")

RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255,) * 4
BLACK = (0, 0, 0, 255)
LETTERS = {RED: "r", GREEN: "g", BLUE: "b", WHITE: "w", BLACK: "."}
QUARTERS = {
    "q.png": png([[RED, GREEN], [BLUE, WHITE]]),
    "q subimages.txt": "low:0:1:2:1\r\n65:1:0:1:1",
}
LOOP = "\nDO\nSync()\nLOOP"


def picture(session):
    return pygame.image.load(io.BytesIO(screenshot(session.game)))


def drawn(start, text, side=4):
    setup = f"SetWindowSize({side}, {side}, 0) : SetVirtualResolution({side}, {side})\n"
    setup += "r = MakeColor(255, 0, 0) : g = MakeColor(0, 255, 0)\n"
    surface = picture(start(setup + text, QUARTERS))
    rows = ([tuple(surface.get_at((x, y))) for x in range(side)] for y in range(side))
    return " ".join("".join(LETTERS.get(pixel, "?") for pixel in row) for row in rows)


IMAGE = 'CreateSprite(1, LoadImage("q.png")) : '


@pytest.mark.parametrize(
    ("text", "pixels"),
    [
        ("SetClearColor(0, 0, 255)", "bbbb bbbb bbbb bbbb"),
        (IMAGE + "SetSpritePosition(1, 1, 2)", ".... .... .rg. .bw."),
        (IMAGE + "SetSpriteScale(1, 2, 2)", "rrgg rrgg bbww bbww"),
        (IMAGE + "SetSpriteAngle(1, 90)", "br.. wg.. .... ...."),
        (IMAGE + "SetSpriteColor(1, 255, 0, 0, 255)", "r... .r.. .... ...."),
        (IMAGE + "SetSpriteVisible(1, 0)", ".... .... .... ...."),
        (IMAGE + "DeleteAllImages()", "ww.. ww.. .... ...."),
        (IMAGE + "SetSpriteAnimation(1, 1, 1, 4) : SpriteFrame(1, 3)", "b... .... .... ...."),
        (IMAGE + "CreateSprite(0)", "wwww wwww wwww wwww"),
        (IMAGE + "SetSpriteDepth(CreateSprite(0), 11)", "rgww bwww wwww wwww"),
        (IMAGE + "DrawSprite(1) : SetSpriteX(1, 1)", "rrg. bbw. .... ...."),
        (IMAGE + "SpriteSize(1, 2e8, 2e8) : SpriteX(1, 2 - 1e8)", "rrgg rrgg rrgg rrgg"),
        (IMAGE + "SetSpriteFlip(1, 1, 0)", "gr.. wb.. .... ...."),
        (IMAGE + "SetSpriteScale(1, 1, -1)", "bw.. rg.. .... ...."),
        (IMAGE + "SetViewOffset(1, 0) : SetViewZoom(2)", "gg.. gg.. ww.. ww.."),
        (IMAGE + "SetViewOffset(1, 0) : FixSpriteToScreen(1, 1)", "rg.. bw.. .... ...."),
        (IMAGE + "SetSpriteOffset(1, 2, 2) : SetSpriteAngle(1, 180)", ".... .... ..wb ..gr"),
        (IMAGE + "SetScissor(1, 0, 4, 4)", ".g.. .w.. .... ...."),
        (IMAGE + "SetSpriteScissor(1, 0, 1, 4, 4)", ".... bw.. .... ...."),
        (IMAGE + "SetImageTransparentColor(100001, 0, 255, 0)", "r... bw.. .... ...."),
        (IMAGE + "SetImageWrapV(100001, 1) : SpriteUVOffset(1, 0, .5)", "bw.. rg.. .... ...."),
        (IMAGE + "SetSpriteUVOffset(1, .5, 0)", "gg.. ww.. .... ...."),
        (IMAGE + "CreateSprite(CopyImage(100001, 1, 0, 1, 2))", "gg.. ww.. .... ...."),
        (IMAGE + "SpriteY(CreateSprite(GetImage(1, 0, 1, 2)), 2)", "rg.. bw.. g... w..."),
        ('CreateSprite(LoadSubImage(LoadImage("q.png"), "low"))', "bw.. .... .... ...."),
        (
            't = CreateText("AA") : TextSize(t, 1) : TextFontImage(t, LoadImage("q.png"))',
            "gg.. .... .... ....",
        ),
        (
            'm = CreateMemblockFromImage(LoadImage("q.png")) : SetMemblockInt(m, 12, g)'
            ' : SaveImage(CreateImageFromMemblock(m), "b.png") : LoadSprite("b.png")',
            "gg.. bw.. .... ....",
        ),
        ("CreateSprite(CreateImageColor(0, 255, 0, 255))", "g... .... .... ...."),
        ("CreateSprite(0) : DrawLine(-1e9, 1, 1e9, 1, 255, 0, 0)", "wwww rrrr wwww wwww"),
        ("DrawBox(3, 3, 1, 1, g, g, g, g, 1)", ".... .gg. .gg. ...."),
        ("DrawBox(0, 0, 3, 3, r, r, r, r, 0)", "rrrr r..r r..r rrrr"),
        ("DrawEllipse(2, 2, 1.9, 1.9, r, r, 1)", ".rr. rrrr rrrr .rr."),
        ("DrawEllipse(2, 2, 1.9, 1.9, r, r, 0)", ".rr. r..r r..r .rr."),
        ("SetVirtualResolution(2, 1) : SetClearColor(255, 0, 0)", ".... rrrr rrrr ...."),
    ],
)
def test_the_pixels(start, text, pixels):
    assert drawn(start, text) == pixels


def test_colours_fade_and_blend(start):
    surface = picture(
        start(
            """SetWindowSize(100, 100, 0) : r = MakeColor(255, 0, 0) : b = MakeColor(0, 0, 255)
            SetSpriteColorAlpha(CreateSprite(0), 128) : DrawBox(0, 20, 100, 30, r, b, r, b, 1)
            DrawLine(0, 40, 100, 40, r, b) : DrawEllipse(50, 75, 20, 25, r, b, 1)"""
        )
    )
    assert surface.get_at((5, 5))[:3] == pytest.approx((128,) * 3, abs=2)
    for point in ((50, 25), (50, 40), (50, 75)):
        assert surface.get_at(point)[:3] == pytest.approx((128, 0, 128), abs=8)
    assert all(surface.get_at(point).r > 240 for point in ((0, 25), (0, 40), (50, 51)))


def test_text_is_drawn_inside_the_box_that_it_is_said_to_have(start):
    surface = picture(
        start(
            """SetWindowSize(100, 100, 0) : t = CreateText("WgjW" + Chr(10) + "É")
            TextSize(t, 20) : TextAlignment(t, 1) : TextPosition(t, 50, 30)"""
        )
    )
    surface.set_colorkey(BLACK)
    ink = surface.get_bounding_rect()
    assert pygame.Rect(30, 30, 40, 40).contains(ink) and ink.width > 35 and ink.height > 25


def test_no_number_or_character_upsets_the_painter(start):
    choose = random.Random(1).choice
    numbers = [
        "0",
        "1",
        "-1",
        "0.001",
        "33",
        "99.5",
        "1e5",
        "-1e7",
        "1e300",
        "1e-300",
        "big",
        "nan",
    ]
    lines = ["big = 1e308 * 10 : nan = big - big : SetWindowSize(60, 40, 0)"]
    for _ in range(120):
        a, b, c, d, e = (choose(numbers) for _ in range(5))
        lines += [
            f"s = CreateSprite({choose(['0', 'image'])}) : SpritePosition(s, {a}, {b})",
            f"SpriteSize(s, {c}, {d}) : SpriteAngle(s, {e}) : SpriteScale(s, {choose(numbers)}, 1)",
            f"GetSpriteCollision(s, 100001) : GetSpriteHit({a}, {e})",
            f't = CreateText("a" + Chr({choose([1, 9, 173, 769, 8203, 65535, 128512])}))',
            f"TextPosition(t, {a}, {b}) : TextSize(t, {c}) : DrawLine({a}, {b}, {c}, {d}, -1, 9)",
            f"DrawBox({a}, {b}, {c}, {d}, -1, 0, 0, 9, 1)",
            f"DrawEllipse({a}, {b}, {c}, {d}, -1, 9, 0)",
        ]
    session = start('image = LoadImage("q.png")\n' + "\n".join(lines), QUARTERS)
    assert (picture(session).size, session.warnings) == ((60, 40), [])


def test_a_frame_with_too_much_to_draw_is_cut_short(start):
    session = start(
        """FOR i = 1 TO 5000
          s = CreateSprite(0) : SetSpriteSize(s, 1000, 1000) : SetSpriteAngle(s, i / 7)
          SetSpritePosition(s, -450, -450)
        NEXT"""
    )
    picture(session)
    assert session.warnings == ["There is too much to draw in one frame, so some of it is left out"]


def test_a_damaged_image_is_drawn_as_a_stand_in(start):
    session = start('CreateSprite(LoadImage("a.png"))', {"a.png": blank_png(50, 50)[:45]})
    assert picture(session).get_at((2, 2)) == (255, 0, 255, 255)
    assert "`a.png` is damaged" in session.warnings[0]


def test_the_window_opens_when_the_program_draws_and_brings_its_input(start):
    session = start(
        """SetWindowTitle("Mine") : SetVirtualResolution(10, 10) : Sync()
        SetWindowSize(200, 100, 0) : SetClearColor(255, 0, 0) : Sync()
        DO
          Console([GetRawKeyPressed(65), GetDirectionY(), GetPointerPressed(), GetPointerX()])
          Sync()
        LOOP""",
        outlet=Outlet(),
    )
    assert not pygame.display.get_init()
    session.frames()
    assert pygame.display.get_caption()[0] == "Mine"
    assert pygame.display.get_surface().get_at((100, 50)) == RED
    for key in (pygame.K_a, pygame.K_UP, pygame.K_PAUSE):
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(75, 0)))
    assert session.frames(2) == ["[1, -1, 1, 2.5]", "[0, -1, 0, 2.5]"]
    pygame.event.post(pygame.Event(pygame.QUIT))
    assert len(session.frames(99)) == 1


def test_a_key_with_no_latin_letter_counts_by_its_place_and_types_its_own(start):
    text = "FUNCTION update() : Console([GetRawKeyState(87), GetCharBuffer()]) : ENDFUNCTION"
    session = start("CreateSprite(0)\n" + text, outlet=Outlet())
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=ord("ц"), scancode=pygame.KSCAN_W))
    pygame.event.post(pygame.Event(pygame.TEXTINPUT, text="ц"))
    assert session.frames(2) == ['[1, "ц"]', '[1, ""]']
    pygame.event.post(pygame.Event(pygame.KEYUP, key=pygame.K_z, scancode=pygame.KSCAN_W))
    assert session.frames() == ['[0, ""]']


def test_a_gamepad_comes_and_goes(start, monkeypatch):
    device = SimpleNamespace(get_instance_id=lambda: 5, get_name=lambda: "Pad")
    monkeypatch.setattr(pygame.joystick, "Joystick", lambda _: device)
    text = """CreateSprite(0)
        FUNCTION update()
          Console([GetRawJoystickName(1), GetJoystickY(), GetButtonState(2),
            GetRawJoystickPOV(1, 0)])
        ENDFUNCTION"""
    session = start(text, outlet=Outlet())
    for kind, details in (
        (pygame.JOYDEVICEADDED, {"device_index": 0}),
        (pygame.JOYAXISMOTION, {"axis": 1, "value": -0.5}),
        (pygame.JOYBUTTONDOWN, {"button": 1}),
        (pygame.JOYHATMOTION, {"value": (-1, 0)}),
    ):
        pygame.event.post(pygame.Event(kind, instance_id=5, **details))
    assert session.frames() == ['["Pad", -0.5, 1, 27000]']
    pygame.event.post(pygame.Event(pygame.JOYDEVICEREMOVED, instance_id=5))
    assert session.frames() == ['["", 0, 0, -1]']


def test_a_font_file_gives_its_own_widths_and_a_damaged_one_warns(start):
    font = (Path(pygame.__file__).parent / pygame.font.get_default_font()).read_bytes()
    session = start(
        """SetWindowSize(100, 100, 0) : t = CreateText("iW") : SetTextSize(t, 40)
        SetTextFont(t, LoadFont("a.ttf")) : LoadFont("b.ttf") : Console(GetTextCharX(t, 1) < 14)""",
        {"a.ttf": font, "b.ttf": font[:99]},
    )
    surface = picture(session)
    surface.set_colorkey(BLACK)
    assert session.lines == ["1"] and 40 < surface.get_bounding_rect().right < 52
    assert len(session.warnings) == 1 and "`b.ttf` cannot be used" in session.warnings[0]


def test_the_window_of_a_script_that_never_waits_can_be_closed(start):
    text = "CreateSprite(0) : Sync()\nWHILE 1 : GetVirtualWidth() : ENDWHILE"
    session = start(text, outlet=Outlet(), clock="real")
    listen, calls = session.director.outlet.listen, []

    def close_later(game):
        calls.append(game)
        if len(calls) == 2:
            pygame.event.post(pygame.Event(pygame.QUIT))
        listen(game)

    session.director.outlet.listen = close_later
    session.director.play()
    assert session.director.over and session.director.main.running


def test_sounds_and_music_reach_the_mixer(start):
    session = start(
        """s = LoadSound("a.wav") : PlaySound(s, 50, 1) : PlayMusic(LoadMusic("a.wav"), 1) : Sync()
        StopSound(s) : StopMusic() : Sync() : PlayMusic(LoadMusic("b.ogg"))""",
        {"a.wav": wav(), "b.ogg": b"OggS" + bytes(99)},
        outlet=Outlet(),
    )
    assert pygame.mixer.get_busy() and pygame.mixer.music.get_busy()
    assert pygame.mixer.Channel(0).get_volume() == 0.5
    session.frames()
    assert not pygame.mixer.get_busy() and not pygame.mixer.music.get_busy()
    session.frames()
    assert "`b.ogg` is damaged" in session.warnings[0]


def test_with_no_sound_device_the_game_goes_on(start, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    session = start('PlaySound(LoadSound("a.wav"))' + LOOP, {"a.wav": wav()}, outlet=Outlet())
    session.frames(2)
    assert len(session.warnings) == 1 and "silent" in session.warnings[0]

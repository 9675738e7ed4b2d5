"""Programs as they are written for AppGameKit, and games that are played by script tests."""

import inspect
import random
from pathlib import Path

import pytest

import tercet
from tercet.hosts.game import Game, screenshot
from tests.harness import command, read_cases
from tests.hosts.game.samples import blank_png, wav

HERE = Path(__file__).parent


@pytest.mark.parametrize("case", read_cases(HERE / "agk" / "programs.cases"), ids=str)
def test_a_program(case, tmp_path):
    case.check("python", tmp_path)


def test_a_float_is_printed_with_six_decimals(start):
    session = start("main.agc", {"main.agc": "Print(3 / 2.0) : Print(3 / 2) : Sync()"})
    assert session.game.scene.sketch.printed == ["1.500000", "1"]


def test_drawing_goes_into_an_image_and_an_image_file_into_a_memblock(start):
    pytest.importorskip("pygame")
    text = """SetVirtualResolution(8, 8) : first = CreateRenderImage(4, 4, 0, 0)
        target = CopyImage(first, 0, 0, 4, 4) : red = MakeColor(255, 0, 0)
        s = CreateSprite(0) : SetSpriteSize(s, 4, 4) : SetSpritePosition(s, 4, 4)
        SetRenderToImage(target, 0) : SetClearColor(0, 0, 9) : ClearScreen() : Render()
        DrawBox(0, 0, 4, 4, red, red, red, red, 1) : SetVirtualResolution(80, 80)
        SetRenderToScreen()
        m = CreateMemblockFromImage(target)
        FOR at = 12 TO 72 STEP 12
          IF at < 30 OR at = 72 THEN Console(Hex(GetMemblockInt(m, at)))
        NEXT
        Console(GetMemblockInt(CreateMemblockFromImage(first), 12))
        png = CreateImageFromPNGMemblock(CreateMemblockFromFile("a.png"))
        Console([GetImageWidth(png), Hex(GetImageSizeFromFile("a.png"))])"""
    session = start("main.agc", {"main.agc": text, "a.png": blank_png(3, 2)})
    assert session.lines == ["FF0000FF", "FF090000", "FFFFFFFF", "0", '[3, "30002"]']
    assert session.game.scene.sketch.marks == []


def test_a_sheet_gives_the_frames_that_it_holds_and_a_frame_gives_its_size(start):
    text = """s = LoadSprite("a.png") : SetSpriteAnimation(s, 2, 2, 9)
        Console([GetSpriteFrameCount(s), GetSpriteWidth(s), GetErrorOccurred()])
        AddSpriteAnimationFrame(s, LoadImage("a.png")) : SetSpriteFrame(s, 4)
        SetErrorMode(2) : SetSpriteAnimation(s, 2, 2, 0)
        Console([GetSpriteFrameCount(s), GetSpriteWidth(s)])"""
    session = start("main.agc", {"main.agc": text, "a.png": blank_png(6, 2)})
    assert session.lines == ["[3, 2, 1]", "[0, 6]"]


def test_the_platformer_passes_its_own_tests():
    done = command("test", HERE.parents[2] / "examples" / "games" / "hills")
    assert done.status == 0 and "5 passed" in done.stdout


def test_a_script_test_works_the_controls_and_the_game_answers(tmp_path, save):
    text = """GLOBAL hero AS Sprite = CreateEntity("hero"), met = 0, box = CreateEditBox()
        AttachScript(hero) : SetSpriteX(CreateEntity("wall"), 20)
        AddVirtualButton(1, 50, 50, 10) : AddVirtualJoystick(1, 80, 80, 20)
        FUNCTION update() : hero.x = hero.x + GetDirectionX() : ENDFUNCTION
        FUNCTION onCollisionEnter() : met = hero.x : ENDFUNCTION
        FUNCTION TestKeysAndEvents()
          PressKey("right") : RunFrames(15) : AssertEqual([15, 11], [hero.x, met])
          TapKey(1003) : TurnWheel(2) : RunFrames()
          AssertEqual([1, 2], [GetRawJoystickButtonPressed(1, 3), GetRawMouseWheelDelta()])
        ENDFUNCTION
        FUNCTION TestWidgets()
          ClickPointer(50, 50) : RunFrames() : Assert(GetVirtualButtonPressed(1))
          RunFrames() : Assert(GetVirtualButtonReleased(1))
          MovePointer(85, 80) : PressKey("mouse left") : RunFrames()
          AssertEqual(0.5, GetVirtualJoystickX(1))
        ENDFUNCTION
        FUNCTION TestTyping()
          SetEditBoxMaxChars(box, 3) : ClickPointer(1, 1) : TypeText("жук!") : TapKey("left")
          TapKey("backspace") : TapKey("enter") : RunFrames()
          AssertEqual(["жк", 1], [GetEditBoxText(box), GetEditBoxChanged(box)])
          StartTextInput("a") : TypeText("b") : TapKey("enter") : RunFrames()
          AssertEqual([1, "ab"], [GetTextInputCompleted(), GetTextInput()])
          AssertEqual("жук!b", GetCharBuffer())
        ENDFUNCTION"""
    save({"a.auk": text})
    assert "3 passed" in command("test", "a.auk", "--backend", "python", folder=tmp_path).stdout


def test_a_script_test_that_plays_for_ever_fails(tmp_path, save):
    save({"a.auk": "CreateSprite(0)\nFUNCTION TestForEver() : RunFrames(1e9) : ENDFUNCTION"})
    done = command("test", "a.auk", "--backend", "python", "--timeout", 0.2, folder=tmp_path)
    assert "1 failed" in done.stdout and "time limit" in done.stdout


def test_what_is_set_can_be_read_back(start):
    functions = Game().api.functions
    lines = ['CreateSprite(1, 0) : CreateText(1, "a") : CreateEditBox(1) : SetEditBoxText(1, "a")']
    for name, (setter, *_) in functions.items():
        simple = list(inspect.signature(setter).parameters) == ["id", "value"]
        if simple and name.startswith(("SetSprite", "SetText", "SetEditBox")):
            lines.append(f'{name}(1, 1) : Console("{name} " + G{name[1:]}(1))')
    printed = start("\n".join(lines)).lines
    assert len(printed) > 40 and [line for line in printed if not line.endswith(" 1")] == []


def test_no_argument_upsets_a_command_or_the_painter(start):
    pytest.importorskip("pygame")
    choose = random.Random(1).choice
    numbers = ["0", "1", "1", "1", "-1", "0.3", "77", "1e300", "-1e-300", "1 / 0", "0 / 0"]
    samples = {
        int: ["1", "1", "1", "2", "0", "-1", "2 ^ 53"],
        str: ['"a.png"', '"a.wav"', '""', '"é/../" + Chr(10)'],
    }
    calls = [
        f"{name}({', '.join(choose(samples.get(each.annotation, numbers)) for each in given)})"
        for name, overloads in Game().api.functions.items()
        for function in overloads
        if not function.__module__.endswith(("inert", "absent", "entities", "rehearsal"))
        and not name.startswith(("Delete", "Sprite", "Text", "SetErrorMode", "SetWindowSize"))
        for given in [inspect.signature(function).parameters.values()] * 2
    ]
    setup = """SetWindowSize(40, 30, 0) : SetErrorMode(0) : LoadImage(1, "a.png")
        CreateSprite(1, 1)
        CreateText(1, "a b") : CreateEditBox(1) : CreateMemblock(1, 99) : LoadSound(1, "a.wav")
        AddVirtualButton(1, 1, 1, 9) : CreateTweenSprite(1, 1) : OpenToWrite(1, "b")"""
    bodies = (f"FUNCTION f{n}()\n{call}\nENDFUNCTION" for n, call in enumerate(calls))
    session = start("\n".join([setup, *bodies]), {"a.png": blank_png(4, 4), "a.wav": wav(9)})
    for n, call in enumerate(calls):
        try:
            session.director.main.call(f"f{n}")
        except tercet.RunError as error:
            assert error.__cause__ is None or isinstance(error.__cause__, tercet.Error), call
        if n % 20 == 0:
            session.director.frame()
            assert screenshot(session.game)


def test_a_stall_is_left_out_of_dt(start, monkeypatch):
    wall = [0.0]
    monkeypatch.setattr("tercet.scheduler.clock.perf_counter", lambda: wall[0])
    session = start("FUNCTION update(dt) : Console(Round(1000 * dt)) : ENDFUNCTION", clock="real")
    for seconds in (0.7, 0.02, 3):
        wall[0] += seconds
        session.director.frame()
    assert session.lines == ["17", "20", "50"]

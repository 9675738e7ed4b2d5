"""`vscode_client.js` has the walk through each language. These are the corners."""

import json
import subprocess
import sys
from itertools import count
from unittest.mock import ANY

import pytest


class Editor:
    def __init__(self, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([sys.executable, "-m", "tercet", "debug"], **pipes)
        self.folder, self.numbers, self.events, self.output = folder, count(1), [], ""

    def send(self, command, **arguments):
        request = {"seq": next(self.numbers), "type": "request", "command": command}
        data = json.dumps(request | {"arguments": arguments}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
        self.process.stdin.flush()

    def read(self):
        length = int(self.process.stdout.readline().split()[1])
        message = json.loads(self.process.stdout.read(length + 2))
        if message.get("event") == "output":
            self.output += message["body"]["output"]
        elif message["type"] == "event":
            self.events.append(message)
        return message

    def ask(self, command, **arguments):
        self.send(command, **arguments)
        while (message := self.read()).get("command") != command:
            pass
        return message["body"] if message["success"] else message["message"]

    def launch(self, name, text, *lines, **options):
        (path := self.folder / name).write_text(text)
        self.source = {"path": str(path)}
        self.ask("initialize")
        answer = self.ask("launch", program=str(path), **options)
        self.stop_at(*lines)
        self.ask("configurationDone")
        return answer

    def stop_at(self, *lines):
        points = [each if isinstance(each, dict) else {"line": each} for each in lines]
        return self.ask("setBreakpoints", source=self.source, breakpoints=points)

    def stop(self):
        while not (
            found := [e for e in self.events if e["event"] in ("stopped", "exited", "terminated")]
        ):
            self.read()
        self.events.clear()
        if "exitCode" in (body := found[0]["body"]):
            return body["exitCode"]
        self.thread = body["threadId"]
        self.frames = self.ask("stackTrace", threadId=self.thread)["stackFrames"]
        return body["reason"], self.frames[0]["line"]

    def move(self, command):
        self.ask(command, threadId=self.thread)
        return self.stop()

    def value(self, text, context="watch"):
        answer = self.ask(
            "evaluate", expression=text, frameId=self.frames[0]["id"], context=context
        )
        return answer if isinstance(answer, str) else answer["result"]

    def scopes(self):
        return {
            scope["name"]: {
                it["name"]: it["value"] for it in self.ask("variables", **scope)["variables"]
            }
            for scope in self.ask("scopes", frameId=self.frames[0]["id"])["scopes"]
        }

    def threads(self):
        return [each["name"] for each in self.ask("threads")["threads"]]


@pytest.fixture
def editor(tmp_path):
    editor = Editor(tmp_path)
    with editor.process:
        yield editor
        editor.ask("disconnect")
        assert editor.process.wait(20) == 0


def test_scopes_show_what_the_source_can_name_and_expressions_have_limits(editor):
    text = """Var Name = "a";
        Function Make(Step)() {
            Var Sum = 0;
            Return Function(N)() {
                { Var Gone = 1; }
                Var Name = [N, "x"];
                Sum += Step;
            };
        }
        Var Made = Make(2); Made(5);"""
    editor.launch("a.scs", text, 7)
    assert editor.stop() == ("breakpoint", 7)
    assert editor.scopes() == {
        "Locals": {"N": "5", "Name": '[5, "x"]'},
        "Captures": {"Sum": "0", "Step": "2"},
        "Globals": {"Name": '"a"', "Made": ANY},
    }
    assert "time limit of 1 s" in editor.value("While (1);", "repl")
    assert "would wait" in editor.value("Task.Wait(1)")
    assert editor.ask("setExpression", expression="N", value='"text"')["value"] == '"text"'
    assert "not supported" in editor.ask("goto")
    assert "cannot be understood" in editor.ask("scopes")
    assert editor.move("stepBack") == ("step", 6)
    assert "past" in editor.ask("setExpression", expression="N", value="1")
    assert editor.move("next") == ("step", 7)
    assert editor.value("N") == '"text"'
    assert editor.move("continue") == 0


def test_hot_code_is_paused_given_a_breakpoint_and_stepped_back_over(editor):
    text = """Function Add(A)() {
            Return A + 1;
        }
        Var N = 0;
        While (N < 20000000) N = Add(N);
        Show.Line(N);
        While (1) N = Add(N);"""
    editor.launch("a.scs", text, 6)
    assert editor.stop() == ("breakpoint", 6)
    assert [editor.move("stepBack") for _ in range(2)] == [("step", 5)] * 2
    assert editor.value("N") == "19999999"
    assert editor.move("continue") == ("breakpoint", 6)
    editor.ask("continue", threadId=editor.thread)
    editor.ask("pause", threadId=editor.thread)
    assert editor.stop()[0] == "pause"
    editor.ask("continue", threadId=editor.thread)
    editor.stop_at({"line": 2, "hitCondition": "% 3"})
    assert editor.stop() == ("breakpoint", 2)


def test_waiting_tasks_are_threads_and_the_clock_stands_still(editor):
    text = """Async Function Slow() As Task
          Await Delay(600000)
        End Function
        Sub Main()
          Var job = Slow()
          Wait(600000)
        End Sub"""
    editor.launch("a.bas", text, 6)
    assert editor.stop() == ("breakpoint", 6)
    assert editor.value("Timer()") == editor.value("Timer() + 0")
    editor.ask("continue", threadId=editor.thread)
    editor.ask("pause", threadId=editor.thread)
    assert editor.stop() == ("pause", 6)
    assert editor.threads() == ["Main", "Slow"]


def test_a_game_goes_back_through_its_frames(editor):
    text = """GLOBAL ship = CreateSprite(0)
        FUNCTION update(dt)
          x = GetSpriteX(ship) + 1
          SetSpriteX(ship, x)
        ENDFUNCTION"""
    options = {"virtualTime": True, "frames": 20, "stopOnEntry": True}
    editor.launch("a.auk", text, {"line": 4, "condition": "x = 9"}, **options)
    assert editor.stop() == ("entry", 1)
    assert editor.move("continue") == ("breakpoint", 4)
    assert editor.value("GetSpriteX(ship)") == "8"
    assert [editor.move("stepBack")[1] for _ in range(2)] == [3, 4]
    assert editor.value("x") == "8"
    assert "not there in a replay" in editor.value("GetSpriteX(ship)")
    assert editor.move("continue") == ("breakpoint", 4)
    assert (editor.move("next"), editor.move("stepOut")) == (("step", 3), ("step", 3))
    editor.move("next")
    assert editor.value("x") == "11"


def test_a_macro_stops_on_errors_in_the_ultima_world(editor):
    text = """Sub Main()
          Dim life As Integer = UO.Life()
          Try
            Throw "caught"
          Catch e
          End Try
          Try
            UO.Say("hi")
            Throw "loose"
          Finally
            UO.Print(life)
          End Try
        End Sub"""
    editor.launch("a.bas", text, virtualTime=True)
    assert editor.stop() == ("exception", 9)
    assert editor.ask("setExpression", expression="life", value="7.0")["value"] == "7"
    editor.stop_at(3)
    editor.ask("setExceptionBreakpoints", filters=["all"])
    assert editor.move("reverseContinue") == ("breakpoint", 3)
    assert editor.move("continue") == ("exception", 4)
    assert editor.move("continue") == ("exception", 9)
    assert editor.move("continue") == 1
    assert editor.output.startswith("7\n")


def test_a_program_that_does_not_load_fails_the_launch(editor):
    assert "a.scs:1:" in editor.launch("a.scs", "Var = ;")


def test_a_field_of_a_structure_in_an_array_is_set(editor):
    text = """Structure Spot
          Public x As Integer
        End Structure
        Sub Main()
          Dim spots[0]
          spots[0] = New Spot()
          Var first = spots[0]
          UO.Print(first.x)
        End Sub"""
    editor.launch("a.bas", text, 7)
    editor.stop()
    assert editor.ask("setExpression", expression="spots[0].x", value="4 + 4")["value"] == "8"
    assert (editor.move("continue"), editor.output) == (0, "8\n")


def test_a_bug_in_an_injection_macro_is_traced_back_in_its_world(editor, pytestconfig):
    text = """sub main()
          var left = 2
          while left <> 0
            UO.Say("left " + str(left))
            left = left - 3
            wait(500)
          wend
        end sub"""
    world = str(pytestconfig.rootpath / "examples/ultima/mining.toml")
    editor.launch("a.sc", text, {"line": 4, "condition": "left < -5"}, world=world)
    assert editor.stop() == ("breakpoint", 4)
    assert editor.value("UO.Life() > 0") == "1"
    editor.stop_at({"line": 5, "condition": "left > 0"})
    assert editor.move("reverseContinue") == ("breakpoint", 5)
    assert editor.scopes()["Locals"] == {"left": "2"}
    assert (editor.move("next"), editor.value("left")) == (("step", 6), "-1")


def test_an_attached_script_has_breakpoints_and_a_past(editor):
    (bat := editor.folder / "bat.auk").write_text(
        "GLOBAL flaps = 0\nFUNCTION update()\nINC flaps\nENDFUNCTION"
    )
    main = 'AttachScript(CreateEntity("bat"), "bat.auk")\nFUNCTION update() : ENDFUNCTION'
    editor.launch("a.auk", main, virtualTime=True, frames=9, stopOnEntry=True)
    editor.stop()
    editor.source = {"path": str(bat)}
    editor.stop_at({"line": 3, "hitCondition": "4"})
    assert (editor.move("continue"), editor.value("flaps")) == (("breakpoint", 3), "3")
    assert (editor.move("stepBack"), editor.value("flaps")) == (("step", 3), "2")

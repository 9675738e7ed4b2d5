"""Typed text and edit boxes."""

from tercet.hosts.game import limits, values
from tercet.hosts.game.commands import command, creator
from tercet.hosts.game.commands.fonts import cut_font
from tercet.hosts.game.commands.input import controls_of
from tercet.hosts.game.commands.settings import Settings, reading
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import length, within, words
from tercet.hosts.game.widgets import EditBox

_boxes = Settings(__name__, "EditBox", "scene.widgets.boxes")


def _count(number: float) -> int:
    return within(number, 0, limits.MAX_TEXT_LENGTH)


def _fill(box: EditBox, string: str | float) -> None:
    box.string = words(string)
    box.cursor = len(box.string)


@command("GetCharBuffer")
def take_typed(game: GameState) -> str:
    """Give what was typed since this was last called, in the player's own layout."""
    typed, game.controls.typed = controls_of(game).typed, ""
    return typed


@command("GetCharBufferLength")
def count_typed(game: GameState) -> int:
    """Give how many characters `GetCharBuffer` would give."""
    return len(controls_of(game).typed)


@command("GetLastChar")
def last_typed(game: GameState) -> int:
    """Give the code of the character that was last typed."""
    return controls_of(game).last_character


@command("StartTextInput")
def start(game: GameState, initial: str = "") -> None:
    """Show a box in the middle of the screen, which takes a line until Enter or Escape."""
    widgets, (width, height) = game.scene.widgets, game.scene.screen.resolution
    box, game.scene.wants_window = widgets.prompt, True
    box.x, box.y, box.width, box.height = width * 0.1, height * 0.46, width * 0.8, height * 0.08
    box.visible, box.border = True, height / 200
    _fill(box, initial)
    widgets.focus_on(box)
    widgets.completed = widgets.cancelled = False


@command("StopTextInput")
def stop(game: GameState) -> None:
    """Close that box."""
    if game.scene.widgets.prompt.visible:
        game.scene.widgets.focus_on(None)


@command("GetTextInputCompleted")
def completed(game: GameState) -> bool:
    """Give 1, once, when that box has closed."""
    done, game.scene.widgets.completed = game.scene.widgets.completed, False
    return done


for _name, _read, _kind, _doc in (
    ("", lambda game: game.scene.widgets.prompt.string, str, "Give what is in that box."),
    ("State", lambda game: not game.scene.widgets.prompt.visible, bool, "Give 0 while it is open."),
    ("Cancelled", lambda game: game.scene.widgets.cancelled, bool, "Give 1 if Escape closed it."),
):
    reading(__name__, f"GetTextInput{_name}", _read, _kind, _doc)


@command("SetTextInputMaxChars")
def set_most(game: GameState, most: float) -> None:
    """Let only so many characters be typed in that box, or with 0 as many as a text holds."""
    game.scene.widgets.prompt.most = _count(most)


@creator("CreateEditBox")
def create(game: GameState, id: int | None) -> int:
    """Make a box that takes typing from a click on it until Enter, Escape or a click elsewhere."""
    (width, height), game.scene.wants_window = game.scene.screen.resolution, True
    box = EditBox(0, 0, width * 0.3, height * 0.05, border=height / 300)
    return game.scene.widgets.boxes.add(id, box)


@command("DeleteEditBox")
def delete(game: GameState, box: int) -> None:
    """Delete an edit box, if it exists."""
    if box in game.scene.widgets.boxes:
        set_focus(game, box, False)
        del game.scene.widgets.boxes[box]


@command("SetEditBoxFocus")
def set_focus(game: GameState, box: int, focused: bool) -> None:
    """Have an edit box take what is typed, or with 0 cease to."""
    widgets = game.scene.widgets
    if has_focus(game, box) != focused:
        widgets.focus_on(widgets.boxes[box] if focused else None)


@command("GetEditBoxHasFocus")
def has_focus(game: GameState, box: int) -> bool:
    """Give 1 while an edit box takes what is typed."""
    return game.scene.widgets.boxes[box] is game.scene.widgets.focus


@command("GetCurrentEditBox")
def focused(game: GameState) -> int:
    """Give the id of the edit box that takes what is typed, or 0."""
    return next((box for box in game.scene.widgets.boxes if has_focus(game, box)), 0)


@command("SetEditBoxSize")
def set_size(game: GameState, box: int, width: float, height: float) -> None:
    """Set the size of an edit box, within its border."""
    found = game.scene.widgets.boxes[box]
    found.width, found.height = length(width), length(height)


@command("SetEditBoxFont")
def set_font(game: GameState, box: int, font: int) -> None:
    """Give an edit box a font, or with 0 the default one."""
    game.scene.widgets.boxes[box].font = game.scene.font(font)


@command("SetEditBoxFontImage")
def set_font_image(game: GameState, box: int, image: int) -> None:
    """Give an edit box a font as `SetTextFontImage` does."""
    game.scene.widgets.boxes[box].font = cut_font(game, image)


def _move_cursor(box: EditBox, position: float) -> None:
    box.cursor = within(position, 0, len(box.string))


_boxes.existence("an edit box")
_boxes.setter("Text", _fill, str | float, "what is in an edit box")
_boxes.getter("Text", "string", str, "what is in an edit box")
_boxes.getter(
    "Changed", "changed", bool, "1 in the frame in which an edit box ceased to take typing"
)
_boxes.getter("Lines", lambda box: box.string.count("\n") + 1, int, "its lines, before any wrap")
_boxes.position("an edit box's top left corner")
_boxes.getter("Width", "width", float, "an edit box's size")
_boxes.getter("Height", "height", float, "an edit box's size")
_boxes.setter("CursorPosition", _move_cursor, float, "how many characters are before the cursor")
_boxes.getter("CursorPosition", "cursor", int, "how many characters are before the cursor")
_boxes.setting("TextSize", "size", length, "the height of its characters; with 0, that of the box")
_boxes.setting("BorderSize", "border", length, "the width of its border")
_boxes.setting("Depth", "depth", values.depth, "how far back it is; at first 9")
_boxes.setting("Visible", "visible", bool, "whether it is shown")
_boxes.setting("Active", "active", bool, "whether a click has it take typing")
_boxes.setting("MaxChars", "most", _count, "how many characters may be typed in it, or 0 for any")
_boxes.setting("MultiLine", "multiline", bool, "whether it wraps, and Enter starts a new line")
_boxes.setting("PasswordMode", "secret", bool, "whether it shows stars")
_boxes.colour("BackgroundColor", "colour", "its colour")
_boxes.colour("BorderColor", "border_colour", "its border's colour")
_boxes.tint("TextColor", "text_colour", "its text's colour")
_boxes.tint("CursorColor", "cursor_colour", "its cursor's colour")
_boxes.picture("BackgroundImage", "picture", "its inside")
_boxes.picture("BorderImage", "second_picture", "its border")
_boxes.fixing("an edit box")

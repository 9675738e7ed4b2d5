"""Turns pygame's events into the state of the controls."""

from itertools import count
from math import atan2, degrees
from string import ascii_uppercase

import pygame

from tercet.hosts.game.controls import (
    LEFT_BUTTON,
    MIDDLE_BUTTON,
    PAD_KEYS,
    RIGHT_BUTTON,
    Controls,
    Pad,
)
from tercet.hosts.game.screen import Screen

# AppGameKit's codes for each key, by pygame's name for it.
_CODES: dict[str, tuple[int, ...]] = {
    "BACKSPACE": (8,), "TAB": (9,), "RETURN": (13,), "KP_ENTER": (13,), "PAUSE": (19,),
    "LSHIFT": (16, 257), "RSHIFT": (16, 258), "LCTRL": (17, 259), "RCTRL": (17, 260),
    "LALT": (18, 261), "RALT": (18, 262), "CAPSLOCK": (20,), "ESCAPE": (27,), "SPACE": (32,),
    "PAGEUP": (33,), "PAGEDOWN": (34,), "END": (35,), "HOME": (36,), "LEFT": (37,), "UP": (38,),
    "RIGHT": (39,), "DOWN": (40,), "INSERT": (45,), "DELETE": (46,), "KP_MULTIPLY": (106,),
    "KP_PLUS": (107,), "KP_MINUS": (109,), "KP_PERIOD": (110,), "KP_DIVIDE": (111,),
    "SEMICOLON": (186,), "EQUALS": (187,), "COMMA": (188,), "MINUS": (189,), "PERIOD": (190,),
    "SLASH": (191,), "APOSTROPHE": (192,), "LEFTBRACKET": (219,), "BACKSLASH": (220,),
    "RIGHTBRACKET": (221,), "GRAVE": (223,),
    **{str(n): (48 + n, 263 + n) for n in range(10)},
    **{f"KP_{n}": (48 + n, 96 + n) for n in range(10)},
    **{letter: (ord(letter),) for letter in ascii_uppercase},
    **{f"F{n}": (111 + n,) for n in range(1, 13)},
}  # fmt: skip
_SYMBOLS = {"APOSTROPHE": "QUOTE", "GRAVE": "BACKQUOTE", **{a: a.lower() for a in ascii_uppercase}}
_BY_SYMBOL = {getattr(pygame, f"K_{_SYMBOLS.get(name, name)}"): c for name, c in _CODES.items()}
_BY_PLACE = {getattr(pygame, f"KSCAN_{name}"): codes for name, codes in _CODES.items()}
_BUTTONS = {
    pygame.BUTTON_LEFT: LEFT_BUTTON,
    pygame.BUTTON_RIGHT: RIGHT_BUTTON,
    pygame.BUTTON_MIDDLE: MIDDLE_BUTTON,
}


class Inputs:
    def __init__(self) -> None:
        pygame.joystick.init()
        pygame.key.set_repeat(400, 35)
        self._down: dict[int, tuple[int, ...]] = {}
        """What each key counted as when it went down, since the layout may change meanwhile."""
        self._pads: dict[int, tuple[int, Pad, pygame.joystick.JoystickType]] = {}

    def take(self, event: pygame.Event, controls: Controls, screen: Screen) -> None:
        kind = event.type
        if kind in (pygame.KEYDOWN, pygame.KEYUP):
            # A layout without Latin letters has its keys count as those in the same places.
            place = getattr(event, "scancode", 0) or -event.key
            codes = _BY_SYMBOL.get(event.key) or _BY_PLACE.get(place, ())
            if kind == pygame.KEYDOWN:
                for code in reversed(self._down.setdefault(place, codes)):
                    controls.press(code)
            else:
                for code in self._down.pop(place, codes):
                    controls.release(code)
        elif kind == pygame.TEXTINPUT:
            controls.type(event.text)
        elif kind == pygame.MOUSEWHEEL:
            controls.scroll(event.y)
        elif kind in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            controls.pointer = screen.from_pixels(*event.pos)
            if kind != pygame.MOUSEMOTION and event.button in _BUTTONS:
                change = controls.press if kind == pygame.MOUSEBUTTONDOWN else controls.release
                change(_BUTTONS[event.button])
        elif kind == pygame.JOYDEVICEADDED:
            self._plug_in(event.device_index)
        elif getattr(event, "instance_id", None) in self._pads:
            self._take_from_pad(event, controls)

    def pads(self) -> dict[int, Pad]:
        return {number: pad for number, pad, _ in self._pads.values()}

    def _plug_in(self, index: int) -> None:
        try:
            device = pygame.joystick.Joystick(index)
        except pygame.error:  # It has been pulled out again.
            return
        number = next(number for number in count(1) if number not in self.pads())
        self._pads.setdefault(device.get_instance_id(), (number, Pad(device.get_name()), device))

    def _take_from_pad(self, event: pygame.Event, controls: Controls) -> None:
        number, pad, _ = self._pads[event.instance_id]
        if event.type == pygame.JOYAXISMOTION:
            pad.axes[event.axis] = max(event.value, -1.0)
        elif event.type == pygame.JOYHATMOTION:
            pad.hat = round(degrees(atan2(*event.value))) % 360 * 100 if any(event.value) else -1
        elif event.type == pygame.JOYBUTTONDOWN:
            controls.press(number * PAD_KEYS + event.button + 1)
        elif event.type == pygame.JOYBUTTONUP:
            controls.release(number * PAD_KEYS + event.button + 1)
        elif event.type == pygame.JOYDEVICEREMOVED:
            del self._pads[event.instance_id]
            for key in [key for key in controls.held if key // PAD_KEYS == number]:
                controls.release(key)

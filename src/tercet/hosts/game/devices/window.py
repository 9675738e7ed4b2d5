"""The window, and the keys and pointer that come through it."""

import os
from collections.abc import Callable

import pygame

import tercet
from tercet.hosts.game.controls import DOWN, LEFT, LEFT_BUTTON, RIGHT, RIGHT_BUTTON, UP, Controls
from tercet.hosts.game.devices.painter import Painter, viewport
from tercet.hosts.game.scene import Scene

_KEYS = {
    pygame.K_BACKSPACE: 8, pygame.K_TAB: 9, pygame.K_RETURN: 13, pygame.K_KP_ENTER: 13,
    pygame.K_LSHIFT: 16, pygame.K_RSHIFT: 16, pygame.K_LCTRL: 17, pygame.K_RCTRL: 17,
    pygame.K_LALT: 18, pygame.K_RALT: 18, pygame.K_ESCAPE: 27, pygame.K_SPACE: 32,
    pygame.K_PAGEUP: 33, pygame.K_PAGEDOWN: 34, pygame.K_END: 35, pygame.K_HOME: 36,
    pygame.K_LEFT: LEFT, pygame.K_UP: UP, pygame.K_RIGHT: RIGHT, pygame.K_DOWN: DOWN,
    pygame.K_INSERT: 45, pygame.K_DELETE: 46,
    **{pygame.K_0 + n: 48 + n for n in range(10)},
    **{pygame.K_a + n: 65 + n for n in range(26)},
    **{pygame.K_F1 + n: 112 + n for n in range(12)},
}  # fmt: skip
_BUTTONS = {pygame.BUTTON_LEFT: LEFT_BUTTON, pygame.BUTTON_RIGHT: RIGHT_BUTTON}


class Window:
    def __init__(self) -> None:
        self.closed = False
        self._painter = Painter()
        self._scene: Scene | None = None
        self._mode: tuple[tuple[int, int], bool] | None = None
        self._title = ""
        try:
            pygame.display.init()
        except pygame.error as error:
            raise _no_window(str(error)) from None
        # With no display SDL falls back on one that shows nothing, where a game would never end.
        blind = pygame.display.get_driver() in ("offscreen", "dummy")
        if blind and "SDL_VIDEODRIVER" not in os.environ:
            self.close()
            raise _no_window("there is no display")

    def show(self, scene: Scene, warn: Callable[[str], None]) -> None:
        if scene is not self._scene:
            self._scene, self._painter = scene, Painter()
        if scene.title != self._title:
            self._title = scene.title
            pygame.display.set_caption(scene.title)
        mode = scene.window_size(), scene.fullscreen
        if mode != self._mode:
            self._mode = mode
            size, flags = ((0, 0), pygame.FULLSCREEN) if mode[1] else (mode[0], pygame.RESIZABLE)
            try:
                pygame.display.set_mode(size, flags)
            except pygame.error as error:
                raise _no_window(str(error)) from None
        surface = pygame.display.get_surface()
        assert surface is not None
        self._painter.paint(scene, surface, warn)
        pygame.display.flip()

    def listen(self, controls: Controls, scene: Scene) -> None:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                self.closed = True
            elif event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key in _KEYS:
                change = controls.press if event.type == pygame.KEYDOWN else controls.release
                change(_KEYS[event.key])
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button in _BUTTONS:
                controls.press(_BUTTONS[event.button])
            elif event.type == pygame.MOUSEBUTTONUP and event.button in _BUTTONS:
                controls.release(_BUTTONS[event.button])
            if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
                place = viewport(scene.resolution, pygame.display.get_window_size())
                (x, y), (width, height) = event.pos, scene.resolution
                controls.pointer = (
                    (x - place.x) * width / place.width,
                    (y - place.y) * height / place.height,
                )

    def close(self) -> None:
        pygame.display.quit()


def _no_window(cause: str) -> tercet.UsageError:
    return tercet.UsageError(
        f"Cannot open a window: {cause}. To run without one, add --virtual-time --frames N"
    )

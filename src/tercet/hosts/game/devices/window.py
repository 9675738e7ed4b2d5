"""The window."""

import os
from collections.abc import Callable

import pygame

import tercet
from tercet.hosts.game.controls import Controls
from tercet.hosts.game.devices.inputs import Inputs
from tercet.hosts.game.devices.painter import Painter
from tercet.hosts.game.scene import Scene
from tercet.hosts.game.screen import Screen

_NOTICE_SIZE = 22
_MARGIN = 8


class Window:
    def __init__(self) -> None:
        self.closed = False
        self._painter = Painter()
        self._scene: Scene | None = None
        self._mode: tuple[tuple[int, int], bool, bool] | None = None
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
        self._desktop = pygame.display.get_desktop_sizes()[0]
        self._inputs = Inputs()

    def show(self, scene: Scene, warn: Callable[[str], None], notice: str) -> None:
        if scene is not self._scene:
            self._scene, self._painter = scene, Painter()
        surface = self._fitted(scene.screen)
        self._painter.paint(scene, surface, warn)
        if notice:
            pygame.font.init()
            font, width = pygame.font.Font(None, _NOTICE_SIZE), max(surface.width - 2 * _MARGIN, 1)
            words = font.render(notice, True, (255, 255, 255), None, width)
            top = max(surface.height - words.height - 2 * _MARGIN, 0)
            surface.fill((110, 20, 20), (0, top, surface.width, surface.height - top))
            surface.blit(words, (_MARGIN, top + _MARGIN))
        pygame.display.flip()

    def _fitted(self, screen: Screen) -> pygame.Surface:
        """Make the window what the scripts have asked for, and tell them what it is."""
        if screen.title != self._title:
            self._title = screen.title
            pygame.display.set_caption(screen.title)
        mode = screen.window_size(), screen.fullscreen, screen.resizable
        if mode != self._mode:
            self._mode = mode
            share = min(
                1, *(most / side for most, side in zip(self._desktop, mode[0], strict=True))
            )
            size = [max(round(side * share), 1) for side in mode[0]]
            try:
                if screen.fullscreen:
                    pygame.display.set_mode((0, 0), pygame.FULLSCREEN)
                else:
                    pygame.display.set_mode(size, pygame.RESIZABLE * screen.resizable)
            except pygame.error as error:
                raise _no_window(str(error)) from None
        if screen.pointer_visible != pygame.mouse.get_visible():
            pygame.mouse.set_visible(screen.pointer_visible)
        surface = pygame.display.get_surface()
        assert surface is not None
        screen.actual_size, screen.desktop = surface.size, self._desktop
        return surface

    def listen(self, controls: Controls, screen: Screen) -> None:
        for event in pygame.event.get():
            self.closed |= event.type == pygame.QUIT
            self._inputs.take(event, controls, screen)
        controls.pads = self._inputs.pads()

    def close(self) -> None:
        pygame.joystick.quit()
        pygame.display.quit()


def _no_window(cause: str) -> tercet.UsageError:
    return tercet.UsageError(
        f"Cannot open a window: {cause}. To run without one, add --virtual-time --frames N"
    )

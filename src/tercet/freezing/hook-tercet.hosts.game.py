"""The 2D engine imports its groups of commands by name."""

from PyInstaller.utils.hooks import collect_submodules

hiddenimports = collect_submodules("tercet.hosts.game")

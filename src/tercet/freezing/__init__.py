"""Tells PyInstaller, through an entry point, what a frozen host needs of Tercet."""

import os


def hook_folders() -> list[str]:
    return [os.path.dirname(__file__)]

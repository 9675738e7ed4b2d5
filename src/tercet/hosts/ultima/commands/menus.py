"""The server's menus, which are lists of choices. One is open at a time."""

import tercet
from tercet.hosts.ultima.client import check_room, number
from tercet.hosts.ultima.commands.actions import use_object, use_skill
from tercet.hosts.ultima.commands.table import Arg, Words, command, flag, text
from tercet.hosts.ultima.world import World

MAX_MENU_ANSWERS = 100


@command("WaitMenu")
def wait_menu(world: World, prompt: str, choice: str) -> None:
    """Set the answer to a menu: some of its prompt, and some of a choice. It does not wait.

    Each is used once. In `injection` they are used in order, and replace those that are left.
    """
    _set_answers(world, [prompt, choice])


@command("WaitMenu")
def wait_menus(
    world: World,
    prompt1: str,
    choice1: str,
    prompt2: str,
    choice2: str | None = None,
    prompt3: str | None = None,
    choice3: str | None = None,
    *more: Words,
) -> None:
    """Set the answers to several menus, in pairs."""
    words = [prompt1, choice1, prompt2, choice2, prompt3, choice3, *more]
    _set_answers(world, [text(each) for each in words if each is not None])


@command("AutoMenu")
def auto_menu(world: World, prompt: str, choice: str) -> None:
    """Answer every menu whose prompt holds this text, until `CancelMenu`.

    In `uo`, a menu that lacks the choice stays open.
    """
    habits = world.client.menu_habits
    world.check_room()
    if prompt not in habits:
        check_room(habits, MAX_MENU_ANSWERS, f"{MAX_MENU_ANSWERS} standing answers to menus")
    habits[prompt] = choice
    world.client.consider_menu()


@command("CancelMenu CancelAllMenuHooks")
def cancel_menu(world: World) -> None:
    """Drop all the answers that `WaitMenu` and `AutoMenu` have set."""
    world.client.menu_answers.clear()
    world.client.menu_habits.clear()


@command("MenuPresent")
def menu_present(world: World) -> int:
    """1 while a menu is open, else 0."""
    return int(world.client.menu is not None)


@command("MenuHookPresent")
def menu_hook_present(world: World) -> int:
    """1 while an answer to a menu is set, else 0."""
    return int(bool(world.client.menu_answers or world.client.menu_habits))


@command("GetMenuItems")
def menu_items(world: World, caption: str) -> list[str]:
    """The choices of the open menu if its prompt holds this text, or else an empty array."""
    menu = world.client.menu
    return list(menu.choices) if menu and caption in menu.prompt else []


@command("GetLastMenuItems")
def last_menu_items(world: World) -> list[str]:
    """The choices of the open menu, or an empty array."""
    return menu_items(world, "")


@command("CloseMenu")
def close_menu(world: World) -> None:
    """Close the open menu, and choose nothing."""
    if world.client.menu is not None:
        world.client.menu = None
        world.note("the menu is closed")


@command("WaitingForMenu")
def wait_for_menu(
    world: World, delay: Arg, menu_count: Arg = 1, block_menu: Arg = 0, menu_name: str = ""
) -> int:
    """Wait for so many menus, of which one may be open already. Gives 1, or 0 at the limit.

    `menuName` is their whole prompt. With `blockMenu`, it closes the last of them.
    """
    client, wanted, closes = world.client, max(number(menu_count, "count"), 1), flag(block_menu)
    last = seen = 0

    def has_come() -> bool:
        nonlocal last, seen
        if client.menu and client.menus_opened != last and menu_name in ("", client.menu.prompt):
            last, seen = client.menus_opened, seen + 1
        return seen >= wanted

    came = world.wait_for(has_come, number(delay, "time"))
    if came and closes:
        close_menu(world)
    return came


@command("WaitingForMenu")
def ask_for_menu(
    world: World,
    delay_value: Arg,
    menu_count_value: Arg,
    block_menu_value: Arg,
    menu_name_value: str,
    skill_or_serial: str,
) -> int:
    """With five arguments, it first uses a skill or an object."""
    if world.client.serial(skill_or_serial):
        use_object(world, skill_or_serial)
    elif skill_or_serial not in ("", "0"):
        use_skill(world, skill_or_serial)
    return wait_for_menu(world, delay_value, menu_count_value, block_menu_value, menu_name_value)


def _set_answers(world: World, words: list[str]) -> None:
    if len(words) % 2:
        raise tercet.ScriptError("the last prompt has no choice")
    client = world.client
    pairs = [
        *([] if world.old else client.menu_answers),
        *zip(words[::2], words[1::2], strict=True),
    ]
    check_room(pairs, MAX_MENU_ANSWERS + 1, f"{MAX_MENU_ANSWERS} answers to menus")
    world.check_room()
    client.menu_answers = pairs
    client.consider_menu()

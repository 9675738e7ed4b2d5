"""Text. Every length and position counts UTF-16 code units."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any

from tercet.languages.uo.library.table import builtin, integer, string
from tercet.languages.uo.values.numerals import read_integer
from tercet.languages.uo.values.objects import describe
from tercet.languages.uo.values.text import joined, outgoing, text_of, to_units
from tercet.library import fast_text, fields
from tercet.library import text as texts
from tercet.library.text import CHUNK, find, mapped
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node, length, select
from tercet.runtime.kinds import FLOAT, INT, NONE, STR
from tercet.runtime.task import Task

# What .NET counts as white space. Python's own list has U+001C..001F as well.
WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)

# Output


@builtin(
    "UO.Print(msg)",
    "UO.Print(msg, color)",
    "Message(text)",
    "MessageBox(text)",
    returns=NONE,
    steps=10,
    replaced_by="uo.print",
)
def show(task: Task, value: Any, _colour: Any = None) -> None:
    """Print a value, as `CStr` gives it, on a line of its own. The colour is not shown."""
    task.instance.write(task, outgoing(task, text_of(task, value)) + "\n")


# Making text


@builtin("CStr(value) As String", returns=STR)
def c_str(task: Task, value: Any) -> str:
    """The text of any value.

    An Array gives its elements joined by `|`, an object the name of its type, and Unit `<unit>`.
    """
    return text_of(task, value)


@builtin("Str(value) As String", returns=STR)
def plain_str(task: Task, value: Any) -> str:
    """The text of a number, with no leading blank. A String stays as it is."""
    return string(task, value, "Str")


def _fast_fraction(number: Node) -> Node:
    fast.require(fast.absolute(number) < 1e15)
    return fast_text.shortest(number)


for _form in (c_str, plain_str):
    _form.case(INT)(fast.decimal)
    _form.case(FLOAT)(_fast_fraction)
    _form.case(STR)(lambda text: text)


@builtin("Hex(value As Integer) As String", returns=STR)
def hexadecimal(task: Task, value: Any) -> str:
    """The 32 bits of an Integer as upper-case hexadecimal digits, with no `0x`."""
    task.allocate_text(8)
    return f"{integer(task, value, 'Hex') & 0xFFFFFFFF:X}"


hexadecimal.case(INT)(lambda value: fast.builtin(format, value & 0xFFFFFFFF, "X", returns=STR))


@builtin("Chr(value As Integer) As String", returns=STR)
def character(task: Task, value: Any) -> str:
    """The character with this Unicode number. A surrogate, 0xD800..0xDFFF, is an error."""
    code = min(max(integer(task, value, "Chr"), 0), 0x10FFFF)
    if 0xD800 <= code <= 0xDFFF:
        raise Fault(
            f"`Chr` needs a whole character, not the surrogate 0x{code:X}",
            "`String(1, code)` gives any one code unit.",
        )
    task.allocate_text(2)
    return to_units(chr(code))


@character.case(INT)
def _(code: Node) -> Node:
    fast.require(code < 0xD800)
    return fast.character(code)


@builtin("Space(count As Integer) As String", returns=STR)
def space(task: Task, count: Any) -> str:
    """That many blanks."""
    return texts.repeated(task, " ", integer(task, count, "Space"))


space.case(INT)(partial(fast_text.repeated, " "))


@builtin(
    "String(count As Integer, value As String) As String",
    "String(count As Integer, characterCode As Integer) As String",
    returns=STR,
)
def repeat(task: Task, count: Any, value: Any) -> str:
    """One code unit, `count` times: the first of a text, or the one with a code of 0..65535."""
    if type(value) is str:
        unit = value[:1] or "\0"
    else:
        unit = chr(min(max(integer(task, value, "String"), 0), 0xFFFF))
    return texts.repeated(task, unit, integer(task, count, "String"))


@repeat.case(INT, STR)
def _(count: Node, unit: Node) -> Node:
    fast.require(length(unit).eq(1) & fast.is_ascii(unit))
    return fast_text.repeated(unit, count)


# Measuring and cutting


@builtin("Len(value) As Integer", returns=INT)
def measure(task: Task, value: Any) -> int:
    """The length of a text, or of a number's text."""
    if type(value) not in (str, int, float):
        raise Fault(
            f"`Len` measures text, not {describe(value)}",
            "Use `GetArrayLength(a)` for an Array, and `x.Count()` for a List or a Dictionary.",
        )
    return len(text_of(task, value))


measure.case(STR)(length)


@builtin("Asc(value As String) As Integer", returns=INT)
def code(task: Task, value: Any) -> int:
    """With one argument, the code of the first unit of a text, or 0 if it is empty."""
    return ord(string(task, value, "Asc")[:1] or "\0")


code.case(STR)(lambda text: fast.code_at(text, 0))


@builtin("Asc(text As String, defaultValue As Integer) As Integer", returns=INT)
def parse_integer(task: Task, text: Any, default: Any) -> int:
    """With two, the Integer that the text spells in decimal or after `0x`, or else the default."""
    number, fallback = read_integer(task, string(task, text, "Asc")), integer(task, default, "Asc")
    return fallback if number is None else number


parse_integer.case(STR, INT)(lambda text, default: fast_text.whole_number(text))


@builtin("Left(str As String, length As Integer) As String", returns=STR)
def left(task: Task, text: Any, count: Any) -> str:
    """The first `length` units of a text, or all of it if it is shorter."""
    return texts.cut(task, string(task, text, "Left"), 0, integer(task, count, "Left"))


left.case(STR, INT)(lambda text, count: fast_text.cut(text, 0, count))


@builtin("Right(str As String, length As Integer) As String", returns=STR)
def right(task: Task, value: Any, count: Any) -> str:
    """The last `length` units of a text, or all of it if it is shorter."""
    text = string(task, value, "Right")
    return texts.cut(task, text, len(text) - integer(task, count, "Right"), len(text))


right.case(STR, INT)(lambda text, count: fast_text.cut(text, length(text) - count, length(text)))


@builtin("Mid(value As String, start As Integer) As String", returns=STR)
def rest(task: Task, value: Any, start: Any) -> str:
    """With two arguments, the rest of a text from `start`, which counts from 1."""
    text = string(task, value, "Mid")
    return texts.cut(task, text, integer(task, start, "Mid") - 1, len(text))


rest.case(STR, INT)(lambda text, start: fast_text.cut(text, start - 1, length(text)))


@builtin("Mid(str As String, start As Integer, length As Integer) As String", returns=STR)
def part(task: Task, value: Any, start: Any, count: Any) -> str:
    """With three, up to `length` units from `start`, which counts from 0."""
    text, first = string(task, value, "Mid"), integer(task, start, "Mid")
    end = first + integer(task, count, "Mid")
    return texts.cut(task, text, first, end) if first >= 0 else ""


@part.case(STR, INT, INT)
def _(text: Node, start: Node, count: Node) -> Node:
    fast.require(start >= 0)
    return fast_text.cut(text, start, start + count)


def _trimmer(name: str, where: str, *, leading: bool, trailing: bool) -> None:
    left = methodcaller("lstrip", WHITE_SPACE) if leading else None
    right = methodcaller("rstrip", WHITE_SPACE) if trailing else None

    def trim(task: Task, value: Any) -> str:
        return texts.trimmed(task, string(task, value, name), left, right)

    trim.__doc__ = f"The text without white space {where}."
    builtin(f"{name}(value As String) As String", returns=STR)(trim).case(STR)(
        lambda text: fast_text.trimmed(text, WHITE_SPACE, left=leading, right=trailing)
    )


_trimmer("Trim", "at either end", leading=True, trailing=True)
_trimmer("LTrim", "at its start", leading=True, trailing=False)
_trimmer("RTrim", "at its end", leading=False, trailing=True)


def _recaser(name: str, case: str, change: Callable[[str], str]) -> None:
    def convert(units: str) -> str:
        if units.isascii():
            return change(units)
        return to_units("".join([c if len(new := change(c)) > 1 else new for c in joined(units)]))

    def recase(task: Task, value: Any) -> str:
        return mapped(task, string(task, value, name), convert)

    kept = "ß" if case == "upper" else "İ"
    recase.__doc__ = f"The text in {case} case. Its length never changes, so `{kept}` stays."

    form = builtin(f"{name}(value As String) As String", returns=STR)(recase)
    form.case(STR)(partial(fast_text.recased, change))


_recaser("LCase", "lower", str.lower)
_recaser("UCase", "upper", str.upper)

# Searching


@builtin("InStr(value As String, search As String) As Integer", returns=INT)
def position(task: Task, text: Any, search: Any) -> int:
    """Where `search` first stands in a text, counting from 1, or else 0. Case matters."""
    return find(task, string(task, text, "InStr"), string(task, search, "InStr"), 0) + 1


position.case(STR, STR)(lambda text, search: fast_text.find(text, search, 0) + 1)


@builtin("InStr(start As Integer, value As String, search As String) As Integer", returns=INT)
def position_from(task: Task, start: Any, text: Any, search: Any) -> int:
    """A `start`, which comes first, skips what lies before that position."""
    first = max(integer(task, start, "InStr"), 1) - 1
    return find(task, string(task, text, "InStr"), string(task, search, "InStr"), first) + 1


@position_from.case(INT, STR, STR)
def _(start: Node, text: Node, search: Node) -> Node:
    return fast_text.find(text, search, start - 1) + 1


@builtin("InStrRev(value As String, search As String) As Integer", returns=INT)
def last_position(task: Task, value: Any, sought: Any) -> int:
    """Where `search` last stands in a text, counting from 1, or else 0."""
    text, search = string(task, value, "InStrRev"), string(task, sought, "InStrRev")
    if not search:
        return len(text) + 1
    return texts.search(task, text, search, len(text) - 1, backward=True) + 1


last_position.case(STR, STR)(lambda text, search: fast_text.find_last(text, search) + 1)


@builtin("Replace(value As String, search As String, replacement As String) As String", returns=STR)
def replace(task: Task, value: Any, sought: Any, replacement: Any) -> str:
    """The text with every `search` replaced, from left to right. What is put in is not searched."""
    text, search, new = (string(task, arg, "Replace") for arg in (value, sought, replacement))
    return texts.replace(task, text, search, new) if search else text


replace.case(STR, STR, STR)(fast_text.replaced)


@builtin("StrComp(left As String, right As String) As Integer", returns=INT)
def compare(task: Task, first: Any, second: Any) -> int:
    """-1, 0 or 1, as `left` comes before, with or after `right` by the codes of their units."""
    one, other = string(task, first, "StrComp"), string(task, second, "StrComp")
    for start in range(0, min(len(one), len(other)) + 1, CHUNK):
        mine, theirs = one[start : start + CHUNK], other[start : start + CHUNK]
        task.bulk(min(len(mine), len(theirs)))
        if mine != theirs:
            return -1 if mine < theirs else 1
    return 0


@compare.case(STR, STR)
def _(one: Node, other: Node) -> Node:
    fast.require(length(one) <= SMALL)
    return select(one < other, -1, select(one.eq(other), 0, 1))


# Words


_BY_WHITE_SPACE = fields.Rule(WHITE_SPACE, True, 1)


def _rule(delimiter: str) -> fields.Rule:
    return _BY_WHITE_SPACE if delimiter in ("", " ") else fields.Rule(delimiter, False, 1)


@builtin(
    "GetWord(value As String, wordIndex As Integer) As String",
    "GetWord(value As String, wordIndex As Integer, delimiter As String) As String",
    "UO.GetWord(value As String, wordIndex As Integer) As String",
    "UO.GetWord(value As String, wordIndex As Integer, delimiter As String) As String",
    returns=STR,
)
def word(task: Task, value: Any, index: Any, delimiter: Any = "") -> str:
    """The word at an index that counts from 0, or `""` if there is none.

    Words are split at the delimiter, or else at white space. Empty ones do not count.
    """
    text, wanted = string(task, value, "GetWord"), integer(task, index, "GetWord")
    return fields.nth(task, text, _rule(string(task, delimiter, "GetWord")), wanted)


@builtin(
    "GetWordCount(value As String) As Integer",
    "GetWordCount(value As String, delimiter As String) As Integer",
    "UO.GetWordCount(value As String) As Integer",
    "UO.GetWordCount(value As String, delimiter As String) As Integer",
    returns=INT,
)
def word_count(task: Task, value: Any, delimiter: Any = "") -> int:
    """How many words `GetWord` finds in a text."""
    text = string(task, value, "GetWordCount")
    return fields.count(task, text, _rule(string(task, delimiter, "GetWordCount")))


def _fast_delimiter(delimiter: Node, *, blank: bool) -> Node | str:
    fast.require(length(delimiter).eq(1))
    is_blank = fast.code_at(delimiter, 0).eq(ord(" "))
    fast.require(is_blank if blank else ~is_blank)
    return WHITE_SPACE if blank else delimiter


def _fast_word(text: Node, index: Node, delimiter: Node, *, blank: bool) -> Node:
    return fields.fast_nth(text, _fast_delimiter(delimiter, blank=blank), 1, index)


def _fast_word_count(text: Node, delimiter: Node, *, blank: bool) -> Node:
    return fields.fast_count(text, _fast_delimiter(delimiter, blank=blank), 1)


word.case(STR, INT)(lambda text, index: fields.fast_nth(text, WHITE_SPACE, 1, index))
word_count.case(STR)(lambda text: fields.fast_count(text, WHITE_SPACE, 1))
for _blank in (False, True):
    word.case(STR, INT, STR)(partial(_fast_word, blank=_blank))
    word_count.case(STR, STR)(partial(_fast_word_count, blank=_blank))

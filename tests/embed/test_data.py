"""A host's real data: nothing about it changes, or is lost, in silence."""

import enum
import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, NamedTuple, NotRequired, TypedDict
from uuid import UUID

import numpy as np
import pydantic
import pytest
from annotated_types import Ge, Interval, MaxLen, Predicate

import tercet

SAME = "def Same(x); var y = x; return y; end"


def test_json_comes_back_as_it_went_in(both):
    data = {"coupon": None, "gift": False, "vip": True, "count": 0, "tags": [None, True, 1, "x"]}
    script = both.load(SAME)
    for value in (data, *data.values()):
        assert json.dumps(script.call("Same", value)) == json.dumps(value)


def test_booleans_count_and_print_as_numbers_and_none_is_false(both):
    script = both.load("""
        def Sum(a, b); print a; return a + b * 2; end
        def Test(x); if x; return 1; end; return 0; end""")
    assert repr(script.call("Sum", True, True)) == "3"
    assert script.call("Sum", False, 2) == 4
    assert both.printed == ["1", "0"]
    assert [script.call("Test", x) for x in (True, False, None)] == [1, 0, 0]


WORDS = {
    "scscript": ("Null", "True", "Sys.Bool(0)", "Sys.IsNull(x)"),
    "aukimi": ("Null()", "Bool(1)", "Bool(0)", "IsNull(x)"),
    "uo": ("JsonNull()", "JsonBoolean(1)", "JsonBoolean(0)", 'JsonKind(x) = "null"'),
}


def test_each_language_can_say_and_test_them(both):
    null, true, false, test = WORDS[both.lang]
    script = both.load(f"""
        def A(); return {null}; end; def B(); return {true}; end; def C(); return {false}; end
        def Test(x); if {test}; return 1; end; return 0; end""")
    assert repr([script.call(name) for name in "ABC"]) == "[None, True, False]"
    assert [script.call("Test", x) for x in (None, 0, False, "")] == [1, 0, 0, 0]


def test_an_optional_attribute_can_be_kept_and_cleared(both):
    @dataclass
    class Item:
        price: float | None
        guild: str | None
        gift: bool
        weight: float = 2.0

    both.api.expose(Item, write=["price", "guild", "gift", "weight"])
    script = both.load(f"""
        def Keep(i); i.price = i.price; i.guild = {WORDS[both.lang][0]}; i.gift = i.gift; end
        def Mix(i); i.weight = i.price; end""")
    item = Item(None, "miners", True)
    script.call("Keep", item)
    assert repr(item) == repr(Item(None, None, True))
    with pytest.raises(tercet.ScriptError, match="must be a number"):
        script.call("Mix", item)
    assert item.weight == 2


@dataclass
class Player:
    stats: dict[str, int] = field(default_factory=lambda: {"luck": 1})
    bag: list[Annotated[int, Ge(0)]] = field(default_factory=lambda: [1, 2])
    rows: list[list[int]] = field(default_factory=lambda: [[1], [2]])
    quests: list[str] = field(default_factory=lambda: ["ore"])


def with_player(bench, sketch):
    me = Player()
    bench.api.expose(Player, read=["quests"], write=["stats", "bag", "rows"])
    bench.api.declare("me", Player)
    bench.api.function(lambda: me.bag[0], name="First")
    bench.api.function(lambda: me.bag.append(9), name="Grow")
    return me, bench.load(sketch, me=me)


def test_a_write_into_an_exposed_container_lands(both):
    luck = 'me.stats["luck"]' if both.lang == "uo" else "me.stats.luck"
    me, script = with_player(
        both, f"def Go(); {luck} = 6; me.rows[1][0] = 5; me.bag[0] = 7; return First(); end"
    )
    bag, row = me.bag, me.rows[0]
    assert script.call("Go") == 7
    assert me == Player({"luck": 6}, [7, 2], [[1], [5]])
    assert me.bag is bag
    assert me.rows[0] is row


@pytest.mark.parametrize(
    ("write", "words"),
    [
        ("me.bag[0] = -1", "at least 0"),
        ('me.bag[0] = "x"', "`bag`"),
        ('me.quests[0] = "x"', "read-only"),
    ],
)
def test_a_write_that_cannot_land_is_an_error(both, write, words):
    me, script = with_player(both, f"def Go(); {write}; end; def Read(); return me.bag; end")
    with pytest.raises(tercet.ScriptError, match=words):
        script.call("Go")
    assert me == Player()
    assert script.call("Read") == [1, 2]


def test_a_write_through_a_name_lands_unless_the_host_has_written_since(sc):
    me, script = with_player(sc, """
        def Add(); var b = me.bag; Arr.Push(b, 3); Nap(1); b[0] = 0; end
        def Late(); var b = me.bag; Grow(); b[0] = 8; end
        def Own(); var b = Arr.Copy(me.quests); b[0] = 1; return b; end""")  # fmt: skip
    task = script.start("Add")
    sc.engine.step(0)
    assert me.bag == [1, 2, 3]
    sc.engine.step(1)
    assert (task.result, me.bag) == (0, [0, 2, 3])
    with pytest.raises(tercet.ScriptError, match="has changed since"):
        script.call("Late")
    assert me.bag == [0, 2, 3, 9]
    assert (script.call("Own"), me.quests) == ([1], ["ore"])


def test_a_container_of_a_special_class_stays_of_it(sc):
    me, script = with_player(sc, "def Go(); me.stats.wit = 2; end")
    me.stats = defaultdict(int, luck=1)
    script.call("Go")
    assert (me.stats["wit"], me.stats["other"]) == (2, 0)


def test_constraints_are_enforced(both):
    @both.api.function
    def Give(
        count: Annotated[int, Interval(ge=1, le=64), "a note"],
        name: Annotated[str, MaxLen(3), Predicate(str.islower)],
        share: Annotated[float, pydantic.Field(lt=1)],
    ) -> int:
        return count

    script = both.load("def Go(a, b, c); return Give(a, b, c); end")
    assert script.call("Go", 64, "ore", 0.5) == 64
    for row, words in [
        ((0, "ore", 0), "at least 1"),
        ((65, "ore", 0), "at most 64"),
        ((1, "iron", 0), "length at most 3"),
        ((1, "Ore", 0), "islower"),
        ((1, "ore", 1), "less than 1"),
    ]:
        with pytest.raises(tercet.ScriptError, match=words):
            script.call("Go", *row)


def test_a_constraint_that_is_not_known_is_refused_at_once():
    def Give(count: Annotated[int, range(5)]): ...

    with pytest.raises(tercet.UsageError, match="cannot enforce"):
        tercet.Api().function(Give)


def test_numpy_scalars_cross_and_its_arrays_get_an_error(both):
    both.api.function(lambda: np.arange(3), name="Grid")
    script = both.load(SAME + "; def Go(); return Grid(); end")
    sent = [np.int8(3), np.float32(0.5), np.float64(1.5), np.bool_(True), np.str_("a")]
    assert repr(script.call("Same", sent)) == "[3, 0.5, 1.5, True, 'a']"
    for call in (
        ("Go",),
        ("Same", np.arange(3)),
        ("Same", [np.zeros(2)]),
        ("Same", np.complex64(1)),
    ):
        with pytest.raises(tercet.ScriptError, match="cannot use") as caught:
            script.call(*call)
        assert type(caught.value) is tercet.ScriptError


class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


class Spot(NamedTuple):
    x: int
    y: int = 0


class Extra(TypedDict):
    note: str | None
    gift: NotRequired[bool]


class Customer(pydantic.BaseModel):
    name: str = pydantic.Field(min_length=1)
    since: date


@dataclass
class Order:
    count: int
    speed: Speed
    price: Decimal
    to: Spot
    extra: Extra
    customer: Customer
    parts: list["Order"] = field(default_factory=list)


def order(*parts):
    customer = Customer(name="A", since=date(2030, 1, 31))
    return Order(1, Speed.SLOW, Decimal("9.90"), Spot(1), {"note": None}, customer, [*parts])


def test_records_cross_by_value(both):
    at = 'o["{}"]' if both.lang == "uo" else "o.{}"
    count, speed = at.format("count"), at.format("speed")
    script = both.load(f"def Go(o, s); {count} = {count} + 1; {speed} = s; return o; end")
    sent, expected = order(order()), order(order())
    expected.count, expected.speed = 2, Speed.FAST
    assert script.call("Go", sent, "fast", returns=Order) == expected
    assert sent == order(order())
    assert script.call("Go", sent, Speed.FAST)["to"] == {"x": 1, "y": 0}
    with pytest.raises(tercet.ScriptError, match='"slow" or "fast"'):
        script.call("Go", sent, "warp", returns=Order)


@pytest.mark.parametrize(
    ("given", "wanted", "words"),
    [
        ({"y": 1}, Spot, "no `x`"),
        ({"x": 1.5}, Spot, "`x`"),
        ({"note": None, "gifts": True}, Extra, "Did you mean `gift`"),
        ({"name": "", "since": "2030-01-31"}, Customer, "at least 1 character"),
        ({"name": "A", "since": "soon"}, Customer, "2030-01-31"),
        ("1e999999999", Decimal, "decimal"),
        ([256], bytes, "0 to 255"),
        (10**9, bytes, "0 to 255"),
        (None, int, "whole number"),
    ],
)
def test_a_result_that_does_not_fit_is_refused_by_name(each, given, wanted, words):
    with pytest.raises(tercet.ScriptError, match=words):
        each.load(SAME).call("Same", given, returns=wanted)


@pytest.mark.parametrize(
    ("value", "seen"),
    [
        (datetime(2030, 1, 31, 18, 30, tzinfo=UTC), "2030-01-31T18:30:00+00:00"),
        (date(2030, 1, 31), "2030-01-31"),
        (time(18, 30), "18:30:00"),
        (timedelta(minutes=1, milliseconds=500), 60.5),
        (Decimal("9.90"), "9.90"),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        (b"\0\xff", [0, 255]),
        (frozenset({3}), [3]),
    ],
)
def test_the_standard_types_have_a_way_across(each, value, seen):
    script = each.load(SAME)
    assert script.call("Same", value) == seen
    assert script.call("Same", value, returns=type(value)) == value


def test_a_host_chooses_its_own_conversions(both):
    both.api.convert(Fraction, to_script=str, from_script=Fraction)
    both.api.convert(
        Decimal, to_script=lambda d: int(d * 100), from_script=lambda n: Decimal(n) / 100
    )

    @both.api.function
    def Half(x: Fraction) -> Fraction:
        return x / 2

    script = both.load("def Go(x); return Half(x); end; def More(x); return x + 5; end")
    assert script.call("Go", Fraction(1, 3)) == "1/6"
    assert script.call("More", Decimal("9.90"), returns=Decimal) == Decimal("9.95")
    with pytest.raises(tercet.ScriptError, match="Fraction"):
        script.call("Go", "1/0")

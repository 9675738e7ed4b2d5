import random
import sys

import pytest

from tercet.hosts.game.contact import overlap
from tercet.hosts.game.geometry import Box, Disc
from tercet.hosts.game.polygons import Polygon, hull
from tests.hosts.game.samples import png

# Solid below the diagonal that runs down from the top left corner.
RAMP = {"ramp.png": png([[(9, 9, 9, 255 * (x <= y)) for x in range(20)] for y in range(20)])}
SHAPED = """s = CreateSprite(LoadImage("ramp.png")) : SetSpriteShape(s, 3)
    dot = CreateSprite(0) : SetSpriteSize(dot, 3, 3) : SetSpritePosition(dot, 15, 1)
    Console([GetSpriteCollision(dot, s), GetSpriteHitTest(s, 2, 15)])
    """


def test_a_polygon_follows_the_solid_pixels_as_the_sprite_flips_and_turns(start):
    pytest.importorskip("pygame")
    text = """SetSpriteFlip(s, 1, 0) : Console(GetSpriteHitTest(s, 2, 5))
        SetSpriteFlip(s, 0, 0) : SetSpriteAngle(s, 180) : Console(GetSpriteCollision(s, dot))"""
    assert start(SHAPED + text, RAMP).lines == ["[0, 1]", "0", "1"]


def test_a_new_image_changes_the_polygon_only_on_request(start):
    pytest.importorskip("pygame")
    text = """SetSpriteImage(s, 0) : Console(GetSpriteCollision(s, dot))
        SetSpriteImage(s, 0, 1) : Console(GetSpriteCollision(s, dot))"""
    assert start(SHAPED + text, RAMP).lines[1:] == ["0", "1"]


def test_without_pygame_the_polygon_is_the_box(start, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    session = start(SHAPED, RAMP)
    assert session.lines == ["[1, 1]"] and "Without pygame-ce" in session.warnings[0]


def test_a_polygon_is_given_corner_by_corner(start):
    text = """s = CreateSprite(0) : SetSpriteOffset(s, 0, 0) : SetSpriteShapePolygon(s, 3, 0, 0, 0)
        SetSpriteShapePolygon(s, 3, 1, 0, 10) : Console(GetSpriteHitTest(s, 9, 9))
        SetSpriteShapePolygon(s, 3, 2, 10, 0) : Console(GetSpriteHitTest(s, 9, 9))
        Console([SpriteRayCast(20, 2, 0, 2), GetRayCastX()])"""
    assert start(text).lines == ["1", "0", "[1, 8]"]


@pytest.mark.parametrize(("name", "hit"), [("main.agc", "1"), ("main.auk", "0")])
def test_an_appgamekit_circle_goes_around_the_corners(start, name, hit):
    text = """s = CreateSprite(0) : SetSpriteSize(s, 10, 10) : SetSpriteShape(s, 1)
        Console(GetSpriteHitTest(s, 12, 5))"""
    assert start(name, {name: text}).lines == [hit]


def test_a_polygon_of_four_corners_agrees_with_its_box():
    pick = random.Random(1).uniform
    for _ in range(200):
        box, other = (Box(*(pick(1, 9) for _ in range(4)), pick(0, 360)) for _ in range(2))
        polygon, start, end = Polygon(hull(box.extremes())), other[:2], other[2:4]
        for shape in (other, Disc(*other[:3])):
            assert overlap(shape, polygon) == overlap(shape, box)
        assert polygon.nearest(*start) == pytest.approx(box.nearest(*start))
        ours, theirs = polygon.entry(start, end), box.entry(start, end)
        assert (ours and (ours[0], *ours[1])) == pytest.approx(theirs and (theirs[0], *theirs[1]))

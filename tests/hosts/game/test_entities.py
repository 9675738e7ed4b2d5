"""Attached scripts, overlaps and messages."""

import pytest

UPDATE = "\nFUNCTION update()\nENDFUNCTION"
EVENTS = ("CollisionEnter", "CollisionExit", "TriggerEnter", "TriggerExit")
LISTENER = "\n".join(
    f'FUNCTION on{event}(other) : Console("{event} " + other.name) : ENDFUNCTION'
    for event in EVENTS
)


def test_each_attached_script_has_its_own_variables_and_whole_life(start):
    session = start(
        """GLOBAL a = CreateEntity("a") : AttachScript(a, "Thing.auk")
        AttachScript(CreateEntity("b"), "thing.auk") : SetSpriteX(a, 5) : Console(GetEntity())
        FUNCTION update()
          IF Timer() > 0.02 THEN DeleteSprite(a)
          Console([GetSpriteExists(a), FindEntity("a")])
        ENDFUNCTION""",
        {
            "thing.auk": """GLOBAL me AS Sprite = GetEntity() : GLOBAL n = me.x
            FUNCTION start() : Console("start " + Str(me)) : ENDFUNCTION
            FUNCTION update() : INC n : me.y = n : ENDFUNCTION
            FUNCTION onDestroy() : Console("end " + Str(me.y)) : ENDFUNCTION"""
        },
    )
    assert session.frames() == ["0", "start 100001", "start 100002", "[1, 100001]"]
    assert session.frames() == ["[0, 0]", "end 7"]
    assert list(session.game.scene.sprites) == [100002]
    session.director.finish()
    assert session.lines == ["end 2"]


@pytest.mark.parametrize(("trigger", "kind"), [(0, "Collision"), (1, "Trigger")])
def test_an_overlap_is_told_to_both_sides_once_as_it_begins_and_ends(start, trigger, kind):
    session = start(
        f"""GLOBAL hero AS Sprite = CreateEntity("hero") : AttachScript(hero) : hero.x = -15
        AttachScript(CreateEntity("door", 0, {trigger}), "door.auk") : CreateSprite(0)
        FUNCTION update() : hero.x = hero.x + 5 : ENDFUNCTION\n{LISTENER}""",
        {"door.auk": LISTENER},
    )
    enter, leave = ([f"{kind}{way} door", f"{kind}{way} hero"] for way in ("Enter", "Exit"))
    assert [session.frames() for _ in range(6)] == [[], enter, [], [], leave, []]


def test_a_shot_that_its_first_hit_deletes_makes_no_second(start):
    session = start(
        """AttachScript(CreateEntity("shot"))
        FOR i = 1 TO 2 : AttachScript(CreateEntity("rock"), "rock.auk") : NEXT
        SetSpriteX(100002, -6) : SetSpriteX(100003, 6)
        FUNCTION onCollision(other) : Console(other.id) : DeleteSprite(GetEntity()) : ENDFUNCTION
        """
        + UPDATE,
        {"rock.auk": LISTENER},
    )
    assert session.frames(3) == ["100002", "CollisionEnter shot", "CollisionExit shot"]


def test_the_main_script_can_take_a_new_entity_when_its_own_is_deleted(start):
    session = start(
        """AttachScript(CreateEntity("a")) : DeleteAllSprites() : AttachScript(CreateEntity("b"))
        FUNCTION update() : Console(GetEntity()) : ENDFUNCTION"""
    )
    assert session.frames() == ["100002"]


def test_messages_go_by_id_name_or_sender_with_a_copy_of_their_data(run, backend):
    main = """TYPE Order : size AS integer : ENDTYPE
        order AS Order : order.size = 3
        FOR i = 1 TO 2 : AttachScript(CreateEntity("cook"), "cook.auk") : NEXT
        SendMessage("cook", "soup", order) : order.size = 5 : SendMessage(100002, "pie", order)
        SendMessage("nobody", "x") : SendMessage(77, "x") : SendMessage(CreateEntity("mute"), "x")
        FUNCTION onMessage(text$, data, sender)
          Console(text$ + Str(data[1]) + " from " + sender.name + Str(sender.id))
        ENDFUNCTION"""
    cook = """FUNCTION onMessage(text$, data, sender)
          Console(sender.name + " wants " + text$) : SendMessage(sender, text$, [0, data.size])
        ENDFUNCTION"""
    done = run(main, "--backend", backend, files={"cook.auk": cook})
    assert done.stderr == ""
    assert done.stdout.splitlines() == [
        *["main wants soup"] * 2,
        "main wants pie",
        "soup3 from cook100001",
        "soup3 from cook100002",
        "pie5 from cook100002",
    ]


def test_thousands_of_long_handlers_in_a_frame_keep_their_order(start):
    session = start(
        """FOR i = 1 TO 1100 : SendMessage(0, "", i) : NEXT
        FUNCTION onMessage(text$, n)
          FOR i = 1 TO 50 : GetVirtualWidth() : NEXT : Console(n)
        ENDFUNCTION"""
    )
    assert session.lines == [str(n) for n in range(1, 1101)]


def test_an_animations_event_goes_to_the_script_of_its_entity(start):
    session = start(
        """e = CreateEntity("a") : AttachScript(e, "a.auk")
        AddSpriteAnimationFrame(e, CreateImageColor(0, 0, 0, 0)) : PlaySprite(e, 60, 0)
        FUNCTION onAnimationEvent() : Console("main") : ENDFUNCTION"""
        + UPDATE,
        {"a.auk": "FUNCTION onAnimEvent(e$, s) : Console([e$, SpritePlaying(s)]) : ENDFUNCTION"},
    )
    assert session.frames(3) == ['["finished", 0]']


@pytest.mark.parametrize(
    ("main", "frames"),
    [
        ("", 5),
        ("END", 0),
        ("Sync() : Sync()", 2),
        ("FUNCTION update() : END : ENDFUNCTION", 1),
        ("StartTask(Intro)\nTASK Intro()\nSync()\nENDTASK", 5),
    ],
)
def test_the_game_lasts_until_the_main_script_ends_it(start, main, frames):
    session = start(f'AttachScript(CreateEntity("a"), "a.auk")\n{main}', {"a.auk": UPDATE})
    session.frames(5)
    assert session.director.engine.frame == frames


def test_a_script_that_has_ended_hears_nothing_more(start):
    session = start(
        'AttachScript(CreateEntity("a"), "a.auk") : CreateEntity("b")' + UPDATE,
        {"a.auk": f"END\n{LISTENER}"},
    )
    assert session.frames(2) == []
    assert not session.director.over


@pytest.mark.parametrize(
    ("script", "status", "place", "frames"),
    [
        ("IF 1", 3, "a.auk:1:1", 0),
        ("\nSetSpriteX(9, 0)", 1, "a.auk:2:1", 0),
        ("FUNCTION onMessage()\nSetSpriteX(9, 0)\nENDFUNCTION", 1, "a.auk:2:1", 0),
        ("FUNCTION update()\nSetSpriteX(9, 0)\nENDFUNCTION", 1, "a.auk:2:1", 3),
    ],
)
def test_an_error_in_an_attached_script_ends_the_game_unless_in_update(
    run, script, status, place, frames
):
    main = """AttachScript(CreateEntity("a"), "a.auk") : SendMessage("a", "")
        FUNCTION update() : Console("") : ENDFUNCTION"""
    done = run(main, "--frames", 3, files={"a.auk": script})
    assert (done.status, done.stdout) == (status, "\n" * frames)
    assert done.stderr.startswith(f"{place}: error")

import pytest

import tercet
from tercet.hosts.game import limits, screenshot

STRAIGHT = """p = CreateParticles(50, 20) : SetParticlesSize(p, 4) : SetParticlesAngle(p, 0)
    SetParticlesDirection(p, 8, 0) : SetParticlesFrequency(p, 2) : SetParticlesMax(p, 1)
    """


def shown(session):
    return list(session.game.scene.emitters.sprites(1.0))


def test_a_particle_moves_and_changes_with_its_age(start):
    text = """AddParticlesForce(p, 0.75, 9, 0, 2) : AddParticlesForce(p, 0.75, 9, 0, 2)
        AddParticlesColorKeyFrame(p, 2, 0, 0, 0, 0)
        AddParticlesColorKeyFrame(p, 0, 200, 0, 0, 100)
        AddParticlesScaleKeyFrame(p, 0.5, 2) : SetParticlesRotationRange(p, 30, 30)
        UpdateParticles(p, 0.5) : UpdateParticles(p, 0.5) : OffsetParticles(p, 1, 0)"""
    (sprite,) = shown(start(STRAIGHT + text))
    assert (sprite.box(), sprite.colour) == ((55, 17, 8, 8, 30), (100, 0, 0, 50))


def test_a_burst_ends_when_its_last_particle_does_and_can_start_again(start):
    text = """SetParticlesLife(p, 0.24)
        FOR burst = 1 TO 2
          frames = 0
          REPEAT : Sync() : INC frames : UNTIL GetParticlesMaxReached(p)
          Console(frames) : ResetParticleCount(p)
        NEXT
        DeleteParticles(p) : Console(GetParticlesExists(p))"""
    assert start(STRAIGHT + text).frames(200) == ["45", "44", "0"]


def test_particles_are_painted_unless_hidden(start):
    pytest.importorskip("pygame")
    session = start(STRAIGHT + "SetWindowSize(50, 50, 0) : UpdateParticles(p, 0.5)")
    seen = screenshot(session.game)
    session.game.scene.emitters[100001].visible = False
    assert seen != screenshot(session.game)


def test_particles_past_the_limit_are_left_out(start, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARTICLES", 5)
    text = "SetParticlesFrequency(p, 1e9) : UpdateParticles(p, 1) : UpdateParticles(p, 0.1)"
    session = start(STRAIGHT + text)
    assert len(shown(session)) == 5 and "left out" in session.warnings[0]


def test_only_different_key_frames_count_towards_the_limit(start):
    loop = STRAIGHT + "FOR i = 1 TO 40 : AddParticlesScaleKeyFrame(p, {}, 2) : NEXT"
    start(loop.format(1))
    with pytest.raises(tercet.LimitError, match="32 forces, colours or scales"):
        start(loop.format("i"))

"""The narrow interface to the engine, by behaviour, so that another engine could pass the same tests."""

import numpy as np
import pytest

from pratfall import PratfallError
from pratfall.maths import quaternions
from pratfall.model.recording import GRAVITY
from pratfall.model.scenery import Ground, Prop
from pratfall.physics.engine import Physics

KNEE, SHIN = 10, 11  # a joint, and its child


@pytest.fixture
def physics():
    opened = Physics(Ground())
    yield opened
    opened.close()


def add(physics, spec, at=(0, 0, 0), velocity=(0, 0, 0), facing=0.0):
    turn = quaternions.about((0, 1, 0), facing)
    places = quaternions.rotate(turn, [body.origin for body in spec.bodies]) + at
    poses = np.hstack([places, np.tile(turn, (16, 1))])
    ragdoll = physics.add(spec, poses, np.tile([*velocity, 0.0, 0.0, 0.0], (16, 1)))
    physics.lay_out()
    return ragdoll


def run(physics, ticks):
    for _ in range(ticks):
        physics.step()


def momentum(physics, spec):
    return np.array([body.mass for body in spec.bodies]) @ physics.velocities[:, :3]


def test_a_load_gives_its_impulse_and_gravity_the_rest(physics, man):
    add(physics, man.ragdoll, (0, 50, 0))
    physics.loads[2, 0] = 600
    run(physics, 30)
    assert momentum(physics, man.ragdoll) == pytest.approx([10, -man.ragdoll.mass * GRAVITY / 2, 0], abs=0.2)


@pytest.mark.parametrize(("asked", "reached"), [(1.0, 1.0), (-1.0, 0.0)])
def test_a_knee_follows_its_motor_as_far_as_its_limit(physics, man, asked, reached):
    add(physics, man.ragdoll, (0, 50, 0))
    physics.targets[KNEE] = quaternions.about((1, 0, 0), asked)
    run(physics, 60)
    bend = quaternions.multiply(quaternions.inverse(physics.poses[SHIN - 1, 3:]), physics.poses[SHIN, 3:])
    assert quaternions.to_rotation_vector(bend) == pytest.approx([reached, 0, 0], abs=0.06)


def test_weak_motors_cannot_hold_a_body_up(physics, man):
    add(physics, man.ragdoll)
    physics.strengths[:] = 0.02
    run(physics, 150)
    assert physics.poses[0, 1] < 0.4


@pytest.mark.parametrize("tone", [0, 1])
@pytest.mark.parametrize("place", range(6))
def test_a_body_at_50_metres_a_second_does_not_cross_a_5_centimetre_wall(physics, cast, place, tone):
    wall = 3 + 0.14 * place  # the tick's travel is 0.83 m, so these meet it at every part of a tick
    physics.add_fixture(Prop("box", (0, 0, wall), (60, 30, 0.05)))
    add(physics, cast[place].ragdoll, (0, 1, 0), (0, 0, 50), facing=1.1 * place).set_limp(not tone)
    physics.strengths[:] = tone
    run(physics, 90)
    assert physics.poses[:, 2].max() < wall


@pytest.mark.parametrize(
    ("array", "value"), [("loads", np.nan), ("loads", np.inf), ("targets", np.nan), ("targets", 0)]
)
def test_what_would_hang_the_engine_is_kept_from_it(physics, man, array, value):
    add(physics, man.ragdoll)
    getattr(physics, array)[3] = value
    with pytest.raises(PratfallError, match="kept from the physics engine"):
        physics.step()


def test_the_ground_has_no_edge(physics, man):
    add(physics, man.ragdoll, (5000, 0, -3000))
    physics.strengths[:] = 0
    run(physics, 120)
    assert physics.poses[:, 1].min() > -0.01


def test_too_many_open_worlds_is_an_error_and_closing_one_makes_room():
    opened = []
    with pytest.raises(PratfallError, match="at most 128"):
        for _ in range(129):
            opened.append(Physics(None))
    for each in opened:
        each.close()
    Physics(None).close()


def test_a_motor_with_no_strength_lets_go_of_its_torque(physics, man):
    add(physics, man.ragdoll, (0, 200, 0))
    physics.targets[KNEE] = quaternions.about((1, 0, 0), 2.0)
    run(physics, 1)
    physics.strengths[:] = 0
    physics.step()
    before = np.linalg.norm(physics.velocities[SHIN, 3:])
    run(physics, 3)
    assert np.linalg.norm(physics.velocities[SHIN, 3:]) < 1.2 * before

"""Motion matching on its own: kinematic actors."""

import math

import numpy as np
import pytest


def track(world, actor, seconds, bone="hips"):
    places = []
    for _ in range(round(seconds * 60)):
        world.step()
        places.append(actor.position(bone))
    return np.array(places)


@pytest.mark.parametrize(
    "velocity", [(0, 0, 0.5), (0, 0, 1.3), (0, 0, 2.6), (0, 0, 4.0), (0, 0, -0.7), (0.6, 0, 0)], ids=str
)
def test_it_goes_at_the_wanted_velocity_and_then_stops(world, cast, velocity):
    actors = [world.spawn(person, (9 * place, 0, 0), tier="mid") for place, person in enumerate(cast[:3])]
    for actor in actors:
        actor.move(velocity, facing=0)
    world.run(4)
    before = np.array([actor.position() for actor in actors])
    world.run(4)
    for actor, start in zip(actors, before, strict=True):
        assert (actor.position() - start) / 4 == pytest.approx(velocity, abs=0.06)
        assert actor.state == "moving"
        actor.move((0, 0, 0))
    world.run(5)
    assert {actor.state for actor in actors} == {"standing"}


@pytest.mark.parametrize("facing", [0.8, -math.pi / 2, 3.0])
def test_it_turns_on_the_spot(world, man, facing):
    actor = world.spawn(man, tier="mid")
    actor.move((0, 0, 0), facing=facing)
    world.run(4)
    left = actor.position("leftUpperArm") - actor.position("rightUpperArm")
    assert math.atan2(-left[2], left[0]) == pytest.approx(facing, abs=0.2)
    assert np.hypot(*actor.position()[::2]) < 0.3


def test_a_foot_on_the_ground_stays_put_and_nothing_jumps(world, man):
    actor = world.spawn(man, tier="mid")
    toes = []
    for velocity in [(0, 0, 1.3), (1.0, 0, 0), (-1.2, 0, 0.3), (0, 0, 0)]:
        actor.move(velocity)
        toes += list(track(world, actor, 2.5, "leftToes"))
    toes = np.array(toes)
    speeds = np.linalg.norm(np.diff(toes, axis=0), axis=1) * 60
    assert np.median(speeds[toes[1:, 1] < np.percentile(toes[:, 1], 10) + 0.003]) < 0.02
    assert np.linalg.norm(np.diff(toes, 2, axis=0), axis=1).max() * 60 < 3  # m/s gained in a tick


def test_feet_follow_a_ramp_on_to_a_box(world, man):
    world.add_ramp((0, 0, 3), (3, 0.8, 4))
    world.add_box((0, 0, 10), (3, 0.8, 10))
    actor = world.spawn(man, tier="mid")
    actor.move((0, 0, 1.1))
    toes = track(world, actor, 8, "rightToes")
    above = toes[:, 1] - np.interp(toes[:, 2], (1, 5), (0, 0.8))
    assert above.min() > -0.01 and np.median(above) < 0.05 and toes[-1, 2] > 6

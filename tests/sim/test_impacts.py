"""Hard landings and fast vehicles, measured on the engine's own bodies."""

import numpy as np
import pytest

import pratfall as pf
from pratfall.maths import quaternions


def engine_poses(world, actor):
    first = world._sim.ragdolls.humanoids[actor._slot].first_body
    return world._sim.physics.poses[first : first + 16].astype(float)


def depth(world, actor):
    """Of the lowest collider under the ground."""
    poses, segments = engine_poses(world, actor), actor._row()["rig"]["segments"]
    middles = poses[:, 1] + quaternions.rotate(poses[:, 3:], segments["middle"])[:, 1]
    halves = np.abs(quaternions.rotate(poses[:, None, 3:], segments["half_axes"])[..., 1]).sum(axis=1)
    return (halves + segments["radius"] - middles).max()


def joint_gap(world, actor):
    poses, spec = engine_poses(world, actor), actor.character.ragdoll
    parents, children = np.array([(joint.parent, joint.child) for joint in spec.joints]).T
    origins = np.array([body.origin for body in spec.bodies])
    anchors = poses[parents, :3] + quaternions.rotate(
        poses[parents, 3:], origins[children] - origins[parents]
    )
    return np.linalg.norm(anchors - poses[children, :3], axis=1).max()


def hits(world):
    return [event for event in world.events if event.kind == "hit"]


@pytest.mark.parametrize(
    ("height", "shove", "limp"),
    [(0, 3.3, False), (0, 8, False), (0, 0.5, True), (3, 1, True), (10, 1, False)],
)
def test_a_hard_fall_is_shown_as_the_engine_has_it_and_above_the_ground(cast, height, shove, limp):
    for index, person in enumerate(cast[6:10]):
        with pf.World() as world:
            actor = world.spawn(person, (0, height, 0))
            actor.push(np.array([np.sin(1.7 * index), 0, np.cos(1.7 * index)]) * shove * person.ragdoll.mass)
            if limp:
                actor.go_limp()
            for _ in range(130):
                world.step()
                assert depth(world, actor) < 0.03 and joint_gap(world, actor) < 0.03
                assert actor.position() == pytest.approx(engine_poses(world, actor)[0, :3], abs=1e-5)


def test_joints_stay_closed_when_a_foot_clips_a_box_at_speed(world, cast):
    actor = world.spawn(cast[0], (0, 2, 0))
    world.add_box((0.6, 0, 4), (1, 2, 0.5))
    actor.go_limp()
    for body in cast[0].ragdoll.bodies:
        actor.push((0, 0, 20 * body.mass), body.name)
    gaps, struck = [], set()
    for _ in range(30):
        world.step()
        gaps.append(joint_gap(world, actor))
        struck |= {event.group for event in hits(world)}
    assert "leftLeg" in struck and max(gaps) < 0.03


def test_the_ground_harms_by_the_height_of_the_fall(cast):
    harm = []
    for height in (0.8, 3, 12):
        with pf.World() as world:
            actors = [world.spawn(person, (10 * place, height, 0)) for place, person in enumerate(cast[:4])]
            world.run(3)
            harm.append(sum(event.damage for event in hits(world)) / len(actors))
            assert all(event.other is None for event in hits(world))
            worst = min(max(actor.wounds.values(), default=0) for actor in actors)
    assert harm[0] < 0.1 < harm[1] < harm[2] / 2 and worst > 0.8


def test_a_fall_from_standing_raises_hits_but_walking_and_rising_do_not(world, cast):
    actor = world.spawn(cast[0])
    actor.move((0, 0, 1.5))
    world.run(4)
    assert not hits(world)
    actor.push((3.5 * cast[0].ragdoll.mass, 0, 0))
    states = []
    for _ in range(600):
        world.step()
        states += [actor.state] * len(hits(world))
    assert set(states) == {"falling"} and actor.state == "moving"


def test_the_ground_takes_the_momentum_of_a_fall(world, cast):
    actor, take = world.spawn(cast[0], (0, 4, 0)), world.record()
    actor.go_limp()
    world.run(4)
    force = take.arrays()["ground_reaction"][1:, 0, 1]
    assert force.mean() == pytest.approx(9.81 * cast[0].ragdoll.mass, rel=0.03)


@pytest.mark.parametrize("speed", [15, 40, 100])
@pytest.mark.parametrize("ragdolls", [0, 40])
def test_a_fast_vehicle_does_not_pass_through_a_body(world, cast, speed, ragdolls):
    world.set_viewers([(0, 0, 0)], ragdolls=ragdolls)
    actor, vehicle = world.spawn(cast[0]), world.add_vehicle(None, (0, 0, -0.41 * speed), speed=speed)
    vehicle.add_box((0, 0, 0), (20, 10, 0.05))
    struck = False
    for _ in range(40):
        world.step()
        struck |= any(event.other is vehicle for event in hits(world))
        assert actor.position()[2] > vehicle.position()[2]
    assert struck


@pytest.mark.parametrize("cap", [0, 2])
def test_a_push_is_felt_when_the_cap_on_ragdolls_is_full(world, cast, cap):
    world.set_viewers([(0, 0, 0)], ragdolls=cap)
    actors = [world.spawn(person, (4 * index, 0, 0)) for index, person in enumerate(cast[:4])]
    for actor in actors:
        actor.push((0, 0, 4.5 * actor.character.ragdoll.mass))
    world.run(1.5)
    assert {event.actor for event in world.events if event.kind == "fell"} == set(actors)
    world.run(14)
    assert [actor.tier for actor in actors].count("near") == cap

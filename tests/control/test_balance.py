"""Whole bodies under physics, through the public interface."""

import math

import numpy as np
import pytest

import pratfall as pf


def spawn_all(world, cast):
    return [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast)]


def push_all(actors, strength):
    """N·s/kg, each from its own direction."""
    for place, actor in enumerate(actors):
        angle = math.tau * place / len(actors)
        actor.push(np.array([math.sin(angle), 0, math.cos(angle)]) * strength * actor.character.ragdoll.mass)


def stories(world, actors):
    events = [event for event in world.events if event.kind != "hit"]
    return [[event.kind for event in events if event.actor is actor] for actor in actors]


def test_everyone_stands_and_walks_with_no_helper(cast):
    with pf.World(assist=0) as world:
        actors = spawn_all(world, cast)
        world.run(4)
        assert not world.events
        for actor in actors:
            actor.move((0, 0, 1.2))
        world.run(10)
        assert not [event for event in world.events if event.kind == "fell"]
        for actor in actors:
            assert actor.position()[2] == pytest.approx(11.3, abs=1.2)
            assert not actor.assist.force.any() and not actor.assist.torque.any()


def test_a_light_push_is_absorbed_with_no_step(world, cast):
    actors = spawn_all(world, cast)
    feet = [actor.position("leftFoot") for actor in actors]
    push_all(actors, 0.15)
    world.run(3)
    assert not world.events
    assert np.array([actor.position("leftFoot") for actor in actors]) == pytest.approx(
        np.array(feet), abs=0.03
    )


def test_a_harder_push_takes_real_steps(world, cast):
    actors = spawn_all(world, cast)
    before = np.array([actor.position() for actor in actors])
    push_all(actors, 0.9)
    world.run(6)
    assert stories(world, actors) == [["stumbled", "recovered"]] * len(actors)
    assert np.linalg.norm([actor.position() for actor in actors] - before, axis=1).min() > 0.15


def test_a_hard_push_fells_a_walker_who_gets_up_and_walks_on(world, cast):
    actors = spawn_all(world, cast)
    for actor in actors:
        actor.move((0, 0, 1.0))
    world.run(2)
    push_all(actors, 4.5)
    seen = [{} for _ in actors]
    for _ in range(160):
        world.run(0.1)
        for actor, states in zip(actors, seen, strict=True):
            states.setdefault(actor.state, actor.position("head")[1])
    for actor, states in zip(actors, seen, strict=True):
        assert [state for state in states if state not in ("stumbling", "moving")][:3] == [
            "falling",
            "down",
            "getting_up",
        ]
        assert states["getting_up"] < 0.9
        assert actor.state == "moving" and actor.position("head")[1] > 1.2


@pytest.mark.parametrize("assist", [0.5, 1.0])
def test_the_helper_stays_within_its_caps(man, assist):
    with pf.World(assist=assist) as world:
        actor, peaks = world.spawn(man), {True: np.zeros(2), False: np.zeros(2)}
        actor.push((0, 0, -350))
        for _ in range(480):
            rising = actor.state == "getting_up"
            world.step()
            rising |= actor.state == "getting_up"
            peaks[rising] = np.maximum(peaks[rising], np.linalg.norm(actor.assist, axis=1))
    hip, ankle = (body.origin[1] for body in man.ragdoll.bodies[-3::2])
    caps = assist * man.ragdoll.mass * np.array([0.1 * 9.81, 50 / 69 * (hip - ankle) / 0.845])
    assert (peaks[False] > 0).all() and (peaks[False] <= caps * 1.001).all()
    assert (peaks[True] > caps).all() and (peaks[True] <= 2.002 * caps).all()


def test_by_default_there_is_no_helper_even_in_getting_up(world, man):
    actor, states = world.spawn(man), set()
    actor.move((0, 0, 1))
    actor.push((0, 0, -5 * man.ragdoll.mass))
    for _ in range(720):
        world.step()
        states.add(actor.state)
        assert not np.any(actor.assist)
    assert "getting_up" in states and actor.state == "moving"


def test_a_runner_who_is_pushed_falls_with_the_speed_of_the_run(world, man):
    actor = world.spawn(man)
    actor.move((0, 0, 3.5))
    world.run(5)
    before = actor.position()
    assert before[2] > 12
    actor.push((250, 0, 0))
    world.run(0.2)
    assert (actor.position()[2] - before[2]) / 0.2 == pytest.approx(3.5, abs=0.3)
    world.run(1.3)
    assert actor.state in ("falling", "down")


def test_a_runner_stops_as_a_physical_body(world, cast):
    actors = spawn_all(world, cast[:6])
    for velocity in [(0, 0, 3), (0, 0, 0)]:
        for actor in actors:
            actor.move(velocity)
        world.run(5)
        assert not [event for event in world.events if event.kind == "fell"]
    assert all(actor.state == "standing" and actor._row()["physical"] for actor in actors)


@pytest.mark.parametrize("speed", [1.3, 4.0])
def test_nobody_passes_through_a_wall(world, man, speed):
    world.add_box((0, 0, 5), (40, 3, 0.05))
    actor = world.spawn(man)
    actor.move((0, 0, speed))
    world.run(8)
    assert 2 < actor.position()[2] < 5


def test_after_a_recovery_the_feet_are_side_by_side_and_still(world, cast):
    actors = spawn_all(world, cast)
    push_all(actors, 0.9)
    world.run(6)
    before = [[actor.position(side + "Foot") for side in ("left", "right")] for actor in actors]
    world.run(2)
    for actor, (left, right) in zip(actors, before, strict=True):
        assert 0.1 < math.dist(left, right) < 0.42
        assert (
            math.dist(left, actor.position("leftFoot")) + math.dist(right, actor.position("rightFoot")) < 0.04
        )


def test_people_turn_and_step_aside_and_back_with_no_helper(cast):
    with pf.World(assist=0) as world:
        actors, fell = spawn_all(world, cast), set()
        for velocity, facing in [
            ((0, 0, 1.3), 0),
            ((1.1, 0, 0), None),
            ((0, 0, 0), 0),
            ((0.5, 0, 0), 0),
            ((0, 0, -0.6), 0),
        ]:
            for actor in actors:
                actor.move(velocity, facing=facing)
            world.run(3)
            start = np.array([actor.position() for actor in actors])
            fell |= {event.actor for event in world.events if event.kind == "fell"}
            world.run(2)
            speeds = ([actor.position() for actor in actors] - start) / 2
            assert np.median(speeds, axis=0) == pytest.approx(velocity, abs=0.22)
        assert len(fell) <= 1


@pytest.mark.parametrize("way", [1, -1])
def test_most_people_take_stairs_with_no_helper(cast, way):
    with pf.World(assist=0) as world:
        for step in range(6):
            world.add_box((165, 0, 21.5 + 0.3 * step), (400, 0.17 * (step + 1), 40))
        start = (0, 0) if way > 0 else (1.02, 4.5)
        actors = [world.spawn(p, (30 * n, *start), facing=math.pi * (way < 0)) for n, p in enumerate(cast)]
        for actor in actors:
            actor.move((0, 0, 1.2 * way))
        world.run(11)
        across = [actor.state == "moving" and way * (actor.position()[2] - 2.25) > 1.5 for actor in actors]
        assert sum(across) >= 10


def test_climbers_seldom_stub_their_toes(world, cast):
    for step in range(10):
        world.add_box((165, 0, 21.5 + 0.3 * step), (400, 0.17 * (step + 1), 40))
    actors = spawn_all(world, cast)
    for actor in actors:
        actor.move((0, 0, 1.3))
    world.run(7)
    assert np.median([actor.position()[2] for actor in actors]) > 4.5
    assert sum(event.kind == "hit" for event in world.events) < 3 * len(actors)


def test_most_people_ride_out_a_shove_that_sends_them_off_at_a_run(world, cast):
    actors = spawn_all(world, cast * 2)
    push_all(actors, 2.4)
    world.run(3)
    assert sum("fell" in story for story in stories(world, actors)) <= 4


def test_people_get_up_on_a_slope(world, cast):
    world.add_ramp((165, 0, 0), (400, 6, 30))
    actors = [world.spawn(person, (30 * place, 3, 0)) for place, person in enumerate(cast)]
    push_all(actors, 4)
    world.run(10)
    assert sum("got_up" in story for story in stories(world, actors)) >= 10


def test_a_push_interrupts_getting_up_and_they_try_again(world, man):
    actor = world.spawn(man)
    actor.push((0, 0, 330))
    while actor.state != "getting_up" or actor.position("head")[1] < 0.9:
        world.step()
        assert world.time < 8
    actor.push((200, 0, 0))
    world.run(0.8)
    assert stories(world, [actor]) == [["fell"]] and actor.position("head")[1] < 0.7
    world.run(9)
    assert stories(world, [actor]) == [["got_up"]]


def test_getting_up_ends_with_a_step_and_not_with_a_dragged_foot(world, cast):
    actors = [world.spawn(person, (8 * place, 0, 0)) for place, person in enumerate(cast[:8])]
    for place, actor in enumerate(actors):
        actor.push(np.multiply((np.sin(place), 0, np.cos(place)), 3.5 * actor.character.ragdoll.mass))
    world.run(1)
    rows, slid, kinds = world._sim.table.rows[:8], np.zeros(8), []
    for _ in range(600):
        world.step()
        upright = rows["pose"]["hips"][:, 1] > 0.8 * (rows["rig"]["thigh"] + rows["rig"]["shin"])
        slid += upright * ((rows["control"]["gaps"].min(2) < 0.015) * rows["control"]["slips"]).sum(1) / 60
        kinds += [event.kind for event in world.events]
    assert kinds.count("got_up") == 8 and "stumbled" not in kinds and np.median(slid) < 0.55

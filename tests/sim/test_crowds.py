from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import pratfall as pf


def grid(side, gap):
    return (
        np.array([(x, 0, z) for x in range(side) for z in range(side)]) - ((side - 1) / 2, 0, (side - 1) / 2)
    ) * gap


def kinds(world, seconds):
    world.run(seconds)
    return [event.kind for event in world.events]


def walk(world, crowd, seconds):
    """Until all have arrived. Returns their places in each tick."""
    track = []
    while not crowd.arrived.all() and len(track) < seconds * 60:
        world.step()
        track.append(crowd.positions)
    return np.array(track)


def test_tiers_go_by_distance_with_hysteresis(world, man):
    actor, seen = world.spawn(man), []
    for distance in (5, 11, 13, 30, 47, 60, 45, 39, 11, 9):
        world.set_viewers([(distance, 1, 0)], near=10, mid=40)
        world.run(0.2)
        seen.append(actor.tier)
    assert seen == ["near", "near", "mid", "mid", "mid", "far", "far", "mid", "mid", "near"]
    world.set_viewers([(500, 1, 0)])
    assert actor.tier == "far"
    world.set_viewers([])
    assert actor.tier == "near"


def test_the_cap_goes_to_the_nearest_and_then_to_whoever_is_pushed(world, cast):
    world.set_viewers([(0, 1, 0)], ragdolls=3)
    crowd = world.spawn_crowd(cast, [(x, 0, 0) for x in (9, 7, 5, 3, 1)])
    world.run(0.5)
    assert crowd.tiers.tolist() == ["mid", "mid", "near", "near", "near"]
    crowd[0].push((0, 0, 200))
    assert crowd.tiers.tolist() == ["near", "mid", "mid", "near", "near"]
    for actor in crowd:
        actor.push((0, 0, 4.5 * actor.character.ragdoll.mass))
    assert "fell" in kinds(world, 2)
    assert Counter(crowd.tiers.tolist())["near"] == len(world._sim.ragdolls.humanoids) == 5  # no push is lost


@pytest.mark.parametrize(("distance", "tier"), [(25, "mid"), (200, "far")])
@pytest.mark.parametrize("blow", ["push", "hit"])
def test_a_blow_promotes_at_once_with_no_pop_and_recovery_demotes(world, cast, distance, tier, blow):
    world.set_viewers([(distance, 1, 0)])
    crowd = world.spawn_crowd(cast[:4], [(0, 0, 0), (3, 0, 0), (6, 0, 0), (-3, 0, 0)])
    crowd.move((0, 0, 1.2))
    world.run(3)
    joints, tiers = [], []
    for tick in range(480):
        if tick == 30:
            assert set(crowd.tiers) == {tier}
            for actor in crowd:
                getattr(actor, blow)((8, 0, 0))
            assert set(crowd.tiers) == {"near"}
            assert np.abs(crowd.joints() - joints[-1]).max() < 0.01
        world.step()
        joints.append(crowd.joints())
        tiers.append(crowd.tiers)
    moves = np.diff(joints, axis=0)
    assert moves[29:33, :, 0, 2].mean() * 60 == pytest.approx(1.2, abs=0.3)
    # A walker's own joints change their step by up to 3 cm from one tick to the next.
    jolts, tiers = np.linalg.norm(np.diff(moves, axis=0), axis=-1).max(-1), np.array(tiers)
    for tick, member in np.argwhere(tiers[1:] != tiers[:-1]):
        assert jolts[tick - 2 : tick + 5, member].max() < 0.03
    assert set(crowd.tiers) == {tier} and set(crowd.states) == {"moving"}


@pytest.mark.parametrize("distance", [25, 200])
def test_a_vehicle_knocks_down_someone_who_had_no_ragdoll(world, man, distance):
    world.set_viewers([(distance, 1, 0)])
    actor, car = world.spawn(man), world.add_vehicle("car", (0, 0, -20), speed=8)
    assert actor.tier != "near"
    assert "fell" in kinds(world, 4)
    assert any(event.other is car for event in world.events)


def test_a_runner_and_whoever_they_meet_both_turn_physical(world, cast):
    world.set_viewers([(30, 1, 0)])
    runner, other = world.spawn(cast[0], (0, 0, -10)), world.spawn(cast[1])
    runner.follow([(0, 0, 10)], 4)
    world.run(4.5)
    assert any(event.actor is other and event.other is runner for event in world.events)
    assert other.position()[2] > 0.2


def test_a_still_body_gives_up_its_ragdoll_and_lies_as_it_was(world, man):
    world.set_viewers([(25, 1, 0)])
    actor = world.spawn(man)
    actor.go_limp()
    world.run(10)
    head = actor.position("head")
    assert (actor.tier, actor.state, actor.asleep) == ("mid", "limp", True) and head[1] < 0.4
    actor.get_up()
    assert np.allclose(actor.position("head"), head, atol=0.01)
    assert "got_up" in kinds(world, 10)


@pytest.mark.parametrize("tier", ["near", "mid", "far"])
def test_people_cross_a_circle_and_keep_clear_of_each_other(world, cast, tier):
    angles = np.arange(16) / 16 * np.pi * 2
    ring = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)]) * 7
    crowd = world.spawn_crowd(cast, ring, facing=angles + np.pi, tier=tier)
    crowd.walk_to(-ring)
    track = walk(world, crowd, 40)
    assert crowd.arrived.all()
    assert np.linalg.norm((crowd.positions + ring)[:, ::2], axis=1).max() < 1.3
    assert min(pdist(places[:, ::2]).min() for places in track) > 0.3


@pytest.mark.parametrize("tier", ["near", "mid", "far"])
def test_people_find_the_door_in_a_wall(world, cast, tier):
    world.add_box((-3, 0, 0), (14, 2, 0.3))
    world.add_box((10.5, 0, 0), (10, 2, 0.3))
    starts = grid(2, 1.5) - (0, 0, 5)
    crowd = world.spawn_crowd(cast, starts, tier=tier)
    crowd.walk_to(starts + np.array([0, 0, 10]))
    track = walk(world, crowd, 40).reshape(-1, 3)
    through = track[np.abs(track[:, 2]) < 0.15, 0]
    assert crowd.arrived.all() and through.min() > 4.1 and through.max() < 5.4


def test_a_walker_goes_round_a_parked_car_and_what_is_put_in_their_way(world, man):
    world.add_vehicle("car", (0, 0, 5), facing=np.pi / 2)
    crowd = world.spawn_crowd([man], [(0, 0, 0)], tier="mid")
    crowd[0].walk_to((0, 0, 20))
    world.run(1)
    world.add_box((0, 0, 14), (8, 2, 0.5))
    track = walk(world, crowd, 40)[:, 0]
    assert crowd.arrived.all()
    assert np.abs(track[np.abs(track[:, 2] - 5) < 0.7, 0]).min() > 2
    assert np.abs(track[np.abs(track[:, 2] - 14) < 0.25, 0]).min() > 4


@pytest.mark.parametrize("tier", ["mid", "far"])
def test_stairs_are_climbed_to_a_goal_above(world, man, tier):
    for step in range(6):
        world.add_box((0, 0, 7 + step * 0.15), (2, 0.17 * (step + 1), 8 - step * 0.3))
    crowd = world.spawn_crowd([man], [(4, 0, 8)], tier=tier)
    crowd.walk_to((0, 1.02, 9))
    walk(world, crowd, 40)
    world.run(1)
    assert crowd.positions[0] == pytest.approx((0, 1.95, 9), abs=0.4)


def test_those_with_one_goal_gather_round_it(world, cast):
    crowd = world.spawn_crowd(cast, grid(4, 2), tier="mid")
    crowd.walk_to((0, 0, 10))
    walk(world, crowd, 40)
    world.run(1)
    assert crowd.arrived.all() and pdist(crowd.positions[:, ::2]).min() > 0.3
    assert np.linalg.norm(crowd.positions[:, ::2] - (0, 10), axis=1).max() < 4


@pytest.mark.parametrize("tier", ["mid", "far"])
def test_copies_of_one_person_do_not_march_in_step(world, man, tier):
    crowd = world.spawn_crowd([man], starts := grid(5, 4), tier=tier)
    crowd.walk_to(starts + np.array([0, 0, 50]))
    world.run(5)
    feet = crowd.joints()[:, [crowd.bones.index("leftFoot"), crowd.bones.index("rightFoot")], 2]
    assert np.std(feet[:, 0] - feet[:, 1]) > 0.2 and np.ptp(crowd.velocities[:, 2]) > 0.25


def test_arrays_agree_with_the_actors(world, cast):
    world.set_viewers([(0, 1, 0)], near=5, mid=15)
    crowd = world.spawn_crowd(cast, grid(5, 8), facing=1.0)
    crowd.move((1, 0, 0))
    world.run(3)
    assert set(crowd.tiers) == {"near", "mid", "far"}
    assert crowd.tiers.tolist() == [actor.tier for actor in crowd]
    assert crowd.states.tolist() == [actor.state for actor in crowd]
    assert crowd.ids.tolist() == [actor.id for actor in crowd]
    assert np.allclose(crowd.positions, [actor.position() for actor in crowd])
    hands = crowd.joints()[:, crowd.bones.index("leftHand")]
    assert np.allclose(hands, [actor.position("leftHand") for actor in crowd], atol=1e-4)
    assert np.allclose(crowd.facings, np.pi / 2, atol=0.3)
    assert np.allclose(crowd.velocities, (1, 0, 0), atol=0.4)
    world.remove(crowd[3])
    with pytest.raises(pf.PratfallError, match="was removed"):
        crowd.move((0, 0, 0))
    assert len(crowd[crowd.present].positions) == 24
    world.remove(crowd)
    assert not world.actors


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world, crowd, man: world.spawn_crowd([man], (0, 0, 0)), "rows of three"),
        (lambda world, crowd, man: world.spawn_crowd([], [(0, 0, 0)]), "characters must be"),
        (lambda world, crowd, man: world.spawn_crowd([man], [(0, 0, 0), (0, np.nan, 0)]), "at must be"),
        (lambda world, crowd, man: world.spawn_crowd([man], [(0, 0, 0), (1e5, 0, 0)]), r"at\[1\]"),
        (lambda world, crowd, man: crowd.walk_to([(0, 0, 0)] * 3), "2 rows"),
        (lambda world, crowd, man: crowd.walk_to((0, 0, 0), -1), "speeds must be"),
        (lambda world, crowd, man: crowd.move("fast"), "velocities must be"),
        (lambda world, crowd, man: world.set_viewers([(0, 0, 0)], near=9, mid=3), "mid must be"),
    ],
)
def test_bad_arrays_are_refused_and_change_nothing(world, man, call, message):
    crowd = world.spawn_crowd([man], [(0, 0, 0), (2, 0, 0)])
    before = world.state_hash()
    with pytest.raises(pf.PratfallError, match=message):
        call(world, crowd, man)
    assert world.state_hash() == before


def test_the_anchor_moves_under_a_far_crowd(world, man):
    world.set_viewers([(0, 1, 0)])
    first = world.spawn(man)
    crowd = world.spawn_crowd([man], starts := grid(2, 3) + np.array([3000, 0, 0]))
    crowd.walk_to(starts + np.array([0, 0, 6]))
    world.remove(first)
    track = walk(world, crowd, 15)
    assert world.anchor[0] > 2000 and set(crowd.tiers) == {"far"} and crowd.arrived.all()
    assert np.abs(np.diff(track, axis=0)).max() < 0.05
    assert np.allclose(crowd.positions[:, ::2], starts[:, ::2] + (0, 6), atol=0.4)


def test_threads_change_nothing(cast):
    hashes = set()
    for threads in (1, 2, 5):
        with pf.World(3, threads=threads) as world:
            world.set_viewers([(0, 1, 0)], near=5, mid=8)
            crowd = world.spawn_crowd(cast, starts := grid(12, 1.4))
            crowd.walk_to(-starts)
            for actor in crowd[60:80:4]:
                world.run(0.5)
                actor.push((320, 0, 120))
            assert "fell" in kinds(world, 2)
            hashes.add(world.state_hash())
    assert len(hashes) == 1

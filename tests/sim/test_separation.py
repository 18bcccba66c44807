"""People keep out of each other, and out of the way of traffic."""

import numpy as np
import pytest
from makers import rigged, strand
from scipy.spatial.distance import pdist

import pratfall as pf


def places(actors):
    return np.array([actor.position() for actor in actors])


@pytest.mark.parametrize("tiers", [[None] * 2, [None] * 5, ["mid"] * 3, ["far"] * 3, ["near", "mid", "far"]])
def test_people_spawned_at_one_spot_step_apart(world, cast, tiers):
    actors = [world.spawn(person, tier=tier) for person, tier in zip(cast[1:], tiers, strict=False)]
    path, kinds = [places(actors)], set()
    for _ in range(50):
        world.run(0.1)
        path.append(places(actors))
        kinds |= {event.kind for event in world.events}
    assert "fell" not in kinds and not any(actor.wounds for actor in actors)
    assert np.linalg.norm(np.diff(path, axis=0), axis=-1).max() / 0.1 < 1.3
    assert pdist(path[-1][:, ::2]).min() > 0.3 and np.abs(path[-1][:, ::2]).max() < 1.5


def test_those_who_have_parted_collide_again(world, cast):
    first, second = (world.spawn(person) for person in cast[:2])
    world.run(4)
    way = second.position() - first.position()
    first.push(150 * way / np.linalg.norm(way))
    second.push(-150 * way / np.linalg.norm(way))
    world.run(1)
    assert any(event.other is second for event in world.events)


@pytest.mark.parametrize("creature", [False, True])
def test_limp_bodies_at_one_spot_come_apart_and_rest(world, cast, tmp_path, creature):
    character = (
        pf.load(rigged(tmp_path / "m.glb", strand(5, (0, 1, 0), (0.1, -0.2, 0)))) if creature else cast[0]
    )
    actors = [world.spawn(character) for _ in range(2)]
    for actor in actors:
        actor.go_limp()
    world.run(8)
    assert 0.1 < pdist(places(actors))[0] < 2.5 and all(actor.asleep for actor in actors)


@pytest.mark.parametrize("tier", ["mid", "far"])
@pytest.mark.parametrize("order", ["move", "walk_to"])
def test_nobody_overlaps_in_a_crush(world, cast, tier, order):
    grid = np.array([(x, 0, z) for x in np.arange(-3.5, 4) for z in np.arange(-3.5, 4)])
    crowd = world.spawn_crowd(cast, grid, tier=tier)
    nearest = []
    for _ in range(40):
        inwards = -crowd.positions * (1, 0, 1)
        if order == "move":
            crowd.move(1.4 * inwards / np.linalg.norm(inwards, axis=1, keepdims=True))
        elif not nearest:
            crowd.walk_to(-grid)
        world.run(0.2)
        nearest.append(pdist(crowd.positions[:, ::2]).min())
    assert 0.35 < min(nearest) < 0.7


@pytest.mark.parametrize("tier", ["mid", "far"])
def test_two_who_meet_head_on_get_past(world, cast, tier):
    first, second = (
        world.spawn(cast[0], (0, 0, 3 * side), facing=np.pi * (side > 0), tier=tier) for side in (-1, 1)
    )
    first.move((0, 0, 1.3))
    second.move((0, 0, -1.3))
    gaps = [(world.run(0.05), pdist(places([first, second]))[0])[1] for _ in range(160)]
    assert min(gaps) > 0.35 and first.position()[2] > 2 and second.position()[2] < -2


@pytest.mark.parametrize("tier", ["near", "mid", "far"])
@pytest.mark.parametrize(("kind", "speed"), [("car", 14), ("bus", 5)])
def test_walkers_wait_for_traffic_and_then_cross(world, cast, tier, kind, speed):
    vehicle = world.add_vehicle(kind, (0, 0, -4 * speed), speed=speed)
    starts = [(-5.5, 0, 2.5 * index - 7.5) for index in range(7)]
    walkers = [
        world.spawn(person, at, facing=np.pi / 2, tier=tier) for person, at in zip(cast, starts, strict=False)
    ]
    for walker, (_, _, z) in zip(walkers, starts, strict=True):
        walker.walk_to((5, 0, z))
    half, gaps, kinds = {"car": (0.9, 2.1), "bus": (1.4, 5.3)}[kind], [], set()
    for _ in range(400):
        world.run(0.05)
        gaps.append((np.abs(places(walkers) - vehicle.position())[:, ::2] - half).max(axis=1).min())
        kinds |= {event.kind for event in world.events}
    assert min(gaps) > 0.4 and "fell" not in kinds
    assert (places(walkers)[:, 0] > 4.5).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_wandering_crowd_keeps_out_of_a_runners_lane(cast, seed):
    random = np.random.default_rng(seed)
    grid = np.array([(x, 0, z) for x in np.arange(-5.2, 6, 1.5) for z in np.arange(0, 12, 1.5)])
    with pf.World(seed) as world:
        runner, crowd = (
            world.spawn(cast[0], (0, 0, -9), tier="mid"),
            world.spawn_crowd(cast, grid, tier="far"),
        )
        crowd.walk_to(random.uniform(-30, 30, grid.shape) * (1, 0, 1))
        runner.move((0, 0, 4.2))
        gaps = []
        for _ in range(60):
            world.run(0.1)
            gaps.append(np.linalg.norm((crowd.positions - runner.position())[:, ::2], axis=1).min())
        assert min(gaps) > 0.8 and runner.position()[2] > 9

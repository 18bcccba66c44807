"""Scenery is solid for every tier and speed."""

import numpy as np
import pytest


def sheet(world, lean):
    """Two triangles across z = 8 at the ground, whose top is `lean` metres further on."""
    corners = [(-60, 0, 8), (-60, 3, 8 + lean), (60, 3, 8 + lean), (60, 0, 8)]
    world.add_mesh(corners, [(0, 1, 2), (0, 2, 3)])


WALLS = {
    "box": lambda world: world.add_box((0, 0, 8.15), (120, 3, 0.3)),
    "pane": lambda world: world.add_box((0, 0, 8.005), (120, 3, 0.01)),
    "mesh": lambda world: sheet(world, 0),
    "cliff": lambda world: sheet(world, 0.6),
    "overhang": lambda world: sheet(world, -0.9),
    "voxels": lambda world: world.add_voxels(lambda x, y, z: z == 8 and 0 <= y < 3),
    "rail": lambda world: world.add_rail((-60, 1, 8), (60, 1, 8)),
    "bus": lambda world: [world.add_vehicle("bus", (x, 0, 9.4), facing=np.pi / 2) for x in (-10.5, 0, 10.5)],
}


def furthest(world, actors, seconds):
    reached = np.full(len(actors), -np.inf)
    for _ in range(seconds * 10):
        world.run(0.1)
        reached = np.maximum(reached, [actor.position()[2] for actor in actors])
    return reached


@pytest.mark.parametrize("wall", ["box", "pane", "mesh", "voxels"])
def test_runners_do_not_pass_a_wall(world, cast, wall):
    WALLS[wall](world)
    runners = [world.spawn(person, (3 * index - 9, 0, 0.13 * index)) for index, person in enumerate(cast[:6])]
    for runner, speed in zip(runners, (1.3, 2.5, 3, 4, 4, 5.5), strict=True):
        runner.move((0, 0, speed))
    reached = furthest(world, runners, 9)
    assert reached.min() > 7 and reached.max() < 8


@pytest.mark.parametrize("tier", ["mid", "far"])
@pytest.mark.parametrize("wall", WALLS)
def test_kinematic_actors_stop_at_a_wall(world, cast, wall, tier):
    WALLS[wall](world)
    actors = [world.spawn(cast[index], (2 * index - 3, 0, 0), tier=tier) for index in range(4)]
    for actor, speed in zip(actors, (1.2, 2.5, 4, 5.5), strict=True):
        actor.move((0, 0, speed))
    reached = furthest(world, actors, 10)
    assert reached.min() > 7 and reached.max() < 8
    assert {actor.state for actor in actors} == {"standing"}
    assert max(actor.position()[1] for actor in actors) < 1.2


@pytest.mark.parametrize("tier", ["mid", "far"])
def test_they_slide_along_a_wall_and_through_a_door_but_not_a_crack(world, cast, tier):
    for x, width in ((-10.4, 20), (5.4, 10), (15.7, 10)):  # a door at 0, and a crack at 10.55
        world.add_box((x, 0, 3), (width, 3, 0.3))
    through, wedged = (world.spawn(cast[0], (x, 0, 0), tier=tier) for x in (-4, 10.55))
    through.move((0.7, 0, 1.2))
    wedged.move((0, 0, 3))
    world.run(12)
    assert through.position()[2] > 5 and wedged.position()[2] < 2.9


def test_the_low_end_of_a_sloping_wall_is_stepped_over_and_the_high_end_is_not(world, cast):
    world.add_mesh([(0, 0, 2), (20, 3, 2), (20, 0, 2)], [(0, 1, 2)])
    low, high = (world.spawn(cast[0], (x, 0, 0), tier="far") for x in (0.6, 10))
    low.move((0, 0, 1.3))
    high.move((0, 0, 1.3))
    world.run(5)
    assert low.position()[2] > 4 and high.position()[2] < 2


def test_a_kinematic_rider_stays_in_the_bus(world, cast):
    bus = world.add_vehicle("bus", speed=10)
    rider = world.spawn(cast[0], bus.position((0, 0.4, 0)), tier="mid")
    rider.move((1.3, 0, 0))
    world.run(4)
    assert rider.vehicle is bus and 0.6 < rider.position()[0] < 1.2


def test_a_way_is_found_round_a_railing(world, cast):
    world.add_rail((-2, 1, 2), (2, 1, 2))
    walker = world.spawn(cast[0], tier="mid")
    walker.walk_to((0, 0, 4))
    path = np.array([(world.run(0.1), walker.position())[1] for _ in range(120)])
    assert np.abs(path[:, 0]).max() > 2.1 and np.hypot(*(path[-1, ::2] - (0, 4))) < 0.3

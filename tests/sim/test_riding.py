"""Vehicles, and the people on them. There is no helper in any of these."""

import math

import numpy as np
import pytest

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths import quaternions
from pratfall.model.poser import Poser

FEET = ("leftFoot", "rightFoot")


@pytest.fixture
def world():
    with pf.World(assist=0) as opened:
        yield opened


def board(world, cast, speed=0.0, poles=False, tier=None, ways=None):
    """Riders in a row across a wide deck, each facing another way."""
    deck = world.add_vehicle(speed=speed)
    deck.add_box((0, 0.5, 0), (80, 0.5, 60))
    riders = []
    for place, person in enumerate(cast):
        facing, at = math.tau * place / (ways or len(cast)), np.array([4.0 * place - 10, 1, 0])
        if poles:
            foot = at + quaternions.rotate(quaternions.about((0, 1, 0), facing), (0.3, 0, 0.35))
            deck.add_rail(foot, foot + np.array([0, 2, 0]))
        riders.append(world.spawn(person, at, facing=facing, tier=tier))
    world.run(2.5)
    return deck, riders


def on_deck(deck, riders, *bones):
    places = [[rider.position(bone) for bone in bones] for rider in riders] - deck.position()
    return quaternions.rotate(quaternions.inverse(deck.rotation), places)


def fallen(world):
    return {event.actor for event in world.events if event.kind == "fell"}


def test_riders_stand_wide_and_lean_without_stepping(world, cast):
    deck, riders = board(world, cast[:6])
    world.run(1.5)  # until they have settled in their stances
    before = np.mean([world.run(0.5) or on_deck(deck, riders, "head", *FEET) for _ in range(7)], axis=0)
    assert (np.linalg.norm(before[:, 1] - before[:, 2], axis=1) > 0.27).all()
    deck.drive(10, 0.7)
    world.run(1.5)
    events, moved = list(world.events), []
    for _ in range(7):
        world.run(0.5)
        events, moved = events + world.events, [*moved, on_deck(deck, riders, "head", *FEET) - before]
    assert not events and np.abs(moved)[:, :, 1:].max() < 0.05
    # The body sways as it does at rest, about the gravity that it feels.
    assert np.mean(moved, axis=0)[:, 0, 2] == pytest.approx((before[:, 0, 1] - 1) * 0.7 / 9.81, abs=0.05)


def test_a_hard_pull_takes_steps(world, cast):
    """They face along it, since a wide stance can take it from the side."""
    deck, riders = board(world, cast[:6], ways=2)
    before = on_deck(deck, riders, *FEET)
    deck.drive(12, 2.5)
    world.run(4)
    steps = np.linalg.norm(on_deck(deck, riders, *FEET) - before, axis=-1).max(1)
    assert not fallen(world) and (steps > 0.05).sum() >= 4


def test_a_pole_saves_riders_from_hard_braking(world, cast):
    deck, riders = board(world, cast[:6], 12, poles=True)
    assert [event.kind for event in world.events].count("grabbed") == 6
    deck.drive(0, 4, ramp=0.5)
    world.run(5)
    assert len(fallen(world)) <= 1 and np.abs(on_deck(deck, riders, "hips")[:, 0, 2]).max() < 1.2


def test_a_crash_breaks_the_grip_and_throws_them_forward(world, cast):
    deck, riders = board(world, cast[:6], 20, poles=True)
    deck.drive(0, 35, ramp=0.05)
    world.run(1.5)
    assert fallen(world) == set(riders) == {e.actor for e in world.events if e.kind == "lost_grip"}
    assert np.median(on_deck(deck, riders, "hips")[:, 0, 2]) > 3


@pytest.mark.parametrize("tier", ["near", "mid"])
def test_walking_in_a_fast_train_is_as_on_still_ground(cast, tier):
    ends = []
    for speed in (0, 30):
        with pf.World(assist=0) as world:
            deck, riders = board(world, cast[:2], speed, tier=tier)
            for rider in riders:
                rider.move((0, 0, 1.1))
            world.run(7)
            assert not fallen(world) and riders[0].vehicle is deck
            ends.append(on_deck(deck, riders, "hips")[0, 0])
    assert ends[0][2] > 4 and ends[1] == pytest.approx(ends[0], abs=0.35)


def test_a_path_and_a_heading_go_round_a_corner_with_the_vehicle(world, cast):
    deck, (walker, stander) = board(world, cast[:2], 3)
    walker.follow([deck.position((-10, 1, 5))], 1.0)
    deck.turn(0.15, ramp=2)
    world.run(12)
    assert on_deck(deck, [walker], "hips")[0, 0, ::2] == pytest.approx((-10, 5), abs=0.45)
    assert math.remainder(stander.pick.facing - math.pi - 0.15 * 11, math.tau) == pytest.approx(0, abs=0.6)


def test_riders_keep_upright_on_a_rolling_boat(world, cast):
    boat = world.add_vehicle("boat")
    riders = [world.spawn(cast[n], (0.5 - n % 2, 1, n - 3), facing=n) for n in range(4)]
    boat.rock(math.radians(8), 5)
    world.run(6.25)
    assert not fallen(world)
    assert boat.position((1, 0, 0))[1] == pytest.approx(math.sin(math.radians(8)), abs=0.003)
    for rider in riders:
        trunk = rider.position("neck") - rider.position()
        assert abs(trunk[0] / trunk[1]) < math.tan(math.radians(6))


def test_someone_walks_on_to_a_platform_and_it_carries_them_off(world, man):
    platform, actor = world.add_vehicle(at=(0, 0, 4)), world.spawn(man)
    platform.add_box((0, 0, 0), (3, 0.12, 4))
    actor.follow([(0, 0, 4)], 1.0)
    world.run(8)
    assert actor.vehicle is platform
    for tick in range(180):
        platform.move_to((0.3 * (tick / 60) ** 2, 0.05 * (tick / 60) ** 2, 4))
        world.step()
    assert (
        actor.position()[::2] == pytest.approx(platform.position()[::2], abs=0.5)
        and actor.position()[1] > 1.2
    )
    world.remove(platform)
    world.run(1)
    assert actor.vehicle is None and actor.position()[1] < 1.05
    with pytest.raises(pf.PratfallError, match="removed"):
        platform.drive(1)


def test_a_sleeping_body_goes_with_its_vehicle(world, man):
    deck, (rider,) = board(world, [man])
    rider.go_limp()
    world.run(6)
    before = on_deck(deck, [rider], "hips")
    assert rider.asleep
    deck.drive(3, 1)
    world.run(4)
    assert on_deck(deck, [rider], "hips") == pytest.approx(before, abs=0.05)


def test_removing_the_vehicle_that_someone_holds_is_safe(world, man):
    deck, (rider,) = board(world, [man], poles=True)
    rider.follow([(0, 0, 20)])
    world.remove(deck)
    world.add_vehicle("van", (0, 0, 30))
    world.run(3)
    assert rider.position()[1] < 1.05


def test_a_vehicle_reaches_its_speed_within_the_acceleration_asked(world):
    van = world.add_vehicle("van", facing=math.pi / 2, speed=10)
    van.drive(-2, 3, ramp=0.5)
    speeds = np.array([world.step() or van.velocity[0] for _ in range(300)])
    assert speeds[-1] == pytest.approx(-2) and np.abs(np.diff(speeds)).max() * 60 == pytest.approx(3)
    assert van.position()[0] == pytest.approx(speeds.sum() / 60, abs=0.01)


@pytest.mark.parametrize("kind", ["car", "van", "bus", "train", "boat"])
def test_a_take_has_the_vehicle_where_it_was(world, tmp_path, kind):
    take = world.record()
    world.run(0.1)
    vehicle = world.add_vehicle(kind, (3, 0, 1), speed=4)
    vehicle.turn(1, ramp=0)
    world.run(0.9)
    take.save(tmp_path / "take.glb")
    stage = read_gltf(tmp_path / "take.glb").stage
    node = [node.name for node in stage.nodes].index(kind)
    assert (Poser(stage).matrices(1.0)[node] @ (1, 0, 0, 1))[:3] == pytest.approx(
        vehicle.position((1, 0, 0)), abs=1e-4
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world, bus: world.add_vehicle("buss"), "Did you mean 'bus'"),
        (lambda world, bus: world.add_vehicle(name="bus"), "no other actor or vehicle"),
        (lambda world, bus: bus.drive(math.nan), "finite"),
        (lambda world, bus: bus.drive(5, 0), "acceleration must be from"),
        (lambda world, bus: bus.move_to((50, 0, 0)), "would go at 3000 m/s"),
        (lambda world, bus: bus.move_to((0, 0, 0), (0, 0, 0, 0)), "length of 1"),
        (lambda world, bus: bus.add_rail((0, 1, 0), (0, 1, 0)), "a rail's length"),
        (lambda world, bus: bus.rock(8), "roll must be from"),
    ],
)
def test_a_bad_order_changes_nothing(world, call, message):
    bus = world.add_vehicle("bus")
    with pytest.raises(pf.PratfallError, match=message):
        call(world, bus)
    world.run(0.2)
    assert world.vehicles == [bus] and not bus.position().any()

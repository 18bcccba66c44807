import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pratfall as pf


@pytest.mark.parametrize("tier", ["near", "mid"])
@pytest.mark.parametrize(
    ("start", "end", "bone", "group"),
    [
        ("head", "head", "head", "head"),
        ("upperChest", "neck", "upperChest", "chest"),
        ("leftLowerArm", "leftHand", "leftLowerArm", "leftArm"),
        ("rightLowerLeg", "rightFoot", "rightLowerLeg", "rightLeg"),
    ],
)
def test_a_ray_names_the_actor_the_bone_and_the_group(man, tier, start, end, bone, group):
    with pf.World(anchor=(1e6, 0, 0)) as world:
        actor = world.spawn(man, (1e6, 0, 0), tier=tier)
        world.run(0.5)
        origin = (actor.position(start) + actor.position(end)) / 2 + (0, 0, 5)
        hit = world.raycast(origin, (0, 0, -7))
        assert (hit.actor, hit.bone, hit.group) == (actor, bone, group)
        assert 4.75 < hit.distance < 5 and hit.normal[2] > 0.5
        assert hit.point == pytest.approx(origin - (0, 0, hit.distance), abs=1e-4)
        assert world.raycast(origin, (0, 0, -1), 4.7) is None
        assert world.raycast(origin, (0, 0, -1), ignore=actor) is None


def test_scenery_and_vehicles_shield_people(world, man):
    actor, car = world.spawn(man), world.add_vehicle("car", (0, 0, 6), facing=np.pi / 2)
    world.add_ramp((0, 0, -4), (2, 2, 4))
    assert world.raycast((0, 0.5, 10), (0, 0, -1))[::6] == (None, car)
    assert world.raycast((0, 1.6, 10), (0, 0, -1)).actor is actor
    slope = world.raycast((0, 1, -10), (0, 0, 1))
    assert slope.point == pytest.approx((0, 1, -4), abs=1e-4) and slope.normal @ (0, 1, 0.5) > 0.6
    assert world.raycast((9, 2, 0), (1, -1, 0)).point == pytest.approx((11, 0, 0))
    world.remove(car)
    assert world.raycast((0.1, 0.5, 10), (0, 0, -1)).actor is actor


@pytest.fixture(scope="module")
def posed(man):
    with pf.World() as world:
        world.spawn(man, (0, 30, 0)).push((60, 0, 20), at="head")
        world.run(1)
        yield world


@given(st.tuples(*[st.floats(-1, 1)] * 6), st.floats(0, 0.3))
def test_a_swept_ball_stops_where_it_first_overlaps(posed, numbers, radius):
    way = np.add(numbers[:3], (0.01, 0.02, 0.03))
    way /= np.linalg.norm(way)
    origin = posed.actors[0].position() + 0.5 * np.array(numbers[3:]) - 4 * way
    hit = posed.raycast(origin, way, 8, radius=radius)
    clear = 8 if hit is None else hit.distance - 1e-3
    assert not any(posed.overlap(origin + way * along, radius) for along in np.linspace(clear, 0, 150))
    if hit:
        assert posed.overlap(origin + way * hit.distance, radius + 1e-4)[0].bone == hit.bone


def test_an_overlap_lists_the_nearest_part_first(world, cast):
    near, far = (world.spawn(cast[n], (3 * n, 0, 0)) for n in range(2))
    hits = world.overlap(near.position("leftFoot"), 10)
    assert [hit.actor for hit in hits] == [near] * 16 + [far] * 16 and hits[0].group == "leftLeg"
    assert np.diff([hit.distance for hit in hits]).min() >= 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"direction": (0, 0, 0)}, "zero"), ({"radius": -1}, "radius"), ({"ignore": "me"}, "ignore must be")],
)
def test_a_bad_ray_is_refused(world, arguments, message):
    with pytest.raises(pf.PratfallError, match=message):
        world.raycast(**{"origin": (0, 1, 0), "direction": (1, 0, 0)} | arguments)

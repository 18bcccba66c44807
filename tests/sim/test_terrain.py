import gc
import sys

import numpy as np
import pytest
from makers import mmd_body, mmd_bone, mmd_joint, places, pmx, rigged, saved, strand

import pratfall as pf
from pratfall.physics.binding import lib

SLOPE = 0.15
GRID = np.indices((21, 41)) * 0.5
SLOPES = {
    "plane": lambda world: world.add_plane((0, 0, 0), (0, 1, -SLOPE)),
    "mesh": lambda world: world.add_mesh(
        [(x, SLOPE * z, z) for x in (-5, 5) for z in (-5, 15)], [(0, 1, 3), (0, 3, 2)]
    ),
    "height field": lambda world: world.add_height_field(SLOPE * (GRID[1] - 5), 0.5, at=(-5, 0, -5)),
}


@pytest.fixture
def void():
    with pf.World(ground=None) as opened:
        yield opened


@pytest.mark.parametrize("tier", ["near", "mid"])
@pytest.mark.parametrize("kind", SLOPES)
def test_a_slope_of_any_kind_is_walked_up_seen_by_rays_and_removed(void, man, kind, tier, tmp_path, validate):
    slope, actor, take = SLOPES[kind](void), void.spawn(man, tier=tier), void.record()
    actor.move((0, 0, 1))
    void.run(7)
    _, y, z = actor.position()
    assert z > 4 and not void.events
    assert y - SLOPE * z == pytest.approx(0.9, abs=0.08)
    hit = void.raycast((2, 5, 3), (0, -1, 0))
    assert hit.point[1] == pytest.approx(3 * SLOPE, abs=1e-3)
    assert hit.normal[2] / hit.normal[1] == pytest.approx(-SLOPE, abs=1e-3)
    void.remove(slope)
    void.run(1)
    assert void.raycast((2, 5, 3), (0, -1, 0)) is None
    assert tier == "mid" or actor.position()[1] < y - 3
    take.save(tmp_path / "take.glb")
    validate(tmp_path / "take.glb")


def test_a_person_falls_and_gets_up_on_rolling_hills(void, man):
    void.add_height_field(0.15 * np.sin(GRID[0]) * np.cos(0.8 * GRID[1]), 0.5, at=(-5, 0, -5))
    actor = void.spawn(man, (0, 0.1, 0))
    void.run(2)
    actor.push((0, 0, 4 * man.ragdoll.mass))
    void.run(12)
    assert [event.kind for event in void.events if event.kind in ("fell", "got_up")][-2:] == [
        "fell",
        "got_up",
    ]


def test_only_the_voxels_near_a_walker_are_asked_about_and_kept_as_few_boxes(void, man):
    asked = []
    void.add_voxels(lambda x, y, z: asked.append((x, y, z)) or y < 0)
    actor = void.spawn(man)
    actor.move((0, 0, 1.4))
    void.run(30)
    assert actor.position()[2] > 35 and not void.events
    assert np.abs(asked)[:, :2].max() <= 8
    assert sum(map(len, void._sim.scenery.pieces.values())) <= 8


@pytest.mark.parametrize("told", [True, False])
def test_taking_a_block_away_wakes_whoever_lay_on_it(void, man, told):
    blocks = {(x, -1, z) for x in range(-3, 3) for z in range(-3, 3)}
    voxels, actor = void.add_voxels(lambda *block: block in blocks or block[1] < -4), void.spawn(man)
    actor.go_limp()
    void.run(5)
    assert actor.asleep and actor.position()[1] > 0
    blocks.clear()
    if told:
        voxels.changed()
        assert not actor.asleep
    void.run(3)
    assert -4 < actor.position()[1] < -3.5


def test_a_hosts_error_comes_through_and_the_world_carries_on(void, man):
    broken = [True]
    void.add_voxels(lambda x, y, z: 1 / 0 if broken else y < 0)
    with pytest.raises(ZeroDivisionError):
        void.spawn(man)
    broken.clear()
    actor = void.spawn(man)
    void.run(1)
    assert actor.state == "standing" and len(void.actors) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda world: world.add_plane((0, 0, 0), (0, 0, 0)),
        lambda world: world.add_mesh([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [(0, 1, 3)]),
        lambda world: world.add_mesh([(0, 0, 0), (1, 0, 0), (0, 0, np.nan)], [(0, 1, 2)]),
        lambda world: world.add_mesh([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2)]),
        lambda world: world.add_height_field([[1, 2], [3]]),
        lambda world: world.add_voxels({(0, 0, 0)}),
        lambda world: world.remove(pf.Scenery()),
    ],
)
def test_wrong_scenery_is_refused(void, call):
    with pytest.raises(pf.PratfallError):
        call(void)


def test_the_anchor_follows_a_train_and_nobody_notices(tmp_path, man):
    with pf.World() as world:
        world.add_box((3, 0, 1500), (1, 1, 1))
        train = world.add_vehicle("train", speed=90)
        rider, take = (
            world.spawn(pf.person(2, outfit=["wear/long_hair"]), train.position((0, 1.1, 0))),
            world.record(),
        )
        world.run(2)
        start, events = rider.position() - train.position(), []
        for _ in range(24):
            world.run(1)
            events += world.events
        assert world.anchor[2] >= 2000 and not events
        assert np.allclose(rider.position() - train.position(), start, atol=0.08)
        assert world.raycast((3, 5, 1500), (0, -1, 0)).point[1] == pytest.approx(1, abs=1e-3)
    take.save(tmp_path / "take.glb")
    assert places(tmp_path / "take.glb", 26)["hips"][2] == pytest.approx(26 * 90, abs=0.2)


def test_a_walker_keeps_to_a_path_and_a_sleeper_sleeps_as_the_anchor_moves(man):
    ends = []
    for start in (0, 997):
        with pf.World() as world:
            world.add_ramp((start + 7, 0, 0), (2, 0.3, 4), facing=np.pi / 2)
            walker, sleeper = (
                world.spawn(man, (start, 0, 0), facing=np.pi / 2),
                world.spawn(man, (start, 0, 4)),
            )
            sleeper.go_limp()
            walker.follow([(start + 8.5, 0, 0)])
            world.run(14)
            assert [event.kind for event in world.events if event.actor is walker] == ["arrived"]
            assert sleeper.asleep and (world.anchor[0] > 0) == (start > 0)
            ends.append(walker.position() - (start, 0, 0))
    assert np.allclose(*ends, atol=0.25)


def test_the_anchor_may_move_before_the_first_tick(world, man):
    actors = [world.spawn(man, (x, 0, 0)) for x in (0, 3000)]
    world.run(2)
    assert world.anchor == (1500, 0, 0) and not world.events
    assert [actor.position()[0] for actor in actors] == pytest.approx([0, 3000], abs=0.1)


def test_a_thousand_cycles_of_spawning_despawning_and_closing_leak_nothing(tmp_path, man):
    bones = [mmd_bone("a", (0, 0, 0)), mmd_bone("b", (0, 10, 0), 0)]
    tables = {
        "bodies": [mmd_body(0, (0, 11, 0), 0), mmd_body(1, (0, 9, 0))],
        "joints": [mmd_joint(0, 1, (0, 10, 0))],
    }
    hair = pf.load(saved(tmp_path / "m.pmx", pmx(bones, **tables)), physics="author")
    cast = [man, pf.load(rigged(tmp_path / "m.glb", strand(4))), hair]

    def cycle(world, index):
        scenery = SLOPES["mesh"](world) if index % 2 else world.add_voxels(lambda x, y, z: y < 0, 4)
        actor = world.spawn(cast[index % 3])
        if actor.tier == "near":
            actor.drag((0, 2, 0))
        world.step()
        return actor, scenery

    def measured():
        sys._clear_type_cache()
        gc.collect()
        return lib.b3GetByteCount(), sys.getallocatedblocks()

    with pf.World() as lasting:
        for index in range(1062):
            with pf.World(ground=None) as world:
                cycle(world, index)
            for each in cycle(lasting, index):
                lasting.remove(each)
            if index == 59:
                before = measured()
        after = measured()
    assert after[0] == before[0]
    assert after[1] - before[1] < 300  # Python's own blocks, of which every array has one

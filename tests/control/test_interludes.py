"""A body that loses its balance in a played clip."""

import pytest

import pratfall as pf
from pratfall.control.interludes import LEAVING_UPSET


@pytest.fixture
def pair(world, man):
    """The first is physical, and has just been found off balance. The second is only animated."""
    actors = world.spawn(man), world.spawn(man, (20, 0, 0), tier="mid")
    for actor in actors:
        actor.play("side_steps")
    world.run(1)
    world._sim.table.rows[0]["control"]["upset"] = 2 * LEAVING_UPSET
    world.step()
    assert [actor.pick.reason == "played" for actor in actors] == [False, True]
    return actors


def test_it_joins_the_clip_again_on_time(world, pair):
    world.run(2)
    own, twin = (actor.pick for actor in pair)
    assert (own.reason, own.clip) == ("played", "side_steps")
    assert own.time == pytest.approx(twin.time, abs=0.1)


def test_it_does_not_join_one_that_was_stopped_meanwhile(world, pair):
    pair[0].play(None)
    world.run(2)
    assert pair[0].pick.reason != "played"


def test_a_fall_ends_the_clip(world, pair):
    pair[0].push((0, 0, 5 * pair[0].character.ragdoll.mass))
    world.run(12)
    assert pair[0].state == "standing" and pair[0].pick.reason != "played"


def test_one_that_was_turned_off_its_course_comes_back_to_the_clips_heading(world, pair):
    world._sim.table.rows[0]["animation"]["heading"] += 0.5
    world._sim.table.rows[0]["animation"]["intent"]["wanted_heading"] += 0.5
    world.run(2.5)
    own, twin = world._sim.table.rows["animation"]["heading"][:2]
    assert pair[0].pick.reason == "played" and own == pytest.approx(twin, abs=0.1)


def test_a_clip_that_steps_across_its_own_feet_fells_few(world, cast, shared):
    motion = pf.load_motion(shared / "data/motion/cmu24/113_17.bvh.gz")
    for place, person in enumerate(cast[:8]):
        world.spawn(person, (20 * place, 0, 0)).play(motion)
    world.run(11)
    assert len({event.actor for event in world.events if event.kind == "fell"}) <= 1

import gc
import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import pratfall as pf

REPLAY = """
import pratfall as pf
with pf.World(seed=4) as world:
    actors = [world.spawn(person, (3 * place, 0, 0)) for place, person in enumerate(pf.people(3, 4))]
    for actor in actors:
        actor.move((0.2, 0, 1.2))
    world.run(1.5)
    actors[0].push(({impulse}, 0, 0))
    actors[1].push((0, 0, -300))
    world.run(4)
    print(world.state_hash())
"""


def test_equal_inputs_give_equal_hashes_in_two_processes_and_others_do_not(capsys):
    other = subprocess.run([sys.executable, "-c", REPLAY.format(impulse=40)], capture_output=True, check=True)
    exec(REPLAY.format(impulse=40), {})
    exec(REPLAY.format(impulse=41), {})
    same, different = capsys.readouterr().out.split()
    assert other.stdout.decode().strip() == same != different


def test_run_carries_over_parts_of_a_tick(world):
    for _ in range(100):
        world.run(0.01)
    assert world.time == pytest.approx(1)


def test_a_far_anchor_changes_nothing_but_positions(man):
    results = []
    for anchor in [(0, 0, 0), (4e7, 1200, -6e6)]:
        with pf.World(anchor=anchor, ground=anchor[1]) as world:
            actor = world.spawn(man, anchor)
            actor.move((0, 0, 1))
            world.run(2)
            results.append((world.state_hash(), actor.position() - anchor))
    assert results[0][0] == results[1][0]
    assert results[0][1] == pytest.approx(results[1][1], abs=1e-7)


@pytest.mark.parametrize("tier", ["near", "mid"])
def test_at_is_between_the_feet_and_facing_turns_about_y(world, man, tier):
    actor = world.spawn(man, (3, 0, -2), facing=math.pi / 2, tier=tier)
    left, right = actor.position("leftFoot"), actor.position("rightFoot")
    assert ((left + right) / 2)[::2] == pytest.approx((3, -2), abs=0.01)
    assert left[2] < right[2] and actor.position("leftToes")[0] > left[0] + 0.1


def test_removing_one_actor_leaves_the_others_and_a_stale_one_raises(world, cast):
    first, second = world.spawn(cast[0]), world.spawn(cast[1], (2, 0, 0))
    first.push((50, 0, 0))
    world.remove(first)
    third = world.spawn(cast[2], (-2, 0, 0))
    world.run(1)
    assert world.actors == [second, third]
    assert (second.state, third.state) == ("standing", "standing")
    for use in (first.position, first.go_limp, lambda: first.push((1, 0, 0)), lambda: world.remove(first)):
        with pytest.raises(pf.PratfallError, match="not in this world"):
            use()


def test_a_closed_world_raises(world, man):
    actor = world.spawn(man)
    world.close()
    world.close()
    for use in (world.step, world.record, world.state_hash, actor.position, lambda: world.spawn(man)):
        with pytest.raises(pf.PratfallError, match="closed"):
            use()


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e300, "1", None])
def test_bad_numbers_are_refused_and_change_nothing(world, man, bad):
    actor = world.spawn(man)
    before = world.state_hash()
    uses = [
        lambda: actor.move((bad, 0, 0)),
        lambda: actor.push((0, bad, 0)),
        lambda: actor.follow([(0, 0, bad)]),
        lambda: actor.follow([(0, 0, 1)], bad),
        lambda: world.spawn(man, (0, 0, bad)),
        lambda: world.add_box((0, 0, 3), (1, bad, 1)),
        lambda: world.add_ramp((bad, 0, 3), (1, 1, 1)),
        lambda: world.run(bad),
        lambda: pf.World(assist=[] if bad is None else bad),
        lambda: pf.World(anchor=(bad, 0, 0)),
    ]
    for use in uses:
        with pytest.raises(pf.PratfallError):
            use()
    assert world.state_hash() == before


def test_a_wrong_name_gets_the_nearest(world, man):
    with pytest.raises(pf.PratfallError, match="Did you mean 'near'"):
        world.spawn(man, tier="naer")
    with pytest.raises(pf.PratfallError, match="Did you mean 'leftHand'"):
        world.spawn(man).position("left_hand")


def test_the_hardest_push_leaves_a_whole_body(world, man):
    actor = world.spawn(man)
    actor.push((7e4, 7e4, 0), at="leftHand")
    world.run(3)
    assert np.linalg.norm(actor.position("head") - actor.position()) < 1


def test_a_world_that_is_not_recording_stays_the_same_size(world, man):
    actor = world.spawn(man)
    world.record()  # dropped at once
    actor.move((0, 0, 1))
    world.run(1)
    tracemalloc.start()
    sizes = []
    for _ in range(2):
        for _ in range(300):
            actor.follow([(0, 0, 50), (1, 0, 60)])
            world.run(1 / 30)
        gc.collect()
        sys._clear_type_cache()  # which holds up to 4096 of the names that numba looks up
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 10_000

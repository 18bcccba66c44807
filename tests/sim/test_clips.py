"""Styles, named clips and the matcher's trace."""

from itertools import pairwise

import numpy as np
import pytest

import pratfall as pf


def trace(world, actor, seconds):
    picks = []
    for _ in range(round(seconds * 60)):
        world.step()
        picks.append(actor.pick)
    return picks


def test_the_trace_says_what_was_picked_and_why(world, man):
    actor = world.spawn(man, (4, 0, 0), tier="mid")
    assert {pick.reason for pick in trace(world, actor, 1)[10:]} == {"resting"}
    actor.move((0, 0, 1.3))
    picks = trace(world, actor, 4)
    jumps = [pick for pick in picks if pick.reason == "better match"]
    assert jumps and all(
        pick.pose_cost + pick.future_cost + pick.tag_cost < pick.staying_cost for pick in jumps
    )
    for before, pick in pairwise(picks):
        assert pick.reason != "continued" or (pick.clip == before.clip and 0 < pick.time - before.time < 0.03)
    assert picks[-1].position == pytest.approx(picks[-1].wanted_position, abs=0.1)


@pytest.mark.parametrize("tier", ["mid", "near"])
def test_a_style_is_used_only_when_asked_for_and_keeps_to_one_side(world, man, tier):
    actor, other = world.spawn(man, tier=tier), world.spawn(man, (5, 0, 0), tier="mid")
    for each in (actor, other):
        each.move((0, 0, 0.8))
    actor.set_style("limp")
    clips = {pick.clip for pick in trace(world, actor, 8)[30:]}
    assert all(clip.startswith("limp") and "mirrored" not in clip for clip in clips)
    assert "limp" not in other.pick.clip and actor.position()[2] > 4
    actor.set_style({"limp": 100, "mirrored": 100})
    assert trace(world, actor, 1)[-1].clip.endswith("(mirrored)")
    actor.set_style(None)
    assert "limp" not in trace(world, actor, 1)[-1].clip


def test_a_limp_lowers_the_top_speed(world, man):
    actor = world.spawn(man, tier="mid")
    actor.set_style("limp")
    actor.move((0, 0, 4))
    assert 1 < trace(world, actor, 4)[-1].wanted_velocity[2] < 1.7


@pytest.mark.parametrize("tier", ["mid", "near"])
def test_a_named_clip_plays_whole_and_carries_the_actor(world, man, tier):
    actor = world.spawn(man, tier=tier)
    actor.play("limp_idle" if tier == "near" else "diagonal_steps")
    picks = trace(world, actor, 3)
    assert {pick.reason for pick in picks} == {"played"} and picks[-1].time == pytest.approx(3, abs=0.2)
    assert (np.hypot(*actor.position()[::2]) > 1) == (tier == "mid")
    world.run(21)
    assert [event.kind for event in world.events] == ["finished"] and actor.state == "standing"


def test_a_clip_on_the_upper_body_leaves_the_legs_to_the_matcher(world, man):
    actor, hands, feet = world.spawn(man, tier="mid"), [], []
    actor.play("run_speeds", upper_body=True, loop=True)
    world.run(8)
    for _ in range(40):
        world.run(1 / 30)
        hands.append(actor.position("leftHand"))
        feet.append(actor.position("leftFoot"))
    assert np.ptp(hands, axis=0)[2] > 0.2 and np.ptp(feet, axis=0).max() < 0.01
    actor.play(None, upper_body=True)
    world.run(0.5)
    assert actor.position("leftHand")[1] < min(hand[1] for hand in hands) - 0.05


def test_a_wrong_tag_or_clip_gets_the_nearest(world, man):
    actor = world.spawn(man, tier="mid")
    with pytest.raises(pf.PratfallError, match="Did you mean 'limp'"):
        actor.set_style("limping")
    with pytest.raises(pf.PratfallError, match="must be finite"):
        actor.set_style({"limp": float("nan")})
    with pytest.raises(pf.PratfallError, match="Did you mean 'side_steps'"):
        actor.play("sidesteps")

"""Exported characters in Rapier, under Node."""

import math
from dataclasses import asdict

import numpy as np
import pytest
from makers import outputs, random_policy, rigged, strand

import pratfall as pf
from pratfall.formats.policy import encode_policy
from pratfall.model.look import Worn
from pratfall.model.tracking import OBSERVATION_COUNT


def for_each(trials, saved, name, *options):
    return trials.run_all([(name, file, each) for _, file in saved for each in options or [{}]])


def test_the_ragdoll_has_its_masses_and_the_figure_its_levels_and_both_go_when_removed(trials, saved):
    person, file = saved[0]
    built = trials.run("built", file)
    levels = [sum(len(mesh.triangles) for mesh in level) for level in person._figure.lods()]
    assert built["masses"] == pytest.approx([body.mass for body in person.ragdoll.bodies], rel=1e-5)
    assert (built["triangles"], built["left"]) == ([*levels, levels[-1]], [0, 0])


def test_people_stand_for_30_s_with_no_helper(trials, saved):
    for result in for_each(trials, saved, "stand"):
        assert (result["events"], result["helped"], result["state"]) == ([], 0, "standing")
        assert result["drift"] < 0.08


def test_they_survive_70_newton_seconds_from_11_of_12_directions_by_stepping(trials, saved):
    for pushes in for_each(trials, saved, "pushes"):
        assert sum(each["up"] for each in pushes) >= 11
        assert sum(each["stumbled"] and each["recovered"] for each in pushes) >= 4


def test_they_walk_a_course_with_turns_for_60_s_with_no_helper(trials, saved):
    for result in for_each(trials, saved, "course"):
        assert (result["fell"], result["time"]) == (False, 60)
        assert result["progress"] > 0.65 and result["worstHeading"] < 0.3
        assert result["mostForce"] == 0


def test_the_helper_keeps_within_its_cap(trials, saved):
    assert 0 < trials.run("course", saved[0][1], assist=1, seconds=10)["mostForce"] <= 0.1 + 1e-9


def test_limp_they_settle_with_knees_and_elbows_unbroken_and_get_up_when_asked(trials, saved):
    for result in for_each(trials, saved, "limp", {"bearing": 0}, {"bearing": 2}, {"bearing": math.pi}):
        assert result["asleep"] and result["settled"] < 8
        assert result["height"] < 0.3  # of the hips
        assert result["leastBend"] > 0 and result["mostSkew"] < 3
        assert "got_up" in result["events"] and "fell" not in result["events"]


def test_the_felled_get_up_unasked_and_unaided(trials, saved):
    for result in for_each(trials, saved, "rise", {"bearing": 0.5}, {"bearing": 3}):
        assert [kind for kind in result["events"] if kind in ("fell", "got_up")] == ["fell", "got_up"]
        assert result["time"] < 10 and result["outside"] == [0, 0]  # no body to hang from, and no helper
        assert {"catch_fall", "protect_head"} <= set(result["reflexes"]) and "hit" in result["events"]


@pytest.mark.parametrize("options", [{}, {"upperBody": True}, {"balancing": False}])
def test_a_clip_made_in_three_js_drives_the_motors(trials, saved, options):
    result = trials.run("raise", saved[1][1], **options)
    assert result["during"] > 0.1 > -0.25 > max(result["before"], result["after"])
    assert "fell" not in result["events"]
    assert (result["gone"] > 3) == ("upperBody" in options)


@pytest.mark.parametrize("options", [{}, {"balancing": False}, {"tier": "mid"}, {"clip": "run"}])
def test_a_looped_clip_is_tracked_at_its_own_speed_and_taken_up_again_after_a_fall(trials, saved, options):
    result = trials.run("played", saved[0][1], **options)
    assert result["progress"] == pytest.approx(1, abs=0.1) and not result["fell"]
    assert [kind for kind in result["events"] if kind in ("fell", "got_up")] == ["fell", "got_up"]
    assert result["state"] == "moving"


def test_a_clip_that_is_played_once_ends_in_a_stand(trials, saved):
    for result in for_each(trials, saved[:1], "once", {}, {"balancing": False}):
        assert (result["finished"], result["fell"], result["state"]) == (1, False, "standing")
        assert 0.3 < result["gone"] < 3


@pytest.mark.parametrize("tier", ["near", "mid"])
def test_they_jump_from_a_stand_and_from_a_run_with_no_helper(trials, saved, tier):
    for result in for_each(trials, saved[:2], "jump", {"tier": tier}, {"tier": tier, "speed": 3}):
        assert result["up"] and result["jumping"] and result["rise"] > 0.04 and result["helped"] == 0
        assert [kind for kind in result["events"] if kind in ("jumped", "landed")] == ["jumped", "landed"]
    leapt = trials.run("jump", saved[0][1], tier=tier, speed=3.5, gap=0.8)
    assert leapt["up"] and leapt["gone"] > 12


def test_a_mid_actor_has_colliders_keeps_out_of_things_and_turns_physical_for_a_ball(trials, saved):
    result = trials.run("solid", saved[0][1])
    assert result["struck"] == ["head", "leftLeg"]
    assert -2.7 < result["wall"] < -2.3 and 0.3 < result["nearest"] < 0.7
    assert result["physical"] == [False, True]
    assert -60 < result["hits"][0]["impulse"] < -20 and result["hits"][0]["damage"] > 0.3


@pytest.mark.parametrize("tier", ["near", "mid"])
def test_they_ride_a_kinematic_deck_that_speeds_up_climbs_and_turns(trials, saved, tier):
    options = {"tier": tier, "speed": 6, "climb": 1, "turn": 0.3}
    standing, walking = for_each(
        trials, saved[:1], "ride", options, options | {"walking": 0.8, "placed": True}
    )
    assert standing["up"] and walking["up"] and standing["carried"] > 25
    assert math.hypot(*standing["place"][::2]) < 0.5 and 0.6 < standing["place"][1] < 1.1
    assert walking["place"][2] == pytest.approx(8 * 0.8, abs=1.5)


def test_a_rider_holds_a_pole_through_hard_braking_and_so_does_a_stumbler(trials, saved):
    bearings = [{"bearing": bearing} for bearing in (0, 3.1)]
    holding, free = (
        for_each(trials, saved[:2], "pole", *(b | {"rail": on} for b in bearings)) for on in (1, 0)
    )
    assert all("grabbed" in each["kinds"] for each in holding)
    assert sum(each["strayed"] for each in holding) < 0.6 * sum(each["strayed"] for each in free)
    shoved, robbed = for_each(trials, saved[:1], "pole", {"riding": False}, {"removed": True})
    assert "grabbed" in shoved["kinds"] and robbed["strayed"] > 1
    assert all(each["left"] == [0, 0] for each in (*holding, shoved, robbed))


def test_wounds_lame_stun_and_floor_and_armour_stops_them(trials, saved):
    shots = {"at": "leftUpperLeg"}, {"at": "head", "damage": 0.3}, {"damage": 1}, {"armour": {"chest": 0.6}}
    leg, head, chest, armoured = for_each(trials, saved[:1], "shot", *shots)
    assert leg["wounds"] == {"leftLeg": pytest.approx(0.5, abs=0.01)} and "clutch" in leg["reflexes"]
    assert 0.5 < leg["speed"] < 0.8 * armoured["speed"] and "fell" not in leg["events"]
    assert head["stunned"] and "stunned" in head["events"] and not leg["stunned"]
    assert chest["state"] == "down" and "writhe" in chest["reflexes"] and "got_up" in chest["events"]
    assert (armoured["taken"], armoured["wounds"]) == (0, {})


def test_a_mid_actor_is_physical_only_after_a_push_and_may_run(trials, saved):
    walker, runner = for_each(trials, saved[:1], "promoted", {}, {"speed": 3.5, "impulse": 150})
    assert walker["stages"] == runner["stages"] == [False, True, False]
    assert walker["jump"] < 0.05 and runner["jump"] < 0.12
    assert runner["gone"] > 7 and runner["events"][0] in ("stumbled", "fell")


@pytest.mark.parametrize("tier", ["near", "mid"])
def test_feet_find_a_kerb_and_a_slope_among_the_colliders(trials, saved, tier):
    grounds = {"kerb": 0.14}, {"kerb": 0.14, "mesh": True}, {"slope": 0.15}
    kerb, mesh, slope = for_each(trials, saved[:1], "climbs", *(each | {"tier": tier} for each in grounds))
    assert not mesh["fell"] and mesh["moved"][2] > 4 and mesh["moved"][1] == pytest.approx(0.14, abs=0.06)
    assert not (kerb["fell"] or slope["fell"]) and min(kerb["moved"][2], slope["moved"][2]) > 4
    assert kerb["moved"][1] == pytest.approx(0.14, abs=0.06)
    assert slope["moved"][1] == pytest.approx((slope["moved"][2] - 2) * math.tan(0.15), abs=0.08)


def test_feet_find_on_a_mesh_what_rapiers_rays_do(trials, saved):
    result = trials.run("probed", saved[0][1])
    assert result["struck"] > 100 and result["height"] < 1e-3 and result["gradient"] < 0.01


@pytest.mark.parametrize("tier", ["near", "mid"])
def test_they_crawl_get_up_again_and_die(trials, saved, tier):
    crawling, risen, dead = stages = trials.run("crawled", saved[0][1], tier=tier)
    assert [each["state"] for each in stages] == ["crawling", "standing", "limp"]
    assert crawling["hips"][2] > 0.3 and dead["hips"][1] < 0.3 < crawling["hips"][1] < 0.6 < risen["hips"][1]


def test_a_converted_model_stands_and_walks(trials, tmp_path):
    pf.convert_file(rigged(tmp_path / "hero.glb"), file := tmp_path / "out.glb")
    assert trials.run("stand", file, seconds=5)["state"] == "standing"
    walked = trials.run("course", file, seconds=10)
    assert not walked["fell"] and walked["progress"] > 0.6


def test_a_creature_can_only_be_dropped(trials, tmp_path):
    pf.convert_file(
        rigged(tmp_path / "worm.glb", strand(4, step=(0.3, -0.1, 0)), str), file := tmp_path / "out.glb"
    )
    result = trials.run("dropped", file)
    assert result["asleep"] and result["height"] < 0.2 and result["apart"] < 0.01
    assert "no humanoid" in result["spawned"]["error"]


def test_bad_input_is_named_and_harms_nobody(trials, saved):
    result = trials.run("refusals", saved[0][1])
    words = "velocity", "Valid: hips", "Valid: idle", "facing", "assist", "damage", "Valid: shiver", "will"
    words += "armour on chest", "not finite", "not a Pratfall motion database"
    assert all(word in each["error"] for word, each in zip(words, result["errors"], strict=True))
    assert result["state"] == "standing"


def test_a_policy_gives_pythons_outputs_and_a_bad_file_is_refused(trials, saved):
    policies, senses = (
        [random_policy(hidden) for hidden in ((), (5, 130, 9))],
        np.linspace(-3, 3, OBSERVATION_COUNT),
    )
    whole = encode_policy(policies[1])
    broken = {
        "not a Pratfall policy": whole[:50],
        "of float32": whole[:-4],
        "version 3": whole.replace(rb"\"version\": 2", rb"\"version\": 3"),
        "Leave out `policy`": encode_policy(random_policy(version=1)),
        "not finite": whole[:-4] + np.float32("nan").tobytes(),
    }
    files = [list(data) for data in (*map(encode_policy, policies), *broken.values())]
    results = trials.run("policies", saved[0][1], files=files, senses=senses.tolist())
    assert results[:2] == [pytest.approx(outputs(each, senses), abs=1e-5) for each in policies]
    assert all(cause in each["error"] for cause, each in zip(broken, results[2:], strict=True))


def test_looks_decode_as_they_do_in_python(trials, saved):
    marked = Worn("top_inner", "wear/tee", ("red", "white"), "stripes", wet=0.5, decal="paw", text="Hi")
    looks = [each.look for each in pf.people(20, seed=9)] + [
        pf.Look(outfit=(marked, Worn("hat", "#00000000ff", ())))
    ]
    whole = bytes(looks[-1])
    broken = [whole[:-2], whole + b"\0", b"\2" + whole[1:], whole[:1] + b"\xff" + whole[2:], b""]
    results = trials.run("looks", saved[0][1], records=[bytes(each).hex() for each in [*looks, *broken]])
    for look, result in zip(looks, results, strict=False):
        assert result == {"look": as_json(asdict(look)), "hash": look.hash}
    assert all(each["look"]["error"].startswith("not a look") for each in results[len(looks) :])


def as_json(value):
    if isinstance(value, dict):
        return {key: as_json(each) for key, each in value.items()}
    return [*map(as_json, value)] if isinstance(value, tuple) else value


def test_a_stream_of_snapshots_poses_a_figure(trials, saved, world):
    (person, file), roles = saved[0], ["hips", "head", "leftHand", "rightFoot"]
    actor, stream, before = world.spawn(person, (0, 0, 0)), [], None
    actor.move((1, 0, 1))
    for _ in range(40):
        world.run(0.05)
        snapshot = world.snapshot()
        stream.append(snapshot.to_bytes(base=before, quantised=True).hex())
        before = snapshot
    places = trials.run("shown", file, stream=stream, time=world.time, id=actor.id, roles=roles)
    assert np.abs(np.subtract(places, [actor.position(role) for role in roles])).max() < 0.005

"""A motion comes out as its file has it: as long, and with every bone, the face and the gaze."""

import re
from dataclasses import replace

import numpy as np
import pytest
from makers import biped, document_of, glb, mixamo_name, places, rigged, saved, skinned, vmd, vrm
from motion_makers import bvh, degrees_at, handed, vrma, weights_at

import pratfall as pf
from pratfall.formats.bvh import read_bvh
from pratfall.formats.bvh_writer import write_bvh
from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths import quaternions
from pratfall.model.stage import Animation, Track
from pratfall.motion.capture.reader import read_clips
from pratfall.motion.gait.clips import perform

NONE = (0, 0, 0)
OPEN = {"modification": "allowModificationRedistribution", "allowRedistribution": True}
CURLS = {
    "leftIndexProximal": (-70, 0, 0),
    "leftIndexIntermediate": (-40, 0, 0),
    "rightIndexDistal": (25, 0, 0),
}
GLANCE = [("両目", 0, NONE, (0, -0.3, 0)), ("両目", 30, NONE, (0, -0.3, 0))]


@pytest.fixture(scope="module")
def ada():
    return pf.person(0, outfit=[])


@pytest.fixture(scope="module")
def dummy(tmp_path_factory):
    """Quicker to save than a person."""
    return pf.load(vrm(tmp_path_factory.mktemp("dummy") / "m.vrm", 1, handed(), VRMC_vrm={"meta": OPEN}))


@pytest.fixture
def played(dummy, tmp_path):
    def take(file, body=dummy):
        body.save(out := tmp_path / "take.glb", motion=pf.load_motion(file))
        return out

    return take


def raising(frames):
    """The left arm goes from 60° down to 40° up, and is level six tenths of the way through."""
    return {"leftUpperArm": np.outer(np.linspace(-60, 40, frames), (1, 0, 0)), "rightUpperArm": (70, 0, 0)}


def sized(tmp_path, size):
    return pf.load(rigged(tmp_path / "body.glb"), scale=size)


@pytest.mark.parametrize("size", [0.8, 1, 1.2, 3])
def test_a_bvh_keeps_its_length_whatever_the_size_of_its_rig_or_of_the_body(tmp_path, played, size):
    file = bvh(tmp_path / "dance.bvh", raising(301), 301, size=size)
    assert pf.load_motion(file).duration == pf.inspect_file(file)["duration"] == pytest.approx(10)
    outs = [played(file, sized(tmp_path, 2.4 / (1 + size))), tmp_path / "out.vrma"]
    assert pf.convert_file(file, outs[1])["clips"][0]["duration"] == 10
    for out in outs:
        assert read_gltf(out).stage.seconds == pytest.approx(10)
        assert degrees_at(out, 9, "leftUpperArm") == pytest.approx((0, 0, 30), abs=0.1)
    pf.convert_file(file, tmp_path / "out.bvh")
    assert pf.load_motion(tmp_path / "out.bvh").duration == pytest.approx(10)


def test_junk_frames_are_replaced_and_take_no_time_away(tmp_path, played):
    keys = raising(61) | {"rightUpperArm": np.tile((70.0, 0, 0), (61, 1)), "root": np.zeros((61, 3))}
    keys["leftUpperArm"][0] = keys["rightUpperArm"][0] = 0
    keys["root"][-2:] = 3
    file = bvh(tmp_path / "m.bvh", keys, 61)
    assert pf.load_motion(file).duration == pytest.approx(2)
    take = played(file)
    assert degrees_at(take, 0, "rightUpperArm")[2] == pytest.approx(70, abs=0.1)
    assert degrees_at(take, 1.2, "leftUpperArm")[2] == pytest.approx(0, abs=0.1)
    assert places(take, 2)["hips"] == pytest.approx(places(take, 1)["hips"], abs=1e-3)


@pytest.mark.parametrize("tier", ["mid", "near"])
def test_an_actor_of_any_size_ends_a_motion_on_time_and_keeps_time_in_a_loop(tmp_path, world, tier):
    motion = pf.load_motion(bvh(tmp_path / "m.bvh", raising(32), 32))
    bodies = [sized(tmp_path, size) for size in ((0.5, 1, 2.5) if tier == "mid" else (0.85, 1, 1.15))]
    actors = [world.spawn(body, (6 * k, 0, 0), tier=tier) for k, body in enumerate(bodies * 2)]
    for place, actor in enumerate(actors):
        actor.play(motion, loop=place >= 3)
    world.run(10.5 * motion.duration)
    ends = [event.time for event in world.events if event.kind == "finished"]
    assert ends == pytest.approx([31 / 30] * 3, abs=1.01 / 60)
    for actor in actors[3:]:
        animation, whole = actor._row()["animation"], actor._row()["animation"]["whole"]
        share = (animation["frame"] - whole["first"]) / (whole["last"] - 1 - whole["first"])
        assert share == pytest.approx(0.5, abs=0.02)


def test_a_physical_walker_that_hurries_for_balance_regains_its_time(tmp_path, world, man):
    write_bvh(perform("walk", [[6, 1.2]], frozenset()), tmp_path / "walk.bvh")
    actor, motion = world.spawn(man), pf.load_motion(tmp_path / "walk.bvh")
    actor.play(motion)
    world.run(2)
    actor.push((0, 0, 15))
    world.run(motion.duration - 1.5)
    assert [e.time for e in world.events if e.kind == "finished"] == [
        pytest.approx(motion.duration, abs=0.04)
    ]


@pytest.mark.parametrize("frames", [1, 2, 40])
@pytest.mark.parametrize("drop", [0, 0.7])
def test_every_bone_of_a_bvh_plays_from_one_frame_or_many(tmp_path, played, frames, drop):
    keys = CURLS | {"neck": (0, 20, 0), "leftToes": (0, -30, 0), "rightHand": (80, 0, 0)}
    keys |= {"leftUpperLeg": (0, -35, 0), "leftLowerLeg": (0, 50, 0), "leftShoulder": (15, 0, 0)}
    file = bvh(tmp_path / "m.bvh", keys, frames, rows=handed(drop))
    pf.convert_file(file, as_vrma := tmp_path / "out.vrma")
    pf.convert_file(file, again := tmp_path / "out.bvh")
    for source in (file, as_vrma, again):
        take = played(source)
        for bone in keys.keys() - {"leftUpperLeg", "leftLowerLeg"}:
            assert degrees_at(take, 0, bone) == pytest.approx(np.roll(keys[bone], -1), abs=0.5), bone
        assert degrees_at(take, 0, "rightUpperArm")[2] == pytest.approx(np.degrees(drop), abs=0.5)
        pose = places(take, 0)
        assert 0.05 < pose["rightFoot"][1] < 0.09 and pose["leftFoot"][1] > pose["rightFoot"][1] + 0.06


def test_a_body_that_only_lies_is_not_stood_up(tmp_path, played):
    pose = places(played(bvh(tmp_path / "m.bvh", {"hips": (0, -90, 0), "root": (0, -0.85, 0)}, 1)), 0)
    assert pose["head"][1] < 0.2 and pose["leftFoot"][1] < 0.2


def test_fingers_and_a_single_pose_play_in_a_world(tmp_path, world, ada):
    actor, take = world.spawn(ada, tier="mid"), world.record()
    actor.play(pf.load_motion(bvh(tmp_path / "m.bvh", CURLS | {"leftUpperArm": (60, 0, 0)}, 1)))
    world.run(0.8)
    assert actor.position("leftHand")[1] > actor.position("head")[1]
    take.save(file := tmp_path / "take.vrma")
    assert degrees_at(file, 0.8, "leftIndexProximal") == pytest.approx((0, 0, -70), abs=0.5)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("Frames: 91", "Frames: 90"),
        lambda text: text.replace("Frames: 91", "Frames: 0"),
        lambda text: re.sub(r"End Site\n\{\n(.*)\n\}", r"End Site { \1 }", text),
        lambda text: re.sub(r"\n(?=[^-\d])", " ", text),
        lambda text: text.replace("0.033333", "0.0333"),
    ],
    ids=["extra row", "uncounted", "end site on one line", "all on one line", "short frame time"],
)
def test_the_ways_that_programs_write_a_bvh_change_nothing(tmp_path, change):
    plain = bvh(tmp_path / "m.bvh", raising(91), 91)
    assert change(plain.read_text()) != plain.read_text()
    other = saved(tmp_path / "other.bvh", change(plain.read_text()))
    assert np.array_equal(read_bvh(other).world_pose()[0], read_bvh(plain).world_pose()[0])
    assert pf.load_motion(other).duration == 3


@pytest.mark.parametrize(
    ("header", "rate"),
    [("", 120), (":SAMPLES-PER-SECOND 30", 30), (":samples-per-second 59.94 # NTSC", 59.94)],
)
def test_an_amc_gives_its_own_rate(tmp_path, header, rate):
    saved(tmp_path / "m.asf", ":root\norder TX TY TZ\n:bonedata\n:hierarchy\n")
    text = f"# {'a long comment ' * 100}\n:FULLY-SPECIFIED\n{header}\n1\nroot 0 0 0\n2\nroot 0 0 1\n"
    assert read_clips(saved(tmp_path / "m.amc", text))[0].rate == rate
    with pytest.raises(pf.PratfallError, match=r"m\.amc: :SAMPLES-PER-SECOND must be more than 0"):
        read_clips(saved(tmp_path / "m.amc", text + ":SAMPLES-PER-SECOND 0"))


@pytest.mark.parametrize(
    ("rest_lift", "hips", "ankle"),
    [(-0.95, 0.95, 0), (-0.95, 0, 0), (-0.95, None, 0), (-0.95, 1.25, 0.3), (1, 0.95, 0), (0, 1.95, 1)],
)
def test_a_vrma_stands_on_the_floor_wherever_it_rests(tmp_path, played, rest_lift, hips, ankle):
    nod = {"head": (0.1, 0, 0)}
    level = places(played(vrma(tmp_path / "m.vrma", nod)), 0)["leftFoot"][1]
    file = vrma(tmp_path / "m.vrma", nod, None if hips is None else (0, hips, 0), rest_lift=rest_lift)
    pf.convert_file(file, again := tmp_path / "again.vrma")
    for source in (file, again):
        assert places(played(source), 0.5)["leftFoot"][1] - level == pytest.approx(
            ankle, abs=0.01 + 0.15 * ankle
        )


def animated(rows, names, heights):
    keys = [
        Track(0, "translation", np.array([0.0, 1 + k]), np.array([(0, y, 0)] * 2))
        for k, y in enumerate(heights)
    ]
    clips = tuple(Animation(name, (track,)) for name, track in zip(names, keys, strict=True))
    return replace(skinned(rows, mixamo_name), animations=clips)


def test_so_does_a_gltf_whose_hips_rest_at_the_origin(tmp_path, played):
    rows = [(name, parent, place - (0, 0.95, 0), radius) for name, parent, place, radius in biped()]
    for height in (0.0, 0.95):
        file = glb(tmp_path / "m.glb", animated(rows, ["stand"], [height]))
        assert 0.04 < places(played(file, pf.load(file)), 0)["leftFoot"][1] < 0.1


def test_animations_of_one_name_are_all_kept(tmp_path):
    names = ["mixamo.com", "mixamo.com", "mixamo.com#2", "mixamo.com"]
    file = glb(tmp_path / "m.glb", animated(biped(), names, [0.95] * 4))
    pf.convert_file(file, out := tmp_path / "out.glb")
    wanted = {"mixamo.com": 1, "mixamo.com#3": 2, "mixamo.com#2": 3, "mixamo.com#4": 4}
    for each in (file, out):
        assert {name: pf.load(each).motions[name].duration for name in wanted} == pytest.approx(wanted)
    assert (pf.load_motion(file).duration, pf.load_motion(file, "mixamo.com#4").duration) == (1, 4)
    assert len(pf.convert_file(file, tmp_path / "out.vrma")["files"]) == 4


@pytest.mark.parametrize("body", [True, False])
def test_a_vrmas_face_and_gaze_play_with_a_humanoid_or_without(tmp_path, played, ada, body):
    take = played(
        vrma(tmp_path / "m.vrma", faces={"blink": 0.8}, look=(0, np.radians(30), 0), body=body), ada
    )
    for eye in ("leftEye", "rightEye"):
        assert degrees_at(take, 0.5, eye) == pytest.approx((0, 30, 0), abs=0.1)
    assert weights_at(take, 0.5)["eyeBlinkLeft"] == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("kind", ["vrma", "vrma face", "vmd", "vmd face"])
def test_they_play_in_a_world_and_a_face_alone_leaves_the_body_to_walk(tmp_path, world, ada, kind):
    if kind.startswith("vrma"):
        file = vrma(tmp_path / "m.vrma", faces={"aa": 1}, look=(0, 0.3, 0), body=kind == "vrma")
    else:
        file = saved(
            tmp_path / "m.vmd", vmd(GLANCE + [("頭", 0, NONE, NONE)] * (kind == "vmd"), [("あ", 0, 1)])
        )
    actor, twin = (world.spawn(ada, (x, 0, 0), tier="mid") for x in (0, 20))
    for each in (actor, twin):
        each.move((0, 0, 1))
    actor.play(pf.load_motion(file))
    world.run(0.8)
    assert actor.face["jawOpen"] > 0.3 > twin.face["jawOpen"]
    assert actor._row()["face"]["shown"]["eyes"] == pytest.approx(np.array([(0.3, 0)] * 2), abs=1e-3)
    assert (actor.position()[2] == pytest.approx(twin.position()[2], abs=0.02)) == kind.endswith("face")
    world.run(1.2)
    assert [event.time for event in world.events if event.kind == "finished"] == [pytest.approx(1, abs=0.02)]
    assert actor.face["jawOpen"] < 0.05


def test_a_key_on_both_eyes_adds_to_each_eyes_own(tmp_path, played, ada):
    take = played(saved(tmp_path / "m.vmd", vmd([*GLANCE, ("左目", 0, NONE, (0, -0.1, 0))])), ada)
    turns = [degrees_at(take, 0.5, eye)[1] for eye in ("leftEye", "rightEye")]
    assert turns == pytest.approx(np.degrees([0.4, 0.3]), abs=0.1)


@pytest.mark.parametrize("kind", ["vmd", "vrma", "take"])
def test_face_fingers_gaze_and_facing_are_kept_in_a_vrma(tmp_path, played, ada, validate, kind):
    turns = {"leftIndexProximal": (0, 0, -1.0), "hips": (0, 2.0, 0)}
    file = vrma(tmp_path / "m.vrma", turns, faces={"aa": 0.7, "照れ": 0.5}, look=(0, 0.3, 0))
    if kind == "vmd":
        finger = quaternions.rotate(quaternions.about((0, 0, -1), np.radians(35)), (0, 0, -1.0))
        keys = [*GLANCE, ("左人指１", 0, NONE, finger), ("全ての親", 0, NONE, (0, -2.0, 0))]
        file = saved(tmp_path / "m.vmd", vmd(keys, [("あ", 0, 0.7), ("照れ", 0, 0.5)]))
    pf.convert_file(played(file, ada) if kind == "take" else file, out := tmp_path / "out.vrma")
    own, pose = document_of(validate(out))["extensions"]["VRMC_vrm_animation"], places(out, 0.5)
    assert "aa" in own["expressions"]["preset"] and pose["aa"][0] == pytest.approx(0.7, abs=0.02)
    assert degrees_at(out, 0.5, "leftIndexProximal") == pytest.approx((0, 0, -57.3), abs=0.1)
    assert "lookAt" in own and degrees_at(out, 0.5, "lookAt") == pytest.approx((0, 17.2, 0), abs=0.1)
    if kind != "take":  # whose person has no such morph, and which is turned to start facing +Z
        assert list(own["expressions"]["custom"]) == ["照れ"] and pose["照れ"][0] == pytest.approx(0.5)
        assert degrees_at(out, 0.5, "hips") == pytest.approx((0, 114.6, 0), abs=0.1)


def test_a_face_alone_stays_one_when_it_is_converted(tmp_path, validate):
    file = saved(tmp_path / "m.vmd", vmd((), [("あ", 0, 0), ("あ", 30, 1)]))
    pf.convert_file(file, out := tmp_path / "out.vrma")
    assert document_of(validate(out))["extensions"]["VRMC_vrm_animation"].keys() == {
        "specVersion",
        "expressions",
    }
    with pytest.raises(pf.PratfallError, match="only a face"):
        pf.convert_file(file, tmp_path / "out.bvh")

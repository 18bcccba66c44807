import csv
from dataclasses import replace

import numpy as np
import pytest

from pratfall import PratfallError
from pratfall.assets.tables import table
from pratfall.maths import quaternions as q
from pratfall.model.humanoid import POSE_BONES
from pratfall.motion.capture.preparation import prepare
from pratfall.motion.capture.reader import read_clips
from pratfall.motion.capture.tags import tags_from_motion

BONE = POSE_BONES.index


def renamed(clip, names):
    return replace(clip, skeleton=replace(clip.skeleton, names=tuple(names), humanoid={}))


def in_family(clip, family, prefix):
    entry, names = table("rigging", "bone_maps")[family], [f"other {n}" for n in range(len(POSE_BONES))]
    for role, given in entry["bones"].items():
        for side, word in zip(("left", "right"), entry["sides"], strict=True):
            alias = given if isinstance(given, str) else given[0]
            names[BONE(side + role if role[0].isupper() else role)] = alias.format(word).upper()
    return renamed(clip, [prefix + name for name in names])


def with_other_axes(clip, seed):
    """The same motion on a rig whose bones each have their own axes, so that its zero pose is a heap."""
    parents, turns = (
        clip.skeleton.parents,
        q.normalised(np.random.default_rng(seed).normal(size=(len(POSE_BONES), 4))),
    )
    back = np.where(parents[:, None] < 0, q.identity(), q.inverse(turns[parents]))
    skeleton = replace(clip.skeleton, translations=q.rotate(back, clip.skeleton.translations))
    return replace(clip, skeleton=skeleton, rotations=q.multiply(back, q.multiply(clip.rotations, turns)))


def after(frames, clip):
    """With these (root position, rotations) put first."""
    roots, rotations = map(np.array, zip(*frames, strict=True))
    return replace(
        clip,
        root_positions=np.vstack([roots, clip.root_positions]),
        rotations=np.vstack([rotations, clip.rotations]),
    )


@pytest.fixture(scope="module")
def plain(walk):
    return prepare(walk, {}).clip


def test_a_clip_on_the_reference_skeleton_keeps_its_motion(walk, plain):
    (theirs, _), (ours, _) = walk.world_pose(), plain.world_pose()
    assert len(ours) == len(theirs)
    assert np.linalg.norm(np.diff(ours - theirs, axis=0), axis=-1).max() < 0.01
    assert (
        np.linalg.norm(
            ours
            - ours[:, :1]
            - q.rotate(
                q.multiply(plain.rotations[0, 0], q.inverse(walk.rotations[0, 0])), theirs - theirs[:, :1]
            ),
            axis=-1,
        ).mean()
        < 0.02
    )
    assert tags_from_motion(plain) == {"idle", "start", "walk", "turn", "stop"}


@pytest.mark.parametrize("family", table("rigging", "bone_maps"))
@pytest.mark.parametrize("prefix", ["", "My Rig 01:"])
def test_each_family_of_names_is_known_with_any_prefix(walk, plain, degrees_apart, family, prefix):
    prepared = prepare(in_family(walk, family, prefix), {})
    assert prepared.family == family
    assert degrees_apart(prepared.clip, plain).max() < 0.01


def test_a_rig_with_meaningless_names_is_known_by_its_shape(walk, plain, degrees_apart):
    prepared = prepare(renamed(walk, map(str, range(22))), {})
    assert prepared.family == "shape" and prepared.humanoid["leftLowerArm"] == str(BONE("leftLowerArm"))
    assert degrees_apart(prepared.clip, plain).max() < 3


def test_the_users_map_overrides_and_a_typo_in_it_is_named(walk):
    clip = renamed(walk, [name.replace("Foot", "Pied") for name in POSE_BONES])
    assert prepare(clip, {"leftFoot": "leftPied", "rightFoot": "rightPied"}).family == "vrm"
    with pytest.raises(PratfallError, match="Did you mean 'rightPied'"):
        prepare(clip, {"leftFoot": "leftPied", "rightFoot": "rightPeid", "head": "head"})


@pytest.mark.parametrize(("units", "metres"), [("m", 1), ("cm", 0.01), ("in", 0.0254), ("mm", 0.001)])
@pytest.mark.parametrize(("up", "axis"), [("+Y", (0, 1, 0)), ("+Z", (0, 0, 1)), ("-X", (-1, 0, 0))])
def test_units_up_axis_facing_and_floor_are_found(walk, plain, degrees_apart, units, metres, up, axis):
    turn, rotations = q.multiply(q.between((0, 1, 0), axis), q.about((0, 1, 0), 2.0)), walk.rotations.copy()
    rotations[:, 0] = q.multiply(turn, rotations[:, 0])
    skeleton = replace(walk.skeleton, translations=walk.skeleton.translations / metres)
    root = q.rotate(turn, walk.root_positions + np.array([3, -1.7, 5])) / metres
    prepared = prepare(replace(walk, skeleton=skeleton, root_positions=root, rotations=rotations), {})
    assert (prepared.units, prepared.up) == (units, up)
    assert degrees_apart(prepared.clip, plain).max() < 0.01
    assert prepared.clip.root_positions == pytest.approx(plain.root_positions, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_rig_with_no_useful_rest_pose_moves_the_same(walk, plain, seed):
    (ours, _), (expected, _) = prepare(with_other_axes(walk, seed), {}).clip.world_pose(), plain.world_pose()
    assert np.linalg.norm(ours - ours[:, :1] - expected + expected[:, :1], axis=-1).mean(0).max() < 0.07


def test_a_t_pose_and_junk_are_dropped_and_named(walk, plain):
    t_pose, junk = (np.zeros(3), q.identity(22)), (np.zeros(3), walk.rotations[0])
    prepared = prepare(after([t_pose, junk, junk], walk), {})
    assert prepared.notes == ["dropped the leading T-pose", "dropped 2 junk frames at the start"]
    assert prepared.clip.rotations == pytest.approx(plain.rotations, abs=1e-6)


def test_a_flipped_foot_is_bridged(walk, plain):
    rotations = walk.rotations.copy()
    rotations[150:153, BONE("leftFoot")] = q.about((0, 0, 1), 3.0)
    prepared = prepare(replace(walk, rotations=rotations), {})
    assert prepared.notes == ["bridged a flip of leftFoot at 2.48 s"]
    assert np.abs((prepared.clip.rotations * plain.rotations).sum(-1)).min() > 0.99


def test_a_wrong_rate_is_doubted_or_refused(walk):
    assert "doubtful frame rate" in prepare(replace(walk, rate=24), {}).doubts[0]
    with pytest.raises(PratfallError, match=r"wrong frame rate.*a rate of 60, not 120"):
        prepare(replace(walk, rate=120), {})


def test_a_root_that_jumps_is_refused(walk):
    with pytest.raises(PratfallError, match="root jumps"):
        prepare(replace(walk, root_positions=walk.root_positions + (np.arange(400)[:, None] > 200)), {})


def test_every_shared_clip_loads_and_each_trap_is_named(shared):
    folder, refused = shared / "data" / "motion", {}
    for row in csv.DictReader((folder / "index.csv").read_text().splitlines()):
        try:
            notes = " ".join(prepare(read_clips(folder / row["file"])[0], {}).notes)
        except PratfallError as error:
            refused[row["file"]] = str(error)
        else:
            assert ("T-pose" in notes) == (row["tpose_frames"] == "1"), row["file"]
            assert "junk" in notes or "bad_start" not in row["tags"], row["file"]
    reasons = {"143_32": "wrong frame rate", "104_01": "root jumps", "140_08": "below the floor"}
    assert set(refused) == {f"traps/{name}.bvh.gz" for name in reasons}
    for name, reason in reasons.items():
        assert reason in refused[f"traps/{name}.bvh.gz"]


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        ("cmu120/16_21.bvh.gz", "other/made_mixamo_names_16_21.bvh.gz"),
        ("cmu120/16_21.bvh.gz", "other/made_bip01_names_zup_16_21.bvh.gz"),
        ("cmu120/16_17.bvh.gz", "amc/16_17.amc.gz"),
    ],
)
def test_copies_of_a_capture_retarget_alike(shared, degrees_apart, original, copy):
    first, second = (
        prepare(read_clips(shared / "data" / "motion" / name)[0], {}).clip for name in (original, copy)
    )
    apart = degrees_apart(first, second)
    if "amc" in copy:  # the BVH's T-pose frame tips the head by 16°, and the AMC has no such frame
        apart[[BONE("neck"), BONE("head")]] -= 8
    assert apart.max() < 3


@pytest.mark.parametrize(
    "name", ["cmu120/16_17", "cmu24/104_02", "other/rokoko_jesse_dance", "deepmimic/getup_faceup"]
)
def test_the_shape_of_a_real_rig_gives_the_same_limbs_as_its_names(shared, name):
    (clip,) = read_clips(shared / "data" / "motion" / f"{name}.bvh.gz")
    named = prepare(clip, {}).humanoid
    shaped = prepare(renamed(clip, map(str, range(len(clip.skeleton.names)))), {}).humanoid
    for role in ("leftUpperLeg", "rightLowerLeg", "leftFoot", "rightUpperArm", "leftLowerArm"):
        assert clip.skeleton.names[int(shaped[role])] == named[role]

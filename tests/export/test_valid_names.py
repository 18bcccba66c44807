"""Whatever a model's bones are called, and whichever it lacks, other programs open what we save."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
from avatars import avatar, extension
from makers import biped, document_of, mmd_bone, places, pmx, rigged, saved, strand

import pratfall as pf
from pratfall.formats.mmd.standard import standard_names
from pratfall.model.humanoid import FINGERS


def check_parents(file):
    """VRM 1.0's rules for the bones that need their parent, and for what hangs from what."""
    bones = {role: each["node"] for role, each in extension(file)["humanoid"]["humanBones"].items()}
    parents = {
        child: k for k, node in enumerate(document_of(file)["nodes"]) for child in node.get("children", ())
    }
    needs = {"upperChest": "chest", "leftEye": "head", "rightEye": "head", "jaw": "head"}
    for side in ("left", "right"):
        for finger, joints in FINGERS.items():
            line = [side + finger + joint for joint in joints]
            needs |= zip(line, [side + "Hand", *line], strict=False)
    for role in needs.keys() & bones.keys():
        above = parents[bones[role]]
        while above not in bones.values():
            above = parents[above]
        assert above == bones.get(needs[role]), role
    return bones


def test_a_pmx_with_no_first_thumb_bone_becomes_a_valid_vrm(tmp_path, validate):
    rows = [row for row in biped() if row[0] in standard_names()]
    wrist = next(row[2] for row in rows if row[0] == "leftHand")
    rows += [
        ("leftThumbProximal", "leftHand", wrist + np.array([0.03, -0.03, 0.03]), 0),
        ("leftThumbDistal", "leftThumbProximal", wrist + np.array([0.05, -0.05, 0.05]), 0),
    ]
    numbers = {row[0]: k for k, row in enumerate(rows)}
    bones = [
        mmd_bone(standard_names()[n][-1], at * (12.5, 12.5, -12.5), numbers.get(p, -1))
        for n, p, at, _ in rows
    ]
    model = pf.load(saved(tmp_path / "m.pmx", pmx(bones)))
    for name in ("m.vrm", "m.glb"):
        model.save(tmp_path / name, clips=False)
    assert {"leftThumbProximal", "leftThumbDistal"} <= check_parents(
        validate(out := tmp_path / "m.vrm")
    ).keys()
    assert places(out, None)["左親指２"] == pytest.approx(places(tmp_path / "m.glb", None)["左親指２"])
    assert (again := pf.load(out)).bones == model.bones and not again.warnings


def test_bones_with_gaps_or_the_wrong_parents_become_a_valid_vrm(tmp_path):
    extra = [
        ("leftIndexDistal", "leftHand", (0.1, 0, 0), 0),
        ("leftRingProximal", "leftLowerArm", (0.3, 0, 0), 0),
        ("jaw", "neck", (0, 0.05, 0.1), 0),
    ]
    pf.load(avatar(tmp_path / "a.vrm", extra)).save(tmp_path / "b.vrm")
    assert "leftIndexDistal" in check_parents(tmp_path / "b.vrm")


@pytest.mark.parametrize(
    "names",
    [
        ["world", "floor", "world#2", "floor#2"],
        ["a\x01", "a\x02", "a ", "b\uffff"],
        ["root", "root_free", "<&\"'>", "尻尾/1"],
    ],
)
def test_mujoco_opens_a_creature_whatever_its_bones_are_called(tmp_path, names):
    naming = dict(zip((f"link{k}" for k in range(5)), [*names, "end"], strict=True)).get
    model = pf.load(rigged(tmp_path / "m.glb", strand(5, step=(0.3, -0.1, 0)), naming))
    model.save(tmp_path / "m.xml")
    assert mujoco.MjModel.from_xml_path(str(tmp_path / "m.xml")).nbody == len(model.ragdoll.bodies) + 1 == 5


def test_mujoco_opens_a_hinge_that_is_named_like_another_joint(tmp_path):
    naming = {"link0": "a", "link1": "b", "link2": "b_twist", "link3": "a_free", "link4": "end"}.get
    source = rigged(tmp_path / "m.glb", strand(5, step=(0.3, -0.1, 0)), naming)
    model = pf.load(source)
    joints = tuple(replace(each, kind="hinge") if "_" in each.name else each for each in model.ragdoll.joints)
    figure = replace(model._figure, ragdoll=replace(model.ragdoll, joints=joints))
    replace(model, _figure=figure).save(tmp_path / "m.xml")
    assert mujoco.MjModel.from_xml_path(str(tmp_path / "m.xml")).njnt == 1 + 3 + 1 + 1

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from avatars import EYES, avatar
from makers import document_of, saved, vertices, vmd

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths import quaternions
from pratfall.model.model_transforms import turns_of
from pratfall.model.poser import Poser

WEB, NAME = Path(__file__).parents[2] / "web", "VRMC_node_constraint"
BONES = [
    ("chained", "chest", (0, 0.1, -0.2), 0.02),
    ("wrist", "leftLowerArm", (0.2, 0, 0), 0.02),
    ("upper", "leftUpperArm", (0.05, 0, 0), 0.02),
    ("sleeve", "leftShoulder", (0.16, 0.02, 0), 0.02),
    ("frill", "sleeve", (0.1, 0, 0.03), 0.02),
    ("copy", "chest", (0, 0, -0.2), 0.02),
]
RULES = {
    "chained": ("rotation", "copy", {"weight": 0.5}),
    "wrist": ("roll", "leftHand", {"rollAxis": "X", "weight": 0.5}),
    "upper": ("roll", "leftUpperArm", {"rollAxis": "Y"}),
    "sleeve": ("aim", "leftLowerArm", {"aimAxis": "PositiveX", "weight": 0.8}),
    "frill": ("aim", "leftHand", {"aimAxis": "NegativeZ"}),
    "copy": ("rotation", "leftLowerArm", {}),
}


def constrained(path, rules=RULES, seed=None, extra=()):
    def change(document, numbers):
        for bone, (kind, source, rule) in rules.items():
            stored = {"specVersion": "1.0", "constraint": {kind: rule | {"source": numbers.get(source, 999)}}}
            document["nodes"][numbers[bone]]["extensions"] = {NAME: stored}

    return avatar(path, [*BONES, *extra], seed=seed, change=change)


def turns_in(take, time):
    stage = read_gltf(take).stage
    return dict(zip((node.name for node in stage.nodes), turns_of(Poser(stage).matrices(time)), strict=True))


def degrees_between(first, second):
    turn = quaternions.multiply(first, quaternions.inverse(second))
    return np.degrees(np.linalg.norm(quaternions.to_rotation_vector(turn)))


def constraints_in(file):
    nodes = document_of(file)["nodes"]
    found = {node["name"]: node.get("extensions", {}).get(NAME, {}).get("constraint", {}) for node in nodes}
    return {
        bone: (kind, nodes[rule["source"]]["name"], rule["weight"])
        for bone, rules in found.items()
        for kind, rule in rules.items()
    }


@pytest.fixture
def waving(tmp_path):
    keys = {"左腕": (0.5, -0.4, 0.9), "左ひじ": (0.3, -1.0, 0.2), "左手首": (1.0, -0.6, 0.3)}
    rows = [
        (name, frame, (0, 0, 0), np.multiply(turn, frame / 15))
        for name, turn in keys.items()
        for frame in (0, 15)
    ]
    return pf.load_motion(saved(tmp_path / "wave.vmd", vmd(rows)))


def test_a_twist_bone_takes_its_share_of_the_roll_alone(tmp_path, waving):
    model = pf.load(constrained(tmp_path / "a.vrm"))
    model.save(take := tmp_path / "take.glb", motion=waving)
    turns = turns_in(take, 0.5)
    hand, wrist = (
        quaternions.multiply(quaternions.inverse(turns["leftLowerArm"]), turns[n])
        for n in ("leftHand", "wrist")
    )
    roll = 2 * np.arctan(hand[0] / hand[3])
    assert abs(roll) > 0.5 and not model.warnings
    assert degrees_between(wrist, quaternions.about((1, 0, 0), roll / 2)) < 0.01


@pytest.mark.parametrize("seed", [None, 1])
def test_constraints_run_as_in_three_vrm_before_and_after_saving(tmp_path, world, waving, validate, seed):
    """With a seed, every bone has axes of its own."""
    if not (shutil.which("node") and (WEB / "node_modules/@pixiv").is_dir()):
        pytest.skip("needs Node, and `npm ci` in web/")
    pf.load(source := constrained(tmp_path / "a.vrm", seed=seed)).save(middle := tmp_path / "b.glb")
    pf.load(middle).save(out := tmp_path / "c.vrm")
    assert constraints_in(validate(out)) == {n: (k, s, r.get("weight", 1)) for n, (k, s, r) in RULES.items()}
    poses, again = [turns_in(validate(middle), 0.3)], pf.load(out)
    assert not again.warnings and again.bones == pf.load(source).bones
    for model in (pf.load(source), again):
        model.save(tmp_path / "played.glb", motion=waving)
        actor, take = world.spawn(model, facing=1.0), world.record()
        actor.play(waving)
        world.run(0.5)
        take.save(tmp_path / "take.glb")
        world.remove(actor)
        poses += [turns_in(tmp_path / name, 0.45) for name in ("played.glb", "take.glb")]
    given = [
        {name: turn.tolist() for name, turn in pose.items() if name in again.bones and name not in RULES}
        for pose in poses
    ]
    script = Path(__file__).with_name("vrm_constraints.mjs").read_text("utf-8")
    for file in (source, out):
        command = ["node", "--input-type=module", "-e", script, file]
        theirs = json.loads(subprocess.check_output(command, input=json.dumps(given).encode(), cwd=WEB))
        misses = [
            [degrees_between(pose[n], own[n]) for n in RULES] for pose, own in zip(poses, theirs, strict=True)
        ]
        assert np.max(misses) < 0.1


def test_a_bone_follows_an_eye_in_a_take(tmp_path, world):
    model = pf.load(constrained(tmp_path / "a.vrm", {"copy": ("rotation", "leftEye", {})}, extra=EYES))
    actor, take = world.spawn(model, tier="mid"), world.record()
    actor.look_at((5, 1.6, -4))
    world.run(0.5)
    take.save(tmp_path / "take.glb")
    turns = turns_in(tmp_path / "take.glb", 0.5)
    eye, copy = (
        quaternions.multiply(quaternions.inverse(turns[parent]), turns[bone])
        for parent, bone in (("head", "leftEye"), ("chest", "copy"))
    )
    assert degrees_between(eye, (0, 0, 0, 1)) > 5 and degrees_between(eye, copy) < 0.01


def test_saving_moves_no_skin_and_a_glb_has_the_constraints_that_need_no_turned_bone(tmp_path):
    model = pf.load(constrained(tmp_path / "a.vrm", seed=2))
    for name in ("b.vrm", "b.glb"):
        model.save(tmp_path / name, clips=False)
    assert vertices(tmp_path / "b.vrm") == pytest.approx(vertices(tmp_path / "b.glb"), abs=1e-5)
    pf.load(constrained(tmp_path / "a.vrm")).save(tmp_path / "c.glb", clips=False)
    assert constraints_in(tmp_path / "c.glb").keys() == RULES.keys()


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"copy": ("rotation", "nothing", {})}, "whose source is a bone"),
        ({"copy": ("roll", "head", {"rollAxis": "W"})}, "is left out"),
        ({"copy": ("rotation", "chained", {}), "chained": ("rotation", "copy", {})}, "depends on itself"),
        ({"neck": ("rotation", "copy", {})}, "part of the body"),
    ],
)
def test_a_constraint_that_cannot_run_gives_a_warning_and_the_others_stay(tmp_path, rules, words):
    model = pf.load(constrained(tmp_path / "a.vrm", rules | {"wrist": RULES["wrist"]}))
    model.save(tmp_path / "b.vrm")
    assert words in " ".join(model.warnings) and "wrist" in constraints_in(tmp_path / "b.vrm")

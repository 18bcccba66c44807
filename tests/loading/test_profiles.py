import json

import numpy as np
import pytest
from makers import biped, rigged, saved, strand, vmd

import pratfall as pf

SIDELESS = {"hips": "pelvis", "spine": "spine", "chest": "chest", "head": "head"}
LIMBS = {
    "UpperArm": "upper_arm",
    "LowerArm": "lower_arm",
    "UpperLeg": "upper_leg",
    "LowerLeg": "lower_leg",
    "Foot": "foot",
}


def joint_of(character, name):
    return next(joint for joint in character.ragdoll.joints if joint.name == name)


@pytest.mark.parametrize("rows", [biped(), strand(5)], ids=["biped", "creature"])
def test_the_starting_profile_changes_nothing_and_is_never_overwritten(tmp_path, rows):
    path, profile = rigged(tmp_path / "m.glb", rows), tmp_path / "m.profile.toml"
    before = pf.load(path).ragdoll
    pf.inspect_file(path, write_profile=profile)
    assert pf.load(path).ragdoll == before
    with pytest.raises(pf.PratfallError, match="exists"):
        pf.inspect_file(path, write_profile=profile)


def test_a_profile_overrides_roles_parents_limits_scale_and_mass(tmp_path, world):
    rows = [(name, "hips" if name.endswith("Foot") else parent, *rest) for name, parent, *rest in biped()]
    path = rigged(tmp_path / "m.glb", rows, "x{}".format)
    assert pf.inspect_file(path)["humanoid"]["leftHand"] == "xleftHand"
    lines = ["scale = 0.9", "mass = 55", "[bones]"]
    lines += [f'{side}{part} = "x{side}{part}"' for side in ("left", "right") for part in LIMBS]
    lines += [
        'leftHand = "xleftFingertip"',
        "[parents]",
        *(f'x{side}Foot = "x{side}LowerLeg"' for side in ("left", "right")),
    ]
    lines += ["[limits]", "leftUpperArm = { swing_degrees = 20, twist_degrees = [-5, 10] }"]
    character = pf.load(path, profile=saved(tmp_path / "p.toml", "\n".join(lines)))
    assert pf.inspect_file(path, profile=tmp_path / "p.toml")["humanoid"]["leftHand"] == "xleftFingertip"
    shoulder = joint_of(character, "leftUpperArm")
    assert np.degrees([shoulder.cone, *shoulder.limits]) == pytest.approx([20, -5, 10])
    assert (character.ragdoll.mass, character.height) == pytest.approx((55, 0.9 * pf.load(path).height))
    actor = world.spawn(character)
    world.run(2)
    assert actor.state == "standing"


def test_a_kasuga_manifest_and_profile_are_read(tmp_path):
    rows = biped()
    roles = {
        k: SIDELESS.get(name) or LIMBS.get(name.removeprefix("left").removeprefix("right"))
        for k, (name, *_) in enumerate(rows)
    }
    bodies = [{"rigid_body": k, "role": role.upper()} for k, role in roles.items() if role]
    limits = {"upper_leg": {"max_swing_degrees": 50, "min_twist_degrees": -10, "max_twist_degrees": 10}}
    saved(tmp_path / "doll.json", json.dumps({"bodies": bodies, "limits": limits, "unknown": 1}))
    saved(
        tmp_path / "m.gltf.json",
        json.dumps({"model_scale": [1.1, 1.1, 1.1], "ragdoll": "mod:ragdolls/doll.json"}),
    )
    path = rigged(tmp_path / "m.glb", rows, "x{}".format)
    assert pf.inspect_file(path)["humanoid"]["leftFoot"] == "xleftFoot"
    assert pf.load(path).height == pytest.approx(1.1 * pf.load(path, scale=1).height)
    assert joint_of(pf.load(path), "rightUpperLeg").cone == pytest.approx(np.radians(50))
    saved(tmp_path / "doll.json", json.dumps({"bodies": [*bodies, bodies[0]]}))
    with pytest.raises(pf.PratfallError, match=r"doll.json.*same bone"):
        pf.load(path)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("version = 2", "version 2"),
        ("scael = 1", "scale"),
        ("scale = [1, 2]", "scale"),
        ('[bones]\nleftHnad = "hips"', "leftHand"),
        ('[bones]\nhead = "nothing"', "nothing"),
        ('[parents]\nhips = "head"', "loop"),
        ("[limits]\nneck = { twist_degrees = [5, -5] }", "low to high"),
        ('[[ik]]\nname = "a"\nlinks = ["head"]\neffector = "hips"', "must lead"),
    ],
)
def test_a_wrong_profile_is_named_with_its_fault(tmp_path, text, complaint):
    saved(tmp_path / "m.profile.toml", text)
    with pytest.raises(pf.PratfallError, match=f"m.profile.toml.*{complaint}"):
        pf.load(rigged(tmp_path / "m.glb", naming=str))


def test_a_scene_casts_a_model_and_plays_a_motion_file(tmp_path):
    rigged(tmp_path / "m.glb")
    saved(tmp_path / "crouch.vmd", vmd([("センター", frame, (0, -4, 0), (0, 0, 0)) for frame in (0, 90)]))
    actor = '[[actors]]\nname = "a"\nmodel = "m.glb"\nscale = 0.5\ntier = "mid"\n'
    event = '[[events]]\ntime = 0\nactor = "a"\ndo = "play"\nfile = "crouch.vmd"\n'
    (report,) = pf.run_scene(saved(tmp_path / "s.toml", f"seconds = 2\n{actor}{event}")).report["actors"]
    assert report["height"] == pytest.approx(0.9, abs=0.05)
    assert report["position"][1] < 0.35
    with pytest.raises(pf.PratfallError, match="either 'person', or 'model'"):
        pf.run_scene(saved(tmp_path / "s.toml", f"seconds = 2\n{actor}person = {{ seed = 1 }}"))

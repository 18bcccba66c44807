"""A VRM's lookAt, firstPerson and springs, and what becomes of a part that is wrong."""

import numpy as np
import pytest
from avatars import EYES, avatar, extension
from makers import document_of, edited
from PIL import Image

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths import quaternions
from pratfall.model.poser import Poser

HAIR = [("hair0", "head", (0, 0, -0.2), 0.01), ("hair1", "hair0", (0, -0.3, 0), 0)]
RANGES = {
    "HorizontalInner": (40, 0.4),
    "HorizontalOuter": (20, 0.9),
    "VerticalDown": (50, 0.5),
    "VerticalUp": (60, 0.7),
}
EXTENDED = "VRMC_springBone_extended_collider"


def looking(path, version, kind, scale=1):
    """The eyes are 11 cm over the head's joint and 4 cm ahead. Only the wearer sees the mesh "inner"."""
    ranges = {way: (reach, output * scale) for way, (reach, output) in RANGES.items()}
    if not version:
        own = {f"lookAt{way}": {"xRange": x, "yRange": y} for way, (x, y) in ranges.items()}
        flags = [
            {"mesh": 1, "firstPersonFlag": "ThirdPersonOnly"},
            {"mesh": 2, "firstPersonFlag": "FirstPersonOnly"},
        ]
        own |= {"firstPersonBoneOffset": {"y": 0.11, "z": 0.04}, "meshAnnotations": flags}
        return avatar(
            path, EYES, 0, firstPerson=own | {"lookAtTypeName": "Bone" if kind == "bone" else "BlendShape"}
        )

    def change(document, numbers):
        views = [
            {"node": numbers[n], "type": t}
            for n, t in (("face", "thirdPersonOnly"), ("inner", "firstPersonOnly"))
        ]
        document["extensions"]["VRMC_vrm"]["firstPerson"] = {"meshAnnotations": views}

    own = {f"rangeMap{way}": {"inputMaxValue": x, "outputScale": y} for way, (x, y) in ranges.items()}
    return avatar(
        path, EYES, change=change, lookAt=own | {"type": kind, "offsetFromHeadBone": [0, 0.11, 0.04]}
    )


def triangles_in(file):
    stage = read_gltf(file).stage
    return sum(
        len(mesh.triangles)
        for node in stage.nodes
        if node.skin is not None
        for mesh in stage.shapes[node.shape]
    )


def glance(world, model, file):
    """Far to its left, so that the eyes are at the end of a person's range, 34°."""
    actor, take = world.spawn(model, tier="mid"), world.record()
    actor.look_at((5, 1.6, -4))
    world.run(1)
    take.save(file)
    return actor, read_gltf(file).stage


@pytest.mark.parametrize("version", [0, 1])
def test_look_at_and_first_person_are_kept(tmp_path, validate, version):
    pf.load(looking(tmp_path / "a.vrm", version, "expression"), scale=2).save(
        middle := tmp_path / "b.glb", clips=False
    )
    pf.load(middle).save(out := tmp_path / "c.vrm")
    own, document = extension(validate(out)), document_of(out)
    assert own["lookAt"].pop("offsetFromHeadBone") == pytest.approx((0, 0.22, 0.08), abs=1e-5)
    assert own["lookAt"] == {"type": "expression"} | {
        f"rangeMap{way}": {"inputMaxValue": x, "outputScale": y} for way, (x, y) in RANGES.items()
    }
    meshes = {
        each["type"]: document["meshes"][document["nodes"][each["node"]]["mesh"]]
        for each in own["firstPerson"]["meshAnnotations"]
    }
    assert {
        view: [len(each.get("targets", ())) for each in mesh["primitives"]] for view, mesh in meshes.items()
    } == {
        "thirdPersonOnly": [4],
        "firstPersonOnly": [0],
    }


@pytest.mark.parametrize("version", [0, 1])
def test_eyes_that_are_expressions_use_those_and_others_never_see_a_first_person_mesh(
    tmp_path, world, version
):
    source = looking(tmp_path / "a.vrm", version, "expression")
    actor, stage = glance(world, pf.load(source), take := tmp_path / "take.glb")
    ((node, weights),) = Poser(stage).weights(1.0).items()
    shown = dict(zip(stage.shapes[stage.nodes[node].shape][0].morphs, weights, strict=True))
    assert (shown["lookLeft"], shown.get("lookRight", 0)) == pytest.approx((0.9, 0), abs=0.01)
    assert not any(stage.nodes[track.node].human_bone == "leftEye" for track in stage.animations[0].tracks)
    assert triangles_in(take) == triangles_in(source) - len(read_gltf(source).stage.shapes[2][0].triangles)
    assert np.linalg.norm(actor.gaze.origin - actor.position("head")) == pytest.approx(
        np.hypot(0.11, 0.04), abs=1e-3
    )


def test_eye_bones_turn_by_their_inner_and_outer_ranges(tmp_path, world):
    _, stage = glance(world, pf.load(looking(tmp_path / "a.vrm", 1, "bone", 20)), tmp_path / "take.glb")
    turns = {
        stage.nodes[each.node].human_bone: each.values[-1]
        for each in stage.animations[0].tracks
        if each.drives == "rotation"
    }
    left, right = (
        np.degrees(quaternions.to_rotation_vector(turns[side + "Eye"])[1]) for side in ("left", "right")
    )
    assert (left, right) == pytest.approx((18, 8 * 34.4 / 40), abs=0.1)


@pytest.mark.parametrize("version", [0, 1])
def test_the_thumbnail_is_kept(tmp_path, validate, version):
    Image.new("RGB", (8, 8), "teal").save(tmp_path / "icon.png")

    def change(document, _):
        document.update(images=[{"uri": "icon.png"}] * 2, textures=[{"source": 1}])
        (own,) = document["extensions"].values()
        own["meta"] = own["meta"] | ({"thumbnailImage": 1} if version else {"texture": 0})

    pf.load(avatar(tmp_path / "a.vrm", version=version, change=change)).save(tmp_path / "b.glb", clips=False)
    pf.load(tmp_path / "b.glb").save(out := tmp_path / "c.vrm")
    image = read_gltf(validate(out)).image(extension(out)["meta"]["thumbnailImage"], "")
    assert image.data == (tmp_path / "icon.png").read_bytes()


def test_the_flags_of_expressions_are_kept(tmp_path):
    flags = {"isBinary": True, "overrideBlink": "block", "overrideLookAt": "blend", "overrideMouth": "blend"}

    def change(document, _):
        document["extensions"]["VRMC_vrm"]["expressions"]["preset"]["lookUp"].update(flags)

    pf.load(avatar(tmp_path / "a.vrm", change=change)).save(tmp_path / "b.glb", clips=False)
    pf.load(tmp_path / "b.glb").save(tmp_path / "c.vrm")
    assert extension(tmp_path / "c.vrm")["expressions"]["preset"]["lookUp"].items() >= flags.items()


def hairy(path, collider, **joint):
    def change(document, numbers):
        joints = [
            {"node": numbers[name], "stiffness": 0.1, "hitRadius": 0.02} | joint
            for name in ("hair0", "hair1")
        ]
        document["extensions"]["VRMC_springBone"] = {
            "colliders": [{"node": numbers["head"]} | collider],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [
                {"name": "plait", "joints": joints, "colliderGroups": [0], "center": numbers["root"]}
            ],
        }

    return avatar(path, HAIR, change=change)


def hair_tip(world, model, file):
    """In the head's frame, once it has settled."""
    actor, take = world.spawn(model, tier="mid"), world.record()
    world.run(1)
    take.save(file)
    world.remove(actor)
    stage = read_gltf(file).stage
    matrices = dict(zip((node.name for node in stage.nodes), Poser(stage).matrices(1.0), strict=True))
    return np.linalg.solve(matrices["head"], matrices["hair1"])[:3, 3]


@pytest.mark.parametrize(
    ("shape", "clearance"),
    [
        ({"plane": {"offset": [0, 0, -0.3], "normal": [0, 0, -1]}}, lambda tip: -0.3 - tip[2]),
        (
            {"sphere": {"offset": [0.3, -0.2, -0.2], "radius": 0.2, "inside": True}},
            lambda tip: 0.2 - np.linalg.norm(tip - (0.3, -0.2, -0.2)),
        ),
        (
            {"capsule": {"offset": [0.3, -1, -0.2], "tail": [0.3, 1, -0.2], "radius": 0.2, "inside": True}},
            lambda tip: 0.2 - np.hypot(tip[0] - 0.3, tip[2] + 0.2),
        ),
    ],
)
def test_an_extended_collider_needs_no_plain_shape(tmp_path, world, validate, shape, clearance):
    model = pf.load(
        hairy(tmp_path / "a.vrm", {"extensions": {EXTENDED: {"specVersion": "1.0", "shape": shape}}})
    )
    model.save(out := tmp_path / "b.vrm")
    own, ((kind, solid),) = extension(validate(out), "VRMC_springBone"), shape.items()
    assert own["colliders"][0]["shape"]["sphere"] and EXTENDED in document_of(out)["extensionsUsed"]
    written = own["colliders"][0]["extensions"][EXTENDED]["shape"][kind]
    assert written == {key: pytest.approx(value, abs=1e-5) for key, value in solid.items()}
    assert (
        own["springs"][0]["name"] == "plait"
        and own["springs"][0]["center"] in document_of(out)["scenes"][0]["nodes"]
    )
    for each in (model, pf.load(out)):
        assert not each.warnings
        assert clearance(hair_tip(world, each, tmp_path / "take.glb")) == pytest.approx(0.025, abs=0.01)


def test_colliders_beyond_those_that_springs_meet_are_named_and_saved(tmp_path):
    def multiply(document):
        springs = document["extensions"]["VRMC_springBone"]
        springs["colliders"] *= 300
        springs["colliderGroups"][0]["colliders"] = list(range(300))

    file = hairy(tmp_path / "a.vrm", {"shape": {"sphere": {"radius": 0.1}}})
    model = pf.load(edited(file, file, multiply))
    model.save(tmp_path / "b.vrm")
    assert "first 256" in model.warnings[0]
    assert len(extension(tmp_path / "b.vrm", "VRMC_springBone")["colliders"]) == 300


def test_the_gravity_of_version_0_turns_with_the_model(tmp_path):
    def change(document, numbers):
        group = {"bones": [numbers["hair0"]], "gravityPower": 1, "gravityDir": {"x": 0.6, "y": 0, "z": -0.8}}
        document["extensions"]["VRM"]["secondaryAnimation"] = {"boneGroups": [group]}

    pf.load(avatar(tmp_path / "a.vrm", HAIR, 0, change=change)).save(tmp_path / "b.vrm")
    joint = extension(tmp_path / "b.vrm", "VRMC_springBone")["springs"][0]["joints"][0]
    assert joint["gravityDir"] == pytest.approx((-0.6, 0, -0.8), abs=1e-6)


@pytest.mark.parametrize(
    ("collider", "joint", "words"),
    [
        ({}, {}, "colliders[0], which needs a bone and a shape"),
        ({"shape": {"sphere": {"radius": "wide"}}}, {}, "colliders[0].shape.sphere.radius is left out"),
        ({"shape": {"sphere": {}}}, {"gravityDir": [0, 1]}, "joints[0].gravityDir is left out"),
    ],
)
def test_a_spring_loads_without_what_is_wrong_with_it(tmp_path, collider, joint, words):
    facts = pf.inspect_file(hairy(tmp_path / "a.vrm", collider, **joint))
    assert facts["springs"] == 1 and words in " ".join(facts["warnings"])


@pytest.mark.parametrize(
    "parts",
    [
        {"lookAt": {"type": "telepathy"}},
        {"firstPerson": {"meshAnnotations": [7]}},
        {"expressions": {"custom": {"odd": {"morphTargetBinds": [{"index": 0}]}}}},
        {"expressions": {"custom": {"odd": {"morphTargetBinds": [{"node": 0, "index": 0}]}}}},
        {"expressions": []},
    ],
)
def test_any_other_part_that_is_wrong_gives_a_warning(tmp_path, validate, parts):
    model = pf.load(avatar(tmp_path / "a.vrm", **parts))
    assert len(model.warnings) == 1 and next(iter(parts)) in model.warnings[0]
    model.save(tmp_path / "b.vrm")

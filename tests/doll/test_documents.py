import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from piles import pile
from scipy.spatial.transform import Rotation

import pratfall as pf
from pratfall.formats.jarvig.joints import clamped
from pratfall.formats.jarvig.schema import Transform, wide_joint
from pratfall.formats.jarvig.text import encoded, parsed

CHARACTER, CATALOGUE = "Content/Characters/Base.jarvigcharacter", "Content/Assets/catalog.jarvigassets"
STRANGER = "11111111-1111-4111-8111-111111111111"
REST = Transform(1, (1, 2, 3), tuple(Rotation.from_rotvec((0.3, -1, 0.5)).as_quat()), (1, 1, 1))


@pytest.fixture(scope="module")
def assembled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assembled")
    pf.assemble_doll(pile(folder / "doll.glb", copies=1), "Base", folder / "project")
    return folder / "project"


@pytest.fixture
def project(assembled, tmp_path):
    return shutil.copytree(assembled, tmp_path / "project")


def edit(path, change):
    change(document := json.loads(path.read_text()))
    path.write_text(json.dumps(document))


def test_a_character_and_its_prefab_round_trip_to_the_same_bytes(project):
    before = (project / CHARACTER).read_bytes()
    edit(
        project / CHARACTER, lambda file: file.update(notes=1, character_uuid=file["character_uuid"].upper())
    )
    pf.open_doll(project / CHARACTER).save(project / "Base.jarvigprefab")
    prefab = json.loads((project / "Base.jarvigprefab").read_text())
    assert list(prefab) == ["schema", "format_version", "prefab_uuid", "name", "entities"]
    pf.open_doll(project / "Base.jarvigprefab").save(project / CHARACTER)
    assert (project / CHARACTER).read_bytes() == before


def test_numbers_and_text_are_spelt_as_the_engine_spells_them():
    values = [-0.0, 2.0, float(np.float32(0.1)), 1e-7, np.pi, "é\b\\f", [], {}]
    assert encoded(values).decode().split() == [
        "[",
        "0,",
        "2,",
        "0.1,",
        "0.0000001,",
        "3.141592653589793,",
        '"é\\u0008\\\\f",',
        "[],",
        "{}",
        "]",
    ]
    assert parsed(encoded(values))[5] == values[5]


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1, "a": 2}',
        "[1,]",
        "1 2",
        "NaN",
        "1e999",
        "[" * 70 + "]" * 70,
        r'"\b"',
        r'"\ud83d\ude00"',
        "\ufeff1",
    ],
)
def test_json_that_the_engine_refuses_is_refused(text):
    with pytest.raises(pf.PratfallError):
        parsed(text.encode())


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda file, parts: file.update(collision={}), "collision"),
        (lambda file, parts: file.update(collision=False), "collision"),
        (lambda file, parts: file.pop("animation_set"), "animation_set"),
        (lambda file, parts: file.update(limits="measured"), "limits"),
        (lambda file, parts: file.update(format_version=2), "format_version is 2"),
        (lambda file, parts: file.update(schema="jarvig.prefab"), "schema"),
        (lambda file, parts: file.update(entities=[]), "entities"),
        (lambda file, parts: parts[1].update(parent_uuid=parts[1]["uuid"]), "loop"),
        (lambda file, parts: parts[0].update(parent_uuid=parts[5]["uuid"]), "loop"),
        (lambda file, parts: parts[5].update(parent_uuid=STRANGER), "is missing"),
        (lambda file, parts: parts[5].update(parent_uuid=None), "one root"),
        (lambda file, parts: parts[-1].update(uuid=parts[-2]["uuid"].upper()), "repeated"),
        (
            lambda file, parts: parts[5].update(uuid="00000000-0000-0000-0000-000000000000"),
            r"entities\[5\].uuid",
        ),
        (lambda file, parts: parts[5]["components"].pop(), "one Joint"),
        (lambda file, parts: parts[5]["components"].append({"type": "Light", "version": 1}), "Light"),
        (
            lambda file, parts: parts[5]["components"].append({"type": "WorldSettings", "version": 1}),
            "no WorldSettings",
        ),
        (lambda file, parts: parts[5]["components"][2].update(kind="ball"), "kind"),
        (lambda file, parts: parts[5]["components"][2].update(linear_min_m=2), "linear minimum"),
        (lambda file, parts: parts[5]["components"][2].update(axis=[0, 0, 0]), "axis"),
        (lambda file, parts: parts[5]["components"][1]["mesh"].update(id=STRANGER), "is not in"),
    ],
)
def test_a_wrong_character_is_named_with_its_fault(project, change, complaint):
    edit(project / CHARACTER, lambda file: change(file, file["entities"]))
    with pytest.raises(pf.PratfallError, match=f"Base.jarvigcharacter.*{complaint}"):
        pf.load(project / CHARACTER)


@pytest.mark.parametrize(
    "source",
    ["../part.glb", "/part.glb", "C:/part.glb", "Content\\part.glb", "Content/./part.glb", "link.glb"],
)
def test_a_path_that_leaves_the_project_is_refused(project, source):
    (project / "link.glb").symlink_to(
        shutil.copy(next(project.rglob("00-*.glb")), project.parent / "part.glb")
    )
    edit(project / CATALOGUE, lambda file: file["assets"][0].update(source=source))
    with pytest.raises(pf.PratfallError, match="the project"):
        pf.load(project / CHARACTER)


def test_placing_moves_only_the_root_and_gives_new_ids(project):
    doll = pf.open_doll(project / CHARACTER)
    placed = doll.placed((1, 0, -2))
    assert np.allclose(np.subtract(placed.parts[0].translation, doll.parts[0].translation), (1, 0, -2))
    assert [part[2:] for part in placed.parts[1:]] == [part[2:] for part in doll.parts[1:]]
    assert not {part.uuid for part in placed.parts} & {part.uuid for part in doll.parts}
    assert doll.placed((0, 0, 0), keep_ids=True) == doll


def test_a_level_holds_a_start_and_no_body_and_keeps_what_else_it_had(project):
    level = project / "Content/Levels/Base.jarviglevel"
    pf.place_doll(project / CHARACTER, level)
    sun = {
        "uuid": STRANGER,
        "name": "Sun",
        "components": [{"type": "DirectionalLight", "version": 1, "lux": 9}],
    }
    edit(level, lambda file: file["entities"].append(sun))
    pf.place_doll(project / CHARACTER, level, at=(4, 0, 0), facing=1)
    document = json.loads(level.read_text())
    assert (document["format_version"], document["entities"][2:]) == (5, [sun])
    assert pf.inspect_file(level)["starts"] == [
        {"player": "Content/Players/Base.jarvigplayer", "at": [4, 0, 0]}
    ]
    bound, placed = (pf.open_doll(path).parts[0] for path in (project / CHARACTER, level))
    assert np.allclose(np.subtract(placed.translation, bound.translation), (4, 0, 0))
    assert np.allclose(
        (Rotation.from_quat(placed.rotation) * Rotation.from_quat(bound.rotation).inv()).as_rotvec(),
        (0, 1, 0),
    )
    edit(project / "Content/Players/Base.jarvigplayer", lambda file: file.update(character=""))
    with pytest.raises(pf.PratfallError, match="names no character"):
        pf.open_doll(level)
    edit(level, lambda file: file.update(format_version=4))
    with pytest.raises(pf.PratfallError, match="format_version of 5"):
        pf.open_doll(level)


@given(st.sampled_from(["Fixed", "Hinge", "Ball", "Universal", "Prismatic"]), st.integers(0, 9999))
def test_a_pose_is_clamped_by_its_joints_kind_and_then_stays(kind, seed):
    ranges = {
        f"{name}_{end}_rad": value
        for name in ("hinge", "twist", "primary", "secondary")
        for end, value in (("min", -0.2), ("max", 0.6))
    }
    joint = replace(
        wide_joint(kind, REST),
        swing_rad=0.5,
        axis=(0, 2, 0),
        secondary_axis=(1, 1, 0),
        linear_max_m=0.1,
        **ranges,
    )
    asked = Transform(
        1,
        tuple(np.random.default_rng(seed).normal(2, 1, 3)),
        tuple(Rotation.random(None, seed).as_quat()),
        (1, 1, 1),
    )
    once = clamped(asked, joint)
    turn, slide = (
        Rotation.from_quat(REST.rotation).inv() * Rotation.from_quat(once.rotation),
        np.subtract(once.translation, REST.translation),
    )
    assert np.allclose(slide, (0, np.clip(asked.translation[1] - 2, -1, 0.1) * (kind == "Prismatic"), 0))
    about_y, about_x, about_z = turn.as_euler("YXZ")
    if kind == "Ball":
        assert np.arccos(turn.apply((0, 1, 0))[1]) < 0.5 + 1e-9
        assert -0.2 - 1e-9 < 2 * np.arctan(turn.as_quat()[1] / turn.as_quat()[3]) < 0.6 + 1e-9
    else:
        free = [kind in ("Hinge", "Universal"), kind == "Universal", False]
        assert np.allclose(
            [about_y, about_x, about_z], np.clip([about_y, about_x, about_z], -0.2, 0.6) * free
        )
    assert np.allclose(clamped(once, joint).rotation, once.rotation)


@pytest.mark.parametrize(
    ("kind", "angles"), [("Hinge", (0.4, 0, 0)), ("Universal", (2, -2, 0)), ("Ball", (1, 1, -1))]
)
def test_a_pose_within_its_limits_is_kept(kind, angles):
    turn = Rotation.from_quat(REST.rotation) * Rotation.from_euler("YXZ", angles)
    kept = clamped(replace(REST, rotation=tuple(turn.as_quat())), wide_joint(kind, REST))
    assert Rotation.from_quat(kept.rotation).approx_equal(turn)


def test_a_chain_of_built_in_solids_is_a_limp_ragdoll_whose_scale_is_not_inherited(project, world):
    def chain(file):
        entities = file["entities"] = file["entities"][:4]
        for place, entity in enumerate(entities):
            pose, renderer, joint = entity["components"]
            entity["parent_uuid"], step = entities[place - 1]["uuid"] if place else None, [0, 0.3, 0]
            pose.update(translation=step, rotation=[0, 0, 0, 1], scale=[1, 2, 1])
            joint.update(rest_translation=step, rest_rotation=[0, 0, 0, 1])
            renderer["mesh"] = {"scheme": "jarvig.builtin", "name": "cube", "size_m": 0.15}

    edit(project / CHARACTER, chain)
    actor = world.spawn(tower := pf.load(project / CHARACTER))
    assert (tower.height, len(tower.ragdoll.bodies)) == (pytest.approx(1.2), 4)
    actor.push((10, 0, 0), tower.bones[-1])
    world.run(3)
    assert actor.position(tower.bones[-1])[1] < 0.3

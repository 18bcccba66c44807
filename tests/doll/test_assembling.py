import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from makers import vertices
from piles import FULL_SIZE, HOME, balls, pile
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import pratfall as pf
from pratfall.cli import main
from pratfall.doll.boxes import gaps, groups, linked
from pratfall.doll.pieces import split
from pratfall.doll.pile import Part, parts_of
from pratfall.doll.sample import sample_part, sample_rows
from pratfall.formats.gltf.reader import read_gltf
from pratfall.model.mesh import Material
from pratfall.model.scenery import Prop
from pratfall.model.solids import capsule_mesh, prop_mesh


def in_world(project, name="Base"):
    """Each entity's origin and vertices, from the files alone."""
    assets = json.loads((project / "Content/Assets/catalog.jarvigassets").read_text())["assets"]
    sources, frames, found = (
        {each["id"]: project / each["source"] for each in assets},
        {None: (0, Rotation.identity())},
        {},
    )
    for entity in json.loads((project / f"Content/Characters/{name}.jarvigcharacter").read_text())[
        "entities"
    ]:
        (pose, renderer, _), (start, above) = entity["components"], frames[entity["parent_uuid"]]
        origin, turn = frames[entity["uuid"]] = (
            start + above.apply(pose["translation"]),
            above * Rotation.from_quat(pose["rotation"]),
        )
        found[entity["name"]] = (
            origin,
            origin + turn.apply(vertices(sources[renderer["mesh"]["id"]]) * pose["scale"]),
        )
    return found


def parents_of(report):
    parts = pf.open_doll(report["character"]).parts
    return {part.name.replace(".001", ""): parts[part.parent].name.replace(".001", "") for part in parts[1:]}


def files_of(project):
    return {path.relative_to(project): path.read_bytes() for path in project.rglob("*.*")}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return pile(tmp_path_factory.mktemp("pile") / "doll.glb")


@pytest.mark.parametrize("tree", ["contact", "anatomical"])
def test_the_look_alike_gives_66_parts_on_their_balls_with_no_vertex_moved(tmp_path, tree):
    report = pf.assemble_doll(source := pile(tmp_path / "doll.glb", FULL_SIZE), "Base", tmp_path, tree=tree)
    assert (report["meshes"], report["parts"], report["outliers"]) == (35, 66, 70)
    assert 140_000 < report["triangles"] < 165_000 and report["outline_triangles"] == 3 * report["triangles"]
    found = in_world(tmp_path)
    assert len(balls()) == 65
    assert max(np.linalg.norm(found[name][0] - centre) for name, centre in balls().items()) < 0.002
    parts = parts_of(read_gltf(source).stage, lambda mesh: mesh.material.name == "check")
    before = np.concatenate([part.meshes[0].positions for part in parts if part.name.endswith("001")])
    after = np.concatenate([points for _, points in found.values()])
    assert max(cKDTree(a).query(b)[0].max() for a, b in ((before, after), (after, before))) < 1e-4


@pytest.mark.parametrize("options", [{}, {"tree": "anatomical"}, {"pivots": "nodes"}])
def test_any_node_order_gives_the_same_bytes(tmp_path, options):
    for order in range(3):
        pf.assemble_doll(pile(tmp_path / "doll.glb", order=order), "Base", tmp_path / str(order), **options)
    assert files_of(tmp_path / "0") == files_of(tmp_path / "1") == files_of(tmp_path / "2")


def test_the_document_has_a_fixed_root_and_wide_balls_and_plain_part_files(small, tmp_path, validate):
    report = pf.assemble_doll(small, "Base", tmp_path, body_code=0xAB)
    document = json.loads(text := Path(report["character"]).read_text())
    assert list(document)[:7] == [
        "schema",
        "format_version",
        "character_uuid",
        "name",
        "limits",
        "collision",
        "animation_set",
    ]
    assert text.endswith("}\n") and not re.search(r"(?m)(\de-\d+|\.0|-0),?$", text)
    root, *rest = document["entities"]
    assert (root["name"], root["components"][2]["kind"], root["parent_uuid"]) == ("Base", "Fixed", None)
    assert np.allclose(root["components"][0]["translation"], HOME + np.array([0, 0.963, 0]), atol=0.005)
    for entity in rest:
        joint = entity["components"][2]
        assert (joint["kind"], joint["axis"], joint["secondary_axis"], joint["swing_rad"]) == (
            "Ball",
            [0, 1, 0],
            [1, 0, 0],
            np.pi,
        )
        assert entity["uuid"].startswith("33333333-3333-4333-8333-33333333ab")
    part = read_gltf(validate(next(tmp_path.rglob("*.glb")))).document
    ((primitive,),) = (mesh.primitives for mesh in part.meshes)
    assert set(primitive.attributes) == {"POSITION", "NORMAL", "TEXCOORD_0"}
    assert (part.accessors[primitive.indices].component_type, part.materials[0]["name"]) == (5125, "check")


def test_the_older_rule_keeps_whole_meshes_on_their_nodes_and_hangs_the_elbow_on_the_hip(small, tmp_path):
    report = pf.assemble_doll(small, "Base", tmp_path, pivots="nodes")
    assert (report["parts"], parents_of(report)["foreArm"]) == (35, "Base")
    found = in_world(tmp_path)
    for part in parts_of(read_gltf(small).stage, lambda mesh: mesh.material.name == "check"):
        if part.name in found:
            assert np.allclose(found[part.name][0], part.matrix[:3, 3], atol=1e-6)
            assert cKDTree(part.meshes[0].positions).query(found[part.name][1])[0].max() < 1e-4


def test_the_anatomical_tree_is_a_skeleton_whose_knees_and_elbows_bend_one_way(small, tmp_path):
    report = pf.assemble_doll(small, "Base", tmp_path, tree="anatomical")
    parents = parents_of(report)
    for line in (
        "chest clavicleKnot.L shoulder.L upperArm.L elbow.L foreArm.L forearmKnot.L palm.L",
        "palm.L indexKnot.L indexRoot.L inderMid.L indexTip.L",
        "palm.R thunbKnot.R thumbRoot.R thumbMid.R thumbTip.R",
        "Base tight.R knee.R calf.R foot.R",
        "Base waist chest head",
    ):
        assert [parents[name] for name in line.split()[1:]] == line.split()[:-1]
    doll, rest = pf.open_doll(report["character"]), in_world(tmp_path)
    for joint, end, ahead in (("calf.001.L", "foot.001.L", 1), ("foreArm.001.R", "palm.001.R", -1)):
        moves = []
        for turn in Rotation.random(10, 0).as_quat():
            doll.posed(joint, rotation=turn).save(report["character"])
            moves.append((in_world(tmp_path)[end][0] - rest[end][0])[2] * ahead)
        assert min(moves) > -0.03 and max(moves) > 0.1


def test_nameless_parts_get_the_same_limbs_from_their_shapes(tmp_path):
    names = {}
    source = pile(
        tmp_path / "doll.glb", naming=lambda name: names.setdefault(name, f"Object{len(names) * 37 % 105}x")
    )
    parents = parents_of(pf.assemble_doll(source, "Base", tmp_path, tree="anatomical"))
    for child, parent in (
        ("elbow", "upperArm"),
        ("foreArm", "elbow"),
        ("calf", "knee"),
        ("foot", "calf"),
        ("ringTip", "ringMid"),
    ):
        assert parents[names[child + ".001"] + ".L"] == names[parent + ".001"] + ".L"


def test_a_piece_with_no_ball_turns_about_its_parents_or_else_its_own_middle(tmp_path):
    rows = [
        (name, {k: v for k, v in row.items() if k != "ball" or name not in ("palm", "calf")})
        for name, row in sample_rows()
    ]
    pf.assemble_doll(pile(tmp_path / "doll.glb", rows=rows), "Base", tmp_path, pivots="balls")
    origin, points = in_world(tmp_path)["calf.001.L"]
    assert np.allclose(origin, (points.min(0) + points.max(0)) / 2, atol=1e-4)
    pf.assemble_doll(tmp_path / "doll.glb", "Base", tmp_path, tree="anatomical")
    for name, knot in (("calf.001.L", "knee.001.L"), ("palm.001.R", "forearmKnot.001.R")):
        assert np.allclose(in_world(tmp_path)[name][0], balls()[knot], atol=1e-4)


def test_a_ball_cut_by_seams_is_found_and_a_cube_a_drum_or_a_pill_is_not():
    def found(mesh):
        return np.concatenate(
            [piece.balls for piece in split(Part("a", (mesh,), np.eye(4), np.array([0, 0, 0, 1.0])))]
        )

    (ball,) = sample_part("a", {"ball": [0, 1, 0.5, 0.02]}, 12)
    corners = ball.triangles.ravel()
    shattered = replace(
        ball,
        positions=ball.positions[corners],
        normals=ball.normals[corners],
        triangles=np.arange(len(corners)).reshape(-1, 3),
    )
    assert np.allclose(found(shattered), [[0, 1, 0.5, 0.02]], atol=1e-5)
    assert not len(found(prop_mesh(Prop("box", (0, 0, 0), (0.02, 0.02, 0.02)))))
    assert not len(found(prop_mesh(Prop("wheel", (0, 0, 0), (0.03, 0.03, 0.03)))))
    assert not len(found(capsule_mesh((0, 0, 0), (0, 0.03, 0), 0.01, Material(), 12)))


@given(st.integers(0, 10_000), st.integers(1, 700))
def test_boxes_are_grouped_as_by_trying_every_pair(seed, count):
    random = np.random.default_rng(seed)
    lows = random.uniform(0, 1, (count, 3)) * random.uniform(0.1, 3, 3)
    boxes = np.stack([lows, lows + random.exponential(0.03, (count, 3))], 1)
    ours, theirs = (
        groups(boxes, 0.02),
        linked(count, np.argwhere((gaps(boxes[:, None], boxes) <= 0.02).all(-1))),
    )
    assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


def test_when_nothing_stands_the_message_gives_the_flags_that_admit_each_cluster(tmp_path, capsys):
    source = pile(tmp_path / "doll.glb", copies=2, pose=np.diag([1.5, 0.8, 1, 1]))
    command = ["doll", "assemble", str(source), "--name", "Base", "--out", str(tmp_path / "out"), "--json"]
    with pytest.raises(SystemExit, match="1"):
        main(command)
    _, standing, lying, _ = capsys.readouterr().err.splitlines()
    assert (
        "35 meshes" in standing
        and "width" in standing
        and "--max-depth" in lying
        and not (tmp_path / "out").exists()
    )
    with pytest.raises(SystemExit, match="0"):
        main(command + shlex.split(" ".join(re.findall(r"\((--.*?)\)", standing))))
    assert json.loads(capsys.readouterr().out)["parts"] == 66


def test_a_second_doll_joins_the_catalogue_and_a_new_assembly_replaces_only_its_own(small, tmp_path):
    pf.assemble_doll(small, "Base", tmp_path)
    pf.assemble_doll(small, "Zoë 人形", tmp_path)
    pf.assemble_doll(small, "Base", tmp_path, pivots="nodes")
    assets = pf.inspect_file(tmp_path / "Content/Assets/catalog.jarvigassets")["assets"]
    assert len(assets) == len(list(tmp_path.rglob("*.glb"))) == 66 + 35
    assert pf.load(tmp_path / "Content/Characters/Zoë 人形.jarvigcharacter").name == "Zoë 人形"


def test_the_bind_pose_report_reads_back(small, tmp_path):
    report = pf.inspect_file(pf.assemble_doll(small, "Base", tmp_path)["report"])
    assert (len(report["parts"]), len(report["outliers"]), report["symmetry_max_m"]) == (66, 70, "0.000000")
    root = report["parts"][0]
    assert (root["source_name"], root["entity"], root["source_parent"], root["joint_parent"]) == (
        "hip.001",
        "Base",
        "RootNode",
        "(none)",
    )
    assert "height=1.6" in report["bounds_m"]


@pytest.mark.parametrize(
    "options",
    [
        {"name": "../x"},
        {"name": ""},
        {"tree": "bush"},
        {"material": 7},
        {"max_width": np.nan},
        {"body_code": 256},
        {"contact_gap": -1},
    ],
)
def test_wrong_options_are_refused_and_write_nothing(small, tmp_path, options):
    with pytest.raises(pf.PratfallError):
        pf.assemble_doll(small, **{"name": "Base", "out": tmp_path} | options)
    assert not files_of(tmp_path)

import json
import subprocess
import sys

import numpy as np
import pytest
from makers import vertices

import pratfall as pf
from pratfall.loading.reader import read_model

WALKERS = [
    "gltf/CesiumMan/glTF-Binary/CesiumMan.glb",
    "gltf/mannequiny-0.3.0.glb",
    "gltf/derived/Rocketbox_Male_Adult_17.glb",
    "vrm/cool_loops.vrm",
    "vrm/debug_robot.vrm",
    "mmd/Gene.pmx",
    "mmd/Gene.pmd",
]
COUNTS = (
    "vertices",
    "triangles",
    "bones",
    "morphs",
    "animations",
    "materials",
    "ik",
    "rigid_bodies",
    "joints",
)
KEYS = (
    "bone_keys",
    "bone_tracks",
    "morph_keys",
    "morph_tracks",
    "camera_keys",
    "light_keys",
    "property_keys",
)


@pytest.fixture(scope="module")
def models(shared):
    return shared / "data" / "models"


def test_every_file_has_the_counts_and_bounds_that_other_readers_find(models):
    files = json.loads((models / "expected.json").read_text())["files"]
    for name, expected in files.items():
        found = pf.inspect_file(models / name)
        for key in expected.keys() & {*COUNTS, *KEYS, "append_bones", "soft_bodies", "body_modes"}:
            assert (len(found[key]) if isinstance(found[key], list) else found[key]) == expected[key], (
                name,
                key,
            )
        if box := expected.get("node_pose_bounds") or expected.get("file_bounds"):
            is_mmd = "file_bounds" in expected
            points = (
                read_model(models / name).tables["vertices"]["position"]
                if is_mmd
                else vertices(models / name)
            )
            assert np.allclose([points.min(0), points.max(0)], [box["min"], box["max"]], atol=2e-3), name
        if vrm := expected.get("vrm") or expected.get("vrma"):
            assert len(read_model(models / name).skeleton.humanoid) == vrm["human_bones"], name
    assert len(files) > 45


def test_every_model_loads_and_can_be_dropped_and_saved(models, tmp_path, validate):
    for path in sorted(
        path for path in models.rglob("*.*") if path.suffix in (".glb", ".gltf", ".vrm", ".pmx")
    ):
        with pf.World() as world:
            actor, take = world.spawn(pf.load(path), (0, 0.3, 0)), world.record()
            world.run(0.5)
            assert np.abs(actor.position()).max() < 20, path
        take.save(tmp_path / f"{path.stem}.glb")
        validate(tmp_path / f"{path.stem}.glb")


@pytest.mark.parametrize("name", WALKERS)
def test_a_model_walks_recovers_falls_and_gets_up_with_no_configuration(
    models, shared, name, tmp_path, validate
):
    with pf.World() as world:
        actor, take = world.spawn(character := pf.load(models / name)), world.record()
        actor.move((0, 0, 1.1))
        world.run(4)
        assert actor.position()[2] > 2.2
        assert not world.events
        actor.push((0.8 * character.ragdoll.mass, 0, 0))
        world.run(4)
        assert "fell" not in [event.kind for event in world.events]
        actor.push((5.5 * character.ragdoll.mass, 0, 0))
        world.run(13)
        story = [event.kind for event in world.events if event.kind in ("fell", "got_up")]
        assert story == ["fell", "got_up"]
    take.save(path := tmp_path / "take.glb")
    command = [sys.executable, shared / "tools" / "judge_take.py", validate(path)]
    judged = subprocess.run(command, capture_output=True, text=True, check=False)
    assert judged.returncode == 0, judged.stdout


@pytest.mark.parametrize(("name", "stout"), [("vrm/debug_robot.vrm", True), ("mmd/Gene.pmx", False)])
def test_only_arms_too_stout_to_fold_pass_through_the_trunk(models, name, stout):
    ragdoll = pf.load(models / name).ragdoll
    passing = {tuple(ragdoll.bodies[each].name for each in pair) for pair in ragdoll.overlapping}
    assert (("hips", "leftHand") in passing) == (("upperChest", "rightHand") in passing) == stout


def test_hair_and_skirt_never_move_the_body_and_come_to_rest_unstretched(models):
    hybrid, bare = (pf.load(models / "mmd/Gene.pmx", physics=mode) for mode in ("hybrid", "profile"))
    parents, tracks = hybrid._figure.skeleton.parents, []
    hair = [body.bone for body in hybrid._figure.dynamics.bodies.bodies if body.write_back != "none"]
    for character in (bare, hybrid):
        with pf.World() as world:
            actor = world.spawn(character)
            actor.move((0, 0, 1.2))
            for tick in range(300):
                if tick == 150:
                    actor.push((4 * character.ragdoll.mass, 0, 0))
                world.step()
                tracks.append([actor.position(bone) for bone in ("hips", "head", "leftHand", "rightFoot")])
            actor.go_limp()
            world.run(9)  # a pendant can swing for 8 s
            before = np.array([actor.position(bone) for bone in character.bones])
            world.run(0.5)
            after = np.array([actor.position(bone) for bone in character.bones])
    assert np.abs(np.subtract(tracks[:300], tracks[300:])).max() < 1e-3
    assert len(hair) > 50
    assert np.abs(after - before).max() < 1e-3
    rest = np.linalg.norm(hybrid._figure.skeleton.translations[hair], axis=1)
    assert np.allclose(np.linalg.norm(after[hair] - after[parents[hair]], axis=1), rest, atol=1e-4)


def test_a_fox_is_a_limp_ragdoll_that_falls_over_and_sleeps(models, world):
    fox = pf.load(models / "gltf/Fox/glTF-Binary/Fox.glb")
    actor = world.spawn(fox, (0, 0.5, 0))
    actor.push((fox.ragdoll.mass, 0, 0))
    world.run(8)
    assert (actor.state, actor.asleep) == ("limp", True)
    assert len(fox.ragdoll.bodies) > 10
    assert 0 < max(actor.position(bone)[1] for bone in fox.bones if "Head" in bone) < 0.4 * fox.height
    with pytest.raises(pf.PratfallError, match="no humanoid"):
        actor.move((0, 0, 1))


@pytest.mark.parametrize(
    "name",
    ["glTF-Draco/CesiumMan.gltf", "../derived/CesiumMan-meshopt.glb", "../derived/CesiumMan-quantized.glb"],
)
def test_a_compressed_model_is_the_same_character(models, name):
    folder = models / "gltf" / "CesiumMan"
    plain, packed = pf.load(folder / "glTF/CesiumMan.gltf"), pf.load((folder / name).resolve())
    assert packed.height == pytest.approx(plain.height, abs=2e-3)
    assert np.allclose(*(each._figure.skeleton.rest_positions()[:22] for each in (plain, packed)), atol=5e-3)

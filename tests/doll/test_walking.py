import subprocess
import sys

import numpy as np
import pytest
from makers import places
from piles import pile

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf


def tell_story(character, path):
    with pf.World() as world:
        actor, take = world.spawn(character), world.record()
        actor.move((0, 0, 1.1))
        world.run(4)
        assert actor.position()[2] > 3 and not world.events
        actor.push((3.5 * character.ragdoll.mass, 0, 0))
        world.run(12)
        assert [event.kind for event in world.events if event.kind in ("fell", "got_up")] == [
            "fell",
            "got_up",
        ]
    take.save(path)
    return path


@pytest.mark.parametrize("source", ["pile", "balls", "nodes", "robot"])
def test_a_doll_walks_falls_and_gets_up(request, tmp_path, validate, source):
    path = pile(tmp_path / "doll.glb")
    if source == "robot":
        path = request.getfixturevalue("shared") / "data/models/rigid/ragdoll-robot.glb"
    elif source != "pile":
        path = pf.assemble_doll(path, "Base", tmp_path, pivots=source)["character"]
    validate(tell_story(pf.load(path), tmp_path / "take.glb"))


@pytest.mark.parametrize("robot", [False, True])
def test_the_outside_judge_agrees(shared, tmp_path, robot):
    doll = pf.load(shared / "data/models/rigid/ragdoll-robot.glb" if robot else pile(tmp_path / "doll.glb"))
    command = [sys.executable, shared / "tools" / "judge_take.py", tell_story(doll, tmp_path / "take.glb")]
    judged = subprocess.run(command, capture_output=True, text=True, check=False)
    assert judged.returncode == 0, judged.stdout


@pytest.mark.parametrize("turn", [0, 1, 2])
@pytest.mark.parametrize("size", [1, 100, 0.2])
def test_a_pile_of_any_size_and_facing_loads_as_the_same_doll_with_no_outline(tmp_path, turn, size):
    pose = np.eye(4)
    pose[:3, :3] = size * np.linalg.matrix_power([[0, 0, 1], [0, 1, 0], [-1, 0, 0]], turn)
    doll = pf.load(pile(tmp_path / "doll.glb", copies=1, pose=pose), scale=1 / size)
    doll.save(tmp_path / "rest.glb")
    rest = places(tmp_path / "rest.glb", None)
    assert doll.height == pytest.approx(1.619, abs=0.005)
    assert np.allclose(rest["leftUpperArm"], (0.152, 1.318, -0.004), atol=0.005)
    assert rest["leftIndexDistal"][2] > rest["leftLittleDistal"][2]
    assert [mesh.material.name for mesh in doll._figure.meshes] == ["check"]


def test_a_pile_can_still_be_merged_into_one_mesh(tmp_path):
    path = pile(tmp_path / "doll.glb", copies=1)
    merged = pf.load(path, loose_parts="merge")
    merged.save(tmp_path / "one.glb")
    (primitives,) = read_gltf(tmp_path / "one.glb").stage.shapes
    assert sum(len(each.triangles) for each in primitives) == pf.inspect_file(path)["triangles"]
    assert len(merged.ragdoll.bodies) == len(merged.bones) == 1

import json

import numpy as np
import pytest
from makers import rigged

import pratfall as pf
from pratfall.cli import main
from pratfall.formats.gltf.container import unpack
from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths import quaternions


def district_in(path):
    """Its description, and each outfit's texture as (loop, frame, joint, 3, 4)."""
    text, binary = unpack(path.read_bytes())
    document = json.loads(bytes(text))
    district, textures = document["scenes"][0]["extras"]["district"], []
    for outfit in district["outfits"]:
        accessor = document["accessors"][outfit["matrices"]]
        start = document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        texels = np.frombuffer(binary, "<f4", accessor["count"] * 4, start)
        textures.append(texels.reshape(len(district["speeds"]), district["frames"], -1, 3, 4))
    return district, textures


def test_the_textures_and_a_snapshot_pose_a_far_actor_as_the_world_does(world, cast, tmp_path, validate):
    outfits = [*cast[:2], pf.load(rigged(tmp_path / "hero.glb"))]
    pf.save_district(outfits, path := tmp_path / "district.glb")
    district, textures = district_in(validate(path))
    assert district["version"] == 1
    assert [each["look"] for each in district["outfits"]] == [cast[0].look.hash, cast[1].look.hash, None]
    crowd = world.spawn_crowd(outfits, [(0, 0, 0), (5, 0, 0), (10, 0, 0)], tier="far")
    crowd.move([(1, 0, 0), (0, 0, -1.5), (2, 0, 2)])
    world.run(3.3)
    snapshot = world.snapshot()
    for actor, joints, root, (gait, phase, _), texture in zip(
        crowd, crowd.joints(), snapshot.roots, snapshot.loops, textures, strict=True
    ):
        (loop, faster), (frame, later) = divmod(gait, 1), divmod(phase * district["frames"], 1)
        corners = texture[int(loop) : int(loop) + 2][:, [int(frame), (int(frame) + 1) % district["frames"]]]
        matrices = np.einsum("l,f,lfjab->jab", [1 - faster, faster], [1 - later, later], corners)
        skeleton = actor.character._figure.skeleton
        rest = skeleton.rest_positions()[[skeleton.humanoid[bone] for bone in crowd.bones]]
        posed = np.einsum("jab,jb->ja", matrices[..., :3], rest) + matrices[..., 3]
        assert np.abs(quaternions.rotate(root[3:], posed) + root[:3] - joints).max() < 0.035
    stage = read_gltf(path).stage
    assert len(stage.animations) == len(district["speeds"])
    assert [len(shape[0].triangles) for shape in stage.shapes[:2]] == [
        len(each._figure.lods()[2][0].triangles) for each in cast[:2]
    ]


def test_the_command_bakes_the_first_of_people(cast, tmp_path):
    with pytest.raises(SystemExit, match="0"):
        main(["district", "--out", str(path := tmp_path / "district.glb"), "--count", "2", "--seed", "3"])
    assert [each["look"] for each in district_in(path)[0]["outfits"]] == [each.look.hash for each in cast[:2]]


def test_a_take_draws_each_at_the_finest_tier_that_they_reached(world, man, tmp_path, validate):
    world.set_viewers([(0, 1, 0)])
    world.spawn_crowd([man], [(x, 0, 0) for x in (0, 20, 90, 95)]).move((0, 0, 1))
    take = world.record()
    world.run(0.5)
    take.save(path := tmp_path / "take.glb")
    stage = read_gltf(validate(path)).stage
    shapes = [[node.shape for node in stage.nodes if node.skin == skin] for skin in range(4)]
    counts = [sum(len(mesh.triangles) for shape in own for mesh in stage.shapes[shape]) for own in shapes]
    assert counts[0] > counts[1] > counts[2] and shapes[2] == shapes[3]


@pytest.mark.parametrize("characters", [[], ["ada"], "people"])
def test_a_district_needs_characters(characters, tmp_path):
    with pytest.raises(pf.PratfallError, match="characters"):
        pf.save_district(characters, tmp_path / "district.glb")

import numpy as np
import pytest

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf
from pratfall.model.poser import Poser


def test_a_saved_take_has_the_bones_where_the_world_had_them(world, cast, tmp_path):
    actor, take = world.spawn(cast[0], (1, 0, 2)), world.record()
    actor.push((200, 0, 0))
    expected = {}
    for _ in range(4):
        world.run(0.3)
        expected[world.time] = {bone: actor.position(bone) for bone in ("hips", "head", "leftIndexDistal")}
    world.close()
    take.save(tmp_path / "fall.glb")
    stage = read_gltf(tmp_path / "fall.glb").stage
    nodes = {node.human_bone: index for index, node in enumerate(stage.nodes)}
    for time, bones in expected.items():
        for bone, place in bones.items():
            assert Poser(stage).matrices(time)[nodes[bone], :3, 3] == pytest.approx(place, abs=1e-4)
    assert np.diff(stage.animations[0].tracks[0].times) == pytest.approx(1 / 60, abs=1e-5)


def test_actors_may_come_and_go_and_a_stopped_take_grows_no_more(world, man, tmp_path):
    take, early = world.record(), world.spawn(man, name="early")
    world.run(0.5)
    world.spawn(man, (2, 0, 0), name="late")
    world.run(0.5)
    world.remove(early)
    world.run(0.5)
    take.stop()
    world.run(1)
    take.save(tmp_path / "take.glb")
    facts = pf.inspect_file(tmp_path / "take.glb")
    assert facts["duration"] == take.duration == 1.5
    spans = {actor["name"]: (actor["start"], actor["end"]) for actor in facts["actors"]}
    assert spans == {"early": pytest.approx((0, 1), abs=0.01), "late": pytest.approx((0.5, 1.5), abs=0.01)}


def test_a_failed_save_leaves_the_old_file(world, man, tmp_path):
    world.spawn(man)
    (tmp_path / "take.fbx").write_text("mine")
    with pytest.raises(pf.PratfallError, match=r"Valid: \.glb"):
        world.record().save(tmp_path / "take.fbx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

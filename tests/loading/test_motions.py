import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from makers import glb, mmd_bone, places, pmx, rigged, saved, skinned, strand, vertices, vmd
from scipy.spatial.transform import Rotation

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf

NO_TURN = NO_SHIFT = (0, 0, 0)
WAVE = vmd(
    [
        ("右腕", 0, NO_SHIFT, NO_TURN),
        ("右腕", 15, NO_SHIFT, (0, 0, -1.7)),
        ("右腕", 60, NO_SHIFT, (0, 0, -1.7)),
    ],
    [("あ", 0, 1)],
)
SQUAT = [("センター", 0, NO_SHIFT, NO_TURN), ("センター", 30, (0, -3, 0), NO_TURN)]


@pytest.mark.parametrize("name", ["gene_26_mortifying", "mei_bye", "mei_greeting", "mei_guts", "mei_wait"])
def test_a_vmd_pose_agrees_with_three_js(shared, tmp_path, name):
    if not (Path(__file__).parents[2] / "node_modules" / "three").is_dir() or not shutil.which("node"):
        pytest.skip("three.js is not installed: it needs npm")
    model, motion = (shared / "data/models/mmd" / each for each in ("Gene.pmx", f"vmd/{name}.vmd"))
    script, times = Path(__file__).with_name("mmd_pose.mjs"), ["0.5", "1", "1.5"]
    theirs, gene = (
        json.loads(subprocess.check_output(["node", script, model, motion, *times])),
        pf.load(model),
    )
    gene.save(tmp_path / "take.glb", motion=pf.load_motion(motion))
    placement = gene._figure.origin.model.placement
    for time, pose in zip(times, theirs, strict=True):
        ours = places(tmp_path / "take.glb", float(time))
        del pose["下半身"]  # we move its pivot to the hips
        errors = [np.linalg.norm(ours[bone] - (placement @ (*at, 1))[:3]) for bone, at in pose.items()]
        assert len(errors) > 200 and np.median(errors) < 1e-4 and max(errors) < 0.006


def test_leg_ik_keeps_the_feet_still_in_a_squat_unless_it_is_switched_off(tmp_path, man):
    drops = []
    for switches in ([], [("左足ＩＫ", 0, False)]):
        man.save(
            tmp_path / "take.glb", motion=pf.load_motion(saved(tmp_path / "m.vmd", vmd(SQUAT, (), switches)))
        )
        start, end = (places(tmp_path / "take.glb", time) for time in (0, 1))
        drops.append([start[bone][1] - end[bone][1] for bone in ("hips", "leftFoot", "rightFoot")])
        assert end["rightLowerLeg"][2] > start["rightLowerLeg"][2] + 0.15
    assert drops[0][0] > 0.2
    assert np.allclose(drops, np.multiply([[1, 0, 0], [1, 1, 0]], drops[0][0]), atol=0.005)


def test_keys_may_be_out_of_order_and_follow_their_curves(tmp_path):
    character = pf.load(
        saved(tmp_path / "m.pmx", pmx([mmd_bone("a", (0, 0, 0)), mmd_bone("b", (0, 10, 0), 0)]))
    )
    halfway = []
    for curve in [(20, 20, 107, 107), (127, 0, 127, 0)]:
        keys = vmd([("b", 30, (10, 0, 0), NO_TURN), ("b", 0, NO_SHIFT, NO_TURN)], curve=curve)
        character.save(tmp_path / "take.glb", motion=pf.load_motion(saved(tmp_path / "m.vmd", keys)))
        halfway.append(places(tmp_path / "take.glb", 0.5)["b"][0] / 0.8)
    assert halfway == pytest.approx([0.5, (1 - 0.5 ** (1 / 3)) ** 3], abs=1e-3)


@pytest.mark.parametrize("weight", [0.5, 0.3])
def test_sdef_keeps_a_bent_joints_girth(tmp_path, weight):
    ring = [(np.cos(turn), 10, np.sin(turn)) for turn in np.arange(6)]
    points = [(at, 0, 1, weight, [(0, 10, 0)] * 3) for at in ring] + [((0, 0, 0), 0, 0, 1)]
    model = pmx(
        [mmd_bone("a", (0, 0, 0)), mmd_bone("b", (0, 10, 0), 0)], points, [(0, 1, 2), (3, 4, 5), (0, 1, 6)]
    )
    motion = pf.load_motion(saved(tmp_path / "m.vmd", vmd([("b", 0, NO_SHIFT, (0, 0, 1.5))])))
    pf.load(saved(tmp_path / "m.pmx", model), scale=0.1).save(tmp_path / "take.glb", motion=motion)
    wanted = Rotation.from_rotvec((0, 0, 1.5 * (1 - weight))).apply(np.subtract(ring, (0, 10, 0))) * (
        0.1,
        0.1,
        -0.1,
    )
    assert np.allclose(vertices(tmp_path / "take.glb", 0)[:6], wanted + np.array([0, 1, 0]), atol=2e-3)


@pytest.mark.parametrize("tier", ["near", "mid"])
@pytest.mark.parametrize("own", [True, False])
def test_any_humanoid_plays_a_motion_in_a_world_and_goes_back_to_standing(tmp_path, world, man, tier, own):
    actor = world.spawn(man if own else pf.load(rigged(tmp_path / "m.glb")), tier=tier)
    actor.play(pf.load_motion(saved(tmp_path / "wave.vmd", WAVE)))
    world.run(1.5)
    assert actor.position("rightHand")[1] > actor.position("head")[1] > actor.position("leftHand")[1]
    assert actor.face["jawOpen"] > 0.3
    world.run(2.5)
    assert [(event.kind, event.time) for event in world.events] == [("finished", pytest.approx(2, abs=0.05))]
    assert actor.position("rightHand")[1] < actor.position("chest")[1]
    assert actor.face["jawOpen"] < 0.05


def test_a_bow_and_a_squat_are_not_taken_for_falls(tmp_path, world, man):
    bow = [
        ("上半身", 0, NO_SHIFT, NO_TURN),
        ("上半身", 45, NO_SHIFT, (-0.9, 0, 0)),
        ("上半身", 90, NO_SHIFT, NO_TURN),
    ]
    actors = [world.spawn(man, (3 * place, 0, 0)) for place in range(2)]
    for actor, keys in zip(actors, (bow, [*SQUAT, ("センター", 90, NO_SHIFT, NO_TURN)]), strict=True):
        actor.play(pf.load_motion(saved(tmp_path / "m.vmd", vmd(keys))))
    world.run(4)
    assert [event.kind for event in world.events] == ["finished"] * 2


def test_a_models_own_animation_is_saved_as_its_file_plays_it(shared, tmp_path):
    for name in (
        "CesiumMan/glTF-Binary/CesiumMan.glb",
        "Fox/glTF-Binary/Fox.glb",
        "RiggedSimple/glTF-Binary/RiggedSimple.glb",
    ):
        character = pf.load(path := shared / "data/models/gltf" / name)
        character.save(tmp_path / "take.glb", motion=next(iter(character.motions.values())))
        placement = character._figure.origin.model.placement
        theirs = vertices(path, 0.5) @ placement[:3, :3].T + placement[:3, 3]
        assert np.abs(vertices(tmp_path / "take.glb", 0.5) - theirs).max() < 2e-3 * character.height, name


def test_a_vrma_moves_bones_and_expressions(shared, tmp_path, validate):
    models = shared / "data" / "models"
    motion = pf.load_motion(models / "vrma/test.vrma")
    pf.load(models / "vrm/cool_loops.vrm").save(tmp_path / "take.glb", motion=motion)
    hands = [places(tmp_path / "take.glb", time)["rightHand"] for time in np.linspace(0, motion.duration, 7)]
    assert np.ptp(hands, axis=0).max() > 0.3
    pf.person(0).save(tmp_path / "take.glb", motion=motion)
    assert "weights" in {
        track.drives for track in read_gltf(validate(tmp_path / "take.glb")).stage.animations[0].tracks
    }


def test_a_motion_that_cannot_be_played_says_why(tmp_path):
    with pytest.raises(pf.PratfallError, match="no animation"):
        pf.load_motion(rigged(tmp_path / "m.glb"))
    with pytest.raises(pf.PratfallError, match="cut short"):
        pf.load_motion(saved(tmp_path / "m.vmd", WAVE[:100]))
    with pytest.raises(pf.PratfallError, match="no humanoid"):
        snake = pf.load(glb(tmp_path / "snake.glb", skinned(strand(4))))
        snake.save(tmp_path / "take.glb", motion=pf.load_motion(saved(tmp_path / "m.vmd", WAVE)))

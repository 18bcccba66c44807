import numpy as np
import pytest

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf
from pratfall.model.poser import Poser, meshes_of

LOOSE = ("rightUpperArm", "leftUpperLeg")


def gap(actor, bone):
    return np.linalg.norm(actor.position(bone) - actor.position("hips"))


@pytest.mark.parametrize(
    ("rule", "bone", "damage"),
    [(False, "leftHand", 50), (True, "leftHand", 1.9), (True, "head", 50), (True, "spine", 50)],
)
def test_only_a_limb_comes_off_and_only_by_the_rule_and_a_strong_hit(man, rule, bone, damage):
    with pf.World(**{"detach_limbs": True} if rule else {}) as world:
        actor = world.spawn(man)
        actor.hit((10, 0, 0), bone, damage=damage)
        world.run(2)
        assert "detached" not in [event.kind for event in world.events] and gap(actor, bone) < 1


def test_a_walker_loses_an_arm_and_walks_on(man):
    with pf.World(assist=0, detach_limbs=True) as world:
        actor = world.spawn(man)
        actor.move((0, 0, 1.1))
        world.run(2)
        actor.hit((6, 0, 0), "leftLowerArm", damage=2)
        world.run(8)
        assert [(e.bone, e.group) for e in world.events if e.kind == "detached"] == [
            ("leftUpperArm", "leftArm")
        ]
        assert actor.state == "moving" and actor.position()[2] > 7
        hand = actor.position("leftHand")
        assert hand[1] < 0.12 and hand[2] < 4
        assert world.overlap(hand, 0.1)[0].group == "leftArm"
        actor.heal()
        actor.move((0, 0, 4))
        world.run(2)
        assert actor.wounds == {"leftArm": 1} and actor.position("leftHand") == pytest.approx(hand, abs=0.03)


def test_the_skin_parts_at_the_cut_and_nothing_stretches(cast, tmp_path):
    with pf.World(detach_limbs=True) as world:
        actor, take = world.spawn(cast[1]), world.record()
        world.run(0.2)
        actor.hit((-12, 0, 0), "rightUpperArm", damage=3)
        actor.hit((45, 10, 0), "leftUpperLeg", damage=3)
        world.run(2)
        assert actor.state in ("falling", "down") and gap(actor, "leftUpperLeg") > 0.5
        foot = actor.position("leftFoot")
        take.save(tmp_path / "take.glb")
    stage = read_gltf(tmp_path / "take.glb").stage
    poser, meshes = (
        Poser(stage),
        [m for node in stage.nodes if node.skin == 0 for m in meshes_of(stage, node)],
    )
    node = next(index for index, node in enumerate(stage.nodes) if node.human_bone == "leftFoot")
    assert poser.matrices(2.2)[node, :3, 3] == pytest.approx(foot, abs=1e-3)
    firsts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
    triangles = np.vstack([mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)])
    before, after = (np.linalg.norm(np.diff(poser.points(t)[triangles], axis=1), axis=-1) for t in (0.1, 2.2))
    roots = [k for k, joint in enumerate(stage.skins[0].joints) if stage.nodes[joint].human_bone in LOOSE]
    on_limb = np.concatenate([(np.isin(m.joints, roots) * m.weights).any(axis=1) for m in meshes])[triangles]
    assert on_limb.any() and (after - before)[on_limb.any(axis=1)].max() < 0.06
    assert (after - before).max() < 0.15  # the cloth under a raised arm

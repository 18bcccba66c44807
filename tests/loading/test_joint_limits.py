"""What a profile says of a joint is what the engine keeps."""

import numpy as np
import pytest
from makers import biped, rigged, saved, strand

import pratfall as pf
from pratfall.maths import quaternions


def widest_swing(character, name):
    """In degrees, under a torque that bends the joint as far as it will go. The body is in free fall."""
    joint = next(joint for joint in character.ragdoll.joints if joint.name == name)
    about, swings = quaternions.normalised(np.cross(joint.axis, (0, 0, 1))), []
    with pf.World(ground=None) as world:
        world.spawn(character).go_limp()
        physics = world._sim.physics
        for _ in range(90):
            world.step()
            above, below = physics.poses[[joint.parent, joint.child], 3:]
            torque = quaternions.rotate(above, about) * (
                1.0 + 1.5 * joint.strength * character.ragdoll.passive
            )
            physics.loads[[joint.parent, joint.child], 3:] = np.outer([-2.5, 2.5], torque)
            middle = quaternions.rotate(quaternions.multiply(above, joint.centre), joint.axis)
            swings.append(np.arccos(np.clip(middle @ quaternions.rotate(below, joint.axis), -1, 1)))
    return np.degrees(max(swings))


@pytest.mark.parametrize("degrees", [60, 100, 120, 150])
@pytest.mark.parametrize(("rows", "bone"), [(biped(drop=0), "leftUpperArm"), (strand(3), "link1")])
def test_a_swing_of_any_width_is_kept(tmp_path, rows, bone, degrees):
    saved(tmp_path / "m.profile.toml", f"self_collision = false\n[limits]\n{bone}.swing_degrees = {degrees}")
    assert widest_swing(pf.load(rigged(tmp_path / "m.glb", rows, str)), bone) == pytest.approx(degrees, abs=4)


def test_a_humanoid_keeps_a_profiles_self_collision(tmp_path):
    saved(tmp_path / "m.profile.toml", "self_collision = false")
    ragdoll = pf.load(rigged(tmp_path / "m.glb")).ragdoll
    assert len(ragdoll.overlapping) + len(ragdoll.joints) == 16 * 15 / 2


@pytest.mark.parametrize("line", ["hips.swing_degrees = 10", "leftLowerLeg.twist_degrees = [10, 20]"])
def test_a_limit_that_no_joint_can_keep_is_a_warning(tmp_path, line):
    saved(tmp_path / "m.profile.toml", f"[limits]\n{line}")
    (warning,) = pf.load(rigged(tmp_path / "m.glb", naming=str)).warnings
    assert line.split(".")[0] in warning and "left out" in warning

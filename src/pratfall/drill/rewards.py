"""How closely a body tracks its motion-matched pose, after DeepMimic (Peng et al., 2018)."""

import math

from pratfall.control.nudging import RANGES
from pratfall.control.sensing import foot_part
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate, turn_between
from pratfall.maths.vectors import UP, Vec, dot, flat, vec
from pratfall.model.humanoid import CHEST, SEGMENT_COUNT
from pratfall.model.policy import ACTION_COUNT
from pratfall.sim.core.state import ActorRow

# Each term is exp(-sharpness × its squared error), and has this share of the reward.
TERMS = {"pose": 0.25, "spin": 0.1, "feet": 0.15, "travel": 0.2, "upright": 0.1, "grip": 0.1, "ease": 0.1}
SHARPNESS = (2.0, 0.02, 10.0, 2.0, 10.0, 3.0, 0.5)


@kernel
def judge(actor: ActorRow, terms: Floats) -> None:
    control, animation, rig = actor.control, actor.animation, actor.rig
    pose = spin = feet = slip = effort = 0.0
    for index in range(SEGMENT_COUNT):
        part = control.parts[index]
        pose += _squared(turn_between(quat(part.local), quat(part.posed)))
        spin += _squared(vec(part.local_spin) - vec(part.posed_spin)) * rig.slowness**2
    for side in range(2):
        foot = animation.feet[side]
        feet += _squared(vec(foot_part(control, side).position) - vec(foot.animated_ankle)) / rig.size**2
        slip += control.touching[side] * (1.0 - control.footing[side]) ** 2
    for index in range(ACTION_COUNT):
        effort += (control.nudges[index] / RANGES[index]) ** 2
    travel = _squared(flat(vec(control.velocity) - vec(actor.command))) / rig.slowness**2
    tilt = _squared(rotate(quat(control.parts[CHEST].rotation), UP) - UP)
    for index, error in enumerate((pose, spin, feet, travel, tilt, slip, effort)):
        terms[index] = math.exp(-SHARPNESS[index] * error)


@kernel
def _squared(vector: Vec) -> float:
    return dot(vector, vector)

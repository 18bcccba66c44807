"""How closely a body tracks its reference, and how calmly, after DeepMimic (Peng et al., 2018)."""

import math
from typing import Annotated

import numpy as np

from pratfall.control.sensing import foot_part
from pratfall.control.state import ControlRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Row, Vector64
from pratfall.maths.rotations import quat, turn_between
from pratfall.maths.vectors import UP, Vec, dot, flat, length, put_vec, vec, wrapped
from pratfall.model.humanoid import PELVIS, SEGMENT_COUNT
from pratfall.model.recording import GRAVITY, TICK
from pratfall.model.tracking import ACTION_COUNT, DECISION_TICKS
from pratfall.sim.core.state import ActorRow

# Each term is 1 / (1 + (error / width)²) of an error on the reference body, and has this share of the reward.
TERMS = {
    "pose": (0.12, 0.12),  # rad, over the joints
    "trunk": (0.12, 0.1),  # rad, of the pelvis and the chest in the world
    "feet": (0.16, 0.06),  # m
    "height": (0.04, 0.03),  # m, of the pelvis
    "travel": (0.2, 0.3),  # m/s, from the intent's
    "heading": (0.04, 0.3),  # rad, likewise
    "grip": (0.08, 0.08),  # m/s at which a sole slides
    "impact": (0.08, 0.25),  # body weights, from the clip's ground force
    "smooth": (0.08, 0.7),  # rad/s by which the joints' spins change in a step, beyond their goals'
    "ease": (0.08, 0.2),  # of the actions, and of their change
}
SHARES, WIDTHS = np.array(list(TERMS.values())).T.copy()
STEP_TIME = DECISION_TICKS * TICK
# How much each joint counts. No action moves the neck or a hand.
JOINT_WEIGHTS = np.array([0, 1, 1, 0, 0.7, 0.3, 0, 0.7, 0.3, 0, 1, 1, 0.5, 1, 1, 0.5]) / 9


class MemoryRow(Row):
    """What was so a step ago."""

    velocity: Vector64
    spins: Annotated[Floats, "f8", (SEGMENT_COUNT, 3)]
    decided: Annotated[Floats, "f8", ACTION_COUNT]


@kernel
def judge(actor: ActorRow, memory: MemoryRow, terms: Floats) -> None:
    control, animation, rig = actor.control, actor.animation, actor.rig
    pose = jerk = feet = slip = 0.0
    for index in range(1, SEGMENT_COUNT):
        part = control.parts[index]
        pose += JOINT_WEIGHTS[index] * _squared(turn_between(quat(part.local), quat(part.goal)))
        jerk += JOINT_WEIGHTS[index] * _squared(_lag(control, index) - vec(memory.spins[index]))
    for side in range(2):
        foot = animation.feet[side]
        error = vec(foot_part(control, side).position) - vec(foot.animated_ankle) - vec(foot.foothold)
        error = error - UP * foot.floor[1]
        feet += 0.5 * (_squared(error) + error.y**2)
        slip += control.touching[side] * control.slips[side]
    pelvis, spine, chest = control.parts[PELVIS], control.parts[PELVIS + 1], control.parts[PELVIS + 2]
    trunk = _squared(turn_between(quat(pelvis.rotation), quat(pelvis.posed)))
    trunk += _squared(
        turn_between(quat(chest.rotation), quat(pelvis.posed) * quat(spine.goal) * quat(chest.goal))
    )
    # A step's own surge and sway are no error.
    lag = flat(vec(control.velocity) - vec(animation.intent.velocity))
    travel = min(
        length(lag), 0.5 * (length(lag) + length(flat(vec(control.velocity) - vec(animation.velocity))))
    )
    lifting = (control.velocity[1] - memory.velocity[1]) / STEP_TIME - animation.acceleration[1]
    effort = 0.0
    for index in range(ACTION_COUNT):
        decided = control.tracking.decided[index]
        effort += (decided**2 + (decided - memory.decided[index]) ** 2) / ACTION_COUNT
    errors = (
        math.sqrt(pose),
        math.sqrt(trunk / 2),
        math.sqrt(feet) / rig.size,
        (pelvis.position[1] - animation.pose.hips[1]) / rig.size,
        travel / rig.slowness / (1.0 + 0.15 * length(vec(animation.intent.velocity))),
        wrapped(animation.intent.heading - animation.heading),
        slip / rig.slowness,
        lifting / GRAVITY,
        math.sqrt(jerk) * rig.slowness,
        math.sqrt(effort),
    )
    for index in range(len(errors)):
        terms[index] = 1.0 / (1.0 + (errors[index] / WIDTHS[index]) ** 2)
    remember(actor, memory)


@kernel
def remember(actor: ActorRow, memory: MemoryRow) -> None:
    control = actor.control
    put_vec(memory.velocity, vec(control.velocity))
    for index in range(SEGMENT_COUNT):
        put_vec(memory.spins[index], _lag(control, index))
    for index in range(ACTION_COUNT):
        memory.decided[index] = control.tracking.decided[index]


@kernel
def _lag(control: ControlRow, index: int) -> Vec:
    return vec(control.parts[index].local_spin) - vec(control.parts[index].goal_spin)


@kernel
def _squared(vector: Vec) -> float:
    return dot(vector, vector)

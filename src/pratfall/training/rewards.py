"""How closely a body tracks its reference, and how calmly, after DeepMimic (Peng et al., 2018)."""

import math
from typing import Annotated

import numpy as np

from pratfall.control.actions import CROUCH, action
from pratfall.control.sensing import foot_part
from pratfall.control.state import ControlRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Row
from pratfall.maths.rotations import quat, turn_between
from pratfall.maths.vectors import UP, Vec, dot, flat, length, put_vec, vec, wrapped
from pratfall.model.humanoid import PELVIS, SEGMENT_COUNT
from pratfall.model.recording import GRAVITY, TICK
from pratfall.model.tracking import DECISION_TICKS
from pratfall.sim.core.state import ActorRow

# Each term is 1 / (1 + (error / width)²) of an error on the reference body, and has this share of the reward.
TERMS = {
    "pose": (0.08, 0.14),  # rad, over the joints
    "trunk": (0.11, 0.12),  # rad, of the pelvis and the chest in the world
    "feet": (0.14, 0.08),  # m
    "height": (0.08, 0.025),  # m, of the pelvis, from where it would be with no crouch
    "travel": (0.13, 0.3),  # m/s, from the intent's
    "response": (0.11, 1.0),  # m/s, from the command's
    "heading": (0.02, 0.3),  # rad, from the intent's
    "poise": (0.05, 0.17),  # m of upset
    "grip": (0.1, 0.08),  # m/s at which a sole slides
    "impact": (0.11, 0.25),  # body weights, from the clip's ground force
    "smooth": (0.07, 0.9),  # rad/s by which the joints' spins change in a step, beyond their goals'
}
SHARES, WIDTHS = np.array(list(TERMS.values())).T.copy()
STEP_TIME = DECISION_TICKS * TICK
# How much each joint counts. No action moves the neck, an elbow or a hand.
JOINT_WEIGHTS = np.array([0, 1, 1, 0, 0.7, 0, 0, 0.7, 0, 0, 1, 1, 0.5, 1, 1, 0.5]) / 8.4


class MemoryRow(Row):
    climb: float  # m/s, a tick ago
    jolt: float  # the greatest error of the ground's force in this step, in body weights
    spins: Annotated[Floats, "f8", (SEGMENT_COUNT, 3)]  # a step ago


@kernel
def note_tick(actor: ActorRow, memory: MemoryRow) -> None:
    lifting = (actor.control.velocity[1] - memory.climb) / TICK - actor.animation.acceleration[1]
    memory.climb, memory.jolt = actor.control.velocity[1], max(memory.jolt, abs(lifting) / GRAVITY)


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
    wanted = animation.intent.velocity if animation.whole.active else animation.intent.wanted_velocity
    errors = (
        math.sqrt(pose),
        math.sqrt(trunk / 2),
        math.sqrt(feet) / rig.size,
        (pelvis.position[1] - animation.pose.hips[1]) / rig.size - action(control, CROUCH),
        travel / rig.slowness / (1.0 + 0.15 * length(vec(animation.intent.velocity))),
        length(flat(vec(control.velocity) - vec(wanted))) / rig.slowness,
        wrapped(animation.intent.heading - animation.heading),
        control.upset,
        slip / rig.slowness,
        memory.jolt / max(0.7 * length(vec(animation.velocity)) / rig.slowness, 1.0),
        math.sqrt(jerk) * rig.slowness,
    )
    for index in range(len(errors)):
        terms[index] = 1.0 / (1.0 + (errors[index] / WIDTHS[index]) ** 2)
    remember(actor, memory)


@kernel
def remember(actor: ActorRow, memory: MemoryRow) -> None:
    control = actor.control
    memory.climb, memory.jolt = control.velocity[1], 0.0
    for index in range(SEGMENT_COUNT):
        put_vec(memory.spins[index], _lag(control, index))


@kernel
def _lag(control: ControlRow, index: int) -> Vec:
    return vec(control.parts[index].local_spin) - vec(control.parts[index].goal_spin)


@kernel
def _squared(vector: Vec) -> float:
    return dot(vector, vector)

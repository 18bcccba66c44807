"""How closely a body tracks its reference, and how calmly, after DeepMimic (Peng et al., 2018)."""

import math
from typing import Annotated

import numpy as np

from pratfall.control.actions import CROUCH, HURRY, action
from pratfall.control.modes import ALARMING_UPSET
from pratfall.control.reference import LEVEL_GRADE
from pratfall.control.sensing import foot_part
from pratfall.control.state import ControlRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Row, Vector64
from pratfall.maths.rotations import log, quat, rotate, turn_between
from pratfall.maths.vectors import LEFT, UP, Vec, clamp, dot, flat, length, mix, put_vec, vec, wrapped
from pratfall.model.gait import CROUCH as GAIT_CROUCH
from pratfall.model.humanoid import HEAD, PELVIS, SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.model.recording import GRAVITY, TICK
from pratfall.model.tracking import DECISION_TICKS
from pratfall.motion.legs import leg_angles
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow
from pratfall.sim.core.state import ActorRow

# Each term is exp(-error / width) of an error on the reference body, and has this share of the reward. A bell
# curve would not tell a large error from a larger one, and a body would then shuffle through a fast clip.
TERMS = {
    "pose": (0.02, 0.2),  # rad, over the joints
    "knees": (0.1, 0.14),  # rad, from the clip's own bend, which no crouch or high step excuses
    "rhythm": (0.04, 0.2),  # of the action that hurries the clip
    "trunk": (0.03, 0.15),  # rad, of the pelvis and the chest in the world
    "upper": (0.05, 0.06),  # m, of the neck, the elbows and the wrists from the hips
    "feet": (0.06, 0.14),  # m
    "height": (0.02, 0.04),  # m, of the pelvis, from where it would be with no crouch
    "travel": (0.07, 0.55),  # m/s, from the intent's
    "response": (0.16, 1.5),  # m/s, from the command's
    "heading": (0.02, 0.5),  # rad, from the intent's
    "poise": (0.06, 0.1),  # m of upset, beyond that at which the reflexes begin
    "grip": (0.15, 1.0),  # m/s at which the soles slide, summed over a step's ticks
    "impact": (0.19, 0.24),  # body weights of ground force beyond the clip's, squared and summed over a step
    "smooth": (0.03, 1.3),  # rad/s by which the joints' spins change in a step, beyond their goals'
}
# In a played clip likeness counts for more than calm, and a body that is far behind still gains by hurrying.
PLAYED_TERMS = TERMS | {
    "knees": (0.04, 0.25),
    "rhythm": (0.0, 0.2),
    "upper": (0.14, 0.06),
    "feet": (0.36, 0.32),
    "travel": (0.14, 0.55),
    "response": (0.1, 1.5),
    "heading": (0.0, 0.5),
    "poise": (0.04, 0.1),
    "grip": (0.04, 1.0),
    "impact": (0.04, 0.45),
}
SHARES, WIDTHS = np.array([list(TERMS.values()), list(PLAYED_TERMS.values())]).transpose(2, 0, 1).copy()
STEP_TIME = DECISION_TICKS * TICK
# How much each joint counts. No action moves the neck, an elbow or a hand.
JOINT_WEIGHTS = np.array([0, 1, 1, 0, 0.7, 0, 0, 0.7, 0, 0, 1, 1, 0.5, 1, 1, 0.5]) / 8.4
EASY_FORCE = 1.12  # body weights of ground force that never count as an impact
RIPPLE = 0.05  # weight of any difference from the clip's ground force, even under EASY_FORCE
STUB = 1.2  # m/s of slip that is charged for a tick in which a foot touches a riser
TOE_ROOM = 0.02  # m from the riser at which that charge has faded to 0
RESPONSE_TIME = 0.8  # s
FOOT_SPEED = 1.5  # m/s, by which a played clip's error of time is one of place


class MemoryRow(Row):
    climb: float  # m/s, a tick ago
    jolt: float  # these two are summed over the step: see TERMS
    slip: float
    ordinary_velocity: Vector64  # which takes the same pushes, and follows the commands with a lag
    spins: Annotated[Floats, "f8", (SEGMENT_COUNT, 3)]  # a step ago
    # These four are of a fall: see COSTS in falling_rewards.py.
    climbs: Annotated[Floats, "f8", SEGMENT_COUNT]  # of each part, a tick ago
    head_blow: float
    blows: float
    harm: float


@kernel
def note_tick(actor: ActorRow, memory: MemoryRow) -> None:
    control = actor.control
    force = 1.0 + (control.velocity[1] - memory.climb) / TICK / GRAVITY
    usual = 1.0 + actor.animation.acceleration[1] / GRAVITY
    # Squared, or it would pay to take all of a step's excess in one blow.
    memory.jolt += max(force - max(usual, EASY_FORCE), 0.0) ** 2 + RIPPLE * abs(force - usual)
    memory.slip += control.touching[0] * control.slips[0] + control.touching[1] * control.slips[1]
    memory.climb = control.velocity[1]


@kernel
def note_stub(memory: MemoryRow, gap: float) -> None:
    """Or a climber would use each riser to stop its foot."""
    memory.slip += STUB * clamp(1.0 - gap / TOE_ROOM, 0.0, 1.0)


@kernel
def judge(actor: ActorRow, memory: MemoryRow, terms: Floats) -> None:
    control, animation, rig = actor.control, actor.animation, actor.rig
    pose = feet = 0.0
    for index in range(1, SEGMENT_COUNT):
        part = control.parts[index]
        pose += JOINT_WEIGHTS[index] * _squared(turn_between(quat(part.local), quat(part.goal)))
    for side in range(2):
        foot = animation.feet[side]
        error = vec(foot_part(control, side).position) - vec(foot.animated_ankle) - vec(foot.foothold)
        error = error - UP * foot.floor[1]
        feet += 0.5 * (_squared(error) + error.y**2)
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
    response = length(flat(vec(control.velocity) - _command(actor))) / rig.slowness
    # Someone who is turning about, or is shoved, may scuff and stamp a little. That goes by how far an
    # ordinary walker would be from the command. If it went by this one, it would pay to be slow.
    behind = flat(_command(actor) - vec(memory.ordinary_velocity))
    effort = max(length(behind) / rig.slowness + 0.7, 1.0)
    errors = (
        math.sqrt(pose),
        _knee_error(control, animation, rig),
        np.float64(action(control, HURRY)),
        math.sqrt(trunk / 2),
        _upper_error(control, rig) / rig.size,
        math.sqrt(feet) / rig.size + abs(control.tracking.early) * FOOT_SPEED,
        (pelvis.position[1] - animation.pose.hips[1]) / rig.size - action(control, CROUCH),
        travel / rig.slowness / (1.0 + 0.15 * length(vec(animation.intent.velocity))),
        response,
        wrapped(animation.intent.heading - animation.heading),
        max(control.upset - ALARMING_UPSET, 0.0),
        memory.slip / rig.slowness / effort,
        memory.jolt / max(0.7 * length(vec(animation.velocity)) / rig.slowness, effort) ** 2,
        jerk_of(control, memory, JOINT_WEIGHTS) * rig.slowness,
    )
    for index in range(len(errors)):
        terms[index] = math.exp(-abs(errors[index]) / WIDTHS[int(animation.whole.active), index])


@kernel
def jerk_of(control: ControlRow, memory: MemoryRow, weights: Floats) -> float:
    total = 0.0
    for index in range(1, SEGMENT_COUNT):
        total += weights[index] * _squared(_lag(control, index) - vec(memory.spins[index]))
    return math.sqrt(total)


@kernel
def remember(actor: ActorRow, memory: MemoryRow) -> None:
    control = actor.control
    memory.climb, memory.jolt, memory.slip = control.velocity[1], 0.0, 0.0
    ordinary = vec(memory.ordinary_velocity)
    put_vec(memory.ordinary_velocity, mix(ordinary, _command(actor), STEP_TIME / RESPONSE_TIME))
    for index in range(SEGMENT_COUNT):
        put_vec(memory.spins[index], _lag(control, index))


@kernel
def _command(actor: ActorRow) -> Vec:
    intent = actor.animation.intent
    return vec(intent.velocity if actor.animation.whole.active else intent.wanted_velocity)


@kernel
def _knee_error(control: ControlRow, animation: AnimationRow, rig: RigRow) -> float:
    """The clip knows only level ground, so on a slope or a stair the knee's goal takes its place."""
    total, sunk = 0.0, max(animation.manner[GAIT_CROUCH], 0.0) * rig.size
    for side in range(2):
        knee, foot = control.parts[THIGH + side * SEGMENTS_A_LIMB + 1], animation.feet[side]
        own = leg_angles(rig, UP * (sunk - foot.animated_reach), LEFT)[1]
        own += (log(quat(knee.goal)).x - own) * min(animation.grade / LEVEL_GRADE, 1.0)
        total += abs(log(quat(knee.local)).x - own)
    return float(total / 2.0)


@kernel
def _upper_error(control: ControlRow, rig: RigRow) -> float:
    """The mean distance of five joints from where the goals put them."""
    place, rotation = vec(control.parts[PELVIS].position), quat(control.parts[PELVIS].posed)
    for index in range(PELVIS + 1, HEAD):
        place = place + rotate(rotation, vec(rig.segments[index].anchor))
        rotation = rotation * quat(control.parts[index].goal)
    total = length(
        place + rotate(rotation, vec(rig.segments[HEAD].anchor)) - vec(control.parts[HEAD].position)
    )
    for first in range(UPPER_ARM, THIGH, SEGMENTS_A_LIMB):
        joint, above = place, rotation
        for index in range(first, first + SEGMENTS_A_LIMB):
            joint = joint + rotate(above, vec(rig.segments[index].anchor))
            above = above * quat(control.parts[index].goal)
            total += length(joint - vec(control.parts[index].position)) * (index > first)
    return total / 5.0


@kernel
def _lag(control: ControlRow, index: int) -> Vec:
    return vec(control.parts[index].local_spin) - vec(control.parts[index].goal_spin)


@kernel
def _squared(vector: Vec) -> float:
    return dot(vector, vector)

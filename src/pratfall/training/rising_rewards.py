"""How closely a body follows the clip for getting up, how calmly, and how well it stands at the end."""

import math

import numpy as np

from pratfall.control.get_ups import CRAWL
from pratfall.control.rising import wanted_velocity
from pratfall.control.sensing import clearance, foot_part
from pratfall.control.surroundings import Surroundings
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, turn_between, unrotate, yaw_of
from pratfall.maths.vectors import UP, Vec, flat, length, vec, yawed
from pratfall.model.humanoid import CHEST, HEAD, PELVIS, SEGMENT_COUNT, SEGMENTS_A_LIMB, UPPER_ARM
from pratfall.sim.core.state import ActorRow
from pratfall.training.tracking_rewards import MemoryRow, jerk_of

# As for tracking: each term's share of the reward, and its width.
TERMS = {
    "pose": (0.26, 0.25),  # rad, over the joints
    "trunk": (0.16, 0.25),  # rad by which the pelvis and the chest are tilted from the clip's
    "height": (0.12, 0.08),  # m, of the pelvis
    "travel": (0.17, 0.45),  # m/s, from the clip's, and a crawler's turning
    "grip": (0.1, 0.8),  # m/s, summed over the hands and feet that are on the ground
    "head": (0.04, 0.04),  # m by which it is too near the ground
    "smooth": (0.15, 1.0),  # rad/s by which the joints' spins change in a step, beyond their goals'
}
WIDTHS = np.array([width for _, width in TERMS.values()])
JOINT_WEIGHTS = np.array([0, 1, 1, 0, 0.7, 0.5, 0, 0.7, 0.5, 0, 1, 1, 0.4, 1, 1, 0.4]) / 9.2
TURN_RATE = 0.5  # rad/s of a crawler
TOUCHING = 0.01  # m from the ground within which a hand or a foot is on it
HEAD_ROOM = 0.06  # m from the ground within which the head is too near it
ANKLE = Vec(0.11, 0.0, -0.04)  # m: where the left ankle should stand, from the centre of mass
STANCE_WIDTH = 0.14  # m of error in the final stance at which its score falls to 1/e


@kernel
def judge_rising(actor: ActorRow, world: Surroundings, memory: MemoryRow, terms: Floats) -> None:
    control, rig, pose, slip = actor.control, actor.rig, 0.0, 0.0
    for index in range(1, SEGMENT_COUNT):
        part = control.parts[index]
        pose += JOINT_WEIGHTS[index] * length(turn_between(quat(part.local), quat(part.goal))) ** 2
    for index in range(UPPER_ARM + 2, SEGMENT_COUNT, SEGMENTS_A_LIMB):
        if clearance(control, rig, world.terrain, index) < TOUCHING:
            slip += length(flat(vec(control.parts[index].velocity)))
    pelvis, spine, chest = control.parts[PELVIS], control.parts[PELVIS + 1], control.parts[CHEST]
    posed = quat(pelvis.posed)
    trunk = length(unrotate(quat(pelvis.rotation), UP) - unrotate(posed, UP))
    trunk += length(
        unrotate(quat(chest.rotation), UP) - unrotate(posed * quat(spine.goal) * quat(chest.goal), UP)
    )
    frame = world.get_ups[control.rising.clip, int(control.rising.frame)]
    astray = abs(
        control.rising.turning * rig.slowness - TURN_RATE * control.rising.steering * control.rising.rate
    )
    lag = length(vec(control.velocity) - wanted_velocity(control, rig, frame)) / rig.slowness
    errors = (
        math.sqrt(pose),
        trunk / 2.0,
        (pelvis.position[1] - actor.animation.pose.hips[1]) / rig.size,
        2.0 * lag + astray if control.rising.clip == CRAWL else lag,
        slip / rig.slowness,
        max(HEAD_ROOM - clearance(control, rig, world.terrain, HEAD) / rig.size, 0.0),
        jerk_of(control, memory, JOINT_WEIGHTS) * rig.slowness,
    )
    for index in range(len(errors)):
        terms[index] = math.exp(-abs(errors[index]) / WIDTHS[index])


@kernel
def stance_of(actor: ActorRow) -> float:
    """From 0 to 1: how nearly it stands at rest with its feet under it."""
    control, rig = actor.control, actor.rig
    error, heading = (
        0.3 * length(vec(control.velocity)) / rig.slowness,
        yaw_of(quat(control.parts[PELVIS].rotation)),
    )
    for side in range(2):
        ankle = yawed(flat(vec(foot_part(control, side).position) - vec(control.centre)), -heading) / rig.size
        error += 0.5 * length(Vec(ankle.x * (1 - 2 * side), 0.0, ankle.z) - ANKLE)
    return math.exp(-error / STANCE_WIDTH)

"""Fits the pelvis and the legs to the placed feet."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import Quat, about_x, inverse, put_quat, quat, rotate
from pratfall.maths.springs import decayed, frequency
from pratfall.maths.vectors import (
    FORWARD,
    LEFT,
    UP,
    Vec,
    clamp,
    dot,
    flat,
    length,
    put_vec,
    smoothstep,
    vec,
    yawed,
)
from pratfall.model.gait import CROUCH
from pratfall.model.humanoid import BONES_A_LIMB, THIGH_BONE
from pratfall.model.recording import TICK
from pratfall.motion.limbs import solve_limb
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.rigging.rig import RigRow

LONGEST_LEG = 0.9993  # of its straight length: the knee keeps a bend of about 4°
SHORTEST_LEG = 0.3
EASY_DROP = 0.03  # m by which the hips sink before a heel rises
STEEPEST_FOOT = 1.25  # rad to which a foot may pitch as its heel rises
TIPTOE_LEAD = 0.007  # m by which a heel may rise ahead of the hips, in a played clip
FALLING_SHORT = 0.015  # m by which a free foot may miss its path, in a played clip
RISE_HALF_LIFE = 0.05  # s
HIGHEST_RISE = 0.05  # m on the reference body, from the clip's hips over the floor


@kernel
def leg_angles(rig: RigRow, to_ankle: Vec, knee_axis: Vec) -> tuple[Quat, float]:
    """The thigh's rotation in the world and the knee's bend that put the ankle nearest there."""
    thigh, shin = UP * -rig.thigh, UP * -rig.shin
    return solve_limb(thigh, shin, LEFT, to_ankle, knee_axis, SHORTEST_LEG, LONGEST_LEG)


@kernel
def fit_legs(animation: AnimationRow, rig: RigRow, crouch: float, deepest: float, carriage: float) -> None:
    """Lower the hips, by up to `deepest`, until both feet are in reach. Then `crouch`, and solve the legs.

    The hips ride over the higher foot's floor, or over the height `carriage` if that is lower.
    """
    pose = animation.pose
    pelvis = quat(pose.rotations[0])
    crouch += max(animation.manner[CROUCH], 0.0) + animation.verb.squat
    pose.hips[1] += _rise(animation, rig, crouch * rig.size, deepest * rig.size, carriage)
    for side in range(2):
        foot, bone = animation.feet[side], THIGH_BONE + side * BONES_A_LIMB
        thigh, knee = leg_angles(rig, vec(foot.ankle) - _hip(animation, rig, side), knee_axis(foot))
        put_quat(pose.rotations[bone], inverse(pelvis) * thigh)
        put_quat(pose.rotations[bone + 1], about_x(knee))
        put_quat(pose.rotations[bone + 2], inverse(thigh * about_x(knee)) * quat(foot.rotation))


@kernel
def rise_on_toes(foot: FootRow, animation: AnimationRow, rig: RigRow, side: int) -> None:
    """Lifts the heel of a planted foot that has been left far behind, so that the hips need not sink."""
    other, ease = animation.feet[1 - side], EASY_DROP * rig.size
    height = max(foot.floor[1], other.floor[1])
    if animation.whole.active and other.planted:  # the knee that takes the weight keeps a played clip's bend
        height = _rise_for(animation, rig, 1 - side, other.animated_reach)
        height, ease = min(height, animation.rise[0] + TIPTOE_LEAD * rig.size), 0.0
    hip = _hip(animation, rig, side) + UP * height
    ankle, rotation = vec(foot.ankle), quat(foot.rotation)
    ahead, to_ball = rotate(rotation, FORWARD), Vec(0.0, -rig.sole.depth, rig.sole.ball)
    short = length(hip - ankle) - (rig.thigh + rig.shin) - ease
    if short > 0.0 and dot(hip - ankle, flat(ahead)) > 0.0:
        pitch = clamp(
            short / rig.sole.ball, 0.0, max(STEEPEST_FOOT + math.asin(clamp(ahead.y, -1.0, 1.0)), 0.0)
        )
        raised = rotation * about_x(pitch * smoothstep(-ahead.y / 0.1 + 1.0))
        put_vec(foot.ankle, ankle + rotate(rotation, to_ball) - rotate(raised, to_ball))
        put_quat(foot.rotation, raised)


@kernel
def knee_axis(foot: FootRow) -> Vec:
    """The knee turns half as far as the foot."""
    return yawed(vec(foot.knee_axis), 0.5 * foot.twist)


@kernel
def toe_bend(rig: RigRow, ankle: Vec, rotation: Quat, floor: Vec) -> Quat:
    """The toes' rotation that keeps them out of the floor as the heel rises."""
    ahead = rotate(rotation, FORWARD)
    ball = ankle + rotate(rotation, Vec(0.0, -rig.sole.depth, rig.sole.ball))
    clearance = max(ball.y - floor.y - dot(flat(floor), ball - ankle), 0.0)
    dip = math.asin(clamp(dot(flat(floor), ahead) - ahead.y, 0.0, 1.0))
    return about_x(-clamp(dip - 1.2 * clearance / (0.5 * rig.sole.ball), 0.0, 1.1))


@kernel
def _hip(animation: AnimationRow, rig: RigRow, side: int) -> Vec:
    pose = animation.pose
    return vec(pose.hips) + rotate(
        quat(pose.rotations[0]), vec(rig.offsets[THIGH_BONE + side * BONES_A_LIMB])
    )


@kernel
def _rise_for(animation: AnimationRow, rig: RigRow, side: int, reach: float) -> float:
    """How far the posed hips must rise for that leg to span `reach`."""
    to_ankle = vec(animation.feet[side].ankle) - _hip(animation, rig, side)
    return to_ankle.y + math.sqrt(max(reach * reach - dot(flat(to_ankle), flat(to_ankle)), 0.0))


@kernel
def _rise(animation: AnimationRow, rig: RigRow, crouch: float, deepest: float, carriage: float) -> float:
    floor = min(max(animation.feet[0].floor[1], animation.feet[1].floor[1]), carriage)
    lowest = min(animation.feet[0].floor[1], animation.feet[1].floor[1], floor) - deepest
    wanted, highest = floor + HIGHEST_RISE * rig.size, math.inf
    longest = LONGEST_LEG * (rig.thigh + rig.shin)
    for side in range(2):
        foot = animation.feet[side]
        # A leg that bears the body keeps the clip's bend; a free one may straighten.
        reach = longest + foot.support * (min(foot.animated_reach, longest) - longest)
        reach += FALLING_SHORT * rig.size * (animation.whole.active and not foot.planted)
        wanted = min(wanted, _rise_for(animation, rig, side, reach))
        if foot.planted:
            highest = min(highest, _rise_for(animation, rig, side, longest))
    wanted = max(wanted, lowest) - crouch
    gap, rate = decayed(animation.rise[0] - wanted, animation.rise[1], frequency(RISE_HALF_LIFE), TICK)
    animation.rise[0], animation.rise[1] = min(wanted + gap, max(highest, lowest)), rate
    return float(animation.rise[0])

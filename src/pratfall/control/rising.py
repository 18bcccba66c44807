"""Getting up, getting down and crawling: the motors follow a clip, and a policy corrects their goals."""

import math

import numpy as np

from pratfall.control.actions import ease_actions
from pratfall.control.assist import RISING_FACTOR, help_pelvis
from pratfall.control.get_ups import BACK, CRAWL, FRONT, ROLL, GetUpFrameRow
from pratfall.control.muscles import take_pose
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import (
    IDENTITY,
    about_x,
    about_y,
    blend,
    inverse,
    put_quat,
    quat,
    rotate,
    turn_between,
    unrotate,
    yaw_of,
)
from pratfall.maths.vectors import (
    FORWARD,
    LEFT,
    UP,
    Vec,
    clamp,
    dot,
    length,
    put_vec,
    sided_turn,
    smoothstep,
    vec,
    wrapped,
    yawed,
)
from pratfall.model.humanoid import (
    BONE_COUNT,
    BONES_A_LIMB,
    CHEST,
    LEG_GROUP,
    PELVIS,
    SEGMENT_COUNT,
    SEGMENT_POSE_BONES,
    SEGMENTS_A_LIMB,
    THIGH,
    THIGH_BONE,
    UPPER_ARM,
)
from pratfall.model.recording import TICK
from pratfall.model.rising import RISING_ACTION_COUNT, RISING_RANGES
from pratfall.motion.feet import tilt_of
from pratfall.motion.legs import leg_angles
from pratfall.motion.state import AnimationRow, PoseRow
from pratfall.rigging.rig import RigRow

RISING, RISEN, FAILED = range(3)

# Lengths, speeds and times are the reference body's.
PACE = 1.12  # the rate at which the clips are played
LAME_SLOWING = 0.6  # share of that rate that a leg's damage of 1 takes away
LEAST_BLEND = 0.2  # s of the blend from how the body lies to the clip's pose, at least
BLEND_TIME = 0.35  # s more for each rad that the furthest joint must turn
LONGEST_BLEND = 0.8  # s
OVERLAP = 0.2  # s before the end of the blend at which the clip starts to play
YAW_FOLLOWING = 2.0  # 1/s: the clip turns with the body, since no heading is better than another
# The error is the m by which the hips are too low, plus the rad of the pelvis's tilt times TILT_LENGTH.
SLOWING_ERROR = 0.12  # m of error at which playback begins to slow
STALLING_ERROR = 0.32  # m of error at which playback is slowest
TILT_LENGTH = 0.3  # m of error for each rad of tilt
SLOWEST = 0.15  # share of its rate that playback keeps at STALLING_ERROR
PATIENCE = 1.2  # s of delay at which the attempt has failed
HOPELESS_ERROR = 0.55  # m of error at which the attempt has failed
SETTLED = 0.25  # m/s under which a body at the clip's end has got up
OTHER_WAY = 0.5  # sine of a roll: the bias against rolling the way that failed last time
HALF_WAY = 0.45  # sine of the trunk's facing above level, under which a failed roll goes on to the front
# These four are for choosing the frame to start from.
SPACING = 6  # frames between those that are tried
HEIGHT_SCALE = 0.2  # m of the hips' height that cost as much as a tilt of 1 rad
LEG_COST = 0.15  # for each rad² by which a hip or a knee differs from the frame's
SKIPPING_COST = 0.6  # of not starting at the clip's beginning
CRAWLING_SPEED = 0.34  # m/s of the crawling clip
FASTEST_CRAWL = 1.35  # the greatest rate at which the crawling clip is played, as a factor on PACE
ARM_FIRMNESS = 1.2
EASINGS = np.full(RISING_ACTION_COUNT, 0.35)  # share of the way to its decision that each goes in a tick
CRAWL_EASING = 0.08  # share of a change of a crawl's rate or steering that is taken up in a tick
HELP_HEIGHT = 12.0  # 1/s²: the helper's gain on how far the hips are too low
HELP_SPEED = 10.0  # 1/s: the helper's gain on the error in velocity


@kernel
def begin_rising(control: ControlRow, rig: RigRow, get_ups: Rows[GetUpFrameRow]) -> None:
    """From the frame that is most like the body, so that one who kneels does not lie down first."""
    trunk = blend(quat(control.parts[PELVIS].rotation), quat(control.parts[CHEST].rotation), 0.5)
    # It rolls towards its lower side. If it failed that way last time, something may be lying there.
    tilt = rotate(trunk, LEFT).y + OTHER_WAY * control.rising.thwarted
    left_down, best = tilt < 0.0, (math.inf, 0, 0)
    # One who stuck half way round goes on to its front.
    stuck = control.rising.thwarted != 0 and rotate(trunk, FORWARD).y < HALF_WAY
    # It changes its way after a failure, and then keeps each for two attempts, to try it on both sides.
    rolls = (control.rising.failures + 1) // 2 % 2 != rig.rolls_over
    for clip in (FRONT + left_down, ROLL + left_down if rolls else BACK + (not left_down)):
        frame = 0
        while get_ups[clip, frame].on_feet < 1.0 and not (stuck and clip >= BACK):
            cost = _unlikeness(control, rig, get_ups[clip, frame]) + SKIPPING_COST * (frame > 0)
            best, frame = (cost, clip, frame) if cost < best[0] else best, frame + SPACING
    rise_from(control, get_ups, best[1], best[2])


@kernel
def get_down(control: ControlRow, get_ups: Rows[GetUpFrameRow]) -> None:
    """From a stand, by playing the clip for getting up backwards."""
    clip = FRONT + (control.habit < 0.0)
    rise_from(control, get_ups, clip, get_ups[clip, 0].remaining)


@kernel
def rise_from(control: ControlRow, get_ups: Rows[GetUpFrameRow], clip: int, frame: int) -> None:
    memory, first, furthest = control.rising, get_ups[clip, frame], 0.0
    pelvis = inverse(tilt_of(vec(control.slope))) * quat(control.parts[PELVIS].rotation)
    memory.clip, memory.frame = clip, frame
    memory.heading = yaw_of(pelvis * inverse(quat(first.rotations[0])))
    memory.time = memory.delay = memory.rate = memory.blended = memory.steering = 0.0
    for bone in range(BONE_COUNT):
        put_quat(memory.start[bone], IDENTITY)
    for index in range(SEGMENT_COUNT):
        part, bone = control.parts[index], SEGMENT_POSE_BONES[index]
        for rotation in (part.posed, part.goal):
            put_quat(rotation, quat(part.local))
        put_quat(memory.start[bone], quat(part.local))
        furthest = max(
            furthest, length(turn_between(quat(part.local), quat(first.rotations[bone]))) * (index > 0)
        )
    memory.blend_time = min(LEAST_BLEND + BLEND_TIME * furthest, LONGEST_BLEND)


@kernel
def rise(
    control: ControlRow, animation: AnimationRow, rig: RigRow, get_ups: Rows[GetUpFrameRow], assist: float
) -> int:
    """One tick. Writes the wanted pose to the animation's."""
    memory, pelvis, wounds, pose = (
        control.rising,
        control.parts[PELVIS],
        control.injuries.wounds,
        animation.pose,
    )
    _change_clip(control, get_ups)
    lameness = max(wounds[LEG_GROUP].damage, wounds[LEG_GROUP + 1].damage)
    pace = PACE * rig.rising_pace * (1.0 - LAME_SLOWING * lameness**2)
    memory.time += TICK * pace / rig.slowness
    now, share = get_ups[memory.clip, int(memory.frame)], smoothstep(memory.time / memory.blend_time)
    clip_pose(control, pose, rig, get_ups)
    for bone in range(BONE_COUNT):
        put_quat(pose.rotations[bone], blend(quat(memory.start[bone]), quat(pose.rotations[bone]), share))
    low, memory.blended = (control.floor + now.height * rig.size - pelvis.position[1]) * share, share
    put_vec(pose.hips, vec(pelvis.position) + UP * low)
    take_pose(control, pose, True)
    for index in range(UPPER_ARM, THIGH):
        control.parts[index].firmness = ARM_FIRMNESS
    turned = yaw_of(quat(pelvis.rotation) * inverse(quat(pelvis.posed)))
    memory.turning = turned * YAW_FOLLOWING * share
    memory.heading += memory.turning * TICK

    tilt = length(unrotate(quat(pelvis.rotation), UP) - unrotate(quat(pelvis.posed), UP))
    error = max(low, 0.0) / rig.size + tilt * TILT_LENGTH
    rate = 1.0 - (1.0 - SLOWEST) * smoothstep((error - SLOWING_ERROR) / (STALLING_ERROR - SLOWING_ERROR))
    ending = now.remaining == 0 and not control.crawling
    memory.delay += (1.0 - rate * (not ending)) * TICK * pace / rig.slowness
    rate *= pace * smoothstep((memory.time - memory.blend_time + OVERLAP) / OVERLAP)
    if memory.clip == CRAWL:
        wanted = length(vec(animation.intent.wanted_velocity)) / (CRAWLING_SPEED * PACE * rig.slowness)
        memory.rate += (rate * min(wanted, FASTEST_CRAWL) - memory.rate) * CRAWL_EASING
        memory.frame = (memory.frame + memory.rate / rig.slowness) % get_ups[CRAWL, 0].remaining
        memory.steering += (_wanted_turn(control, animation) - memory.steering) * CRAWL_EASING
        memory.delay *= 1.0 - TICK
    else:
        memory.rate = -rate if control.crawling and now.past_all_fours > 0 else rate
        memory.frame += min(memory.rate / rig.slowness, now.remaining)
    if assist > 0.0:
        lag = wanted_velocity(control, rig, now) - vec(control.velocity)
        pull = UP * (max(low, 0.0) * HELP_HEIGHT / rig.size) + lag * (HELP_SPEED / rig.slowness)
        help_pelvis(control, rig, pull, assist * RISING_FACTOR)
    if ending and error < SLOWING_ERROR:
        settled = length(vec(control.velocity)) < SETTLED * rig.slowness
        return RISEN if settled or memory.delay > PATIENCE else RISING
    failed = memory.delay > PATIENCE or error > HOPELESS_ERROR
    memory.thwarted = failed * (memory.clip >= BACK) * (1 - 2 * (memory.clip % 2 ^ (memory.clip >= ROLL)))
    memory.failures += memory.thwarted != 0 and now.past_all_fours < 0
    return FAILED if failed else RISING


@kernel
def clip_pose(control: ControlRow, pose: PoseRow, rig: RigRow, get_ups: Rows[GetUpFrameRow]) -> None:
    """The present frame's rotations. It lies along a slope, and stands upright on it."""
    memory = control.rising
    now, soon = get_ups[memory.clip, int(memory.frame)], get_ups[memory.clip, int(memory.frame) + 1]
    turning = get_ups[CRAWL + 1 + (memory.steering < 0.0), int(memory.frame + 0.5)]
    lie = tilt_of(vec(control.slope) * (1.0 - now.on_feet)) * about_y(memory.heading)
    for bone in range(BONE_COUNT):
        rotation = blend(quat(now.rotations[bone]), quat(soon.rotations[bone]), memory.frame % 1.0)
        if memory.clip == CRAWL:
            rotation = blend(rotation, quat(turning.rotations[bone]), abs(memory.steering))
        put_quat(pose.rotations[bone], rotation if bone else lie * rotation)
    if length(vec(control.slope)) > 0.0:
        _fit_legs_to_slope(pose, rig, vec(control.slope) * now.on_feet)


@kernel
def wanted_velocity(control: ControlRow, rig: RigRow, frame: GetUpFrameRow) -> Vec:
    return yawed(vec(frame.velocity), control.rising.heading) * (control.rising.rate * rig.slowness)


@kernel
def _wanted_turn(control: ControlRow, animation: AnimationRow) -> float:
    wanted = vec(animation.intent.wanted_velocity)
    turn = clamp(wrapped(math.atan2(wanted.x, wanted.z) - control.rising.heading) * 2.0, -1.0, 1.0)
    return float(turn * (length(wanted) > 0.0))


@kernel
def correct_rising(control: ControlRow, rig: RigRow) -> None:
    """Add the policy's actions to the goals, in the order of `RisingActionRow`."""
    ease_actions(control, EASINGS, 1.0)
    at = 0
    for index in (PELVIS + 1, CHEST):
        put_vec(control.parts[index].correction, vec(control.actions[at:]) * float(RISING_RANGES[at]))
        at += 3
    for side in range(2):
        arm, leg = UPPER_ARM + side * SEGMENTS_A_LIMB, THIGH + side * SEGMENTS_A_LIMB
        for index in (arm, arm + 1, leg, leg + 1, leg + 2):
            hinge, most = vec(rig.segments[index].hinge), float(RISING_RANGES[at])
            if dot(hinge, hinge) > 0.0:
                turn, at = hinge * float(control.actions[at]), at + 1
            else:
                turn, at = sided_turn(vec(control.actions[at:]), side), at + 3
            put_vec(control.parts[index].correction, turn * most)


@kernel
def _change_clip(control: ControlRow, get_ups: Rows[GetUpFrameRow]) -> None:
    """To crawling or from it, by way of the hands and knees."""
    memory = control.rising
    now, cycle = get_ups[memory.clip, int(memory.frame)], get_ups[CRAWL, 0].remaining
    if memory.clip == CRAWL and not control.crawling:
        rise_from(control, get_ups, FRONT + (2 * memory.frame > cycle), -get_ups[FRONT, 0].past_all_fours)
    elif memory.clip != CRAWL and control.crawling and abs(now.past_all_fours) <= 2:
        rise_from(control, get_ups, CRAWL, memory.clip % 2 * cycle // 2)


@kernel
def _unlikeness(control: ControlRow, rig: RigRow, frame: GetUpFrameRow) -> float:
    up, pelvis = rotate(tilt_of(vec(control.slope)), UP), quat(frame.rotations[0])
    chest = pelvis
    for bone in range(1, SEGMENT_POSE_BONES[CHEST] + 1):
        chest = chest * quat(frame.rotations[bone])
    height = (control.parts[PELVIS].position[1] - control.floor) / rig.size
    cost = ((height - frame.height) / HEIGHT_SCALE) ** 2
    cost += length(unrotate(quat(control.parts[PELVIS].rotation), up) - unrotate(pelvis, UP)) ** 2
    cost += length(unrotate(quat(control.parts[CHEST].rotation), up) - unrotate(chest, UP)) ** 2
    for index in (THIGH, THIGH + 1, THIGH + SEGMENTS_A_LIMB, THIGH + SEGMENTS_A_LIMB + 1):
        turn = turn_between(
            quat(control.parts[index].local), quat(frame.rotations[SEGMENT_POSE_BONES[index]])
        )
        cost += LEG_COST * dot(turn, turn)
    return float(cost)


@kernel
def _fit_legs_to_slope(pose: PoseRow, rig: RigRow, slope: Vec) -> None:
    """With the hips upright, each foot goes up or down to where the slope has the ground."""
    pelvis = quat(pose.rotations[0])
    for side in range(2):
        bone = THIGH_BONE + side * BONES_A_LIMB
        thigh = pelvis * quat(pose.rotations[bone])
        shin = thigh * quat(pose.rotations[bone + 1])
        foot = tilt_of(slope) * shin * quat(pose.rotations[bone + 2])
        to_ankle = rotate(thigh, UP * -rig.thigh) + rotate(shin, UP * -rig.shin)
        climb = dot(slope, to_ankle + rotate(pelvis, vec(rig.offsets[bone])))
        thigh, knee = leg_angles(rig, to_ankle + UP * climb, rotate(thigh, LEFT))
        put_quat(pose.rotations[bone], inverse(pelvis) * thigh)
        put_quat(pose.rotations[bone + 1], about_x(knee))
        put_quat(pose.rotations[bone + 2], inverse(thigh * about_x(knee)) * foot)

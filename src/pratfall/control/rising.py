"""Getting up: the motors follow a clip that fits how the body lies, with the capped helper."""

import math

from pratfall.control.assist import RISING_FACTOR, help_pelvis
from pratfall.control.gains import Gains
from pratfall.control.get_ups import BACK, FRONT, GetUpFrameRow
from pratfall.control.muscles import take_pose
from pratfall.control.sensing import foot_part
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.records import (
    Rows,
)
from pratfall.maths.rotations import (
    IDENTITY,
    about_x,
    about_y,
    blend,
    exp,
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
    at_height,
    capped,
    cross,
    dot,
    flat,
    length,
    put_vec,
    smoothstep,
    vec,
    yawed,
)
from pratfall.model.humanoid import (
    BONE_COUNT,
    BONES_A_LIMB,
    CHEST,
    PELVIS,
    SEGMENT_COUNT,
    SEGMENT_POSE_BONES,
    SEGMENTS_A_LIMB,
    THIGH,
    THIGH_BONE,
    UPPER_ARM,
)
from pratfall.model.recording import TICK
from pratfall.motion.feet import tilt_of
from pratfall.motion.legs import leg_angles
from pratfall.motion.state import PoseRow
from pratfall.rigging.rig import RigRow

RISING, RISEN, FAILED = range(3)

BLEND_TIME = 0.75  # s from how the body lies to the clip's first pose
OVERLAP = 0.2  # s before the end of that at which the clip starts to play
YAW_FOLLOWING = 2.0  # 1/s: the clip turns with the body, since no heading is better than another
# Playback slows between these two errors: m of height, plus rad of tilt times TILT_LENGTH.
SLOWING_ERROR, STALLING_ERROR, TILT_LENGTH, SLOWEST = 0.1, 0.3, 0.3, 0.15
NEARLY_UP, WIDE_STANCE = 0.75, 0.55  # share of the hips' standing height; m between the ankles
PATIENCE = 1.2  # s of delay after which the attempt has failed


@kernel
def begin_rising(control: ControlRow) -> None:
    memory, pelvis = control.rising, quat(control.parts[PELVIS].rotation)
    trunk = blend(pelvis, quat(control.parts[CHEST].rotation), 0.5)
    face_down, left_down = rotate(trunk, FORWARD).y < 0.0, rotate(trunk, LEFT).y < 0.0
    memory.clip = FRONT + left_down if face_down else BACK + (not left_down)
    # Lying, the way to face is along the spine. Sitting or kneeling, it is out of the chest.
    way = rotate(trunk, UP) * (1.0 if face_down else -1.0) + rotate(trunk, FORWARD) * rotate(trunk, UP).y
    memory.heading, memory.frame, memory.delay = math.atan2(way.x, way.z), 0.0, 0.0
    for bone in range(BONE_COUNT):
        put_quat(memory.start[bone], IDENTITY)
    for index in range(SEGMENT_COUNT):
        put_quat(memory.start[SEGMENT_POSE_BONES[index]], quat(control.parts[index].local))
        put_quat(control.parts[index].posed, quat(control.parts[index].local))


@kernel
def rise(
    control: ControlRow, pose: PoseRow, rig: RigRow, get_ups: Rows[GetUpFrameRow], assist: float, gains: Gains
) -> int:
    """One tick. Writes the wanted pose to `pose`."""
    memory, pelvis, pace = control.rising, control.parts[PELVIS], rig.rising_pace
    time = control.clock * pace / rig.slowness
    now, soon = get_ups[memory.clip, int(memory.frame)], get_ups[memory.clip, int(memory.frame) + 1]
    share = smoothstep(time / BLEND_TIME)
    lie = tilt_of(vec(control.slope) * (1.0 - now.on_feet))
    for bone in range(BONE_COUNT):
        rotation = blend(quat(now.rotations[bone]), quat(soon.rotations[bone]), memory.frame % 1.0)
        rotation = rotation if bone else lie * about_y(memory.heading) * rotation
        put_quat(pose.rotations[bone], blend(quat(memory.start[bone]), rotation, share))
    height = now.height + (soon.height - now.height) * (memory.frame % 1.0)
    low = (control.floor + height * rig.size - pelvis.position[1]) * share
    put_vec(pose.hips, vec(pelvis.position) + UP * low)
    if length(vec(control.slope)) > 0.0:
        _fit_legs_to_slope(pose, rig, vec(control.slope) * now.on_feet, gains.slope_share)
    take_pose(control, pose, True)
    for index in range(UPPER_ARM, THIGH):
        control.parts[index].firmness = gains.arm_firmness
    off = _off_balance(control, rig, now)
    _right_the_body(control, rig, now, off, gains)

    memory.heading += (
        yaw_of(quat(pelvis.rotation) * inverse(quat(pelvis.posed))) * YAW_FOLLOWING * TICK * share
    )
    tilt = length(flat(turn_between(quat(pelvis.rotation), quat(pelvis.posed))))
    error = max(low, 0.0) / rig.size + tilt * TILT_LENGTH
    rate = 1.0 - (1.0 - SLOWEST) * smoothstep((error - SLOWING_ERROR) / (STALLING_ERROR - SLOWING_ERROR))
    memory.delay += (1.0 - rate) * TICK * pace / rig.slowness
    rate *= pace * smoothstep((time - BLEND_TIME + OVERLAP) / OVERLAP)
    lag = yawed(vec(now.velocity), memory.heading) * (rate * rig.slowness) - vec(control.velocity)
    pull = at_height(off * (-gains.help_place * now.on_feet), max(low, 0.0) * gains.help_height) / rig.size
    help_pelvis(control, rig, pull + lag * (gains.help_speed / rig.slowness), assist * RISING_FACTOR)
    rate *= 1.0 + (gains.kneeling_rate - 1.0) * now.on_feet
    memory.frame += min(rate / rig.slowness, now.remaining)
    if _drags_a_foot(control, rig, now):
        return RISEN
    if now.remaining > 0 or error >= STALLING_ERROR:
        return FAILED if memory.delay > PATIENCE else RISING
    # The more help it has needed, the more nearly it must come to rest before its steps take over.
    memory.delay += TICK / rig.slowness
    settled = length(flat(vec(control.velocity))) * (rig.lever / rig.size - 1.0) < rig.slowness
    return RISEN if settled or memory.delay > PATIENCE else RISING


@kernel
def _drags_a_foot(control: ControlRow, rig: RigRow, frame: GetUpFrameRow) -> bool:
    """Whether it is nearly up, from so wide a stance that a step must close it."""
    apart = flat(vec(foot_part(control, 0).position) - vec(foot_part(control, 1).position))
    high = control.parts[PELVIS].position[1] - control.floor > NEARLY_UP * rig.offsets[0, 1]
    return bool(frame.on_feet > 0.9 and high and length(apart) > WIDE_STANCE * rig.lever)


@kernel
def _fit_legs_to_slope(pose: PoseRow, rig: RigRow, slope: Vec, share: float) -> None:
    """With the hips upright, each foot goes up or down to where the slope has the ground."""
    pelvis = quat(pose.rotations[0])
    for side in range(2):
        bone = THIGH_BONE + side * BONES_A_LIMB
        thigh = pelvis * quat(pose.rotations[bone])
        shin = thigh * quat(pose.rotations[bone + 1])
        foot = tilt_of(slope) * shin * quat(pose.rotations[bone + 2])
        to_ankle = rotate(thigh, UP * -rig.thigh) + rotate(shin, UP * -rig.shin)
        climb = dot(slope, to_ankle + rotate(pelvis, vec(rig.offsets[bone]))) * share
        thigh, knee = leg_angles(rig, to_ankle + UP * climb, rotate(thigh, LEFT))
        put_quat(pose.rotations[bone], inverse(pelvis) * thigh)
        put_quat(pose.rotations[bone + 1], about_x(knee))
        put_quat(pose.rotations[bone + 2], inverse(thigh * about_x(knee)) * foot)


@kernel
def _off_balance(control: ControlRow, rig: RigRow, frame: GetUpFrameRow) -> Vec:
    """How far the centre of mass is from where the clip has it, over the feet."""
    feet = (vec(foot_part(control, 0).position) + vec(foot_part(control, 1).position)) * 0.5
    return flat(vec(control.centre) - feet - yawed(vec(frame.over_feet), control.rising.heading) * rig.size)


@kernel
def _right_the_body(control: ControlRow, rig: RigRow, frame: GetUpFrameRow, off: Vec, gains: Gains) -> None:
    """The hips hold the pelvis up and the ankles push back."""
    pelvis, heading = control.parts[PELVIS], control.rising.heading
    above = quat(pelvis.rotation)
    tilt = flat(turn_between(quat(pelvis.posed), above))
    lag = flat(vec(control.velocity)) - yawed(flat(vec(frame.velocity)), heading) * (
        rig.slowness * rig.rising_pace
    )
    toppling = cross(UP, off + lag * (gains.look_ahead * rig.slowness)) / rig.size
    aside = yawed(FORWARD, heading) * dot(toppling, yawed(FORWARD, heading))
    for side in range(2):
        hip = THIGH + side * SEGMENTS_A_LIMB
        turn = (
            tilt * gains.hip_tilt + aside * gains.hip_aside + (toppling - aside) * gains.hip_ahead
        ) * frame.on_feet
        put_quat(
            control.parts[hip].goal, exp(unrotate(above, capped(turn, 0.5))) * quat(control.parts[hip].goal)
        )
        ankle, shin = control.parts[hip + 2], quat(control.parts[hip + 1].rotation)
        turn = capped(toppling * (gains.ankle_push * frame.on_feet), 0.4)
        put_quat(ankle.goal, exp(unrotate(shin, turn)) * quat(ankle.goal))
        ankle.firmness = gains.ankle_firmness

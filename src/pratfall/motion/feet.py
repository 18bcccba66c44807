"""Places the feet: locked where they land, and carried from floor to floor while they swing."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import Quat, about_y, blend, exp, inverse, put_quat, quat, rotate, yaw_of
from pratfall.maths.vectors import (
    FORWARD,
    LEFT,
    UP,
    ZERO,
    Vec,
    at_height,
    capped,
    clamp,
    dot,
    flat,
    length,
    mix,
    put_vec,
    smoothstep,
    unit,
    vec,
    yawed,
)
from pratfall.model.humanoid import BONES_A_LIMB, THIGH_BONE
from pratfall.model.recording import TICK
from pratfall.motion.frames import FrameRow
from pratfall.motion.playback import rate_of
from pratfall.motion.reference import reference_skeleton
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.motion.terrain import Terrain, obstacle_height, surface
from pratfall.rigging.rig import RigRow

REFERENCE_OFFSETS = reference_skeleton().translations.copy()
REFERENCE_ANKLE = float(reference_skeleton().rest_positions()[THIGH_BONE + 2, 1])
HIGHEST_STEP = 0.42  # m on the reference body: anything higher is a wall
DEEPEST_STEP = 1.5  # m on the reference body: a foot feels for no floor that is further down
MOST_TWIST = 0.6  # rad by which a planted foot may lag the clip's before it pivots
FOOTHOLD_STEP = 0.015  # m between the places tried
FOOTHOLD_TRIES = 31
HEEL_ROOM = 0.025  # m behind the heel and ahead of the ball, at which a foothold is probed
TOE_ROOM = 0.045  # m beyond the collider's front edge that must be clear of a riser
UNEVEN = 0.012  # m by which the floor under a sole may depart from one surface
SOLE_PARTS = 8  # into which the sole is divided from heel to ball, to probe the floor
EDGE_REACH = 0.08  # m of rise or drop under a landing foot that count as an edge
LOOK_AHEAD = 0.15  # s
FLOOR_RATE = 0.6  # share of a change of floor that a foot follows in a tick


@kernel
def read_feet(animation: AnimationRow, rig: RigRow, frames: Rows[FrameRow]) -> None:
    """Where the sampled pose has the feet. They are the reference's, scaled, so that none slides."""
    pose, frame, root = animation.pose, frames[int(animation.frame)], flat(vec(animation.position))
    pelvis, taller = quat(pose.rotations[0]), rig.sole.depth - REFERENCE_ANKLE * rig.size
    for side in range(2):
        foot, bone = animation.feet[side], THIGH_BONE + side * BONES_A_LIMB
        thigh = pelvis * quat(pose.rotations[bone])
        shin = thigh * quat(pose.rotations[bone + 1])
        leg = rotate(thigh, vec(REFERENCE_OFFSETS[bone + 1])) + rotate(shin, vec(REFERENCE_OFFSETS[bone + 2]))
        ankle = vec(pose.hips) + (rotate(pelvis, vec(REFERENCE_OFFSETS[bone])) + leg) * rig.size
        put_vec(foot.animated_ankle, ankle + Vec(0.0, taller, 0.0))
        rotation = shin * quat(pose.rotations[bone + 2])
        if rig.foot_roll < 1.0 and not animation.whole.active:
            rotation = blend(about_y(yaw_of(rotation)), rotation, rig.foot_roll)
        put_quat(foot.animated_rotation, rotation)
        put_vec(foot.knee_axis, rotate(thigh, LEFT))
        put_vec(foot.landing, root + yawed(vec(frame.landings[side]), animation.heading) * rig.size)
        foot.animated_reach, foot.contact = length(leg) * rig.size, frame.contacts[side]
        foot.until = frame.until[side] - animation.frame % 1.0 * TICK
    put_vec(pose.hips, vec(pose.hips) + hips_shift(rig, pelvis))


@kernel
def hips_shift(rig: RigRow, pelvis: Quat) -> Vec:
    """What puts the hip joints where the reference has them, wherever this body's hips bone starts."""
    to_joints = vec(REFERENCE_OFFSETS[THIGH_BONE]) * rig.size - vec(rig.offsets[THIGH_BONE])
    moved = rotate(pelvis, Vec(0.0, to_joints.y, to_joints.z))
    return moved + Vec(0.0, rig.sole.depth - REFERENCE_ANKLE * rig.size, 0.0)


@kernel
def time_foot(foot: FootRow, animation: AnimationRow, rig: RigRow, planted: bool) -> None:
    if planted != foot.planted:
        foot.planted, foot.clock, foot.progress = planted, 0.0, 0.0
        put_vec(foot.foothold, ZERO)
        put_vec(foot.lift_offset, vec(foot.offset))
        put_vec(foot.lift_floor, vec(foot.floor))
        foot.landing_floor = foot.floor[1]
    foot.clock += TICK / rig.slowness
    if not planted:
        # By the time that is left, so that a jump between clips bends the swing and does not break it.
        step = rate_of(animation, rig) * TICK
        foot.progress += (1.0 - foot.progress) * (1.0 if foot.contact else step / (foot.until + step))


@kernel
def share_support(animation: AnimationRow, load_time: float, unload_time: float) -> None:
    """A foot takes the body over `load_time`, and hands it on as its time to lift nears."""
    left, right = animation.feet[0], animation.feet[1]
    left_ready = smoothstep(left.clock / load_time) if left.planted else 0.0
    right_ready = smoothstep(right.clock / load_time) if right.planted else 0.0
    on_left = left_ready * (1.0 - right_ready * (1.0 - smoothstep(left.until / unload_time)))
    on_right = right_ready * (1.0 - left_ready * (1.0 - smoothstep(right.until / unload_time)))
    if left.planted and right.planted:
        on_left, on_right = on_left + 1e-6, on_right + 1e-6
    most = max(on_left, on_right, 1e-9)
    left.support, right.support = on_left / most, on_right / most


@kernel
def stand(
    foot: FootRow, rig: RigRow, terrain: Terrain, ankle: Vec, rotation: Quat, toe: float, slack: float
) -> None:
    """Roll a planted foot, now at `ankle`, as the clip does: on its heel, or `toe` ahead of the ankle."""
    animated, animated_ankle = quat(foot.animated_rotation), vec(foot.animated_ankle)
    floor = floor_under(rig, terrain, ankle, rotation)
    floor = at_height(mix(vec(foot.floor), floor, FLOOR_RATE), floor.y)
    foot.twist = clamp(yaw_of(rotation * inverse(tilt_of(floor) * animated)), -MOST_TWIST, MOST_TWIST)
    level = about_y(foot.twist) * animated
    pivot = Vec(0.0, -rig.sole.depth, rig.sole.heel if rotate(level, FORWARD).y > 0.0 else toe)
    rolled = ankle + rotate(rotation, pivot) - rotate(tilt_of(floor) * level, pivot)
    height = foot.offset[1] + 0.5 * (-rotate(level, pivot).y - animated_ankle.y - foot.offset[1])
    put_vec(foot.offset, at_height(capped(flat(rolled - animated_ankle), slack), height))
    put_vec(foot.floor, floor)
    _place(foot)


@kernel
def swing(
    foot: FootRow, rig: RigRow, terrain: Terrain, shift: Vec, extra_height: float, clearance: float
) -> None:
    """Carry a foot from where it lifted to `shift` from where the clip lands it."""
    if len(terrain.tops):
        shift = shift + _find_foothold(foot, rig, terrain, vec(foot.landing) + shift)
    offset = mix(vec(foot.lift_offset), shift, smoothstep(foot.progress))
    put_vec(foot.offset, offset + Vec(0.0, extra_height, 0.0))
    foot.twist *= 1.0 - 0.25 * smoothstep(2.0 * foot.progress)
    start, rotation = vec(foot.lift_floor), quat(foot.animated_rotation)
    end = floor_under(rig, terrain, at_height(vec(foot.landing) + shift, start.y + rig.sole.depth), rotation)
    foot.landing_floor = end.y
    # Rise early and come down late, to clear an edge between the two.
    share = foot.progress / 0.6 if end.y > start.y else (foot.progress - 0.3) / 0.7
    floor = mix(start, end, smoothstep(share))
    here = at_height(vec(foot.animated_ankle) + offset, floor.y + rig.sole.depth)
    soon = here + flat(vec(foot.velocity)) * (LOOK_AHEAD * (1.0 - foot.progress))
    below = max(
        floor_under(rig, terrain, here, rotation).y, min(floor_under(rig, terrain, soon, rotation).y, end.y)
    )
    floor = at_height(floor, max(floor.y, below))
    put_vec(foot.floor, mix(vec(foot.floor), floor, FLOOR_RATE))
    sole = rotate(rotation, Vec(0.0, -rig.sole.depth, 0.0)).y + foot.animated_ankle[1] + offset.y
    pitch = rotate(rotation, FORWARD).y
    clearance *= smoothstep(foot.progress / 0.12) * smoothstep((1.0 - foot.progress) / 0.12)
    foot.offset[1] += max(clearance - sole - min(pitch * rig.sole.heel, pitch * rig.sole.ball), 0.0)
    _place(foot)


@kernel
def floor_under(rig: RigRow, terrain: Terrain, ankle: Vec, rotation: Quat) -> Vec:
    """The plane on which a foot there would rest: height under the ankle as y, gradient as x and z."""
    above = ankle + Vec(0.0, HIGHEST_STEP * rig.size - rig.sole.depth, 0.0)
    to_heel, to_ball = _sole_point(rig, rotation, rig.sole.heel), _sole_point(rig, rotation, rig.sole.ball)
    heel, ball = surface(terrain, above + flat(to_heel)), surface(terrain, above + flat(to_ball))
    gradient = flat(heel + ball) * 0.5
    height = max(heel.y - dot(gradient, to_heel), ball.y - dot(gradient, to_ball))
    return at_height(gradient, max(height, ankle.y - DEEPEST_STEP * rig.size))


@kernel
def touch_down(foot: FootRow, rig: RigRow, terrain: Terrain) -> None:
    """Backs the ball of a planted foot away from a riser or a drop, then sets its sole on the surface."""
    ankle, gap = vec(foot.ankle), EDGE_REACH
    to_ball = _sole_point(rig, quat(foot.rotation), rig.sole.ball)
    ahead = toe_direction(quat(foot.rotation)) * FOOTHOLD_STEP
    for _ in range(FOOTHOLD_TRIES // 2):
        beyond = at_height(ankle + to_ball + ahead * 2.0, foot.floor[1] + EDGE_REACH)
        level = foot.floor[1] + dot(flat(vec(foot.floor)), beyond - ankle)
        if abs(obstacle_height(terrain, beyond) - level) < EDGE_REACH:
            break
        ankle = ankle - ahead
    else:
        ankle = vec(foot.ankle)  # the step runs along the foot, so backing does not help
    for part in range(SOLE_PARTS + 1):
        along = rig.sole.heel + (rig.sole.ball - rig.sole.heel) * part / SOLE_PARTS
        point = ankle + _sole_point(rig, quat(foot.rotation), along)
        gap = min(gap, point.y - surface(terrain, point + Vec(0.0, EDGE_REACH, 0.0)).y)
    put_vec(foot.ankle, ankle - UP * gap)


@kernel
def toe_direction(rotation: Quat) -> Vec:
    """Level, and taken from the ankle's hinge, since a foot on tiptoe points down."""
    across = unit(flat(rotate(rotation, LEFT)))
    return Vec(-across.z, 0.0, across.x)


@kernel
def _sole_point(rig: RigRow, rotation: Quat, along: float) -> Vec:
    return rotate(rotation, Vec(0.0, -rig.sole.depth, along))


@kernel
def tilt_of(floor: Vec) -> Quat:
    steepness = math.sqrt(floor.x * floor.x + floor.z * floor.z)
    return exp(Vec(-floor.z, 0.0, floor.x) * (math.atan(steepness) / steepness if steepness > 1e-6 else 0.0))


@kernel
def _find_foothold(foot: FootRow, rig: RigRow, terrain: Terrain, landing: Vec) -> Vec:
    """The least move along the foot that sets it squarely on a step."""
    ahead, chosen = toe_direction(quat(foot.animated_rotation)), vec(foot.foothold)
    landing = at_height(landing, foot.lift_floor[1] + HIGHEST_STEP * rig.size)
    # Tried from the last choice outwards, so that the foot does not change its mind.
    start = dot(chosen, ahead) * smoothstep(2.0 * foot.progress)
    for attempt in range(FOOTHOLD_TRIES):
        move = ahead * (start + (attempt + 1) // 2 * FOOTHOLD_STEP * (1 - 2 * (attempt % 2)))
        if _fits(rig, terrain, landing + move, ahead):
            chosen = move
            break
    put_vec(foot.foothold, mix(vec(foot.foothold), chosen, 0.5))
    return vec(foot.foothold)


@kernel
def _fits(rig: RigRow, terrain: Terrain, above: Vec, ahead: Vec) -> bool:
    """Whether arch and ball are on one surface. Heel and toes may hang over, but not meet a riser."""
    floor = surface(terrain, above + ahead * (0.5 * rig.sole.ball))
    for along in (rig.sole.heel - HEEL_ROOM, 0.0, rig.sole.ball + HEEL_ROOM, rig.sole.edge + TOE_ROOM):
        level = floor.y + dot(flat(floor), ahead) * (along - 0.5 * rig.sole.ball)
        rise = obstacle_height(terrain, above + ahead * along) - level
        if rise > UNEVEN or (rise < -UNEVEN and 0.0 <= along < rig.sole.edge):
            return False
    return True


@kernel
def _place(foot: FootRow) -> None:
    floor = vec(foot.floor)
    ankle = vec(foot.animated_ankle) + vec(foot.offset) + Vec(0.0, floor.y, 0.0)
    put_vec(foot.velocity, (ankle - vec(foot.ankle)) / TICK)
    put_vec(foot.ankle, ankle)
    put_quat(foot.rotation, tilt_of(floor) * about_y(foot.twist) * quat(foot.animated_rotation))

"""Fills in what the policy observes. `model/tracking.py` says what each field is."""

import math

from pratfall.control.sensing import foot_part
from pratfall.control.state import ControlRow, PartRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import Quat, about_y, log, quat, rotate, turn_between
from pratfall.maths.vectors import (
    FORWARD,
    UP,
    ZERO,
    Vec,
    at_height,
    clamp,
    dot,
    flat,
    put_vec,
    sided,
    sided_turn,
    unit,
    vec,
    wrapped,
)
from pratfall.model.humanoid import (
    CHEST,
    HEAD,
    LEG_GROUP,
    PELVIS,
    SEGMENTS_A_LIMB,
    THIGH,
    THIGH_BONE,
    UPPER_ARM,
)
from pratfall.model.recording import GRAVITY
from pratfall.model.tracking import (
    FOOT_PROBES,
    HORIZONS,
    PATH_PROBES,
    BuildRow,
    HingeRow,
    JointRow,
    ObservationRow,
    SideRow,
    TrunkRow,
)
from pratfall.motion.database import Motions
from pratfall.motion.frames import FrameRow
from pratfall.motion.playback import rate_of
from pratfall.motion.state import AnimationRow, PoseRow
from pratfall.motion.terrain import Terrain, obstacle_height, surface
from pratfall.rigging.ragdoll_fit import REFERENCE_MASS
from pratfall.rigging.rig import RigRow

HANGING_HAND = Vec(0.24, -0.08, 0.03)  # m from the centre of mass
# Observations are clipped to these.
HIGHEST_PROBE = 0.6  # m of the ground's height, up or down
LARGEST_GAP = 0.15  # m under a heel or a toe
LONGEST_WAIT = 0.6  # s since a foot last lifted or landed, or until it next does


@kernel
def observe_body(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    motions: Motions,
    terrain: Terrain,
    seen: ObservationRow,
) -> None:
    """All but the actions."""
    back = about_y(-animation.heading)
    observe_trunk(control, animation.pose, rig, _floor(animation), back, seen.trunk)
    _travel(control, animation, rig, motions.frames, back, seen)
    _ground(control, animation, rig, terrain, back, seen)
    observe_build(control, rig, seen.build)
    for side in range(2):
        _limbs(control, rig, back, side, seen.sides[side])
        _foot(control, animation, rig, motions, terrain, back, side, seen.sides[side])
    put_vec(seen.felt, rotate(back, vec(control.felt)) / GRAVITY)
    seen.braced = control.braced
    seen.load, seen.alarm, seen.playing = control.load, control.alarm, animation.whole.active


@kernel
def observe_trunk(
    control: ControlRow, pose: PoseRow, rig: RigRow, floor: float, back: Quat, seen: TrunkRow
) -> None:
    pelvis, centre = control.parts[PELVIS], vec(control.centre)
    rotation = quat(pelvis.rotation)
    put_vec(seen.pelvis_up, rotate(back * rotation, UP))
    put_vec(seen.pelvis_forward, rotate(back * rotation, FORWARD))
    put_vec(seen.pelvis_error, rotate(back, turn_between(rotation, quat(pelvis.posed))))
    put_vec(seen.pelvis_spin, rotate(back, vec(pelvis.spin)) * rig.slowness)
    put_vec(seen.pelvis_goal_spin, rotate(back, vec(pelvis.posed_spin)) * rig.slowness)
    put_vec(seen.pelvis, rotate(back, vec(pelvis.position) - centre) / rig.size)
    put_vec(seen.head, rotate(back, vec(control.parts[HEAD].centre) - centre) / rig.size)
    seen.height = (pelvis.position[1] - floor) / rig.size
    seen.height_error = (pose.hips[1] - pelvis.position[1]) / rig.size
    observe_joint(control.parts[PELVIS + 1], rig, 0, seen.spine)
    observe_joint(control.parts[CHEST], rig, 0, seen.chest)


@kernel
def _travel(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    frames: Rows[FrameRow],
    back: Quat,
    seen: ObservationRow,
) -> None:
    velocity, intent, quickness = vec(control.velocity), animation.intent, 1.0 / rig.slowness
    put_vec(seen.velocity, rotate(back, velocity) * quickness)
    error = vec(animation.velocity) + UP * control.tracking.rise_rate - velocity
    put_vec(seen.velocity_error, rotate(back, error) * quickness)
    put_vec(seen.acceleration, rotate(back, vec(animation.acceleration)) / GRAVITY)
    put_vec(seen.intent_error, rotate(back, flat(vec(intent.velocity) - velocity)) * quickness)
    wanted = rotate(back, vec(intent.wanted_velocity)) * quickness
    if animation.whole.active:  # a played clip takes the place of the command
        wanted = flat(vec(_frame_after(animation, frames, HORIZONS[0]).velocity)) * animation.pace
    put_vec(seen.wanted_velocity, wanted)
    put_vec(seen.lead, rotate(back, flat(vec(intent.position) - vec(animation.position))) / rig.size)
    seen.heading_errors[0] = clamp(wrapped(intent.heading - animation.heading), -1.5, 1.5)
    seen.heading_errors[1] = math.sin(0.5 * wrapped(intent.wanted_heading - animation.heading))
    seen.turn_rate[0] = _frame_after(animation, frames, 0).turn_rate
    seen.rate = rate_of(animation, rig) * rig.slowness
    for index in range(len(HORIZONS)):
        frame, future = _frame_after(animation, frames, HORIZONS[index]), seen.future[index]
        put_vec(future.pelvis, log(quat(frame.rotations[0])))
        put_vec(future.velocity, vec(frame.velocity))
        future.height, future.turn_rate[0] = frame.hips[1], frame.turn_rate


@kernel
def _ground(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    terrain: Terrain,
    back: Quat,
    seen: ObservationRow,
) -> None:
    point = at_height(vec(control.centre), _floor(animation))
    put_vec(seen.slope, rotate(back, flat(surface(terrain, vec(control.centre)))))
    way = unit(flat(vec(control.velocity)) + rotate(about_y(animation.heading), FORWARD) * 0.2)
    for index in range(len(PATH_PROBES)):
        probe = point + way * (PATH_PROBES[index] * rig.size)
        seen.ground[index] = _height_at(terrain, probe, rig)


@kernel
def observe_build(control: ControlRow, rig: RigRow, seen: BuildRow) -> None:
    seen.size, seen.heft = math.log(rig.size), math.log(rig.mass / (REFERENCE_MASS * rig.size**3))
    seen.centre_height = rig.centre_height / rig.size
    seen.foot_length, seen.foot_width = rig.sole.edge / rig.size, rig.sole.half_width / rig.size
    seen.hip_width = rig.offsets[THIGH_BONE, 0] / rig.size
    strength = rig.segments[THIGH + 1].strength * control.temperament.strength
    seen.leg_strength = strength / (rig.mass * GRAVITY * rig.size)


@kernel
def _limbs(control: ControlRow, rig: RigRow, back: Quat, side: int, seen: SideRow) -> None:
    arm, leg = UPPER_ARM + side * SEGMENTS_A_LIMB, THIGH + side * SEGMENTS_A_LIMB
    shoulder, elbow, knee = control.parts[arm], control.parts[arm + 1], control.parts[leg + 1]
    _put_turn(seen.shoulder_error, turn_between(quat(shoulder.local), quat(shoulder.goal)), side)
    lag = vec(shoulder.goal_spin) - vec(shoulder.local_spin)
    _put_turn(seen.shoulder_spin_error, lag * rig.slowness, side)
    seen.elbow_error = dot(
        turn_between(quat(elbow.local), quat(elbow.goal)), vec(rig.segments[arm + 1].hinge)
    )
    hand = vec(control.parts[arm + 2].position) - vec(control.centre)
    put_mirrored(seen.hand, rotate(back, hand) / rig.size, side)
    if control.injuries.lost[side]:  # wherever it lies, it reads as an arm that hangs at ease
        put_vec(seen.shoulder_error, ZERO)
        put_vec(seen.shoulder_spin_error, ZERO)
        put_vec(seen.hand, HANGING_HAND)
        seen.elbow_error = 0.0
    observe_joint(control.parts[leg], rig, side, seen.hip)
    observe_joint(control.parts[leg + 2], rig, side, seen.ankle)
    observe_hinge(knee, rig, leg + 1, seen.knee)
    seen.weakness = control.injuries.wounds[LEG_GROUP + side].weakness


@kernel
def _foot(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    motions: Motions,
    terrain: Terrain,
    back: Quat,
    side: int,
    seen: SideRow,
) -> None:
    foot, real, smallness = animation.feet[side], foot_part(control, side), 1.0 / rig.size
    ankle, centre = vec(real.position), vec(control.centre)
    put_mirrored(seen.foot, rotate(back, ankle - centre) * smallness, side)
    put_mirrored(seen.foot_velocity, rotate(back, vec(real.velocity)) / rig.slowness, side)
    put_mirrored(seen.foot_error, rotate(back, vec(foot.ankle) - ankle) * smallness, side)
    offset = ankle - vec(foot.animated_ankle) - UP * foot.floor[1]
    put_mirrored(seen.foot_offset, rotate(back, offset) * smallness, side)
    put_mirrored(seen.foot_up, rotate(back * quat(real.rotation), UP), side)
    for end in range(2):
        seen.gaps[end] = clamp(control.gaps[side, end] * smallness, -0.02, LARGEST_GAP)
    seen.slip = min(control.slips[side] / rig.slowness, 1.0) * control.touching[side]
    seen.planted, seen.until, seen.support = foot.planted, min(foot.until, LONGEST_WAIT), foot.support
    seen.clock, seen.urge = min(foot.clock, LONGEST_WAIT), control.tracking.urges[side]
    put_mirrored(seen.shift, rotate(back, vec(control.tracking.shifts[side])) * smallness, side)
    seen.progress = foot.progress * (not foot.planted)
    landing = at_height(vec(foot.landing) + vec(foot.foothold), foot.landing_floor)
    put_mirrored(seen.landing, rotate(back, landing - centre) * smallness, side)
    for index in range(len(HORIZONS)):
        features = _frame_after(animation, motions.frames, HORIZONS[index]).features
        put_mirrored(seen.soon[index], vec(features[3 * side :]) / float(motions.scales[0]), side)
    ahead = unit(flat(rotate(quat(real.rotation), FORWARD)) + rotate(about_y(animation.heading), FORWARD))
    for index in range(len(FOOT_PROBES)):
        probe = ankle - UP * rig.sole.depth + ahead * (FOOT_PROBES[index] * rig.size)
        seen.ground[index] = _height_at(terrain, probe, rig)


@kernel
def observe_joint(part: PartRow, rig: RigRow, side: int, seen: JointRow) -> None:
    _put_turn(seen.turn, log(quat(part.local)), side)
    _put_turn(seen.error, turn_between(quat(part.local), quat(part.goal)), side)
    _put_turn(seen.spin, vec(part.local_spin) * rig.slowness, side)
    _put_turn(seen.goal_spin, vec(part.goal_spin) * rig.slowness, side)


@kernel
def observe_hinge(part: PartRow, rig: RigRow, index: int, seen: HingeRow) -> None:
    axis, local = vec(rig.segments[index].hinge), quat(part.local)
    seen.turn, seen.error = dot(log(local), axis), dot(turn_between(local, quat(part.goal)), axis)
    seen.spin = dot(vec(part.local_spin), axis) * rig.slowness
    seen.goal_spin = dot(vec(part.goal_spin), axis) * rig.slowness


@kernel
def _floor(animation: AnimationRow) -> float:
    return float(min(animation.feet[0].floor[1], animation.feet[1].floor[1]))


@kernel
def _height_at(terrain: Terrain, point: Vec, rig: RigRow) -> float:
    height = obstacle_height(terrain, point + UP * (HIGHEST_PROBE * rig.size))
    return clamp((height - point.y) / rig.size, -HIGHEST_PROBE, HIGHEST_PROBE)


@kernel
def _frame_after(animation: AnimationRow, frames: Rows[FrameRow], count: int) -> FrameRow:
    index = int(animation.frame)
    return frames[index + min(count, frames[index].remaining)]


@kernel
def put_mirrored(row: Floats, vector: Vec, side: int) -> None:
    put_vec(row, sided(vector, side))


@kernel
def _put_turn(row: Floats, turn: Vec, side: int) -> None:
    put_vec(row, sided_turn(turn, side))

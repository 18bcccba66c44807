"""Reads a ragdoll's bodies into what the controllers use."""

import math

from pratfall.control.burden import balance_point
from pratfall.control.state import DOWN, RISE, ControlRow, PartRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import IDENTITY, inverse, put_quat, quat, rotate, unrotate
from pratfall.maths.vectors import (
    FORWARD,
    LEFT,
    ZERO,
    Vec,
    at_height,
    clamp,
    cross,
    dot,
    flat,
    length,
    mix,
    put_vec,
    smoothstep,
    unit,
    vec,
)
from pratfall.model.humanoid import FEET, SEGMENT_COUNT, SEGMENT_PARENTS, THIGH
from pratfall.model.recording import GRAVITY, TICK
from pratfall.motion.terrain import Terrain, is_unseen, surface
from pratfall.rigging.rig import RigRow

TOUCH_HEIGHT = 0.008  # m under a sole, within which it touches the ground
CLEAR_HEIGHT = 0.02  # m above TOUCH_HEIGHT at which a foot bears no weight
SMALL = 0.7  # the size under which both heights shrink with the body, whose steps would not clear them
WARY_TIME = 2.0  # s for which someone who has felt an unseen prop looks where they tread
SPAN = 0.45  # m to each side of a point at which the ground is probed for its slope
STEEPEST = 0.8  # rise over run: a rise or a drop that is steeper over SPAN is an edge
CREEP_SPEED = 0.15  # m/s at which a sole may slide and still grip fully
SLIP_SPEED = 0.7  # m/s above CREEP_SPEED at which a sliding sole bears no weight


@kernel
def sense(control: ControlRow, rig: RigRow, terrain: Terrain, poses: Floats, velocities: Floats) -> None:
    """`poses` and `velocities` are this ragdoll's rows from the engine."""
    moment, momentum = ZERO, ZERO
    for index in range(SEGMENT_COUNT):
        part, segment, pose, velocity = (
            control.parts[index],
            rig.segments[index],
            poses[index],
            velocities[index],
        )
        rotation, spin = quat(pose[3:]), vec(velocity[3:])
        centre = vec(pose) + rotate(rotation, vec(segment.centre))
        moment, momentum = moment + centre * segment.mass, momentum + vec(velocity) * segment.mass
        put_vec(part.position, vec(pose))
        put_vec(part.centre, centre)
        put_vec(part.velocity, vec(velocity))
        put_vec(part.spin, spin)
        put_quat(part.rotation, rotation)
        parent = control.parts[max(SEGMENT_PARENTS[index], 0)]
        above, above_spin = (quat(parent.rotation), vec(parent.spin)) if index else (IDENTITY, ZERO)
        put_quat(part.local, inverse(above) * rotation)
        put_vec(part.local_spin, unrotate(above, spin - above_spin))
    put_vec(control.centre, balance_point(control, rig, moment / rig.mass))
    borne = 1.0 + (momentum.y / rig.mass - control.velocity[1]) / (GRAVITY * TICK)
    control.load += 0.5 * (clamp(borne, 0.0, 1.0) - control.load)
    put_vec(control.velocity, momentum / rig.mass)
    control.floor = surface(terrain, vec(control.parts[0].position)).y
    if control.mode in (DOWN, RISE):
        under = at_height(vec(control.parts[0].position), control.floor)
        put_vec(control.slope, mix(vec(control.slope), lie_of_ground(terrain, under), 0.1))
    if control.mode == RISE and len(terrain.tops):
        control.floor = _mean_floor(control, terrain)
    control.wary -= TICK
    fineness = min(rig.size / SMALL, 1.0)
    for side in range(2):
        slip = control.slips[side] = _feel_ground(foot_part(control, side), rig, terrain, control.gaps[side])
        gap = min(control.gaps[side, 0], control.gaps[side, 1]) / fineness
        if is_unseen(terrain, vec(foot_part(control, side).position) + Vec(0.0, 0.03, 0.0)):
            control.wary = max(control.wary, WARY_TIME)
        control.touching[side] = gap < TOUCH_HEIGHT
        grip = 1.0 - smoothstep((slip / rig.slowness - CREEP_SPEED) / SLIP_SPEED)
        control.footing[side] = grip * (1.0 - smoothstep((gap - TOUCH_HEIGHT) / CLEAR_HEIGHT))


@kernel
def foot_part(control: ControlRow, side: int) -> PartRow:
    return control.parts[FEET[side]]


@kernel
def fall_time(rig: RigRow) -> float:
    """The time constant of the body as an inverted pendulum, s."""
    return math.sqrt(1.03 * rig.offsets[0, 1] / GRAVITY)


@kernel
def capture_point(control: ControlRow, rig: RigRow) -> Vec:
    """Where the centre of pressure would have to be for the body to come to rest."""
    return flat(vec(control.centre) + vec(control.velocity) * fall_time(rig))


@kernel
def clearance(control: ControlRow, rig: RigRow, terrain: Terrain, index: int) -> float:
    """Of a part's collider, from the plane of the ground that is under its middle."""
    segment, rotation = rig.segments[index], quat(control.parts[index].rotation)
    middle = vec(control.parts[index].position) + rotate(rotation, vec(segment.middle))
    floor = surface(terrain, middle + Vec(0.0, 0.2, 0.0))
    normal = unit(Vec(-floor.x, 1.0, -floor.z))
    gap, own = (middle.y - floor.y) * normal.y - segment.radius, unrotate(rotation, normal)
    for axis in range(3):
        gap -= abs(dot(own, vec(segment.half_axes[axis])))
    return float(gap)


@kernel
def lie_of_ground(terrain: Terrain, point: Vec) -> Vec:
    """The gradient about a point on the ground, over a lying body's span, so that stairs count as a slope."""
    above, gradient = at_height(point, point.y + STEEPEST * SPAN), ZERO
    for way in (LEFT, -LEFT, FORWARD, -FORWARD):
        rise = (surface(terrain, above + way * SPAN).y - point.y) / SPAN
        gradient = gradient + way * (0.5 * rise * (rise > -STEEPEST))
    return gradient


@kernel
def _mean_floor(control: ControlRow, terrain: Terrain) -> float:
    """The height under the hips of the slope that the legs are on. It does not jump at each stair."""
    hips, total = vec(control.parts[0].position), 0.0
    for index in range(THIGH, SEGMENT_COUNT):
        joint = vec(control.parts[index].position)
        height = surface(terrain, joint + Vec(0.0, 0.03, 0.0)).y - dot(vec(control.slope), joint - hips)
        total += clamp(height - control.floor, -STEEPEST * SPAN, STEEPEST * SPAN)
    return float(control.floor + total / (SEGMENT_COUNT - THIGH))


@kernel
def _feel_ground(foot: PartRow, rig: RigRow, terrain: Terrain, gaps: Floats) -> float:
    """The least speed at which a part of the sole slides. `gaps` get the heights of its two halves."""
    gaps[0], gaps[1], slip = math.inf, math.inf, math.inf
    rotation, velocity = quat(foot.rotation), vec(foot.velocity)
    across = abs(rotate(rotation, Vec(rig.sole.half_width, 0.0, 0.0)).y)
    for along in (rig.sole.heel, 0.3 * rig.sole.edge, rig.sole.edge):
        point = vec(foot.position) + rotate(rotation, Vec(0.0, -rig.sole.depth, along))
        half = int(along == rig.sole.edge)
        gaps[half] = min(gaps[half], point.y - across - surface(terrain, point + Vec(0.0, 0.03, 0.0)).y)
        slip = min(slip, length(flat(velocity + cross(vec(foot.spin), point - vec(foot.centre)))))
    return slip

"""The area under the feet, and the leg torques that put the centre of pressure at a chosen point in it."""

import math

from pratfall.control.gains import Gains
from pratfall.control.nudging import THRUST
from pratfall.control.sensing import foot_part
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import blend, quat, rotate, unrotate
from pratfall.maths.vectors import (
    LEFT,
    Vec,
    at_height,
    clamp,
    cross,
    dot,
    flat,
    length,
    mix,
    put_vec,
    unit,
    vec,
)
from pratfall.model.humanoid import SEGMENT_PARENTS, SEGMENTS_A_LIMB, THIGH
from pratfall.model.recording import GRAVITY
from pratfall.motion.feet import stand
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow


@kernel
def sole_centre(control: ControlRow, rig: RigRow, side: int) -> Vec:
    foot, sole = foot_part(control, side), rig.sole
    middle = Vec(sole.middle * (1 - 2 * side), -sole.depth, (sole.heel + sole.edge) / 2.0)
    return flat(vec(foot.position) + rotate(quat(foot.rotation), middle))


@kernel
def onto_sole(control: ControlRow, rig: RigRow, side: int, point: Vec, margin: float) -> Vec:
    """The nearest point to `point` under a foot whose sole is shrunk to the share `margin`."""
    left = unit(flat(rotate(quat(foot_part(control, side).rotation), LEFT)))
    ahead, centre = Vec(-left.z, 0.0, left.x), sole_centre(control, rig, side)
    half_width, half_length = rig.sole.half_width * margin, (rig.sole.edge - rig.sole.heel) / 2.0 * margin
    aside = clamp(dot(point - centre, left), -half_width, half_width)
    return centre + left * aside + ahead * clamp(dot(point - centre, ahead), -half_length, half_length)


@kernel
def between_feet(
    control: ControlRow, rig: RigRow, point: Vec, margin: float, least: float, most: float
) -> tuple[float, Vec, Vec]:
    """The left foot's share of the weight and a point under each foot that together come nearest `point`."""
    left, right = sole_centre(control, rig, 0), sole_centre(control, rig, 1)
    share = clamp(dot(point - right, left - right) / (dot(left - right, left - right) + 1e-9), least, most)
    rest = point - mix(right, left, share)
    return (
        share,
        onto_sole(control, rig, 0, left + rest, margin),
        onto_sole(control, rig, 1, right + rest, margin),
    )


@kernel
def beyond_feet(control: ControlRow, rig: RigRow, point: Vec) -> float:
    share, left, right = between_feet(control, rig, point, 1.0, 0.0, 1.0)
    return length(point - mix(right, left, share))


@kernel
def plant(control: ControlRow, foot: FootRow, rig: RigRow, terrain: Terrain, side: int) -> None:
    """Stand the animation's foot where the real one is. One that has bounced off goes back to its place."""
    real, footing = foot_part(control, side), control.footing[side]
    ankle = mix(vec(foot.ankle), vec(real.position), footing)
    rotation = blend(quat(foot.rotation), quat(real.rotation), footing)
    stand(foot, rig, terrain, ankle, rotation, rig.sole.edge, math.inf)
    put_vec(foot.velocity, vec(foot.velocity) * footing)


@kernel
def bear_weight(
    control: ControlRow, rig: RigRow, animation: AnimationRow, pressure: Vec, gains: Gains
) -> None:
    sinking = animation.velocity[1] + animation.rise[1] * gains.rise_feed - control.velocity[1]
    thrust = animation.acceleration[1] * gains.thrust_feed + sinking * gains.thrust_damping / rig.slowness
    thrust += (animation.pose.hips[1] - control.parts[0].position[1]) * gains.thrust_stiffness / rig.size
    weight_share = gains.weight_feed + clamp(thrust / GRAVITY, -gains.most_thrust, gains.most_thrust)
    weight_share += control.nudges[THRUST]
    push_ground(control, rig, animation, pressure, weight_share, gains.sole_margin, gains.hip_feed)


@kernel
def push_ground(
    control: ControlRow,
    rig: RigRow,
    animation: AnimationRow,
    pressure: Vec,
    weight_share: float,
    margin: float,
    hip_feed: float,
) -> None:
    """Each leg pushes along the line from its foot to the centre of mass (by the Jacobian's transpose)."""
    feet, centre = animation.feet, vec(control.centre)
    most = feet[0].support
    share, left, right = between_feet(control, rig, pressure, margin, min(1.0 - feet[1].support, most), most)
    control.burden[0], control.burden[1] = share, 1.0 - share
    for side in range(2):
        foot, hip = feet[side], THIGH + side * SEGMENTS_A_LIMB
        point = at_height(right if side else left, foot.floor[1])
        load = control.burden[side] * max(weight_share, 0.0) * control.footing[side] * foot.planted
        force = (centre - point) * (load * rig.mass * GRAVITY / max(centre.y - point.y, 0.5 * rig.size))
        for joint in range(hip, hip + SEGMENTS_A_LIMB):
            at = vec(control.parts[joint].position)
            torque = cross(force, point - at)
            for below in range(joint, hip + SEGMENTS_A_LIMB):
                weight = Vec(0.0, GRAVITY * rig.segments[below].mass, 0.0)
                torque = torque + cross(vec(control.parts[below].centre) - at, weight)
            torque = unrotate(quat(control.parts[SEGMENT_PARENTS[joint]].rotation), torque)
            put_vec(control.parts[joint].torque, torque * (hip_feed if joint == hip else 1.0))

"""How a physical body's steps are fitted to stairs: one at a time, and over their edges."""

import math

from pratfall.control.sensing import foot_part
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import (
    FORWARD,
    UP,
    ZERO,
    Vec,
    at_height,
    dot,
    flat,
    length,
    put_vec,
    smoothstep,
    unit,
    vec,
)
from pratfall.motion.feet import HIGHEST_STEP, toe_direction
from pratfall.motion.gait_variation import stride_of
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.motion.terrain import Terrain, obstacle_height, surface
from pratfall.rigging.rig import RigRow

STAIR_GRADE = 0.2  # at which ground begins to count as stairs, as it wholly does at twice that
STAIR_RISE = 0.175  # m that a step may climb
USUAL_STEP = 0.6  # m: a step's length at 1 m/s. It grows with the square root of the speed.
HIGHEST_STAIR = 0.23  # m: a greater rise counts as more than one stair
PROBING = 0.05  # m between probes of the ground
ROOM = 0.08  # m from the next stair, for a footfall that is drawn back from it
OVERSHOOT = 0.035  # m by which a climber's foot runs on past its mark, towards the next riser
SHORT_OF_EDGE = 0.1  # m at which a foot that is still under an edge is stopped
EDGE_PROBES = 5  # how many points ahead of a swinging foot are probed for an edge
OVER_EDGE = 0.03  # m by which a foot is to clear an edge
FASTEST_LIFT = 0.08  # m in a tick, by which a foot is lifted to clear an edge


@kernel
def on_stairs(control: ControlRow, animation: AnimationRow) -> float:
    """From 0 to 1. There the feet go where the treads are, and no other clip would suit them better."""
    return smoothstep(animation.grade / STAIR_GRADE - 1.0) * (not control.stumbling)


@kernel
def stride_share(animation: AnimationRow, rig: RigRow) -> float:
    """The share of the clip's step that it takes: its own, unless that would be over one stair."""
    step = USUAL_STEP * math.sqrt(length(flat(vec(animation.velocity))) / rig.slowness) * rig.size
    return min(STAIR_RISE * max(rig.size, 1.0) / (animation.grade * step + 1e-9), stride_of(animation, rig))


@kernel
def one_stair(animation: AnimationRow, rig: RigRow, terrain: Terrain, side: int, shift: Vec) -> Vec:
    """What draws a footfall back from a second stair to the first."""
    foot, other = animation.feet[side], animation.feet[1 - side]
    if foot.planted or not len(terrain.tops):
        return ZERO
    step, floor, highest = (
        flat(vec(foot.landing) + shift - vec(other.ankle)),
        other.floor[1],
        HIGHEST_STAIR * rig.size,
    )
    ahead = toe_direction(quat(foot.animated_rotation)) * (0.5 * rig.sole.ball)
    for back in range(int(length(step) / PROBING)):
        move = unit(step) * (-back * PROBING)
        point = at_height(vec(other.ankle) + step + ahead + move, floor + 3.0 * highest)
        rise = abs(surface(terrain, point).y - floor - dot(flat(vec(other.floor)), step + move))
        if rise < highest:
            return move - unit(step) * ROOM if back and rise > 0.2 * highest else ZERO
    return ZERO


@kernel
def clear_edges(control: ControlRow, foot: FootRow, rig: RigRow, terrain: Terrain, side: int) -> None:
    """Holds a swinging foot back from an edge, and lifts it, until the real one is over it."""
    if foot.landing_floor <= foot.lift_floor[1] + OVER_EDGE:
        return
    real, goal = foot_part(control, side), vec(foot.ankle)
    rest = flat(
        vec(foot.landing) + vec(control.tracking.shifts[side]) + vec(foot.foothold) - vec(real.position)
    )
    way, rotation = unit(rest), quat(real.rotation)
    end = rig.sole.edge if dot(way, rotate(rotation, FORWARD)) > 0.0 else rig.sole.heel
    tip = vec(real.position) + rotate(rotation, Vec(0.0, -rig.sole.depth, end))
    # The top of the toes leads while they point down.
    tip = tip + way * (max(dot(way, rotate(rotation, UP)), 0.0) * rig.sole.depth)
    if foot.landing_floor > foot.lift_floor[1] + HIGHEST_STAIR * rig.size:  # a flight, and no lone kerb
        back = OVERSHOOT * rig.size * smoothstep(foot.progress)
        goal = goal - toe_direction(quat(foot.animated_rotation)) * back
    for probe in range(1, EDGE_PROBES + 1):
        gap = probe * PROBING * rig.size
        point = tip + way * gap + UP * (HIGHEST_STEP * rig.size)
        top = min(obstacle_height(terrain, point), foot.landing_floor)
        if (
            top > tip.y - OVER_EDGE * rig.size
            and top > foot.lift_floor[1] + OVER_EDGE
            and gap < length(rest) + PROBING
        ):
            need = (top + OVER_EDGE * rig.size - tip.y) * (1.0 - smoothstep(foot.progress * 4.0 - 3.0))
            goal = at_height(goal, max(goal.y, real.position[1] + min(need, FASTEST_LIFT * rig.size)))
            if top > tip.y:
                beyond = dot(goal - vec(real.position), way) - (gap - SHORT_OF_EDGE * rig.size) * 0.5
                goal = goal - way * max(beyond, 0.0)
            break
    put_vec(foot.ankle, goal)

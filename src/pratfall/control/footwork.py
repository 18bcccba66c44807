"""Steps that the clip does not have: when to take one, with which foot, and how it crosses the other."""

import math

from pratfall.control.actions import LIFT, limb_action
from pratfall.control.riding import should_widen
from pratfall.control.sensing import capture_point, foot_part
from pratfall.control.state import ControlRow
from pratfall.control.support import beyond_feet, onto_sole, sole_centre
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, flat, length, smoothstep, vec, yawed
from pratfall.model.recording import TICK
from pratfall.motion.playback import rate_of
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.rigging.rig import RigRow

# Lengths and times are the reference body's.
SETTLING = 0.07  # s for which a foot must have been down before it steps again
SOON = 0.06  # s: a foot that the clip lifts within this time takes no step of its own
STANDING = 0.5  # s: with no step of the clip's due within this time, the body is standing
STEADY_UPSET = 0.1  # m of upset under which a walker keeps to the clip's steps
OWN_STEP_TIME = 0.38  # s that a step added to a played clip takes
OWN_STEP_HEIGHT = 0.05  # m by which such a step lifts the foot
SNATCH = 0.08  # m by which a foot that must step, but is still on the ground, is pulled up
STUCK_GAP = 0.03  # m under the sole at which that foot is free
SNATCHING_UPSET = 0.15  # m of upset above which such a foot is pulled up
LEAST_UPSET = 0.07  # m of upset under which balance gives no urge to step
URGENT = 0.028  # m of the capture point past the feet for an urge of 1, above which a foot steps
MOST_URGE = 1.8  # the greatest urge that balance gives
WIDENING_URGE = 1.6
UNTIDY = 0.2  # m from where it should stand, at which a foot has all of TIDYING_URGE
TIDYING_URGE = 0.75  # a standing foot's urge to step back into place
FALL_GROWTH = 2.3  # of the capture point's distance from the standing foot, over a quick step
CROSSING_COST = 4.0  # for each m by which a step crosses the standing foot; see _cost
STRETCH_COST = 5.0  # for each m by which the standing foot is further off than EASY_STRETCH
EASY_STRETCH = 0.3  # m from the centre of mass to the standing foot, over the ground, that cost nothing
CLEAR_CHOICE = 0.2  # m: the scale of the difference in the legs' costs that gives the urge to one leg
PASSING_ROOM = 0.04  # m between the feet, side to side, as they pass
CROSSING_ROOM = 0.1  # m by which a foot must be clear ahead of the other, or behind it, to cross freely
CROSSING_GAP = 0.43  # m by which a crossing foot lands ahead of the other, or behind it
FRONT_BIAS = 0.08  # m in favour of crossing in front, when choosing between that and behind
PLAYED_GAP = 0.27  # m: replaces CROSSING_GAP in a played clip, which may cross its legs on purpose


@kernel
def foot_to_lift(control: ControlRow, animation: AnimationRow, rig: RigRow) -> int:
    """Its side, or -1. The policy has the last word, by what it adds to each foot's urge."""
    urges, chosen, strongest = control.tracking.urges, -1, 1.0
    urges[0] = urges[1] = 0.0
    if not (animation.feet[0].planted and animation.feet[1].planted):
        return -1
    for side in range(2):
        if animation.verb.lifts[side]:
            return side
    standing, need, lead = min(animation.feet[0].until, animation.feet[1].until) > STANDING, 0.0, 0.0
    if not standing and control.upset < STEADY_UPSET:  # a steady walk keeps to the clip's steps
        return -1
    if control.upset > LEAST_UPSET:
        capture = capture_point(control, rig)
        need = min(beyond_feet(control, rig, capture) / rig.size, control.upset - LEAST_UPSET) / URGENT
        lead = _cost(control, animation, rig, 1, capture) - _cost(control, animation, rig, 0, capture)
    for side in range(2):
        foot = animation.feet[side]
        urges[side] = min(need, MOST_URGE) * smoothstep(0.75 + lead * (0.5 - side) / CLEAR_CHOICE)
        if standing:
            astray = length(flat(vec(foot.offset) - vec(foot.foothold))) / rig.size
            urges[side] = max(urges[side], TIDYING_URGE * smoothstep(astray / UNTIDY))
            urges[side] = max(urges[side], WIDENING_URGE * should_widen(control, animation, rig, side))
        urge = urges[side] + limb_action(control, side, LIFT)
        if urge > strongest and foot.clock > SETTLING and foot.until > SOON:
            chosen, strongest = side, urge
    return chosen


@kernel
def take_own_steps(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    """A played clip cannot be left for one that steps, so its foot is lifted for a while instead."""
    left = control.tracking.own_steps
    for side in range(2):
        foot = animation.feet[side]
        left[side] = max(left[side] - rate_of(animation, rig) * TICK, 0.0) * foot.contact
        if left[side] > 0.0:
            foot.contact, foot.until = False, left[side]
            foot.animated_ankle[1] += (
                OWN_STEP_HEIGHT * rig.size * math.sin(math.pi * left[side] / OWN_STEP_TIME)
            )


@kernel
def room_to_cross(control: ControlRow, animation: AnimationRow, rig: RigRow, side: int, shift: Vec) -> Vec:
    """What moves a footfall that is across the standing foot well ahead of it, or well behind."""
    foot, other = animation.feet[side], vec(foot_part(control, 1 - side).position)
    if foot.planted or not animation.feet[1 - side].planted:
        return ZERO
    step = yawed(vec(foot.landing) + shift - other, -animation.heading) / rig.size
    now = yawed(vec(foot_part(control, side).position) - other, -animation.heading) / rig.size
    way = math.copysign(1.0, step.z + now.z + FRONT_BIAS)
    crossing = smoothstep(-step.x * (1 - 2 * side) / 0.15)
    room = crossing * max((PLAYED_GAP if animation.whole.active else CROSSING_GAP) - way * step.z, 0.0)
    return yawed(Vec(0.0, 0.0, way * room * rig.size), animation.heading)


@kernel
def snatch(control: ControlRow, foot: FootRow, rig: RigRow, side: int) -> None:
    """A shove tips the body on to the very foot that must step, so that is pulled up until it is free."""
    free = smoothstep(min(control.gaps[side, 0], control.gaps[side, 1]) / (STUCK_GAP * rig.size))
    need = smoothstep(control.upset / SNATCHING_UPSET - 1.0) * (1.0 - smoothstep(foot.progress * 4.0 - 3.0))
    foot.ankle[1] += need * (1.0 - free) * SNATCH * rig.size


@kernel
def round_other_leg(control: ControlRow, animation: AnimationRow, rig: RigRow, side: int) -> Vec:
    """What keeps a swinging foot on its own side of the other, unless it is well ahead or behind."""
    foot, outwards = animation.feet[side], 1 - 2 * side
    apart = yawed(vec(foot.ankle) - vec(foot_part(control, 1 - side).position), -animation.heading)
    clear = smoothstep((abs(apart.z) - (rig.sole.edge - rig.sole.heel)) / (CROSSING_ROOM * rig.size))
    least = 2.0 * (rig.sole.half_width - rig.sole.middle) + PASSING_ROOM * rig.size
    aside = max(least - outwards * apart.x, 0.0) * (1.0 - clear) * smoothstep(foot.progress / 0.2)
    return yawed(Vec(outwards * aside, 0.0, 0.0), animation.heading)


@kernel
def _cost(control: ControlRow, animation: AnimationRow, rig: RigRow, side: int, capture: Vec) -> float:
    """Of catching the body with this leg: the step's length, and more if it crosses or leaves a far foot."""
    pivot = onto_sole(control, rig, 1 - side, capture)
    landing = pivot + (capture - pivot) * FALL_GROWTH
    stride = yawed(landing - sole_centre(control, rig, 1 - side), -animation.heading) / rig.size
    crossing = max(0.05 - stride.x * (1 - 2 * side), 0.0)
    stretch = max(length(pivot - flat(vec(control.centre))) / rig.size - EASY_STRETCH, 0.0)
    return float(length(stride) + CROSSING_COST * crossing + STRETCH_COST * stretch)

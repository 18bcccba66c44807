"""A swinging foot that strikes something is snatched up over it, and the walker looks where they tread."""

from pratfall.control.gains import Gains
from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import bend
from pratfall.control.sensing import WARY_TIME, foot_part
from pratfall.control.state import TRIP, TRIPPED, UPRIGHT, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import UP, Vec, flat, length, unit, vec
from pratfall.model.humanoid import SEGMENTS_A_LIMB, THIGH
from pratfall.model.recording import TICK
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.motion.terrain import Terrain, obstacle_height
from pratfall.rigging.rig import RigRow

TOUCH = 0.025  # m beyond the heel or the toe within which an obstacle counts as struck
LEAST_LAG = 0.07  # m by which a foot must lag its goal to count as caught
LEAST_HEIGHT = 0.02  # m by which an obstacle must be higher than the sole


@kernel
def trip(control: ControlRow, animation: AnimationRow, rig: RigRow, terrain: Terrain, gains: Gains) -> None:
    reflex = control.reflexes[TRIP]
    reflex.hold = max(reflex.hold - TICK, 0.0)
    if control.mode == UPRIGHT and len(terrain.tops):
        for side in range(2):
            if _is_caught(control, animation.feet[side], rig, terrain, side):
                snag(control, animation, side, gains)
    side = int(reflex.way)
    weight = arouse(control, TRIP, 1.0 * (reflex.hold > 0.0))
    if weight > 0.0:
        control.wary = WARY_TIME
        first, lift = THIGH + side * SEGMENTS_A_LIMB, weight * min(reflex.hold / gains.snatch_time * 2.0, 1.0)
        for joint, angle in enumerate((-gains.hip_lift, gains.knee_lift, -gains.toe_lift)):
            bend(
                control.parts[first + joint], Vec(angle * lift * (not animation.feet[side].planted), 0.0, 0.0)
            )


@kernel
def snag(control: ControlRow, animation: AnimationRow, side: int, gains: Gains) -> None:
    """That foot has struck something."""
    if control.mode == UPRIGHT and not animation.feet[side].planted:
        reflex = control.reflexes[TRIP]
        control.events |= TRIPPED * (reflex.clock == 0.0)
        reflex.hold, reflex.way = gains.snatch_time, side


@kernel
def _is_caught(control: ControlRow, foot: FootRow, rig: RigRow, terrain: Terrain, side: int) -> bool:
    real = foot_part(control, side)
    lag = flat(vec(foot.ankle) - vec(real.position))
    if foot.planted or length(lag) < LEAST_LAG:
        return False
    unwary, terrain.outlook.unwary, caught = terrain.outlook.unwary, False, False
    for along in (rig.sole.heel, rig.sole.edge):
        tip = vec(real.position) + rotate(quat(real.rotation), Vec(0.0, -rig.sole.depth, along))
        beyond = tip + unit(lag) * (TOUCH + rig.sole.depth * 0.5) + UP * LEAST_HEIGHT
        caught |= obstacle_height(terrain, beyond) > beyond.y
    terrain.outlook.unwary = unwary
    return caught

"""Which kind of walking this is, and how high to carry the hips over ground that is not level."""

from pratfall.control.gains import Gains
from pratfall.control.state import CLIMBING, DESCENDING, RUNNING, SIDLING, STRAIGHT, TURNING, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import length, smoothstep, vec, wrapped, yawed
from pratfall.model.recording import TICK
from pratfall.motion.database import RUN, Motions
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

LEAST_RISE = 0.04  # m on the reference body, between one footfall and the next
LEAST_TURN, STRAIGHT_SHARE = 0.3, 0.85  # rad; of the speed, forwards
SLOWEST_JOG = 1.7  # m/s
TURNING_TIME, SIDLING_TIME = 0.7, 1.2  # s for which those outlast their cause


@kernel
def judge_gait(
    control: ControlRow, animation: AnimationRow, rig: RigRow, motions: Motions, standing_still: bool
) -> int:
    """A grade is judged from the step under way, or else the one before it."""
    if is_running(animation, motions):
        return RUNNING
    intent = animation.intent
    wanted = yawed(vec(intent.wanted_velocity), -intent.wanted_heading)
    turning = abs(wrapped(intent.wanted_heading - animation.heading)) > LEAST_TURN
    sidling = wanted.z < STRAIGHT_SHARE * length(wanted)
    control.turning = TURNING_TIME if turning else control.turning - TICK
    control.sidling = SIDLING_TIME if sidling else control.sidling - TICK
    for side in range(2):
        foot, standing = animation.feet[side], animation.feet[1 - side].floor[1]
        if not foot.planted:
            for rise in (foot.landing_floor - standing, standing - foot.lift_floor[1]):
                if abs(rise) > LEAST_RISE * rig.size:
                    return CLIMBING if rise > 0.0 else DESCENDING
        elif (
            control.gait in (CLIMBING, DESCENDING) and animation.feet[1 - side].planted and not standing_still
        ):
            return int(control.gait)
    return SIDLING if control.sidling > 0.0 else TURNING if control.turning > 0.0 else STRAIGHT


@kernel
def is_running(animation: AnimationRow, motions: Motions) -> bool:
    """A running clip may start and end with a walk."""
    fast = length(vec(animation.velocity)) > SLOWEST_JOG
    return bool(fast and motions.frames[int(animation.frame)].tags >> RUN & 1)


@kernel
def carriage(animation: AnimationRow, gains: Gains) -> float:
    """The highest floor for the hips to ride over. It moves through the swing, ahead of the feet's need."""
    for side in range(2):
        foot, standing = animation.feet[side], animation.feet[1 - side].floor[1]
        if not foot.planted:
            before = _between(foot.lift_floor[1], standing, gains.carry_high)
            after = _between(standing, foot.landing_floor, gains.carry_high)
            return before + (after - before) * smoothstep(
                (foot.progress - gains.carry_from) / gains.carry_over
            )
    return _between(animation.feet[0].floor[1], animation.feet[1].floor[1], gains.carry_high)


@kernel
def _between(first: float, second: float, share: float) -> float:
    return min(first, second) + abs(first - second) * share

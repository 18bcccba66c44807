"""At the limit of balance the arms circle the way the body topples, which takes up some of its spin."""

import math

from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import aim_arm, in_chest
from pratfall.control.reflexes.lurch import lurch_elbow
from pratfall.control.state import WINDMILL, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, smoothstep, vec
from pratfall.rigging.rig import RigRow

LEAST_TOPPLE, FULL_TOPPLE = 0.25, 0.4  # m by which the capture point is out, ahead or behind
RATE = 10.5  # rad/s
ELBOW = 0.8  # rad of bend, but for a lurch's
# By these, an arm's rate, its first phase and its elbow's bend differ between bouts.
RATE_QUIRK, PHASE_QUIRK, ELBOW_QUIRK = 0.25, 1.5, 0.4
SMALLEST_CIRCLE = 0.25  # share of a whole swing. An arm that makes a smaller circle makes it low down.


@kernel
def windmill(control: ControlRow, rig: RigRow) -> None:
    reflex, toppling = control.reflexes[WINDMILL], in_chest(control, vec(control.toppling))
    excess = abs(toppling.z) - 0.5 * abs(toppling.x) - LEAST_TOPPLE
    urge = smoothstep(excess / (FULL_TOPPLE - LEAST_TOPPLE)) * control.stumbling
    if reflex.weight == 0.0:
        reflex.way = math.copysign(1.0, toppling.z)
    # A bout lasts for a whole turn of the arms.
    unfinished = control.stumbling and (reflex.clock - reflex.delay) * RATE < 2.0 * math.pi
    weight = arouse(control, WINDMILL, max(urge, reflex.weight * unfinished))
    if weight > 0.0:
        for side in range(2):
            own, other = reflex.quirks[side], reflex.quirks[1 - side]
            turned = (reflex.clock - reflex.delay) * RATE * (1.0 + RATE_QUIRK * other) / rig.slowness
            size = SMALLEST_CIRCLE + (1.0 - SMALLEST_CIRCLE) * (0.5 + 0.5 * own) ** 2
            phase = (turned + 0.5 + PHASE_QUIRK * other) * reflex.way
            elbow = ELBOW + lurch_elbow(control) - ELBOW_QUIRK * own
            circle_arm(control, side, phase, size, elbow, weight, 0.8)


@kernel
def circle_arm(
    control: ControlRow, side: int, phase: float, size: float, elbow: float, share: float, firmness: float
) -> None:
    """The arm is down at a phase of 0, and goes on backwards, over the top and forwards."""
    direction = Vec(
        0.8 * (1 - 2 * side), size * 0.95 * (1.0 - math.cos(phase)) - 1.0, 0.15 - 0.75 * math.sin(phase)
    )
    aim_arm(control, side, direction, elbow + 0.3 * math.sin(phase), share, firmness)

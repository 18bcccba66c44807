"""How a rider stands. The lean needs nothing here: a rider's frame tilts to the gravity that they feel."""

import math

from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, flat, length, put_vec, vec, wrapped, yawed
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

ROUGH, TOO_ROUGH = 0.4, 2.2  # m/s²; at the second, a rider stops walking
NARROW, PAUSE = 0.3, 0.5  # m between the feet; s since the last step
TURN_TO_MAKE = 0.7  # rad
WIDER, STAGGERED, BRACING_EASING = 0.22, 0.14, 0.1  # m, m, and the share of a change taken up in a tick


@kernel
def is_too_rough(control: ControlRow) -> bool:
    return length(vec(control.felt)) > TOO_ROUGH


@kernel
def widen_stance(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    """A braced rider's feet belong further apart than the clip's, and one ahead of the other."""
    tracking, control.braced = control.tracking, control.riding and _has_nowhere_to_go(control, animation)
    tracking.bracing += (control.braced - tracking.bracing) * BRACING_EASING
    if tracking.bracing > 1e-3:
        apart = yawed(Vec(WIDER, 0.0, math.copysign(STAGGERED, control.habit)), animation.heading)
        for side in range(2):
            for place in (animation.feet[side].animated_ankle, animation.feet[side].landing):
                put_vec(place, vec(place) + apart * ((0.5 - side) * rig.size * tracking.bracing))


@kernel
def should_widen(control: ControlRow, animation: AnimationRow, rig: RigRow, side: int) -> bool:
    """Whether a braced rider has the feet close together, and a quiet moment in which to move this one."""
    left, right = animation.feet[0], animation.feet[1]
    narrow = length(flat(vec(left.ankle) - vec(right.ankle))) < NARROW * rig.size
    quiet = min(left.clock, right.clock) > PAUSE and length(vec(control.felt)) < ROUGH
    return bool(control.tracking.bracing > 0.9 and narrow and quiet and side == (control.habit < 0.0))


@kernel
def _has_nowhere_to_go(control: ControlRow, animation: AnimationRow) -> bool:
    """Or cannot walk just now."""
    intent, felt = animation.intent, length(vec(control.felt))
    turning = abs(wrapped(intent.wanted_heading - animation.heading)) > TURN_TO_MAKE and felt < ROUGH
    busy = turning or length(vec(intent.wanted_velocity)) > 0.0 or animation.whole.active
    return is_too_rough(control) or not busy

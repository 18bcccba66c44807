"""How a rider stands. The lean needs nothing here: a rider's frame tilts to the gravity that they feel."""

import math

from pratfall.control.reflexes.lurch import lurch_share
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, flat, length, put_vec, vec, wrapped, yawed
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

ROUGH = 0.4  # m/s² of the ride, above which a rider does not turn or widen their stance
TOO_ROUGH = 2.2  # m/s² of the ride, above which a rider stops walking
NARROW = 0.3  # m between the feet, under which a braced rider steps wider
PAUSE = 0.5  # s that must pass since the last step before they do
TURN_TO_MAKE = 0.7  # rad
WIDER = 0.22  # m by which a braced rider's feet are further apart than the clip's
STAGGERED = 0.14  # m by which one of a braced rider's feet is ahead of the other
BRACING_EASING = 0.1  # share of a change of stance that is taken up in a tick


@kernel
def is_too_rough(control: ControlRow) -> bool:
    return length(vec(control.felt)) > TOO_ROUGH


@kernel
def widen_stance(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    """The feet of a braced rider, or of someone who lurches, belong further apart and one ahead."""
    tracking, control.braced = control.tracking, control.riding and _has_nowhere_to_go(control, animation)
    wanted = max(1.0 * control.braced, control.lurch.width * lurch_share(control))
    tracking.bracing += (wanted - tracking.bracing) * BRACING_EASING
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
    return is_too_rough(control) or not (busy or animation.verb.steering)

"""How a rider stands. The lean needs nothing here: a rider's frame tilts to the gravity that they feel."""

import math

from pratfall.control.gains import Gains
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, dot, flat, length, unit, vec, wrapped, yawed
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

AT_EASE, BRACED, STRADDLING = range(3)
ROUGH, HARD_PULL, TOO_ROUGH = 0.4, 1.9, 2.2  # m/s²; at the last, a rider stops walking
NARROW = 0.25  # m between the feet
TURN_TO_MAKE = 0.7  # rad


@kernel
def is_braced(control: ControlRow, animation: AnimationRow) -> bool:
    """Whether this is a rider with nowhere to go, or who cannot walk just now."""
    if not control.riding:
        return False
    intent, felt = animation.intent, length(vec(control.felt))
    turning = abs(wrapped(intent.wanted_heading - animation.heading)) > TURN_TO_MAKE and felt < ROUGH
    return is_too_rough(control) or not (turning or length(vec(intent.wanted_velocity)) > 0.0)


@kernel
def is_too_rough(control: ControlRow) -> bool:
    return length(vec(control.felt)) > TOO_ROUGH


@kernel
def stance_of(control: ControlRow, animation: AnimationRow, rig: RigRow, gains: Gains) -> tuple[int, Vec]:
    """The kind of stance, and how much further it has the left foot from the right than the clip does.

    That is on the reference body, in the heading's frame.
    """
    if not is_braced(control, animation):
        return AT_EASE, ZERO
    stance = Vec(gains.width, 0.0, gains.stagger if control.habit > 0.0 else -gains.stagger)
    if length(vec(control.felt)) < ROUGH:
        return BRACED, stance
    # On a rough ride the feet stay as they are, unless they are close together or the pull is hard.
    left, right = animation.feet[0], animation.feet[1]
    clip = yawed(flat(vec(left.animated_ankle) - vec(right.animated_ankle)), -animation.heading) / rig.size
    now = yawed(flat(vec(left.ankle) - vec(right.ankle)), -animation.heading) / rig.size
    stance = now - clip if length(now) > NARROW else stance
    if length(vec(control.felt)) < HARD_PULL or control.grip.holding:
        return BRACED, stance
    axis = yawed(unit(flat(vec(control.felt))), -animation.heading)
    along = dot(stance + clip, axis)
    return STRADDLING, stance + axis * math.copysign(max(gains.straddle - abs(along), 0.0), along)

"""Where the actor means to go: an ideal walker that follows the commands, and its near future."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.springs import decayed, frequency, swept
from pratfall.maths.vectors import ZERO, Vec, capped, flat, put_vec, vec, wrapped
from pratfall.model.recording import TICK
from pratfall.motion.state import IntentRow


@kernel
def steer(intent: IntentRow, root: Vec, leash: float, half_life: float) -> None:
    """Move the ideal walker on by a tick, keeping it within `leash` metres of the actor."""
    intent.eagerness = frequency(half_life)
    omega, lead = intent.eagerness, capped(flat(vec(intent.position) - root), leash)
    put_vec(intent.position, root + lead + travel(intent, TICK))
    for axis in (0, 2):
        gap, intent.acceleration[axis] = decayed(
            intent.velocity[axis] - intent.wanted_velocity[axis], intent.acceleration[axis], omega, TICK
        )
        intent.velocity[axis] = intent.wanted_velocity[axis] + gap
    intent.heading, intent.turn_rate = _turned(intent, TICK)


@kernel
def halt(intent: IntentRow, root: Vec, heading: float) -> None:
    """Bring the ideal walker to rest where the actor is. The commands stand."""
    put_vec(intent.position, root)
    put_vec(intent.velocity, ZERO)
    put_vec(intent.acceleration, ZERO)
    intent.heading, intent.turn_rate = heading, 0.0


@kernel
def travel(intent: IntentRow, time: float) -> Vec:
    wanted = vec(intent.wanted_velocity)
    gap = vec(intent.velocity) - wanted
    return wanted * time + swept(gap, vec(intent.acceleration), intent.eagerness, time)


@kernel
def heading_after(intent: IntentRow, time: float) -> float:
    return _turned(intent, time)[0]


@kernel
def _turned(intent: IntentRow, time: float) -> tuple[float, float]:
    before = wrapped(intent.heading - intent.wanted_heading)
    if abs(before) > 0.98 * math.pi and before * intent.turn_rate > 0.0:
        before -= math.copysign(2.0 * math.pi, before)  # an about-turn keeps the way that it began
    after, rate = decayed(before, intent.turn_rate, intent.eagerness, time)
    return intent.heading + after - before, rate

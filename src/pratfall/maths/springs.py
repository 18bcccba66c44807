"""Critically damped springs, solved exactly and tuned by half-life."""

import math

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, put_vec, vec


@kernel
def frequency(half_life: float) -> float:
    """In rad/s."""
    return 2.0 * math.log(2.0) / half_life


@kernel
def decayed(gap: float, rate: float, omega: float, time: float) -> tuple[float, float]:
    """A spring's distance from its goal and its rate, `time` from now."""
    slope, fade = rate + gap * omega, math.exp(-omega * time)
    return (gap + slope * time) * fade, (rate - slope * omega * time) * fade


@kernel
def decay(spring: Floats, omega: float, time: float, fade: float) -> Vec:
    """Moves the rows (gap, rate) on and returns the gap. `fade` is exp(-omega·time), shared by many."""
    gap, rate = vec(spring[0]), vec(spring[1])
    slope = rate + gap * omega
    gap = (gap + slope * time) * fade
    put_vec(spring[0], gap)
    put_vec(spring[1], (rate - slope * (omega * time)) * fade)
    return gap


@kernel
def swept(gap: Vec, rate: Vec, omega: float, time: float) -> Vec:
    """The integral of a spring's gap over the next `time`."""
    slope, fade = rate + gap * omega, math.exp(-omega * time)
    return (gap + slope / omega) * ((1.0 - fade) / omega) - slope * (time * fade / omega)

"""Shortening the steps that would be lunges."""

import cmath
import math
from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.motion.gait.balance import Support, left_share
from pratfall.motion.gait.curves import Ground
from pratfall.motion.gait.footsteps import LEFT, RIGHT, Step, uncrossed
from pratfall.motion.gait.tuning import BALANCE, RATE, REACH

_PASSES = 4
_SHORTENING = 1.4  # times the overreach, since the two legs share a step's length


def within_reach(steps: list[Step], times: Floats) -> list[Step]:
    """The same steps, shortened where balancing over them would stretch a leg and drag the pelvis down."""
    share = left_share(steps, times, 0.5)
    for _ in range(_PASSES):
        pressures = share * _footholds(steps, LEFT, times) + (1 - share) * _footholds(steps, RIGHT, times)
        path = Support(pressures, np.ones(len(times))).pendulum()
        shortened, shift = steps[:2], 0j
        for index, step in enumerate(steps[2:], 2):
            other, place = steps[index - 1], step.place + shift
            if other.side != step.side:
                excess = _overreach(step, path, step.strike, "strike")
                if index + 1 < len(steps) and steps[index + 1].side == other.side:
                    excess = max(excess, _overreach(other, path, steps[index + 1].lift, "lift"))
                if excess > 0:
                    place -= _SHORTENING * excess * cmath.exp(1j * cmath.phase(step.place - other.place))
                    place, _ = uncrossed(place, step.heading, shortened[-1])
            shift = place - step.place
            shortened.append(replace(step, place=place))
        steps = shortened
    return steps


def _footholds(steps: list[Step], side: int, times: Floats) -> Ground:
    """The middle of the place where one foot stands, or to which it is nearest in its swing."""
    own = [step for step in steps if step.side == side]
    places = np.array(
        [s.place + (BALANCE.standing_pressure + s.brace) * cmath.exp(1j * s.heading) for s in own]
    )
    return np.asarray(places[np.searchsorted([step.lift / 2 + step.strike / 2 for step in own], times) - 1])


def _overreach(step: Step, path: Ground, time: float, moment: str) -> float:
    """Metres by which the body is outside the oval that the leg can span."""
    body = complex(path[min(round(time * RATE), len(path) - 1)] - step.place) * cmath.exp(-1j * step.heading)
    in_front, behind, beside = REACH[moment]
    stretch = math.hypot(body.real / (in_front if body.real > 0 else behind), body.imag / beside)
    return abs(body) * (1 - 1 / max(stretch, 1))

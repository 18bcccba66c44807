"""The path of the centre of mass: an inverted pendulum over the planned feet."""

from itertools import pairwise

import numpy as np
from scipy.linalg import solve_banded

from pratfall.maths.arrays import Floats
from pratfall.motion.gait.curves import Ground, blurred, eased_keys, wander
from pratfall.motion.gait.feet import Foot
from pratfall.motion.gait.footsteps import GRAVITY, LEFT, Step
from pratfall.motion.gait.tuning import BALANCE, LIMP, RATE, STEPS

_SHORTEST_REST = BALANCE.settling + STEPS.reaction + 0.05


def stillness(steps: list[Step], times: Floats) -> Floats:
    """1 while standing, and 0 from a little before each step to a little after it."""
    still = np.ones(len(times))
    for step in steps[2:]:
        still[(times > step.lift - 0.7) & (times < step.strike + 0.9)] = 0
    return blurred(still, 0.25)


def idle_shift(steps: list[Step], times: Floats, limping: bool) -> Floats:
    """The share of weight that a standing person moves to the left foot."""
    shift = BALANCE.weight_shift * np.tanh(2 * wander(times, 8.0, seed=0)) * (0.3 if limping else 1)
    return np.asarray(shift * blurred(stillness(steps, times), 0.4) ** 4)


def centre_of_mass(steps: list[Step], left: Foot, right: Foot, times: Floats, limping: bool) -> Ground:
    share = _left_share(steps, times, LIMP.standing_share if limping else 0.5) + idle_shift(
        steps, times, limping
    )
    pressure = share * left.pressures + (1 - share) * right.pressures
    return _pendulum(pressure, _load(left, right))


def _left_share(steps: list[Step], times: Floats, standing: float) -> Floats:
    """How much of the weight the left foot bears."""
    keys = [(-1.0, standing)]
    for last, step in pairwise(steps[1:]):
        before, after = float(last.side != LEFT), float(step.side != LEFT)
        if step.lift - last.strike > _SHORTEST_REST:
            if last.strike > 0:
                keys += [(last.strike, before), (last.strike + BALANCE.settling, standing)]
            thrust = standing + step.side * BALANCE.thrust
            keys += [
                (step.lift - STEPS.reaction - 0.05, standing),
                (step.lift - 0.6 * STEPS.reaction, thrust),
            ]
            keys.append((step.lift, after))
        else:  # In a run the lift comes first, and the change happens in the air.
            keys += [(min(last.strike, step.lift), before), (max(last.strike, step.lift), after)]
    if len(steps) > 2:
        last = steps[-1]
        keys += [(last.strike, float(last.side != LEFT)), (last.strike + BALANCE.settling, standing)]
    return eased_keys(keys, times)


def _load(left: Foot, right: Foot) -> Floats:
    """The ground's push in body weights: none in flight, and the more for it in a running stance."""
    grounded = left.planted | right.planted
    push = grounded * blurred(grounded.astype(float), 0.03) ** 4
    return np.asarray(push / blurred(push, 0.3))


def _pendulum(pressure: Ground, load: Floats) -> Ground:
    """The one solution of c'' = load g (c - pressure) / height that is at rest at both ends."""
    pull = load * GRAVITY / BALANCE.height / RATE**2
    bands = np.stack([-np.ones(len(pull)), 2 + pull, -np.ones(len(pull))])
    bands[1, [0, -1]] -= 1
    return np.asarray(solve_banded((1, 1), bands, pull * pressure))

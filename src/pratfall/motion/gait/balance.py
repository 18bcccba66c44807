"""The path of the centre of mass: an inverted pendulum over the planned feet."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import solve_banded

from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import POSE_BONES
from pratfall.model.recording import GRAVITY
from pratfall.motion.gait.curves import Ground, blurred, ease, eased_keys, on_ground, wander
from pratfall.motion.gait.feet import Foot
from pratfall.motion.gait.footsteps import LEFT, Step
from pratfall.motion.gait.tuning import BALANCE, LIMP, MASS_SHARES, RATE, STEPS

_MASSES = np.array([MASS_SHARES.get(b.removeprefix("left").removeprefix("right"), 0) for b in POSE_BONES])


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


@dataclass(frozen=True)
class Support:
    pressures: Ground  # the centre of pressure
    loads: Floats  # the ground's push, in body weights

    def pendulum(self) -> Ground:
        """The path of a point mass that this support carries."""
        return self._response(self.loads * self.pressures)

    def correction(self, joints: Floats) -> Ground:
        """How far to move a body, given as (frame, bone, 3), so that this support carries it, limbs and all.

        This is the dynamics filter of Kajita and others (2003), with the mass lumped at the joints.
        """
        pushes = np.pad(np.diff(joints, 2, axis=0), ((1, 1), (0, 0), (0, 0))) * RATE**2 / GRAVITY
        places = on_ground(joints)
        centre = places @ _MASSES
        moments = (pushes[..., 1] * (places - centre[:, None]) - joints[..., 1] * on_ground(pushes)) @ _MASSES
        return self._response(-blurred(moments + self.loads * (centre - self.pressures), 0.03))

    def _response(self, drive: Ground) -> Ground:
        """The one solution of load c - c'' height / g = drive that is at rest at both ends."""
        inertia = np.full(len(drive), BALANCE.height / GRAVITY * RATE**2)
        bands = np.stack([-inertia, 2 * inertia + self.loads, -inertia])
        bands[1, [0, -1]] -= inertia[0]
        return np.asarray(solve_banded((1, 1), bands, drive))


def plan_support(steps: list[Step], left: Foot, right: Foot, times: Floats, limping: bool) -> Support:
    share = left_share(steps, times, LIMP.standing_share if limping else 0.5)
    share += idle_shift(steps, times, limping)
    pressures = share * left.pressures + (1 - share) * right.pressures
    return Support(pressures - _start_retreat(steps, times), _load(left, right))


def _start_retreat(steps: list[Step], times: Floats) -> Ground:
    """Before the first step the pressure draws back, so that the body falls the way it means to go."""
    retreat = np.zeros(len(times), complex)
    for last, step in pairwise(steps[1:]):
        if step.from_rest:
            facing = np.exp(1j * last.heading)
            forward = np.clip(((step.place - last.place) / facing).real / 0.45, -1, 1)
            rising = ease((times - step.lift + STEPS.reaction + 0.1) / STEPS.reaction)
            retreat += BALANCE.start_pressure * forward * facing * rising * ease((step.strike - times) / 0.25)
    return retreat


def left_share(steps: list[Step], times: Floats, standing: float) -> Floats:
    """How much of the weight the left foot bears."""
    keys = [(-1.0, standing)]
    for last, step in pairwise(steps[1:]):
        before, after = float(last.side != LEFT), float(step.side != LEFT)
        if step.from_rest:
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

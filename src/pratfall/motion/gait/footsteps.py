"""When and where each foot lands."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from pratfall.model.recording import GRAVITY
from pratfall.motion.gait.intent import Intent
from pratfall.motion.gait.tuning import BALANCE, LIMP, RATE, STEPS, fitted, posture
from pratfall.motion.reference import HEEL, TOE_TIP

LEFT, RIGHT = 1, -1
_REST_SECONDS = 1.5  # how far ahead a walker looks for the end of the walk


@dataclass(frozen=True)
class Step:
    side: int
    lift: float  # s
    strike: float  # s
    place: complex  # under the ankle of the flat foot
    heading: float  # rad, without the toes' turn outward
    pace: float = 0.0  # m/s, negative when backing
    brace: float = 0.0  # m by which the pressure moves toward the toes, to brake
    from_rest: bool = False


def plan_steps(intent: Intent, limping: bool) -> list[Step]:
    """Steps in the order of their strikes. The first two are where the feet start."""
    steps = [
        Step(side, -2.0, -1.0, _beside(0j, 0.0, side, STEPS.standing_width), 0.0) for side in (LEFT, RIGHT)
    ]
    while True:
        urges = intent.times[intent.urged & (intent.times > steps[-1].strike + BALANCE.settling + 0.1)]
        if not len(urges):
            return steps
        _walk_until_standing(steps, intent, float(urges[0]), limping)


def _walk_until_standing(steps: list[Step], intent: Intent, start: float, limping: bool) -> None:
    first, side = len(steps), _leading_side(intent, start)
    lift = start + STEPS.reaction
    strike = lift + STEPS.first_swing
    # How far the feet have strayed from the path. Making that up would take a lunge.
    drift = (steps[-1].place + steps[-2].place) / 2 - _beside(
        intent.places[intent.frame(start)], steps[-1].heading, 0, 0
    )
    while strike < intent.times[-1]:
        other = next(step for step in reversed(steps) if step.side != side)
        period, pace = _period(intent, strike), _pace(intent, strike - 0.1)
        borne = period * _unevenness(-side, limping)
        wanted, heading, resting = _wanted_footing(intent, side, strike, borne)
        wanted += drift
        closed = other.place + 1j * side * STEPS.standing_width * cmath.exp(1j * other.heading)
        if (
            resting
            and abs(wanted - closed) < 2 * STEPS.resting_distance
            and abs(heading - other.heading) < 0.02
        ):
            steps.append(Step(side, lift, strike, closed, other.heading, from_rest=len(steps) == first))
            return
        place, heading = uncrossed(wanted, heading, other)
        drift += (place - wanted) * (1.0 if resting else 0.6)
        brace = (_push_point(intent, strike, borne) * cmath.exp(-1j * heading)).real * BALANCE.brace
        steps.append(Step(side, lift, strike, place, heading, pace, brace, from_rest=len(steps) == first))
        duty = float(fitted("duty", pace) - posture("early_lift", pace))
        swing = 2 * period * (1 - duty) * _unevenness(-side, limping)
        side, strike = -side, strike + borne
        lift = max(strike - swing, other.strike + STEPS.shortest_stance)


def _leading_side(intent: Intent, start: float) -> int:
    """The foot on the side of the turn or of the travel, which need not cross the other."""
    now, soon = intent.frame(start), intent.frame(start + 0.3)
    turn = intent.headings[soon] - intent.headings[now]
    sideways = (intent.velocities[soon] * cmath.exp(-1j * intent.headings[now])).imag
    return RIGHT if (turn if abs(turn) > 0.02 else sideways) < -0.02 else LEFT


def _pace(intent: Intent, time: float) -> float:
    frame = intent.frame(time)
    travel = complex(intent.velocities[frame]) * cmath.exp(-1j * intent.hip_headings[frame])
    return math.copysign(abs(travel), travel.real)


def _period(intent: Intent, time: float) -> float:
    """Seconds from a strike at `time` to the next."""
    now, soon = intent.frame(time), intent.frame(time + 0.4)
    pace = _pace(intent, time + 0.2)
    travel = intent.velocities[soon] * cmath.exp(-1j * intent.hip_headings[soon])
    hurry = max(
        math.degrees(abs(intent.headings[soon] - intent.headings[now])) / 0.4 / STEPS.hurrying_turn_rate,
        abs(intent.velocities[soon] - intent.velocities[now]) / 0.4 / STEPS.hurrying_acceleration,
        abs(travel.imag) / STEPS.hurrying_side_speed,
        0.0 if intent.urged[now] and abs(pace) > 0.1 else 0.7,
    )
    easy = 1 / float(fitted("cadence", pace))
    quick = min(easy, STEPS.quick_period)
    # Speeding up or braking shifts the feet from under the body, and shorter steps keep them in reach.
    speeds = np.abs(intent.velocities[intent.frame(time - 0.1) : intent.frame(time + 0.7) + 1])
    shift = np.abs(np.diff(speeds)).max() * RATE * BALANCE.height / GRAVITY
    reach_rate = max(abs(pace), 0.01) * float(fitted("duty", pace))
    in_reach = (max(reach_rate * easy, STEPS.easy_reach) - 0.7 * shift) / reach_rate
    period = max(min(easy - min(hurry, 1) * (easy - quick), in_reach), STEPS.shortest_period * quick)
    awkward_cadence = math.hypot(travel.imag / STEPS.side_step, min(travel.real, 0) / STEPS.back_step)
    return float(period / max(period * min(awkward_cadence, STEPS.most_awkward_cadence), 1))


def _unevenness(side: int, limping: bool) -> float:
    return float(1 + side * LIMP.hurry * limping)


def _beside(centre: complex, heading: float, side: int, width: float) -> complex:
    """The ankle's place when the pressure, midway between the feet, is at `centre`."""
    return complex(centre + (0.5j * side * width - BALANCE.standing_pressure) * cmath.exp(1j * heading))


def _push_point(intent: Intent, strike: float, borne: float) -> complex:
    """Where the ground must push, from under the body, to change its velocity over a step."""
    first, last = intent.velocities[[intent.frame(strike + 0.05), intent.frame(strike + 0.05 + borne)]]
    return complex((first - last) / borne * BALANCE.height / GRAVITY)


def _wanted_footing(intent: Intent, side: int, strike: float, borne: float) -> tuple[complex, float, bool]:
    """The place and heading that push the body along its path, and whether the path ends there."""
    first, middle, last, rest = (
        intent.frame(strike + 0.05 + delay) for delay in (0, borne / 2, borne, _REST_SECONDS)
    )
    if intent.urged[first:rest].any():
        rest = first + int(intent.urged[first:rest].argmax()) - 1
    heading, end_heading = float(intent.hip_headings[middle]), float(intent.headings[rest])
    if (
        rest > last
        and abs(intent.places[rest] - intent.places[middle]) < STEPS.resting_distance
        and math.degrees(abs(end_heading - heading)) < STEPS.resting_angle
    ):
        return _beside(intent.places[rest], end_heading, side, STEPS.standing_width), end_heading, True
    push, facing = _push_point(intent, strike, borne), cmath.exp(1j * heading)
    pressure = intent.places[first : last + 1].mean() + push - BALANCE.brace * (push / facing).real * facing
    travel = intent.velocities[middle] * cmath.exp(-1j * heading)
    width = np.interp(abs(travel), [0, 0.6], [STEPS.standing_width, STEPS.walking_width])
    # Going sideways, the feet spread by a step's travel so that the trailing one can close without crossing.
    return _beside(pressure, heading, side, width + abs(travel.imag) * borne), heading, False


def uncrossed(place: complex, heading: float, other: Step) -> tuple[complex, float]:
    """The nearest footing that neither crosses the other foot nor overstretches the hips."""
    side = -other.side
    opening = side * (heading - other.heading)
    opening = min(max(opening, -math.radians(STEPS.most_closing)), math.radians(STEPS.most_opening))
    between = cmath.exp(1j * (other.heading + side * opening / 2))
    offset = (place - other.place) / between
    # Feet that point apart bring the heels together, and feet that point inward the toes.
    least = STEPS.least_width + max(-HEEL * opening, -TOE_TIP * opening / 2)
    width = min(max(side * offset.imag, least), STEPS.widest)
    return other.place + complex(offset.real, side * width) * between, other.heading + side * opening

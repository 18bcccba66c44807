"""When and where each foot lands."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from pratfall.motion.gait.intent import Intent
from pratfall.motion.gait.tuning import BALANCE, LIMP, RATE, STEPS, fitted
from pratfall.motion.reference import TOE_TIP

LEFT, RIGHT = 1, -1
GRAVITY = 9.81
_REST_SECONDS = 1.5  # how far ahead a walker looks for the end of the walk


@dataclass(frozen=True)
class Step:
    side: int
    lift: float  # s
    strike: float  # s
    place: complex  # under the ankle of the flat foot
    heading: float  # rad, without the toes' turn outward


def plan_steps(intent: Intent, limping: bool) -> list[Step]:
    """Steps in the order of their strikes. The first two are where the feet start."""
    steps = [
        Step(side, -2.0, -1.0, _beside(0j, 0.0, side, STEPS.standing_width), 0.0) for side in (LEFT, RIGHT)
    ]
    while True:
        urges = intent.times[intent.urged & (intent.times > steps[-1].strike)]
        if not len(urges):
            return steps
        _walk_until_standing(steps, intent, float(urges[0]), limping)


def _walk_until_standing(steps: list[Step], intent: Intent, start: float, limping: bool) -> None:
    side = _leading_side(intent, start)
    lift = start + STEPS.reaction
    strike = lift + _swing_seconds(intent, start, STEPS.quick_period, side, limping)
    while strike < intent.times[-1]:
        other = _latest(steps, -side)
        period = _period(intent, strike)
        borne = period * _unevenness(-side, limping)
        place, heading, resting = _wanted_footing(intent, side, strike, borne)
        closed = other.place + 1j * side * STEPS.standing_width * cmath.exp(1j * other.heading)
        if resting and abs(place - closed) < STEPS.resting_distance and abs(heading - other.heading) < 0.02:
            steps.append(Step(side, lift, strike, closed, other.heading))
            return
        steps.append(Step(side, lift, strike, *_within_reach(place, heading, other, lift > other.strike)))
        swing = _swing_seconds(intent, strike, period, -side, limping)
        side, strike = -side, strike + borne
        lift = max(strike - swing, other.strike + STEPS.shortest_stance)


def _latest(steps: list[Step], side: int) -> Step:
    return next(step for step in reversed(steps) if step.side == side)


def _leading_side(intent: Intent, start: float) -> int:
    """The foot on the side of the turn or of the travel, which need not cross the other."""
    now, soon = intent.frame(start), intent.frame(start + 0.3)
    turn = intent.headings[soon] - intent.headings[now]
    sideways = (intent.velocities[soon] * cmath.exp(-1j * intent.headings[now])).imag
    return RIGHT if (turn if abs(turn) > 0.02 else sideways) < -0.02 else LEFT


def _pace(intent: Intent, time: float) -> float:
    """The speed that sets the rhythm of the step after `time`: negative when backing."""
    frame = intent.frame(time + 0.2)
    travel = complex(intent.velocities[frame]) * cmath.exp(-1j * intent.hip_headings[frame])
    return math.copysign(abs(travel), travel.real)


def _period(intent: Intent, time: float) -> float:
    """Seconds from a strike at `time` to the next."""
    now, soon = intent.frame(time), intent.frame(time + 0.4)
    pace = _pace(intent, time)
    sideways = (intent.velocities[soon] * cmath.exp(-1j * intent.hip_headings[soon])).imag
    hurry = max(
        math.degrees(abs(intent.headings[soon] - intent.headings[now])) / 0.4 / STEPS.hurrying_turn_rate,
        abs(intent.velocities[soon] - intent.velocities[now]) / 0.4 / STEPS.hurrying_acceleration,
        abs(sideways) / STEPS.hurrying_side_speed,
        0.0 if intent.urged[now] and abs(pace) > 0.1 else 0.8,
    )
    easy = 1 / float(fitted("cadence", pace))
    return float(easy - min(hurry, 1) * max(easy - STEPS.quick_period, 0))


def _unevenness(side: int, limping: bool) -> float:
    return float(1 + side * LIMP.hurry * limping)


def _swing_seconds(intent: Intent, time: float, period: float, side: int, limping: bool) -> float:
    return 2 * period * (1 - float(fitted("duty", _pace(intent, time - 0.1)))) * _unevenness(side, limping)


def _beside(centre: complex, heading: float, side: int, width: float) -> complex:
    """The ankle's place when the pressure, midway between the feet, is at `centre`."""
    return complex(centre + (0.5j * side * width - BALANCE.standing_pressure) * cmath.exp(1j * heading))


def _wanted_footing(intent: Intent, side: int, strike: float, borne: float) -> tuple[complex, float, bool]:
    """The place and heading from which a foot pushes the body along its path, and whether the path ends there."""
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
    acceleration = (intent.velocities[last] - intent.velocities[first]) * RATE / max(last - first, 1)
    pressure = intent.places[first : last + 1].mean() - acceleration * BALANCE.height / GRAVITY
    travel = intent.velocities[middle] * cmath.exp(-1j * heading)
    width = np.interp(abs(travel), [0, 0.6], [STEPS.standing_width, STEPS.walking_width])
    # Going sideways, the feet spread by a step's travel so that the trailing one can close without crossing.
    return _beside(pressure, heading, side, width + abs(travel.imag) * borne), heading, False


def _within_reach(place: complex, heading: float, other: Step, walking: bool) -> tuple[complex, float]:
    """The nearest footing that neither crosses the other foot nor overstretches the hips."""
    side = -other.side
    opening = side * (heading - other.heading)
    opening = min(max(opening, -math.radians(STEPS.most_closing)), math.radians(STEPS.most_opening))
    between = cmath.exp(1j * (other.heading + side * opening / 2))
    offset = (place - other.place) / between
    least = (
        STEPS.least_width + TOE_TIP * max(-opening - 2 * math.radians(STEPS.toe_out), 0) + 0.03 * abs(opening)
    )
    along = (
        min(max(offset.real, -STEPS.longest_walking_step), STEPS.longest_walking_step)
        if walking
        else offset.real
    )
    return other.place + complex(
        along, side * max(side * offset.imag, least)
    ) * between, other.heading + side * opening

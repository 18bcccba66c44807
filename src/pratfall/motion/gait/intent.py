"""Where a person who obeys a list of commands means to be, frame by frame."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pratfall.maths.arrays import Bools, Floats
from pratfall.motion.gait.curves import Ground, blurred, ease, rate_of
from pratfall.motion.gait.tuning import INTENT, RATE

# Seconds, speed (m/s), bearing, turn (degrees) and turn rate (degrees/s). Missing numbers are zero.
Command = Sequence[float]


@dataclass(frozen=True)
class Intent:
    places: Ground
    velocities: Ground
    headings: Floats
    hip_headings: Floats  # on a diagonal, the hips and feet turn part of the way toward the travel
    urged: Bools  # whether the command is to move or turn

    @property
    def times(self) -> Floats:
        return np.arange(len(self.places)) / RATE

    def frame(self, time: float) -> int:
        return min(round(time * RATE), len(self.places) - 1)


def follow(commands: Sequence[Command]) -> Intent:
    wanted_velocities, wanted_headings = _wanted(commands)
    promptly = _sprung(wanted_headings, lambda *_: math.radians(INTENT.most_turn_rate[0])).real
    turning = ease(np.degrees(np.abs(wanted_headings - promptly)) / 60 - 0.6)
    goals = wanted_velocities * (1 - INTENT.turning_slowdown * turning)
    velocities = _sprung(goals, lambda _, value: _at_speed(abs(value), INTENT.most_acceleration))
    turn_rates = np.radians(np.interp(np.abs(velocities), INTENT.speeds, INTENT.most_turn_rate)).tolist()
    headings = _sprung(wanted_headings, lambda frame, _: turn_rates[frame]).real
    velocities = blurred(velocities, INTENT.foresight)
    travel = blurred(wanted_velocities * np.exp(-1j * wanted_headings), 0.3)
    diagonal = (travel**2).imag / (np.abs(travel) ** 2 + 0.1)
    return Intent(
        np.cumsum(velocities) / RATE,
        velocities,
        headings,
        headings + math.radians(INTENT.hips_toward_travel) * diagonal,
        (wanted_velocities != 0) | (rate_of(wanted_headings) != 0),
    )


def _at_speed(speed: float, values: list[float]) -> float:
    return float(np.interp(speed, INTENT.speeds, values))


def _wanted(commands: Sequence[Command]) -> tuple[Ground, Floats]:
    velocities, headings, heading = [], [], 0.0
    for command in commands:
        seconds, speed, bearing, turn, turn_rate = (*command, 0, 0, 0)[:5]
        degrees = heading + turn + turn_rate * np.arange(round(seconds * RATE)) / RATE
        heading = degrees[-1]
        headings.append(np.radians(degrees))
        velocities.append(speed * np.exp(1j * np.radians(degrees + bearing)))
    return np.concatenate(velocities), np.concatenate(headings)


def _sprung(goals: Ground | Floats, most_rate: Callable[[int, complex], float]) -> Ground:
    """A critically damped spring like the matcher's, but no faster than legs can follow."""
    damping = 2 * math.log(2) / INTENT.half_life
    decay = math.exp(-damping / RATE)
    value, rate, values = 0j, 0j, []
    for frame, goal in enumerate(goals.tolist()):
        drift = rate + (value - goal) * damping
        change = goal + (value - goal + drift / RATE) * decay - value
        rate = (rate - drift * damping / RATE) * decay
        limit = most_rate(frame, value)
        rate *= limit / max(abs(rate), limit)
        value += change * limit / max(abs(change) * RATE, limit)
        values.append(value)
    return np.array(values)

"""How a vehicle's orders become its motion. Every change is eased, since a jolt would fell its riders."""

import math
from dataclasses import dataclass

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.recording import TICK

X, Y, Z = np.eye(3)


@dataclass
class Ramp:
    """A value on its way to `goal`, at `rate` a second."""

    value: float = 0.0
    goal: float = 0.0
    rate: float = 0.0

    def aim(self, goal: float, seconds: float) -> None:
        self.goal, self.rate = goal, abs(goal - self.value) / max(seconds, TICK)

    def advance(self) -> float:
        self.value += min(max(self.goal - self.value, -self.rate * TICK), self.rate * TICK)
        return self.value


class Driver:
    def __init__(self, heading: float, speed: float) -> None:
        self.heading, self.speed, self.wanted_speed = heading, speed, speed
        self.acceleration, self.hardest = Ramp(), 0.0
        self.turn_rate, self.roll, self.pitch = Ramp(), Ramp(), Ramp()
        self.phase, self.period = 0.0, 1.0
        self.glide: tuple[Floats, Floats, int] | None = None  # a pose, and the ticks left to reach it

    def drive(self, speed: float, acceleration: float, ramp: float) -> None:
        self.wanted_speed, self.hardest, self.glide = speed, acceleration, None
        self.acceleration.rate = max(acceleration, abs(self.acceleration.value)) / max(ramp, TICK)

    def move_to(self, position: Floats, rotation: Floats, ticks: int) -> None:
        self.glide = position, rotation, ticks
        self.acceleration, self.turn_rate, self.roll, self.pitch = Ramp(), Ramp(), Ramp(), Ramp()

    def advance(self, position: Floats, rotation: Floats) -> tuple[Floats, Floats]:
        """The velocity for this tick, and the rotation at its end."""
        if self.glide is not None:
            return self._glide(position, rotation, *self.glide)
        self._change_speed()
        turn = self.turn_rate.advance() * TICK
        self.heading, self.phase = self.heading + turn, self.phase + math.tau * TICK / self.period
        way = self.heading - turn / 2
        turned = quaternions.about(Y, self.heading)
        roll, pitch = self.roll.advance() * math.sin(self.phase), self.pitch.advance() * math.cos(self.phase)
        if roll or pitch:
            turned = quaternions.multiply(turned, quaternions.from_rotation_vector((pitch, 0, roll)))
        return np.array([math.sin(way), 0, math.cos(way)]) * self.speed, turned

    def _change_speed(self) -> None:
        lack = self.wanted_speed - self.speed
        # No harder than can be eased off by the time that the speed is right.
        easing = math.sqrt(2 * self.acceleration.rate * abs(lack))
        self.acceleration.goal = math.copysign(min(self.hardest, easing), lack)
        gain = self.acceleration.advance() * TICK
        if gain * lack >= 0 and abs(gain) >= abs(lack):
            self.speed, self.acceleration.value = self.wanted_speed, 0.0
        else:
            self.speed += gain

    def _glide(
        self, position: Floats, rotation: Floats, place: Floats, turn: Floats, ticks: int
    ) -> tuple[Floats, Floats]:
        if ticks == 0:
            self.speed = self.wanted_speed = 0.0
            return np.zeros(3), turn
        self.glide = place, turn, ticks - 1
        velocity, turned = (place - position) / (ticks * TICK), quaternions.slerp(rotation, turn, 1 / ticks)
        ahead = quaternions.rotate(turned, Z)
        self.heading = math.atan2(ahead[0], ahead[2])
        self.speed = self.wanted_speed = float(velocity @ ahead)
        return velocity, turned

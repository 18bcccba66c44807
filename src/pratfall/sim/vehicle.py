"""The handle by which a program builds and drives one vehicle."""

import math
from typing import cast

import numpy as np

from pratfall.errors import PratfallError, checked_number, checked_rotation, checked_vector
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.model.scenery import Fixture
from pratfall.motion.vehicle_state import VehicleRow
from pratfall.sim.core.checks import FURTHEST, Triple, near_anchor
from pratfall.sim.core.input_log import logged
from pratfall.sim.core.scenery_handle import Scenery
from pratfall.sim.scenery.driver import Driver
from pratfall.sim.scenery.prop_api import PropApi
from pratfall.sim.simulation import Simulation

FASTEST = 100.0  # m/s
HARDEST = 1000.0  # m/s² of acceleration
QUICKEST_TURN = 10.0  # rad/s
STEEPEST_ROCK = 1.0  # rad of roll or pitch
LONGEST = 1e6  # s


class Vehicle(PropApi):
    """A moving platform, made by `World.add_vehicle`.

    Nothing stops or deflects it. Its parts are given in its own axes.
    """

    def __init__(self, sim: Simulation, slot: int, name: str) -> None:
        self._sim, self._slot, self._name = sim, slot, name
        self._reach, self._id, self._input_log = FURTHEST, next(sim.table.ids), sim.input_log
        self._chassis = sim.vehicles.chassis[slot]
        self._fixtures = self._chassis.fixtures

    def __repr__(self) -> str:
        return f"<Vehicle {self._name!r}>"

    @property
    def name(self) -> str:
        """Its name, which no other actor or vehicle in its world has."""
        return self._name

    @property
    def id(self) -> int:
        """Its number in snapshots, which nothing else in its world ever has."""
        return self._id

    @property
    def rotation(self) -> Floats:
        """A unit quaternion (x, y, z, w) from its own axes to the world's."""
        return np.array(self._row()["now"]["rotation"])

    @property
    def velocity(self) -> Floats:
        """Its velocity in m/s, in world axes."""
        return np.array(self._row()["velocity"])

    def position(self, point: Triple = (0.0, 0.0, 0.0)) -> Floats:
        """Where a point given in its own axes is now: float64, in the world."""
        now, own = self._row()["now"], checked_vector("point", point, FURTHEST)
        return np.asarray(now["origin"] + quaternions.rotate(now["rotation"], own) + self._sim.anchor)

    @logged
    def drive(self, speed: float, acceleration: float = 1.0, *, ramp: float = 1.0) -> None:
        """Go to this speed (m/s, negative to reverse). The acceleration builds and fades over `ramp` s."""
        self._driver().drive(
            checked_number("speed", speed, -FASTEST, FASTEST),
            checked_number("acceleration", acceleration, 0.001, HARDEST),
            checked_number("ramp", ramp, 0, LONGEST),
        )

    @logged
    def turn(self, rate: float, *, ramp: float = 1.0) -> None:
        """Come to this rate (rad/s, positive to its left) over `ramp` s. Riders feel it times the speed."""
        driver, rate = self._driver(), checked_number("rate", rate, -QUICKEST_TURN, QUICKEST_TURN)
        driver.turn_rate.aim(rate, checked_number("ramp", ramp, 0, LONGEST))
        driver.glide = None

    @logged
    def rock(self, roll: float, period: float = 5.0, *, pitch: float = 0.0) -> None:
        """Roll and pitch about its origin, by these angles (rad) each way, built up over a period (s)."""
        driver, period = self._driver(), checked_number("period", period, 0.5, LONGEST)
        roll, pitch = (
            checked_number("roll", roll, 0, STEEPEST_ROCK),
            checked_number("pitch", pitch, 0, STEEPEST_ROCK),
        )
        driver.roll.aim(roll, period)
        driver.pitch.aim(pitch, period)
        driver.period, driver.glide = period, None

    @logged
    def move_to(self, at: Triple, rotation: Triple | None = None, *, seconds: float = TICK) -> None:
        """Go steadily to this pose and stop there, in place of any other orders."""
        driver, place = self._driver(), np.array(near_anchor("at", at, self._sim.anchor))
        turn = self.rotation if rotation is None else np.array(checked_rotation("rotation", rotation))
        ticks = max(round(checked_number("seconds", seconds, 0, LONGEST) * TICK_RATE), 1)
        speed = math.dist(place, self._row()["now"]["origin"]) * TICK_RATE / ticks
        if speed > FASTEST:
            raise PratfallError(
                f"{self._name} would go at {speed:.0f} m/s to get there, and its limit is {FASTEST:g}"
            )
        driver.move_to(place, turn, ticks)

    def _add_fixture(self, fixture: Fixture) -> Scenery:
        self._row()
        self._sim.scenery.add_part(fixture, self._slot)
        return Scenery()

    def _reference(self) -> dict[str, object]:
        return {"member": self._id}

    def _driver(self) -> Driver:
        self._row()
        return self._chassis.driver

    def _row(self) -> VehicleRow:
        return self._row_in(self._sim)

    def _row_in(self, sim: Simulation) -> VehicleRow:
        sim.check_open()
        if sim.vehicles.chassis.get(self._slot) is not self._chassis:
            raise PratfallError(f"{self._name} is not in this world: it was removed, or is in another")
        return cast(VehicleRow, sim.vehicles.rows[self._slot])

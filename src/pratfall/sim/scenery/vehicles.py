"""The array of vehicles and their bodies. It trusts its arguments: `World` and `Vehicle` check them."""

from dataclasses import dataclass, field

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Vector
from pratfall.model.recording import TICK
from pratfall.model.scenery import Fixture
from pratfall.motion.vehicle_state import VEHICLE
from pratfall.physics.engine import TOP_SPEED, Physics
from pratfall.physics.solids import Solid
from pratfall.sim.scenery.driver import Driver, Y


@dataclass
class Chassis:
    solid: Solid
    driver: Driver
    fixtures: list[Fixture] = field(default_factory=list)


class VehicleTable:
    def __init__(self, physics: Physics) -> None:
        self.rows = np.zeros(0, VEHICLE)
        self.chassis: dict[int, Chassis] = {}  # by slot
        self._physics = physics

    def add(self, at: Vector, heading: float, speed: float) -> int:
        slot, rotation = (
            min(set(range(len(self.rows) + 1)) - set(self.chassis)),
            quaternions.about(Y, heading),
        )
        self.chassis[slot] = Chassis(
            self._physics.add_vehicle(np.array(at), rotation), Driver(heading, speed)
        )
        self.rows = np.concatenate([self.rows[:slot], np.zeros(1, VEHICLE), self.rows[slot + 1 :]])
        row = self.rows[slot]
        row["now"] = row["before"] = self.chassis[slot].solid.pose()
        row["live"], row["velocity"] = True, quaternions.rotate(rotation, (0, 0, speed))
        return slot

    def remove(self, slot: int) -> None:
        self._physics.remove_vehicle(self.chassis.pop(slot).solid)
        self.rows[slot]["live"] = False

    def solid(self, slot: int) -> Solid | None:
        return self.chassis[slot].solid if slot in self.chassis else None

    def pose(self, slot: int) -> Floats:
        now = self.rows[slot]["now"]
        return np.concatenate([now["origin"], now["rotation"]])

    def shift(self, by: Floats) -> None:
        for slot, chassis in self.chassis.items():
            chassis.solid.put_at(self.rows[slot]["now"]["origin"] + by)
            self.rows[slot]["now"] = self.rows[slot]["before"] = chassis.solid.pose()
            if glide := chassis.driver.glide:
                chassis.driver.glide = glide[0] + by, glide[1], glide[2]

    def steer(self) -> None:
        """Before the engine's step."""
        for slot, chassis in self.chassis.items():
            row = self.rows[slot]
            rotation = row["now"]["rotation"]
            velocity, turned = chassis.driver.advance(row["now"]["origin"], rotation)
            velocity = velocity * min(1, TOP_SPEED / (float(np.linalg.norm(velocity)) + 1e-9))
            spin = (
                quaternions.to_rotation_vector(quaternions.multiply(turned, quaternions.inverse(rotation)))
                / TICK
            )
            row["acceleration"], row["spin_up"] = (
                (velocity - row["velocity"]) / TICK,
                (spin - row["spin"]) / TICK,
            )
            row["velocity"], row["spin"] = velocity, spin
            chassis.solid.set_velocity(velocity, spin)

    def read(self) -> None:
        """After it. The engine's float32 pose is the true one, since its riders are rounded alike."""
        for slot, chassis in self.chassis.items():
            row = self.rows[slot]
            row["before"] = row["now"]
            row["now"] = chassis.solid.pose()

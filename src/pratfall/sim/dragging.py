"""The springs by which actors are being dragged."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec, capped

if TYPE_CHECKING:
    from pratfall.sim.crowd import Crowd

FURTHEST_GRASP = 1.0  # m from its body's centre


class Drag(NamedTuple):
    body: int
    point: Floats  # in that body's frame
    target: Floats


class Drags:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, self.held = crowd, dict[int, Drag]()

    def take(self, slot: int, body: int, point: Floats | None, target: Floats) -> None:
        """With no point, by the body's centre."""
        crowd, part = self._crowd, self._crowd.figures[slot].ragdoll.bodies[body]
        crowd.shake(slot)
        crowd.lay_out()
        pose, centre = (
            crowd.physics.poses[crowd.bodies_of(slot).first_body + body],
            np.subtract(part.centre, part.origin),
        )
        own = centre if point is None else quaternions.rotate(quaternions.inverse(pose[3:]), point - pose[:3])
        self.held[slot] = Drag(body, centre + capped(Vec(*(own - centre).tolist()), FURTHEST_GRASP), target)
        self.renew(slot)

    def renew(self, slot: int) -> None:
        """Make the engine's joint, as a new ragdoll needs."""
        if slot in self.held:
            self._crowd.physics.drag(self._crowd.bodies_of(slot), *self.held[slot])

    def move(self, slot: int, target: Floats) -> None:
        self.held[slot] = self.held[slot]._replace(target=target)
        self._crowd.bodies_of(slot).drag_to(target)

    def release(self, slot: int) -> None:
        if self.held.pop(slot, None):
            self._crowd.bodies_of(slot).drop()

    def step(self) -> None:
        """Whoever is dragged stays physical, however fast they are asked to go."""
        for slot in self.held:
            self._crowd.shake(slot)

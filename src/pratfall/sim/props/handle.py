"""The handle by which a program moves and reads one loose prop."""

from typing import Protocol

import numpy as np

from pratfall.errors import PratfallError, checked_rotation, checked_vector
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.scenery import Surface
from pratfall.physics.engine import TOP_SPEED
from pratfall.physics.loose import LooseBody
from pratfall.sim.core.actor_handle import Host
from pratfall.sim.core.checks import Triple, near_anchor
from pratfall.sim.core.input_log import logged
from pratfall.sim.props.table import PropTable

HARDEST_PUSH = 1e5  # N·s
FASTEST_SPIN = 45.0  # rad/s


class PropHost(Host, Protocol):
    props: PropTable


class LooseProp:
    """A rigid thing with mass, made by `World.add_prop`. Vectors are in world axes."""

    def __init__(self, sim: PropHost, number: int, name: str, look: Surface) -> None:
        self._sim, self._id, self._name, self._input_log = sim, number, name, sim.input_log
        self._fixtures = [look]

    def __repr__(self) -> str:
        return f"<LooseProp {self._name!r}>"

    @property
    def name(self) -> str:
        """Its name, which nothing else in its world has."""
        return self._name

    @property
    def id(self) -> int:
        """Its number in snapshots, which nothing else in its world ever has."""
        return self._id

    @property
    def mass(self) -> float:
        """In kg."""
        return self._body().mass

    @property
    def rotation(self) -> Floats:
        """A unit quaternion (x, y, z, w) from its own axes to the world's."""
        self._body()
        return quaternions.normalised(self._sim.props.pose(self._id)[3:])

    @property
    def velocity(self) -> Floats:
        """Of its centre of mass, in m/s."""
        self._body()
        return self._sim.props.motion(self._id)[:3]

    @property
    def spin(self) -> Floats:
        """Its angular velocity, in rad/s."""
        self._body()
        return self._sim.props.motion(self._id)[3:]

    @property
    def asleep(self) -> bool:
        """Whether it has come to rest, and so costs no time."""
        return self._body().asleep

    def position(self) -> Floats:
        """Where its centre of mass is: float64, in the world."""
        self._body()
        return np.asarray(self._sim.props.pose(self._id)[:3] + self._sim.anchor)

    @logged
    def push(self, impulse: Triple, *, point: Triple | None = None) -> None:
        """Apply an impulse (N·s) at once, at its centre of mass or at a world `point`."""
        body, amount = self._body(), np.array(checked_vector("impulse", impulse, HARDEST_PUSH))
        at = near_anchor("point", self.position() if point is None else point, self._sim.anchor)
        self._sim.props.strike(body, amount, np.array(at))

    @logged
    def place(
        self,
        centre: Triple,
        rotation: Triple | None = None,
        *,
        velocity: Triple = (0.0, 0.0, 0.0),
        spin: Triple = (0.0, 0.0, 0.0),
    ) -> None:
        """Put its centre of mass at a point at once, with this motion. By default it is not turned."""
        turn = self.rotation if rotation is None else checked_rotation("rotation", rotation)
        self._body()
        pose = np.array([*near_anchor("centre", centre, self._sim.anchor), *turn])
        self._sim.props.move(self._id, pose, checked_motion(velocity, spin))

    def _reference(self) -> dict[str, object]:
        return {"member": self._id}

    def _body(self) -> LooseBody:
        return self._body_in(self._sim)

    def _body_in(self, sim: PropHost) -> LooseBody:
        sim.check_open()
        if sim is not self._sim or self._id not in sim.props.bodies:
            raise PratfallError(f"{self._name} is not in this world: it was removed, or is in another")
        return sim.props.bodies[self._id]


def checked_motion(velocity: object, spin: object) -> Floats:
    return np.array(
        [*checked_vector("velocity", velocity, TOP_SPEED), *checked_vector("spin", spin, FASTEST_SPIN)]
    )

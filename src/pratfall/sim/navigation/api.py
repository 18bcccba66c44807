"""The methods of `Actor` that say where it goes."""

import math
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from pratfall.errors import PratfallError, checked_number, checked_vector
from pratfall.maths.vectors import Vec, yawed
from pratfall.sim.core.actor_handle import ActorHandle, Host
from pratfall.sim.core.checks import FASTEST_COMMAND, SLOWEST_WALK, Triple, near_anchor
from pratfall.sim.core.input_log import logged
from pratfall.sim.navigation.routes import Routes


class _Host(Host, Protocol):
    routes: Routes

    def update_scenery(self) -> None: ...


class NavigationApi(ActorHandle):
    _sim: _Host

    @logged
    def move(self, velocity: Triple, *, facing: float | None = None) -> None:
        """Keep walking or running at this level velocity (m/s), facing along it or as given (rad).

        On a vehicle it is over the floor, and turns with the vehicle from now on.
        """
        row, (x, _, z) = self._walker(), checked_vector("velocity", velocity, FASTEST_COMMAND)
        yaw, intent = float(row["ride"]["yaw"]), row["animation"]["intent"]
        if facing is not None:
            intent["wanted_heading"] = math.remainder(checked_number("facing", facing) - yaw, math.tau)
        elif math.hypot(x, z) > 0.01:
            intent["wanted_heading"] = math.remainder(math.atan2(x, z) - yaw, math.tau)
        row["command"], row["route"]["count"] = yawed(Vec(x, 0.0, z), -yaw), 0
        row["steering"]["reached"] = False

    @logged
    def follow(self, path: Iterable[Triple], speed: float = 1.3, *, loop: bool = False) -> None:
        """Go through these world points at `speed` (m/s), until the last or the next `move`.

        Their heights are ignored. On a vehicle, the points go with it from now on.
        """
        self._walker()
        speed, anchor = checked_number("speed", speed, SLOWEST_WALK, FASTEST_COMMAND), self._sim.anchor
        if not isinstance(path, Iterable):
            raise PratfallError(f"path must be a list of points, not {path!r}")
        given = [near_anchor(f"path[{index}]", point, anchor) for index, point in enumerate(path)]
        if len(given) < (2 if loop else 1):
            raise PratfallError("a looped path needs two points" if loop else "a path needs a point")
        self._sim.update_scenery()
        self._sim.routes.follow(self._slot, np.array(given), speed, bool(loop))

    @logged
    def walk_to(self, goal: Triple, speed: float = 1.3) -> None:
        """Find a way to a world point and go there at `speed` (m/s), keeping clear of people and walls."""
        self._walker()
        point, speed = (
            near_anchor("goal", goal, self._sim.anchor),
            checked_number("speed", speed, SLOWEST_WALK, FASTEST_COMMAND),
        )
        self._sim.update_scenery()
        self._sim.routes.walk_to(self._slot, np.array(point), speed)

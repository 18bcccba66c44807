"""The fixtures of a world and of its vehicles, and the arrays in which kernels find them."""

from collections.abc import Sequence

import numpy as np

from pratfall.control.surroundings import Surroundings
from pratfall.maths import quaternions
from pratfall.maths.arrays import Records
from pratfall.maths.convex import SOLID
from pratfall.maths.records import record
from pratfall.model.scenery import Fixture, Ground, Prop, Rail
from pratfall.motion.terrain import lay_terrain
from pratfall.physics.engine import Physics
from pratfall.sim.fleet import Fleet
from pratfall.sim.state import NO_VEHICLE

OBSTACLE = record(solid=SOLID, vehicle="i8")


class Setting:
    def __init__(self, ground: Ground, physics: Physics, fleet: Fleet) -> None:
        self.ground = ground
        self.fixtures: list[Fixture] = []
        self.stale = False
        self._physics, self._fleet = physics, fleet
        self._obstacles: Records | None = None

    def add(self, fixture: Fixture, vehicle: int = NO_VEHICLE) -> None:
        self._physics.add_fixture(fixture, self._fleet.solid(vehicle))
        (self.fixtures if vehicle == NO_VEHICLE else self._fleet.chassis[vehicle].fixtures).append(fixture)
        self.change()

    def change(self) -> None:
        self.stale, self._obstacles = True, None

    def laid_into(self, surroundings: Surroundings) -> Surroundings:
        """Also tells each vehicle's row where its parts are."""
        carried: list[Prop] = []
        rails = _rails(self.fixtures)
        fixed_rails, spans = len(rails), {}
        for slot, chassis in self._fleet.chassis.items():
            row, first_top = self._fleet.rows[slot], len(carried)
            row["first_rail"] = len(rails)
            carried += _props(chassis.fixtures)
            rails += _rails(chassis.fixtures)
            row["last_rail"], spans[slot] = len(rails), np.array([first_top, len(carried)])
            corners = np.vstack([each.corners() for each in chassis.fixtures] or [np.zeros(3)])
            row["bounds"] = corners.min(0), corners.max(0)
        terrain, self.stale = lay_terrain(self.ground, _props(self.fixtures), carried), False
        for slot, span in spans.items():
            self._fleet.rows[slot]["first_top"], self._fleet.rows[slot]["last_top"] = (
                span + terrain.starts[-1]
            )
        ends = np.array([rail.corners() for rail in rails], float).reshape(-1, 2, 3)
        return surroundings._replace(terrain=terrain, rails=ends, fixed_rails=fixed_rails)

    def obstacles(self) -> Records:
        """Every fixture, for queries. Each is in the frame of its vehicle, if it has one."""
        if self._obstacles is None:
            owners = {NO_VEHICLE: self.fixtures} | {
                slot: each.fixtures for slot, each in self._fleet.chassis.items()
            }
            rows = [(_solid(fixture), slot) for slot, fixtures in owners.items() for fixture in fixtures]
            self._obstacles = np.array(rows, OBSTACLE)
        return self._obstacles


def _props(fixtures: Sequence[Fixture]) -> list[Prop]:
    return [each for each in fixtures if isinstance(each, Prop)]


def _rails(fixtures: Sequence[Fixture]) -> list[Rail]:
    return [each for each in fixtures if isinstance(each, Rail)]


def _solid(fixture: Fixture) -> tuple[object, ...]:
    if isinstance(fixture, Rail):
        half = np.subtract(fixture.end, fixture.start) / 2
        middle = fixture.start + half, quaternions.between((1, 0, 0), half)
        return middle, (np.linalg.norm(half), 0, 0), fixture.radius, False
    half = np.divide(fixture.size, 2)
    middle = fixture.at + half * (0, 1, 0), quaternions.about((0, 1, 0), fixture.facing)
    return middle, half, 0, fixture.shape == "ramp"

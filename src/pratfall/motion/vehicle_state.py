"""One row of a world's array of vehicles, which walkers go round and ride on."""

from typing import Annotated

from pratfall.maths.arrays import Floats
from pratfall.maths.placements import PlacementRow
from pratfall.maths.records import Row, Vector64


class VehicleRow(Row):
    live: bool
    now: PlacementRow
    before: PlacementRow  # a tick ago
    velocity: Vector64
    acceleration: Vector64
    spin: Vector64
    spin_up: Vector64
    bounds: Annotated[Floats, "f8", (2, 3)]  # of its parts, in its own frame
    first_top: int
    last_top: int
    first_rail: int
    last_rail: int


VEHICLE = VehicleRow.dtype

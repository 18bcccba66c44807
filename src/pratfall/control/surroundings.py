"""What all the actors of a world share."""

from typing import NamedTuple

from pratfall.control.get_ups import GetUpFrameRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import inlined
from pratfall.maths.records import (
    Rows,
)
from pratfall.motion.database import Motions
from pratfall.motion.terrain import OutlookRow, Terrain, viewed


class Surroundings(NamedTuple):
    motions: Motions
    get_ups: Rows[GetUpFrameRow]
    terrain: Terrain
    rails: Floats  # (rail, 2, 3): the fixed ones, then each vehicle's in its own frame
    fixed_rails: int
    assist: float


@inlined
def seen_from(world: Surroundings, outlook: OutlookRow) -> Surroundings:
    terrain = viewed(world.terrain, outlook)
    return Surroundings(world.motions, world.get_ups, terrain, world.rails, world.fixed_rails, world.assist)

"""What all the actors of a world share."""

from typing import NamedTuple

from pratfall.maths.arrays import Floats, Record, Records
from pratfall.maths.kernel import inlined
from pratfall.motion.database import Motions
from pratfall.motion.terrain import Terrain, viewed


class Surroundings(NamedTuple):
    motions: Motions
    get_ups: Records
    terrain: Terrain
    rails: Floats  # (rail, 2, 3): the fixed ones, then each vehicle's in its own frame
    fixed_rails: int
    assist: float


@inlined
def seen_from(world: Surroundings, outlook: Record) -> Surroundings:
    terrain = viewed(world.terrain, outlook)
    return Surroundings(world.motions, world.get_ups, terrain, world.rails, world.fixed_rails, world.assist)

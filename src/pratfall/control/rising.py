"""Getting up."""

from pratfall.maths.arrays import Record, Records
from pratfall.maths.kernel import kernel
from pratfall.motion.terrain import Terrain

RISING, RISEN, FAILED = range(3)


@kernel
def begin_rising(control: Record, animation: Record, rig: Record, get_ups: Records, terrain: Terrain) -> None:
    control.rising.time = 0.0


@kernel
def rise(
    control: Record, animation: Record, rig: Record, get_ups: Records, terrain: Terrain, assist: float
) -> int:
    return FAILED

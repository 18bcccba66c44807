"""The rows that the web package shares with its core, beside an actor's own."""

from typing import Annotated

from pratfall.maths.arrays import Floats
from pratfall.maths.records import Row, Vector64
from pratfall.model.humanoid import SEGMENT_COUNT
from pratfall.motion.frames import FEATURE_COUNT
from pratfall.motion.terrain import GridRow
from pratfall.sim.core.state import ActorRow


class SpanRow(Row):
    """An array, somewhere in the core's memory."""

    address: int
    count: int


class MotionsRow(Row):
    """See `Motions`. Frames are numbered from the start of memory, so a played clip may lie anywhere."""

    frames: SpanRow
    scales: Annotated[Floats, "f4", FEATURE_COUNT]
    blocks: SpanRow
    branches: SpanRow
    trunks: SpanRow
    rest_frame: int
    prices: SpanRow


class LayerRow(Row):
    """Of a policy. The weights that leave each input are together, and as many as the sums."""

    inputs: SpanRow
    rectified: bool  # a negative input counts as 0
    weights: SpanRow
    biases: SpanRow
    sums: SpanRow  # a whole number of `LANES`


class WebActorRow(Row):
    actor: ActorRow
    motions: MotionsRow
    grid: GridRow  # only its ground's height is used
    uneven: bool  # the page must be asked for the ground
    rails: SpanRow  # in the world
    assist: float
    pivot: Vector64  # see `pivot_of`
    # Its bodies as the engine has them, and then room for them in its own frame.
    poses: Annotated[Floats, "f4", (2, SEGMENT_COUNT, 7)]
    velocities: Annotated[Floats, "f4", (2, SEGMENT_COUNT, 6)]

"""How a kernel reaches the page that hosts it: for arrays in its memory, and for the ground.

The scenery is in the user's own physics world, so two of the terrain's kernels have stand-ins that ask there.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
from numba.core import cgutils
from numba.core.types import Array, ExternalFunction, float64, int32
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from pratfall.control.get_ups import get_up_clips
from pratfall.control.surroundings import Surroundings
from pratfall.maths.kernel import inlined, kernel
from pratfall.maths.vectors import Vec
from pratfall.motion.database import Motions
from pratfall.motion.frames import FRAME
from pratfall.motion.search import BLOCK, BOXES, Index
from pratfall.motion.terrain import PROBE_SPACING, TOP, Terrain
from web_core.rows import SpanRow, WebActorRow

GET_UPS = get_up_clips()
# Kernels take the ground to be level where there are no tops.
NO_CELLS, SOME_TOPS = np.zeros(0, np.int64), np.zeros(1, TOP)

# web/src/lib/core/ground.ts has these.
_probe = ExternalFunction("probe", float64(float64, float64, float64, int32))
_gradient = ExternalFunction("gradient", float64(int32))
_clear_run = ExternalFunction("clearRun", float64(*[float64] * 7))


@intrinsic
def _array_at(_: Any, address: Any, shape: Any, dtype: Any) -> Any:
    """Like `numba.carray`, which a kernel that counts no references cannot call."""
    kind = Array(dtype.dtype, len(shape), "C")

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        array, sizes = context.make_array(kind)(context, builder), cgutils.unpack_tuple(builder, values[1])
        strides = [cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
        for size in sizes[:0:-1]:
            strides.insert(0, builder.mul(strides[0], size))
        data = builder.inttoptr(values[0], array.data.type)
        return populate_array(array, data, sizes, strides, strides[-1], None)._getvalue()

    return kind(address, shape, dtype), lower


@inlined
def array_of(span: SpanRow, dtype: Any) -> Any:
    return _array_at(span.address, (span.count,), dtype)


@inlined
def surroundings_of(body: WebActorRow) -> Surroundings:
    own = body.motions
    lookup = Index(array_of(own.blocks, BLOCK), array_of(own.branches, BOXES), array_of(own.trunks, BOXES))
    prices = _array_at(own.prices.address, (1, own.prices.count), np.float32)
    motions = Motions(array_of(own.frames, FRAME), own.scales[:], lookup, own.rest_frame, prices)
    terrain = Terrain(body.grid, NO_CELLS, SOME_TOPS[: int(body.uneven)], body.actor.outlook)
    rails = _array_at(body.rails.address, (body.rails.count, 2, 3), np.float64)
    return Surroundings(motions, GET_UPS, terrain, rails, body.rails.count, body.assist)


@kernel
def _of_world(terrain: Terrain, point: Vec, from_inside: bool) -> Vec:
    if not len(terrain.tops):
        return Vec(0.0, terrain.grid.ground, 0.0)
    height = _probe(point.x, point.y, point.z, from_inside)
    return Vec(_gradient(0), height, _gradient(2))


@kernel
def clear_run(terrain: Terrain, start: Vec, way: Vec, furthest: float) -> float:
    distance = _clear_run(start.x, start.y, start.z, way.x, way.y, way.z, furthest)
    return np.ceil(distance / PROBE_SPACING) * PROBE_SPACING


@contextmanager
def asking_the_page() -> Iterator[None]:
    """Kernels keep what they were first compiled with, so use a process that runs none of them."""
    with (
        patch("pratfall.motion.terrain._of_world", _of_world),
        patch("pratfall.control.reflexes.brace.clear_run", clear_run),
    ):
        yield

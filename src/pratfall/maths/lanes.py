"""Sixteen floats that a kernel treats as one number, so that it works on sixteen bodies at once (SIMD).

`Vec` and `Quat` may hold them. There is no `if` on one: take both sides, and choose with `if_positive`.
"""

from typing import Annotated, Any

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.maths.compiler import simd
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import Quat
from pratfall.maths.vectors import Vec, dot

LANES = simd.WIDTH
Lanes = float  # to the type checker
# Fields of a row. The last axis is the lane.
Wide = Annotated[Floats, "f4", LANES]
WideVec = Annotated[Floats, "f4", (3, LANES)]
WideQuat = Annotated[Floats, "f4", (4, LANES)]


# These bodies say what each does. A kernel runs the instructions that are registered below them.
def load(array: Floats, row: int) -> Lanes:
    """From a contiguous array of float32, taken as rows of `LANES`."""
    return array.reshape(-1, LANES)[row]  # type: ignore[no-any-return]


def store(array: Floats, row: int, value: Lanes) -> None:
    array.reshape(-1, LANES)[row] = value


def square_root(a: Lanes) -> Lanes:
    return np.sqrt(a)  # type: ignore[no-any-return]


def greater(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)  # type: ignore[no-any-return]


def lesser(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)  # type: ignore[no-any-return]


def if_positive(test: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(test > 0, then, otherwise)  # type: ignore[return-value]


def any_positive(test: Lanes) -> bool:
    return bool(np.any(test > 0))


simd.accessors(load, store)
simd.lanewise(square_root, simd.square_root)
simd.lanewise(greater, simd.greater)
simd.lanewise(lesser, simd.lesser)
simd.lanewise(if_positive, simd.if_positive)
simd.lanewise(any_positive, simd.any_positive, predicate=True)


def aligned(count: int, dtype: np.dtype[Any]) -> Records:
    """Zeros that start on a cache line, since a load that spans two takes twice as long."""
    room = np.zeros(count * dtype.itemsize + 4 * LANES, np.uint8)
    return room[-room.ctypes.data % (4 * LANES) :][: count * dtype.itemsize].view(dtype)


@kernel
def wide(field: Floats) -> Lanes:
    return load(field, 0)


@kernel
def put_wide(field: Floats, value: Lanes) -> None:
    store(field, 0, value)


@kernel
def wide_vec(field: Floats) -> Vec:
    return Vec(load(field, 0), load(field, 1), load(field, 2))


@kernel
def put_wide_vec(field: Floats, v: Vec) -> None:
    store(field, 0, v.x)
    store(field, 1, v.y)
    store(field, 2, v.z)


@kernel
def wide_quat(field: Floats) -> Quat:
    return Quat(load(field, 0), load(field, 1), load(field, 2), load(field, 3))


@kernel
def put_wide_quat(field: Floats, q: Quat) -> None:
    put_wide_vec(field, Vec(q.x, q.y, q.z))
    store(field, 3, q.w)


@kernel
def wide_length(v: Vec) -> Lanes:
    """Never quite 0, so that it can be divided by."""
    return square_root(dot(v, v) + 1e-18)


@kernel
def wide_capped(v: Vec, limit: Lanes) -> Vec:
    return v * lesser(limit / wide_length(v), 1.0)


@kernel
def wide_clamp(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return lesser(greater(value, low), high)

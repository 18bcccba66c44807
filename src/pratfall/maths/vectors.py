"""A 3-vector for kernels. It lives in registers, so the tick allocates nothing.

The operators work in compiled code only.
"""

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from numba.extending import overload

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel


class Vec(NamedTuple):
    x: float
    y: float
    z: float

    if TYPE_CHECKING:

        def __add__(self, other: "Vec") -> "Vec": ...  # type: ignore[override]
        def __sub__(self, other: "Vec") -> "Vec": ...
        def __mul__(self, factor: float) -> "Vec": ...  # type: ignore[override]
        def __truediv__(self, divisor: float) -> "Vec": ...
        def __neg__(self) -> "Vec": ...


ZERO = Vec(0.0, 0.0, 0.0)
LEFT = Vec(1.0, 0.0, 0.0)
UP = Vec(0.0, 1.0, 0.0)
FORWARD = Vec(0.0, 0.0, 1.0)


def define_operator(owner: type, operation: Callable[..., Any], body: Callable[..., Any]) -> None:
    """Make compiled code run `body` for `operation` when the first operand is the named tuple `owner`."""

    def choose(a: Any, b: Any = None) -> Callable[..., Any] | None:
        return body if getattr(a, "instance_class", None) is owner else None

    overload(operation, strict=False, jit_options={"error_model": "numpy"})(choose)


define_operator(Vec, operator.add, lambda a, b: Vec(a.x + b.x, a.y + b.y, a.z + b.z))
define_operator(Vec, operator.sub, lambda a, b: Vec(a.x - b.x, a.y - b.y, a.z - b.z))
define_operator(Vec, operator.mul, lambda a, b: Vec(a.x * b, a.y * b, a.z * b))
define_operator(Vec, operator.truediv, lambda a, b: Vec(a.x / b, a.y / b, a.z / b))
define_operator(Vec, operator.neg, lambda a: Vec(-a.x, -a.y, -a.z))


@kernel
def vec(row: Floats) -> Vec:
    return Vec(1.0 * row[0], 1.0 * row[1], 1.0 * row[2])


@kernel
def put_vec(row: Floats, v: Vec) -> None:
    row[0], row[1], row[2] = v.x, v.y, v.z


@kernel
def dot(a: Vec, b: Vec) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def length(v: Vec) -> float:
    return math.sqrt(v.x * v.x + v.y * v.y + v.z * v.z)


@kernel
def unit(v: Vec) -> Vec:
    return v * (1.0 / (length(v) + 1e-12))


@kernel
def capped(v: Vec, limit: float) -> Vec:
    size = length(v)
    return v if size <= limit else v * (limit / size)


@kernel
def flat(v: Vec) -> Vec:
    return Vec(v.x, 0.0, v.z)


@kernel
def at_height(v: Vec, y: float) -> Vec:
    return Vec(v.x, y, v.z)


@kernel
def mix(a: Vec, b: Vec, share: float) -> Vec:
    return a + (b - a) * share


@kernel
def yawed(v: Vec, angle: float) -> Vec:
    """`v` turned about +Y."""
    sine, cosine = math.sin(angle), math.cos(angle)
    return Vec(v.x * cosine + v.z * sine, v.y, v.z * cosine - v.x * sine)


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def smoothstep(value: float) -> float:
    share = clamp(value, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


@kernel
def wrapped(angle: float) -> float:
    """The same angle within ±π."""
    return angle - 2.0 * math.pi * math.floor(angle / (2.0 * math.pi) + 0.5)

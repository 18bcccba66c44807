"""A 3-vector for kernels. It lives in registers, so the tick allocates nothing."""

import math
import operator
from typing import Any, NamedTuple

from numba.extending import overload

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel


class Vec(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: "Vec") -> "Vec":  # type: ignore[override]
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec") -> "Vec":
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vec":  # type: ignore[override]
        return Vec(self.x * factor, self.y * factor, self.z * factor)

    def __truediv__(self, divisor: float) -> "Vec":
        return Vec(self.x / divisor, self.y / divisor, self.z / divisor)

    def __neg__(self) -> "Vec":
        return Vec(-self.x, -self.y, -self.z)


ZERO = Vec(0.0, 0.0, 0.0)
LEFT = Vec(1.0, 0.0, 0.0)
UP = Vec(0.0, 1.0, 0.0)
FORWARD = Vec(0.0, 0.0, 1.0)


def compile_operator(owner: type, name: str) -> None:
    """Let kernels use the named tuple `owner`'s method for an operator, which numba would ignore."""

    def choose(a: Any, b: Any = None) -> Any:
        return getattr(owner, name) if getattr(a, "instance_class", None) is owner else None

    overload(getattr(operator, name), strict=False, jit_options={"error_model": "numpy"})(choose)


for _name in ("__add__", "__sub__", "__mul__", "__truediv__", "__neg__"):
    compile_operator(Vec, _name)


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
def slid(way: Vec, normal: Vec, rise: float, reach: float) -> Vec:
    """A vector `reach` long that goes `rise` along `normal`, and across it as `way` does."""
    across = unit(way - normal * dot(way, normal))
    return normal * rise + across * math.sqrt(max(reach * reach - rise * rise, 0.0))


@kernel
def sided(v: Vec, side: int) -> Vec:
    """A left limb's vector for that side, of which 1 is the right. It also takes a right limb's back."""
    return Vec(v.x * (1 - 2 * side), v.y, v.z)


@kernel
def sided_turn(turn: Vec, side: int) -> Vec:
    """The same for a turn or a spin."""
    return Vec(turn.x, turn.y * (1 - 2 * side), turn.z * (1 - 2 * side))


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

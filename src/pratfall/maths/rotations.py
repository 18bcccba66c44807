"""A unit quaternion for kernels. `a * b` applies b first."""

import math
from typing import NamedTuple

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import FORWARD, LEFT, Vec, compile_operator, cross, dot, length


class Quat(NamedTuple):
    x: float
    y: float
    z: float
    w: float

    def __mul__(self, b: "Quat") -> "Quat":  # type: ignore[override]
        return Quat(
            self.w * b.x + self.x * b.w + self.y * b.z - self.z * b.y,
            self.w * b.y - self.x * b.z + self.y * b.w + self.z * b.x,
            self.w * b.z + self.x * b.y - self.y * b.x + self.z * b.w,
            self.w * b.w - self.x * b.x - self.y * b.y - self.z * b.z,
        )


IDENTITY = Quat(0.0, 0.0, 0.0, 1.0)
compile_operator(Quat, "__mul__")


@kernel
def quat(row: Floats) -> Quat:
    return Quat(1.0 * row[0], 1.0 * row[1], 1.0 * row[2], 1.0 * row[3])


@kernel
def put_quat(row: Floats, q: Quat) -> None:
    row[0], row[1], row[2], row[3] = q.x, q.y, q.z, q.w


@kernel
def inverse(q: Quat) -> Quat:
    return Quat(-q.x, -q.y, -q.z, q.w)


@kernel
def normalised(q: Quat) -> Quat:
    scale = 1.0 / math.sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)
    return Quat(q.x * scale, q.y * scale, q.z * scale, q.w * scale)


@kernel
def rotate(q: Quat, v: Vec) -> Vec:
    axis = Vec(q.x, q.y, q.z)
    twice = cross(axis, v) * 2.0
    return v + twice * q.w + cross(axis, twice)


@kernel
def unrotate(q: Quat, v: Vec) -> Vec:
    return rotate(inverse(q), v)


@kernel
def exp(turn: Vec) -> Quat:
    """The rotation given as axis times angle."""
    squared = dot(turn, turn)
    if squared < 0.04:
        # Most turns in a tick are small, and the series is exact to 1e-9 there.
        scale = 0.5 - squared / 48.0 + squared * squared / 3840.0
        w = 1.0 - squared / 8.0 + squared * squared / 384.0
    else:
        angle = math.sqrt(squared)
        scale, w = math.sin(angle / 2.0) / angle, math.cos(angle / 2.0)
    return Quat(turn.x * scale, turn.y * scale, turn.z * scale, w)


@kernel
def log(q: Quat) -> Vec:
    """Axis times angle, the short way round."""
    axis = Vec(q.x, q.y, q.z) * (1.0 if q.w >= 0.0 else -1.0)
    squared = dot(axis, axis)
    if squared < 0.01:
        return axis * (2.0 + squared / 3.0 + squared * squared * 0.15)
    size = math.sqrt(squared)
    return axis * (2.0 * math.atan2(size, abs(q.w)) / size)


@kernel
def turn_between(start: Quat, end: Quat) -> Vec:
    """The turn for which `exp(turn) * start` is `end`."""
    return log(end * inverse(start))


@kernel
def blend(a: Quat, b: Quat, share: float) -> Quat:
    """Normalised linear interpolation, the short way round."""
    rest = 1.0 - share
    if a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0.0:
        share = -share
    x, y = a.x * rest + b.x * share, a.y * rest + b.y * share
    return normalised(Quat(x, y, a.z * rest + b.z * share, a.w * rest + b.w * share))


@kernel
def arc(start: Vec, end: Vec) -> Quat:
    """The shortest rotation from one direction to another."""
    axis, w = cross(start, end), length(start) * length(end) + dot(start, end)
    if w < 1e-12:
        axis = cross(start, LEFT if abs(start.x) < abs(start.z) else FORWARD)
    return normalised(Quat(axis.x, axis.y, axis.z, max(w, 1e-12)))


@kernel
def about_x(angle: float) -> Quat:
    return Quat(math.sin(angle / 2.0), 0.0, 0.0, math.cos(angle / 2.0))


@kernel
def about_y(angle: float) -> Quat:
    return Quat(0.0, math.sin(angle / 2.0), 0.0, math.cos(angle / 2.0))


@kernel
def yaw_of(q: Quat) -> float:
    """The twist about +Y, which stays well defined while pitched or rolled."""
    return 2.0 * math.atan2(q.y, q.w) if q.w >= 0.0 else 2.0 * math.atan2(-q.y, -q.w)

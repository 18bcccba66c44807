"""Symmetric 3×3 matrices of lanes: inertias, and the masses that constraints feel."""

from typing import Annotated, NamedTuple

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.lanes import LANES, Lanes, load, store
from pratfall.maths.vectors import Vec, cross, dot

WideMatrix = Annotated[Floats, "f4", (6, LANES)]


class Matrix(NamedTuple):
    xx: Lanes
    yy: Lanes
    zz: Lanes
    xy: Lanes
    xz: Lanes
    yz: Lanes


@kernel
def matrix(field: Floats) -> Matrix:
    return Matrix(
        load(field, 0), load(field, 1), load(field, 2), load(field, 3), load(field, 4), load(field, 5)
    )


@kernel
def put_matrix(field: Floats, m: Matrix) -> None:
    for row in range(6):
        store(field, row, m[row])


@kernel
def times(m: Matrix, v: Vec) -> Vec:
    return Vec(
        m.xx * v.x + m.xy * v.y + m.xz * v.z,
        m.xy * v.x + m.yy * v.y + m.yz * v.z,
        m.xz * v.x + m.yz * v.y + m.zz * v.z,
    )


@kernel
def plus(a: Matrix, b: Matrix) -> Matrix:
    return Matrix(a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz)


@kernel
def outer(v: Vec, factor: Lanes) -> Matrix:
    u = v * factor
    return Matrix(u.x * v.x, u.y * v.y, u.z * v.z, u.x * v.y, u.x * v.z, u.y * v.z)


@kernel
def inverted(m: Matrix) -> Matrix:
    xx, xy, xz = m.yy * m.zz - m.yz * m.yz, m.xz * m.yz - m.xy * m.zz, m.xy * m.yz - m.xz * m.yy
    yy, zz, yz = m.xx * m.zz - m.xz * m.xz, m.xx * m.yy - m.xy * m.xy, m.xy * m.xz - m.xx * m.yz
    scale = 1.0 / (m.xx * xx + m.xy * xy + m.xz * xz)
    return Matrix(xx * scale, yy * scale, zz * scale, xy * scale, xz * scale, yz * scale)


@kernel
def inverted_across(m: Matrix, axis: Vec) -> Matrix:
    """The inverse within the plane that is normal to `axis`. It gives nothing along the axis."""
    whole = inverted(m)
    along = times(whole, axis)
    return plus(whole, outer(along, -1.0 / (dot(along, axis) + 1e-20)))


@kernel
def mobility(inverse_mass: Lanes, inverse_inertia: Matrix, arm: Vec) -> Matrix:
    """From an impulse at the end of `arm` to the change of that point's velocity."""
    m = inverse_inertia
    x, y, z = (
        cross(arm, Vec(m.xx, m.xy, m.xz)),
        cross(arm, Vec(m.xy, m.yy, m.yz)),
        cross(arm, Vec(m.xz, m.yz, m.zz)),
    )
    first, second = cross(arm, Vec(x.x, y.x, z.x)), cross(arm, Vec(x.y, y.y, z.y))
    last = arm.x * y.z - arm.y * x.z
    return Matrix(
        first.x + inverse_mass, second.y + inverse_mass, last + inverse_mass, first.y, first.z, second.z
    )

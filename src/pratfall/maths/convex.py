"""Distances to rounded boxes and wedges, and casts against them. A capsule is a rounded line."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.placements import PlacementRow, inwards
from pratfall.maths.records import Row, Vector64
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import Vec, clamp, dot, length, unit, vec


class SolidRow(Row):
    middle: PlacementRow
    half_size: Vector64
    radius: float
    wedge: bool


SOLID = SolidRow.dtype
CLOSE_ENOUGH = 1e-5  # m: a smaller gap counts as touching
MOST_STEPS = 40  # in one cast


@kernel
def gap_to(solid: SolidRow, point: Vec) -> tuple[float, Vec]:
    """How far `point` is outside, and the way out. It falls a little short near a wedge's sloping edges."""
    own, half = inwards(solid.middle, point), vec(solid.half_size)
    away = own - Vec(
        clamp(own.x, -half.x, half.x), clamp(own.y, -half.y, half.y), clamp(own.z, -half.z, half.z)
    )
    gap, normal = length(away), unit(away)
    slope = unit(Vec(0.0, half.z, -half.y))
    if solid.wedge and dot(own, slope) > gap:
        gap, normal = dot(own, slope), slope
    return gap - solid.radius, rotate(quat(solid.middle.rotation), normal)


@kernel
def cast_at(solid: SolidRow, start: Vec, direction: Vec, reach: float, radius: float) -> float:
    """How far a ball goes before it touches, or infinity.

    The gap is convex along the way, so Newton's method closes on the first touch and never passes it.
    """
    to_middle = vec(solid.middle.origin) - start
    nearest = direction * clamp(dot(to_middle, direction), 0.0, reach)
    if length(to_middle - nearest) > length(vec(solid.half_size)) + solid.radius + radius:
        return math.inf
    travelled = 0.0
    for _ in range(MOST_STEPS):
        gap, normal = gap_to(solid, start + direction * travelled)
        if gap - radius < CLOSE_ENOUGH:
            return travelled
        closing = -dot(normal, direction)
        if closing <= 0.0 or travelled + (gap - radius) / closing > reach:
            break
        travelled += (gap - radius - CLOSE_ENOUGH / 2.0) / closing
    return math.inf

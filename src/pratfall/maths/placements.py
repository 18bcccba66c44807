"""A rigid frame within another, as a row for kernels."""

from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rotation64, Row, Vector64
from pratfall.maths.rotations import Quat, put_quat, quat, rotate, unrotate
from pratfall.maths.vectors import Vec, put_vec, vec


class PlacementRow(Row):
    origin: Vector64
    rotation: Rotation64


@kernel
def outwards(placement: PlacementRow, point: Vec) -> Vec:
    """From the frame's coordinates to those around it."""
    return vec(placement.origin) + rotate(quat(placement.rotation), point)


@kernel
def inwards(placement: PlacementRow, point: Vec) -> Vec:
    return unrotate(quat(placement.rotation), point - vec(placement.origin))


@kernel
def put_placement(placement: PlacementRow, origin: Vec, rotation: Quat) -> None:
    put_vec(placement.origin, origin)
    put_quat(placement.rotation, rotation)

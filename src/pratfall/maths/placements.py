"""A rigid frame within another, as a row for kernels."""

from pratfall.maths.arrays import Record
from pratfall.maths.kernel import kernel
from pratfall.maths.records import ROTATION, VECTOR, record
from pratfall.maths.rotations import Quat, put_quat, quat, rotate, unrotate
from pratfall.maths.vectors import Vec, put_vec, vec

PLACEMENT = record(origin=VECTOR, rotation=ROTATION)


@kernel
def outwards(placement: Record, point: Vec) -> Vec:
    """From the frame's coordinates to those around it."""
    return vec(placement.origin) + rotate(quat(placement.rotation), point)


@kernel
def inwards(placement: Record, point: Vec) -> Vec:
    return unrotate(quat(placement.rotation), point - vec(placement.origin))


@kernel
def put_placement(placement: Record, origin: Vec, rotation: Quat) -> None:
    put_vec(placement.origin, origin)
    put_quat(placement.rotation, rotation)

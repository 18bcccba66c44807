"""The Box3D binding, and the conversions into its types."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pratfall_bundled._ffi import ffi, lib, shim

from pratfall.errors import PratfallError
from pratfall.model.scenery import FRICTION

__all__ = ["Handle", "between", "definition", "ffi", "finite", "lib", "native_rotation", "plain", "shim"]

Handle = Any  # a cffi value: an id, a definition or a view of a buffer

LARGEST = 3e38  # of a float32
PARTS = 256  # a shape's label is its owner's tag times this, plus its part
GROUND, SCENERY, FIRST_TAG = range(3)  # the owners that every world has
# Collision categories. A mesh is both SCENERY_SHAPE and TRIANGLES.
SCENERY_SHAPE, RAIL, BODY, VEHICLE_SHAPE, LOOSE, TRIANGLES = 1, 2, 4, 8, 16, 32
EVERYTHING = 2**64 - 1


def finite(what: str, values: ArrayLike) -> None:
    """Box3D's step never returns once it has been given NaN or infinity."""
    if not np.isfinite(values).all():
        raise _refusal(what)


def _refusal(what: str) -> PratfallError:
    return PratfallError(f"{what} is not finite, so it was kept from the physics engine")


def plain(values: ArrayLike) -> list[Any]:
    """Checked numbers, as the lists from which cffi fills a struct."""
    numbers: Any = values.tolist() if isinstance(values, np.ndarray) else values
    if numbers and isinstance(numbers[0], list | tuple):
        return [plain(row) for row in numbers]
    if not math.hypot(*numbers) < LARGEST:
        raise _refusal("a position, size, mass or velocity")
    return list(numbers)


def native_rotation(rotation: ArrayLike) -> tuple[list[float], float]:
    x, y, z, w = plain(rotation)
    if not 0.5 < (size := math.hypot(x, y, z, w)) < 2:
        raise PratfallError(f"a rotation must be a unit quaternion, not {rotation!r}")
    return [x / size, y / size, z / size], w / size


def between(start: Sequence[float], end: Sequence[float]) -> list[float]:
    """Without numpy, whose calls would be most of the cost of making a ragdoll in the middle of a tick."""
    return plain([end[0] - start[0], end[1] - start[1], end[2] - start[2]])


def definition(kind: str) -> Handle:
    """A pointer to a default `b3<kind>Def`."""
    return ffi.new(f"b3{kind}Def*", getattr(lib, f"b3Default{kind}Def")())


def shape_definition(
    category: int, tag: int, part: int = 0, friction: float = FRICTION, bounce: float = 0.0
) -> Handle:
    """`friction` is what a person meets on it.

    The engine takes the geometric mean of two shapes' frictions, and the greater of their bounces.
    """
    spec = definition("Shape")
    spec.baseMaterial.friction, spec.baseMaterial.restitution = friction**2 / FRICTION, bounce
    spec.baseMaterial.userMaterialId = tag * PARTS + part
    spec.enableHitEvents, spec.filter.categoryBits = True, category
    return spec


def add_hull(body: Handle, surface: Handle, corners: ArrayLike) -> None:
    points = plain(corners)
    hull = lib.b3CreateHull(ffi.new("b3Vec3[]", points), len(points), len(points))
    if hull == ffi.NULL:
        raise PratfallError("a shape is too thin for its size to be a solid")
    lib.b3CreateHullShape(body, surface, hull)
    lib.b3DestroyHull(hull)


def owner_of(shape: Handle) -> int:
    return int(lib.b3Shape_GetSurfaceMaterial(shape).userMaterialId // PARTS)

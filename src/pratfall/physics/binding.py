"""The Box3D binding, and the conversions into its types."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from robox3d._ffi import ffi, lib, shim

from pratfall.errors import PratfallError

__all__ = ["Handle", "definition", "ffi", "finite", "lib", "native_rotation", "plain", "shim"]

Handle = Any  # a cffi value: an id, a definition or a view of a buffer

FRICTION = 0.9
PARTS = 256  # a shape's label is its owner's tag times this, plus its part
GROUND, SCENERY, FIRST_TAG = range(3)  # the owners that every world has
SHAPE, RAIL, TRIANGLES = 1, 2, 4  # collision categories


def finite(what: str, values: ArrayLike) -> None:
    """Box3D's step never returns once it has been given NaN or infinity."""
    if not np.isfinite(values).all():
        raise PratfallError(f"{what} is not finite, so it was kept from the physics engine")


def plain(values: ArrayLike) -> list[Any]:
    """Checked numbers, as the lists from which cffi fills a struct."""
    numbers = np.asarray(values, np.float32)
    finite("a position, size, mass or velocity", numbers)
    return list(numbers.tolist())


def native_rotation(rotation: ArrayLike) -> tuple[list[float], float]:
    size = np.linalg.norm(np.asarray(rotation, float))
    if not 0.5 < size < 2:
        raise PratfallError(f"a rotation must be a unit quaternion, not {rotation!r}")
    x, y, z, w = plain(np.divide(rotation, size))
    return [x, y, z], w


def definition(kind: str) -> Handle:
    """A pointer to a default `b3<kind>Def`."""
    return ffi.new(f"b3{kind}Def*", getattr(lib, f"b3Default{kind}Def")())


def shape_definition(tag: int, part: int = 0) -> Handle:
    spec = definition("Shape")
    spec.baseMaterial.friction, spec.baseMaterial.userMaterialId = FRICTION, tag * PARTS + part
    spec.enableHitEvents, spec.filter.categoryBits = True, SHAPE
    return spec

"""How a model's eyes follow a line of sight, as VRM 1.0's lookAt has it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import Vector

HUMAN_DEGREES = (35.0, 35.0, 32.0, 23.0)  # that a person's eyes turn inwards, outwards, down and up


@dataclass(frozen=True)
class RangeMap:
    input_degrees: float  # of the line of sight, beyond which the eyes go no further
    output: float  # there: degrees of an eye's bone, or the weight of an expression

    def mapped(self, angles: Floats) -> Floats:
        """`angles` are in rad. Those under zero give zero."""
        return np.asarray((np.degrees(angles) / max(self.input_degrees, 1e-6)).clip(0, 1) * self.output)


@dataclass(frozen=True)
class LookAt:
    inner: RangeMap
    outer: RangeMap
    down: RangeMap
    up: RangeMap
    kind: Literal["bone", "expression"] | None = None  # with None, bones if it has them
    origin: Vector | None = None  # of the line of sight, in the space of the model as it was read


def scaled_look_at(share: float) -> LookAt:
    """For eyes that turn this share of what a person's do."""
    inner, outer, down, up = (RangeMap(degrees, degrees * share) for degrees in HUMAN_DEGREES)
    return LookAt(inner, outer, down, up)


def third_person(meshes: Iterable[Mesh]) -> tuple[Mesh, ...]:
    """Those that others see. A VRM may also have some for its wearer's own eyes, such as a headless body."""
    return tuple(mesh for mesh in meshes if mesh.first_person != "firstPersonOnly")

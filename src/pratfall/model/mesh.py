"""Triangles and how they look."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pratfall.maths.arrays import Floats, Ints, Pixels


@dataclass(frozen=True, eq=False)
class Material:
    """glTF's base colour: the factor times the texture times the vertex colours."""

    name: str = "material"
    colour: tuple[float, float, float] = (1.0, 1.0, 1.0)  # linear RGB
    texture: Pixels | None = None  # (row, column, 3 or 4) sRGB; row 0 is v = 0, as in glTF
    roughness: float = 0.8
    double_sided: bool = False


@dataclass(frozen=True, eq=False)
class Mesh:
    """One draw call. A skinned mesh is in model space, in its skeleton's rest pose."""

    name: str
    positions: Floats  # (vertex, 3) m
    triangles: Ints  # (triangle, 3), anticlockwise seen from outside
    normals: Floats  # (vertex, 3)
    uvs: Floats | None = None  # (vertex, 2)
    colours: Floats | None = None  # (vertex, 3) linear RGB
    joints: Ints | None = None  # (vertex, 4) bone indices
    weights: Floats | None = None  # (vertex, 4), each row summing to 1
    material: Material = field(default_factory=Material)
    morphs: Mapping[str, Floats] = field(default_factory=dict)  # (vertex, 3) m, added at a weight of 1


def merged_influences(joints: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """glTF lets a vertex name a joint only once."""
    first = (joints[:, :, None] == joints[:, None]).argmax(2)
    merged = np.einsum("vs,vst->vt", weights, first[:, :, None] == np.arange(4)).astype(weights.dtype)
    return np.where(merged > 0, joints, 0), merged

"""Triangles and how they look."""

from collections.abc import Iterator, Mapping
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
    opacity: float | None = None  # for one that is blended; it multiplies the texture's alpha
    slot: int = 0  # its place among its file's materials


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


class SparseMorphs(Mapping[str, Floats]):
    """Each is kept as some vertices and their offsets, and is spread over all of them when it is read."""

    def __init__(self, count: int, moves: Mapping[str, tuple[Ints, Floats]]) -> None:
        self.count, self.moves = count, moves

    def __getitem__(self, name: str) -> Floats:
        offsets = np.zeros((self.count, 3), np.float32)
        np.add.at(offsets, *self.moves[name])
        return offsets

    def __contains__(self, name: object) -> bool:
        return name in self.moves

    def __iter__(self) -> Iterator[str]:
        return iter(self.moves)

    def __len__(self) -> int:
        return len(self.moves)


def strongest_influences(joints: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Four out of four or more, summing to 1. A vertex with no weight goes wholly to its first."""
    order = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1).clip(0)
    weights[weights[:, 0] == 0, 0] = 1
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return np.where(weights > 0, joints, 0).astype(np.int32), weights


def merged_influences(joints: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """glTF lets a vertex name a joint only once."""
    first = (joints[:, :, None] == joints[:, None]).argmax(2)
    merged = np.einsum("vs,vst->vt", weights, first[:, :, None] == np.arange(4)).astype(weights.dtype)
    return np.where(merged > 0, joints, 0), merged

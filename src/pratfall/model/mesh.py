"""Triangles and how they look."""

from dataclasses import dataclass, field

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

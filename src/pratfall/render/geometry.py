"""All the triangles of a stage in flat arrays, and posing them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, cross, dot, put_vec, unit, vec
from pratfall.model.mesh import Mesh
from pratfall.model.posing import Poser, influences, meshes_of
from pratfall.render.textures import pack_materials


@dataclass(frozen=True, eq=False)
class Piece:
    """The meshes of one node."""

    node: int
    vertices: slice
    triangles: slice


class Geometry:
    """What all frames share. Nothing changes it, so threads share it too."""

    def __init__(self, poser: Poser) -> None:
        self.poser = poser
        stage = poser.stage
        placed = [(node, mesh) for node in stage.nodes for mesh in meshes_of(stage, node)]
        meshes = [mesh for _, mesh in placed]
        self.positions = _joined([mesh.positions for mesh in meshes], 3)
        self.normals = _joined([mesh.normals for mesh in meshes], 3)
        self.uvs = _joined([_or_filled(mesh.uvs, mesh, 2, 0) for mesh in meshes], 2)
        self.colours = _joined([_or_filled(mesh.colours, mesh, 3, 1) for mesh in meshes], 3)
        bindings = [influences(node, mesh) for node, mesh in placed]
        self.joints = _joined([joints for joints, _ in bindings], 4).astype(np.uint32)
        self.weights = _joined([weights for _, weights in bindings], 4)
        self.materials, self.levels, self.texels = pack_materials([mesh.material for mesh in meshes])
        self.triangles = _triangles(meshes)
        self.pieces: list[Piece] = []
        vertex = triangle = 0
        for index, node in enumerate(stage.nodes):
            if shape := meshes_of(stage, node):
                vertices = slice(vertex, vertex := vertex + sum(len(mesh.positions) for mesh in shape))
                triangles = slice(triangle, triangle := triangle + sum(len(mesh.triangles) for mesh in shape))
                self.pieces.append(Piece(index, vertices, triangles))


class Posed:
    """The geometry at one time, in the world. `spans` and `bounds` have a row for each piece."""

    def __init__(self, geometry: Geometry, scale: float) -> None:
        self.geometry = geometry
        self._scale = scale
        self.positions, self.normals = np.zeros_like(geometry.positions), np.zeros_like(geometry.normals)
        spans = [
            (p.vertices.start, p.vertices.stop, p.triangles.start, p.triangles.stop, 1)
            for p in geometry.pieces
        ]
        # First and end vertex, first and end triangle, and 1, or -1 where a mirror turns the faces over.
        self.spans = np.array(spans, np.int64).reshape(-1, 5)
        self.bounds = np.zeros((len(spans), 2, 3))
        self.shown = np.ones(len(spans), bool)
        self._stale = list(enumerate(geometry.pieces))

    def move_to(self, time: float | None) -> None:
        source, poser = self.geometry, self.geometry.poser
        nodes, skins = poser.stage.nodes, poser.stage.skins
        matrices = poser.matrices(time)
        for row, piece in self._stale:
            skin, part = nodes[piece.node].skin, piece.vertices
            self.shown[row] = skin is None or time is None or skins[skin].is_present(time)
            if self.shown[row]:
                palette = poser.palette(piece.node, matrices)[:, :3] * self._scale
                self.spans[row, 4] = -1 if np.linalg.det(palette[0, :, :3]) < 0 else 1
                rest = source.positions[part], source.normals[part], source.joints[part], source.weights[part]
                _skin(palette, *rest, self.positions[part], self.normals[part], self.bounds[row])
        self._stale = [
            (r, p) for r, p in self._stale if nodes[p.node].skin is not None or poser.moves[p.node]
        ]


def _joined(arrays: Sequence[Floats | Ints], width: int) -> Floats:
    return np.ascontiguousarray(np.concatenate([np.zeros((0, width)), *arrays], dtype=np.float32))


def _or_filled(values: Floats | None, mesh: Mesh, width: int, filler: float) -> Floats:
    return np.full((len(mesh.positions), width), filler, np.float32) if values is None else values


def _triangles(meshes: Sequence[Mesh]) -> Ints:
    """Rows of three vertices and a material. Unsigned, which spares kernels the test for negative indices."""
    rows, first = [np.zeros((0, 4), np.uint32)], 0
    for index, mesh in enumerate(meshes):
        corners = mesh.triangles.astype(np.uint32) + first
        rows.append(np.column_stack([corners, np.full(len(corners), index, np.uint32)]))
        first += len(mesh.positions)
    return np.ascontiguousarray(np.concatenate(rows))


@kernel
def _skin(
    palette: Floats,
    rest: Floats,
    rest_normals: Floats,
    joints: Ints,
    weights: Floats,
    positions: Floats,
    normals: Floats,
    bounds: Floats,
) -> None:
    low, high = Vec(np.inf, np.inf, np.inf), Vec(-np.inf, -np.inf, -np.inf)
    for vertex in range(len(rest)):
        x = y = z = shift = ZERO
        for slot in range(4):
            j, share = joints[vertex, slot], float(weights[vertex, slot])
            if share != 0:
                x = x + Vec(palette[j, 0, 0], palette[j, 1, 0], palette[j, 2, 0]) * share
                y = y + Vec(palette[j, 0, 1], palette[j, 1, 1], palette[j, 2, 1]) * share
                z = z + Vec(palette[j, 0, 2], palette[j, 1, 2], palette[j, 2, 2]) * share
                shift = shift + Vec(palette[j, 0, 3], palette[j, 1, 3], palette[j, 2, 3]) * share
        p, n = vec(rest[vertex]), vec(rest_normals[vertex])
        place = x * p.x + y * p.y + z * p.z + shift
        # The inverse transpose, which keeps normals right under uneven scale.
        normal = (cross(y, z) * n.x + cross(z, x) * n.y + cross(x, y) * n.z) / dot(x, cross(y, z))
        put_vec(positions[vertex], place)
        put_vec(normals[vertex], unit(normal))
        low = Vec(min(low.x, place.x), min(low.y, place.y), min(low.z, place.z))
        high = Vec(max(high.x, place.x), max(high.y, place.y), max(high.z, place.z))
    put_vec(bounds[0], low)
    put_vec(bounds[1], high)

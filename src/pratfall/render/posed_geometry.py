"""Geometry at one time, in the world. Only what can change the picture is skinned."""

import itertools
from collections.abc import Callable

import numpy as np

from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, cross, dot, put_vec, unit, vec
from pratfall.model.morphs import base_uvs, morphed, morphed_definition
from pratfall.model.textures import base_paths, factor_at
from pratfall.render.geometry import Geometry, repaints, tinted

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


class Posed:
    """`spans`, `bounds` and `shown` have a row for each piece."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, self.surfaces = geometry, geometry.surfaces
        if geometry.repaints:
            self.surfaces = self.surfaces._replace(
                uvs=self.surfaces.uvs.copy(), colours=self.surfaces.colours.copy()
            )
        self.positions, self.normals = np.zeros_like(geometry.positions), np.zeros_like(geometry.normals)
        self.projected = np.zeros((len(self.positions), 4), np.float32)  # scratch for the rasteriser
        ranges = [(piece.vertices, piece.triangles, piece.rough_triangles) for piece in geometry.pieces]
        spans = [[end for part in parts for end in (part.start, part.stop)] + [1] for parts in ranges]
        # Those three ranges, then 1, or -1 where a mirror turns the faces over.
        self.spans = np.array(spans, np.int64).reshape(-1, 7)
        self.bounds = np.zeros((len(spans), 2, 3))
        self.shown = np.ones(len(spans), bool)
        self._present = self.shown.copy()
        self._unsettled = list(range(len(spans)))
        self._origin: Floats = np.zeros(3)
        self._waiting: dict[int, Floats] = {}  # the palettes of pieces that are not yet skinned

    def move_to(self, time: float | None, origin: Floats, matters: Callable[[Floats], Bools]) -> None:
        """`origin` is taken off in float64. `matters` is given the pieces' bounds, and says which to show."""
        if not np.array_equal(origin, self._origin):
            self._origin, self._unsettled = origin, list(range(len(self.spans)))
        source, poser = self.geometry, self.geometry.poser
        nodes, matrices = poser.stage.nodes, poser.matrices(time)
        for row in self._unsettled:
            piece = source.pieces[row]
            self._present[row] = time is None or poser.stage.shows(nodes[piece.node], time)
            self._waiting[row] = palette = poser.palette(piece.node, matrices)[:, :3] * source.scale
            palette[..., 3] -= origin
            turns, shifts = palette[piece.joints, :, :3], palette[piece.joints, :, 3]
            middles = np.einsum("jab,jb->ja", turns, piece.boxes[:, 0]) + shifts
            halves = np.einsum("jab,jb->ja", np.abs(turns), piece.boxes[:, 1])
            self.bounds[row] = (middles - halves).min(0), (middles + halves).max(0)
            self.spans[row, 6] = -1 if np.linalg.det(turns[0]) < 0 else 1
        self._unsettled = [row for row in self._unsettled if self._may_move(source.pieces[row].node)]
        self.shown = self._present & matters(self.bounds)
        for row in [row for row in self._waiting if self.shown[row]]:
            node, part = source.pieces[row].node, source.pieces[row].vertices
            weights = poser.morph_weights(node, time)
            shape = source.positions[part], source.normals[part]
            if weights is not None or (source.repaints and poser.moves[node]):
                shape = self._morphed(node, part.start, [] if weights is None else weights.tolist())
            rest = *shape, source.joints[part], source.weights[part]
            _skin(self._waiting.pop(row), *rest, self.positions[part], self.normals[part])

    def _morphed(self, node: int, first: int, weights: list[float]) -> tuple[Floats, Floats]:
        """Its positions and normals. Its colours and texture coordinates are set too."""
        meshes = []
        for mesh in self.geometry.morphing(node):
            named, part = (
                dict(zip(mesh.morphs, weights, strict=False)),
                slice(first, first + len(mesh.positions)),
            )
            meshes.append(mesh := morphed(mesh, named))
            first = part.stop
            if repaints(mesh):
                definition = morphed_definition(mesh.material, named)
                factor = factor_at(definition, base_paths(definition)[0]).clip(0, 1) if definition else None
                self.surfaces.colours[part] = tinted(mesh, factor).clip(0, 1)
                if (uvs := base_uvs(mesh, definition)) is not None:
                    self.surfaces.uvs[part] = uvs
        return (
            np.concatenate([mesh.positions for mesh in meshes], dtype=np.float32),
            np.concatenate([mesh.normals for mesh in meshes], dtype=np.float32),
        )

    def _may_move(self, node: int) -> bool:
        poser = self.geometry.poser
        return bool(poser.moves[node]) or poser.stage.nodes[node].skin is not None


def box_corners(bounds: Floats) -> Floats:
    """(box, 8, 3) from lows and highs shaped (box, 2, 3)."""
    return bounds[:, _CORNERS, [0, 1, 2]]


@kernel
def _skin(
    palette: Floats,
    rest: Floats,
    rest_normals: Floats,
    joints: Ints,
    weights: Floats,
    positions: Floats,
    normals: Floats,
) -> None:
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
        put_vec(positions[vertex], x * p.x + y * p.y + z * p.z + shift)
        # The inverse transpose, which keeps normals right under uneven scale.
        normal = cross(y, z) * n.x + cross(z, x) * n.y + cross(x, y) * n.z
        put_vec(normals[vertex], unit(normal * (1 / dot(x, cross(y, z)))))

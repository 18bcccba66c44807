"""Splits a part that holds both sides of the body, and finds the balls in each piece."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pratfall.body.geometry import compacted
from pratfall.doll.boxes import box_of, groups, linked, members
from pratfall.doll.pile import Part
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.topology import welded
from pratfall.model.mesh import Mesh, gathered

PIECE_GAP = 0.015  # m: islands of a mesh that are further apart are separate pieces
SMALLEST_BALL = 0.004  # m of radius
LARGEST_BALL = 0.04  # m of radius
ROUGHEST = 0.12  # the spread of a ball's vertices, over its radius
# Its faces' distance from its centre, over its radius: 0.58 for a cube, 0.71 a drum, 0.79 an icosahedron.
FLATTEST = 0.78
LEAST_COVER = 0.35  # of a whole sphere's area


@dataclass(frozen=True, eq=False)
class Piece:
    name: str
    part: Part
    meshes: tuple[Mesh, ...]  # in the world
    balls: Floats  # (ball, centre and radius)

    @cached_property
    def box(self) -> Floats:
        return box_of(np.concatenate([mesh.positions for mesh in self.meshes]))

    @property
    def centre(self) -> Floats:
        return np.asarray(self.box.mean(axis=0))

    @property
    def triangles(self) -> int:
        return sum(len(mesh.triangles) for mesh in self.meshes)


def in_order(pieces: Sequence[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: (piece.name.encode().lower(), piece.name, piece.box.tolist()))


def whole(part: Part) -> Piece:
    meshes = tuple(_only(mesh, np.arange(len(mesh.triangles))) for mesh in part.meshes)
    return Piece(part.name, part, meshes, np.zeros((0, 4)))


def split(part: Part, size: float = 1.0, largest_ball: float = LARGEST_BALL) -> list[Piece]:
    """`size` multiplies the least gap and the smallest ball."""
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in part.meshes)])
    points = np.concatenate([mesh.positions for mesh in part.meshes]).astype(float)
    triangles = np.concatenate(
        [mesh.triangles + start for mesh, start in zip(part.meshes, starts, strict=False)]
    )
    corners, islands = points[triangles], members(_islands(triangles))
    # A seam parts a ball into several islands, but welding may join it to its limb. So both are tried.
    joined = members(_islands(welded(points)[1][triangles]))
    islands = islands if len(islands) < len(triangles) / 8 else joined  # or it is flat shaded
    owners = np.zeros(len(triangles), int)
    for label, rows in zip(
        groups(np.array([box_of(corners[k].reshape(-1, 3)) for k in islands]), PIECE_GAP * size),
        islands,
        strict=True,
    ):
        owners[rows] = label
    balls: list[tuple[int, Floats]] = []
    for rows in (*joined, *islands * (len(islands) > len(joined))):
        ball = _ball(corners[rows])
        is_ball = ball is not None and SMALLEST_BALL * size <= ball[3] < largest_ball
        if (
            ball is not None
            and is_ball
            and not any(np.abs(ball - other).max() < 0.2 * ball[3] for _, other in balls)
        ):
            balls.append((owners[rows[0]], ball))
    groupings, firsts = (
        sorted(members(owners), key=lambda rows: corners[rows].mean(axis=(0, 1)).tolist()),
        np.cumsum([0, *(len(mesh.triangles) for mesh in part.meshes)]),
    )
    endings = {1: [""], 2: [".L", ".R"]}.get(len(groupings)) or [f".{k}" for k in range(len(groupings))]
    pieces = []
    for ending, rows in zip(endings, groupings, strict=True):
        shares = zip(part.meshes, np.split(rows, rows.searchsorted(firsts[1:-1])), firsts, strict=False)
        meshes = tuple(_only(mesh, own - first) for mesh, own, first in shares if len(own))
        own_balls = np.reshape([ball for owner, ball in balls if owner == owners[rows[0]]], (-1, 4))
        pieces.append(Piece(part.name + ending, part, meshes, own_balls))
    return pieces


def _islands(triangles: Ints) -> Ints:
    return linked(int(triangles.max()) + 1, np.concatenate([triangles[:, :2], triangles[:, 1:]]))[
        triangles[:, 0]
    ]


def _ball(corners: Floats) -> Floats | None:
    """By least squares, since the mean of the vertices leans towards a seam."""
    if len(corners) < 10:
        return None
    middle = corners.mean(axis=(0, 1))
    points = corners.reshape(-1, 3) - middle
    terms = np.c_[2 * points, np.ones(len(points))]
    centre = np.linalg.lstsq(terms.T @ terms, terms.T @ (points**2).sum(axis=1))[0][:3]
    distances = np.linalg.norm(points - centre, axis=1)
    if distances.std() >= ROUGHEST * (radius := distances.mean()):
        return None
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    area, reach = (
        np.linalg.norm(normals, axis=1).sum(),
        np.abs((normals * (points[::3] - centre)).sum(axis=1)).sum(),
    )
    is_round = reach > FLATTEST * area * radius and area > LEAST_COVER * 4 * np.pi * radius**2
    return np.append(middle + centre, radius) if is_round else None


def _only(mesh: Mesh, rows: Ints) -> Mesh:
    used, corners = compacted(mesh.triangles[rows], len(mesh.positions))
    return gathered(replace(mesh, joints=None, weights=None, morphs={}), used, corners)

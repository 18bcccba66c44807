"""A piece as the tightest simple box round it, which may be turned."""

from dataclasses import dataclass

import numpy as np

from pratfall.doll.boxes import box_of
from pratfall.doll.pieces import Piece
from pratfall.maths.arrays import Floats


@dataclass(frozen=True, eq=False)
class Bulk:
    centre: Floats
    axes: Floats  # as rows, the longest first
    halves: Floats

    @property
    def volume(self) -> float:
        return float(8 * self.halves.prod())

    @property
    def length(self) -> float:
        return float(2 * self.halves[0])

    def ends(self, start: Floats) -> Floats:
        """The middles of its two faces that lie across the way from `start`. The nearer comes first."""
        reaches = self.axes @ (self.centre - start) * self.halves**2
        axis = int(np.abs(reaches).argmax())
        return np.asarray(
            self.centre + np.outer([-1, 1], self.axes[axis] * np.copysign(self.halves[axis], reaches[axis]))
        )

    def distances(self, points: Floats) -> Floats:
        """Zero inside it."""
        return np.asarray(
            np.linalg.norm((np.abs((points - self.centre) @ self.axes.T) - self.halves).clip(0), axis=-1)
        )


def bulk_of(piece: Piece) -> Bulk:
    corners = np.concatenate([mesh.positions[mesh.triangles] for mesh in piece.meshes]).astype(float)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    points, found = corners.reshape(-1, 3), []
    spread = np.cov(points.T, aweights=areas.repeat(3) + 1e-30, bias=True)
    for axes in (np.eye(3), np.linalg.eigh(spread)[1].T):
        low, high = box_of(points @ axes.T)
        order = np.argsort(low - high, kind="stable")
        found.append(Bulk((low + high) / 2 @ axes, axes[order], (high - low)[order] / 2))
    return found[int(found[1].volume < 0.95 * found[0].volume)]

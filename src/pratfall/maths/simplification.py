"""Coarser and coarser triangles over the same vertices.

Each point falls on to a neighbour, cheapest first by quadric error (Garland and Heckbert, 1997). A point on a
seam moves only along it, so the texture stays put. Small parts may vanish.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.maths.topology import half_edges, open_sides, welded

EDGE_WEIGHT = 2.0  # of an open edge or a seam, against a face
LENGTH_COST = 0.02  # error for each metre moved, which keeps the triangles even
BENDING_COST = 0.12  # and more of it where the skinning changes
A_PASS = 0.22  # share of the points that is considered at a time
TRIES = 4
SHARPEST_TURN = 0.2  # cosine


class Level(NamedTuple):
    triangles: Ints
    error: float  # m, about


def simplified(
    positions: Floats, triangles: Ints, counts: Sequence[int], influence: Floats, care: Floats | None = None
) -> list[Level]:
    """A level of at most each count, falling. `influence` is (vertex, bone); `care` multiplies errors."""
    mesh, levels = _Shrinking(positions, triangles, influence, care), []
    for count in counts:
        while len(mesh.triangles) > count:
            if not mesh.shrink(len(mesh.triangles) - count, strict=True):
                mesh.shrink(len(mesh.triangles) - count, strict=False)
        levels.append(Level(mesh.triangles, mesh.error))
    return levels


class _Shrinking:
    def __init__(self, positions: Floats, triangles: Ints, influence: Floats, care: Floats | None) -> None:
        firsts, self._point = welded(positions)
        self._places = np.column_stack([positions[firsts] - positions.mean(axis=0), np.ones(len(firsts))])
        self._influence = influence[firsts][:, influence.any(axis=0)].astype(np.float32)
        self._care = np.ones(len(firsts)) if care is None else care[firsts]
        self.triangles, self.error = self._whole(triangles), 0.0
        self._quadrics, self._masses = np.zeros((len(firsts), 4, 4)), np.full(len(firsts), 1e-12)
        corners = self._places[self._point[self.triangles], :3]
        sides = (corners[:, [1, 2, 0]] - corners).reshape(-1, 3)
        normals, squares = normalised(np.cross(sides[::3], sides[1::3])).repeat(3, 0), (sides**2).sum(axis=1)
        starts, ends = half_edges(self._point[self.triangles])
        # Weighed by its longest side and not its area, a narrow hem counts as much as the cloth beside it.
        self._add_planes(starts, normals, squares.reshape(-1, 3).max(axis=1).repeat(3))
        rim = open_sides(self.triangles)
        for points in (starts[rim], ends[rim]):
            self._add_planes(
                points, normalised(np.cross(sides[rim], normals[rim])), EDGE_WEIGHT * squares[rim]
            )

    def shrink(self, surplus: int, strict: bool) -> bool:
        """One pass. Unless `strict`, it may tear a seam or turn a face over, so it always gets on."""
        corners, count = self._point[self.triangles], len(self._places)
        starts, ends = half_edges(self.triangles)
        goers, stayers = np.concatenate([starts, ends]), np.concatenate([ends, starts])
        keys, move = np.unique(self._point[goers] * count + self._point[stayers], return_inverse=True)
        going, staying = np.divmod(keys, count)
        costs = self._costs(going, staying)
        if strict:
            costs[self._tears_a_seam(goers, move, going)] = np.inf
        firsts = np.flatnonzero(np.diff(going, prepend=-1))  # of each point's moves
        target, folds = np.arange(count), np.zeros(count, bool)
        for _ in range(TRIES):
            best = _cheapest(costs, firsts)
            tried, target, cost = target, np.arange(count), np.full(count, np.inf)
            target[going[best]], cost[going[best]] = staying[best], costs[best]
            if strict:
                folds = np.where(new := target != tried, self._folds(corners, target, new), folds)
            costs[best[folds[going[best]]]], cost[folds] = np.inf, np.inf
        chosen = _apart(corners, cost, min(int(A_PASS * len(best)), surplus) + 1, surplus // 2 + 1)
        if not chosen.any():
            return False
        vertex = np.arange(len(self._point))
        moving = chosen[self._point[goers]] & (target[self._point[goers]] == self._point[stayers])
        landing = np.zeros(count, np.int64)
        landing[self._point[goers[moving]]] = stayers[moving]
        vertex[chosen[self._point]] = landing[self._point[chosen[self._point]]]
        vertex[goers[moving]] = stayers[moving]
        np.add.at(self._quadrics, target[chosen], self._quadrics[chosen])
        np.add.at(self._masses, target[chosen], self._masses[chosen])
        self.error = max(self.error, float(np.sqrt(cost[chosen].max())))
        self.triangles = self._whole(vertex[self.triangles])
        return True

    def _add_planes(self, points: Ints, normals: Floats, weights: Floats) -> None:
        planes = np.column_stack([normals, -(normals * self._places[points, :3]).sum(axis=1)])
        for row, column in np.ndindex(4, 4):
            terms = planes[:, row] * planes[:, column] * weights
            self._quadrics[:, row, column] += np.bincount(points, terms, len(self._places))
        self._masses += np.bincount(points, weights, len(self._places))

    def _costs(self, going: Ints, staying: Ints) -> Floats:
        """Squared errors."""
        there = self._places[staying]
        off = np.einsum("ei,ei->e", there, np.einsum("eij,ej->ei", self._quadrics[going], there))
        bending = np.abs(self._influence[going] - self._influence[staying]).sum(axis=1) / 2
        moved = ((there - self._places[going]) ** 2).sum(axis=1) * (LENGTH_COST + BENDING_COST * bending) ** 2
        return np.asarray((np.maximum(off, 0) / self._masses[going] + moved) * self._care[going] ** 2)

    def _tears_a_seam(self, goers: Ints, move: Ints, going: Ints) -> Bools:
        """Each of a point's vertices needs its own edge to the other point."""
        pairs = np.sort(move * len(self._point) + goers)
        joined = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // len(self._point))
        return np.asarray(joined < np.bincount(self._point[np.flatnonzero(np.bincount(goers))])[going])

    def _folds(self, corners: Ints, target: Ints, asked: Bools) -> Bools:
        """Which of the `asked` points would turn a face over, by falling on to its target."""
        faces, at = np.nonzero(asked[corners])
        own, second, third = (corners[faces, (at + turn) % 3] for turn in range(3))
        places = self._places[:, :3].astype(np.float32)
        base, side = places[second], places[third] - places[second]
        before, after = (np.cross(side, places[apex] - base) for apex in (own, target[own]))
        sizes = np.einsum("ei,ei->e", before, before) * np.einsum("ei,ei->e", after, after)
        turned = np.einsum("ei,ei->e", before, after) < SHARPEST_TURN * np.sqrt(sizes)
        survives = (target[own] != second) & (target[own] != third)
        return np.bincount(own[turned & survives], minlength=len(target)) > 0

    def _whole(self, triangles: Ints) -> Ints:
        """Without those that have collapsed, or lie on another."""
        points = np.sort(self._point[triangles], axis=1)
        proper = np.flatnonzero((points[:, 0] != points[:, 1]) & (points[:, 1] != points[:, 2]))
        firsts = np.unique(points[proper] @ [1 << 42, 1 << 21, 1], return_index=True)[1]
        return np.asarray(triangles[proper[np.sort(firsts)]])


def _cheapest(costs: Floats, firsts: Ints) -> Ints:
    """The first of the least costs in each run of them, where the runs begin at `firsts`."""
    least = np.minimum.reduceat(costs, firsts).repeat(np.diff(firsts, append=len(costs)))
    found = np.flatnonzero(~(costs > least))
    return np.asarray(found[np.searchsorted(found, firsts)])


def _apart(corners: Ints, cost: Floats, considered: int, most: int) -> Bools:
    """Cheap points of which no two share a triangle."""
    count = len(cost)
    rank = np.empty(count, np.int64)
    rank[np.argsort(cost, kind="stable")] = np.arange(count)
    waiting, chosen = (rank < considered) & np.isfinite(cost), np.zeros(count, bool)
    for _ in range(TRIES):
        ranks = np.where(waiting, rank, count)[corners]
        beaten = np.zeros(count, bool)
        beaten[corners[ranks > ranks.min(axis=1, keepdims=True)]] = True
        chosen |= waiting & ~beaten
        waiting[corners[chosen[corners].any(axis=1)]] = False
    chosen[np.flatnonzero(chosen)[np.argsort(rank[chosen])[most:]]] = False
    return chosen

"""Pieces of the skin's surface, cut cleanly along the edges of regions."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from pratfall.body.chart import Region, chart
from pratfall.body.geometry import compacted, strongest_four
from pratfall.body.template import template
from pratfall.maths.arrays import Bools, Floats, Ints

ON_EDGE = 1e-7  # m: a vertex this close to a cut counts as on it


@dataclass(frozen=True, eq=False)
class Patch:
    """Each vertex is a blend of the skin's, so one patch serves every body."""

    blend: sparse.csr_array  # (vertex, skin vertex)
    triangles: Ints
    uvs: Floats  # (vertex, 2)

    def cut(self, region: Region) -> "Patch":
        """The same surface, with no triangle across the region's edge."""
        patch, margins = self, _margins(region)
        reach = self.blend @ margins
        for bound, margin in enumerate(margins.T):
            # Where another bound already rules a triangle out, this one needs no cut.
            others = np.delete(reach, bound, axis=1)
            patch = patch._split(patch.blend @ margin, others)
            reach = np.concatenate([reach, patch.blend[len(reach) :] @ margins])
        return patch

    def within(self, region: Region) -> Bools:
        """Which triangles lie wholly in the region."""
        margins = self.blend @ _margins(region)
        inside = (margins > -ON_EDGE).all(axis=1)
        return np.asarray(np.logical_and.reduce([inside[corner] for corner in self.triangles.T]))

    def only(self, wanted: Bools) -> "Patch":
        used, triangles = compacted(self.triangles.compress(wanted, axis=0), len(self.uvs))
        return Patch(self.blend[used], triangles, self.uvs[used])

    def open_edges(self) -> Ints:
        """(edge, 2), each in the order that its triangle has it."""
        starts, ends = self.triangles.ravel(), np.roll(self.triangles, -1, axis=1).ravel()
        alone = ~np.isin(ends * len(self.uvs) + starts, starts * len(self.uvs) + ends)
        return np.stack([starts[alone], ends[alone]], -1)

    def skinning(self) -> tuple[Ints, Floats]:
        shared, first = template(), self.blend.indices[self.blend.indptr[:-1]]
        joints, weights = shared.joints[first], shared.weights[first]
        blended = np.flatnonzero(np.diff(self.blend.indptr) > 1)
        joints[blended], weights[blended] = strongest_four(self.blend[blended] @ shared.influence)
        return joints, weights

    def _split(self, margin: Floats, others: Floats) -> "Patch":
        sides = np.where(np.abs(margin) < ON_EDGE, 0, np.sign(margin)).astype(np.int8)
        a, b, c = sides.take(self.triangles).T
        crossed = (a * b < 0) | (b * c < 0) | (c * a < 0)
        near = self.triangles[crossed]
        near = near[(others[near].max(axis=1) > 0).all(axis=1)]
        edges = np.stack([near, np.roll(near, -1, axis=1)], -1).reshape(-1, 2)
        edges = np.unique(np.sort(edges[sides[edges].prod(axis=1) < 0]), axis=0)
        if not len(edges):
            return self
        starts, ends = edges.T
        share = (margin[starts] / (margin[starts] - margin[ends]))[:, None]
        blend = self.blend[starts].multiply(1 - share) + self.blend[ends].multiply(share)
        uvs = self.uvs[starts] * (1 - share) + self.uvs[ends] * share
        divided = _divided(self.triangles[crossed], edges, len(self.uvs))
        return replace(
            self,
            blend=sparse.vstack([self.blend, blend.tocsr()], format="csr"),
            triangles=np.concatenate([self.triangles.compress(~crossed, axis=0), divided]),
            uvs=np.concatenate([self.uvs, uvs]),
        )


def patch_of(vertices: Ints, triangles: Ints, uvs: Floats | None = None) -> Patch:
    """`triangles` index `vertices`, which index the skin's."""
    count = len(vertices)
    blend = sparse.csr_array((np.ones(count), vertices, np.arange(count + 1)), (count, template().skin_count))
    return Patch(blend, triangles.astype(np.int64), np.zeros((count, 2)) if uvs is None else uvs)


@lru_cache(maxsize=16)
def _margins(region: Region) -> Floats:
    return region.margins(chart().surface.positions)


def _divided(triangles: Ints, edges: Ints, first_new: int) -> Ints:
    """Puts the new vertex of each of the sorted `edges` into both triangles that share it."""
    keys = edges[:, 0] << 32 | edges[:, 1]
    for _ in range(3):
        a, b, c = triangles.T
        wanted = np.minimum(a, b) << 32 | np.maximum(a, b)
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        hit, middle = keys[found] == wanted, first_new + found
        # Each result is turned by one corner, which brings the next of the first three edges to the front.
        parts = (
            np.stack([b, c, a], -1)[~hit],
            np.stack([b, c, middle], -1)[hit],
            np.stack([c, a, middle], -1)[hit],
        )
        triangles = np.concatenate(parts)
    return triangles

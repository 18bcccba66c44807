"""Things that are modelled once, on the chart, and then follow the nearest skin onto any body."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from pratfall.body.build import Body
from pratfall.body.chart import chart
from pratfall.body.geometry import strongest_four
from pratfall.body.template import template
from pratfall.maths.arrays import Floats, Ints

NEIGHBOURS = 8
SOFTNESS = 0.006  # m: nearer than this, anchors count about alike


@dataclass(frozen=True, eq=False)
class Fitting:
    places: Floats  # (vertex, 3) on the chart
    anchors: Ints  # skin vertices
    nearness: sparse.csr_array  # (vertex, anchor), each row summing to 1

    def on(self, body: Body) -> Floats:
        """Each vertex keeps its offset from the skin, scaled as the anchors' spread is."""
        before, after = chart().surface.positions[self.anchors], body.surface.positions[self.anchors]
        scale = after.std(axis=0) / before.std(axis=0)
        return np.asarray(self.nearness @ after + (self.places - self.nearness @ before) * scale)

    def skinning(self) -> tuple[Ints, Floats]:
        return strongest_four(self.nearness @ template().influence[self.anchors])


def fitting(places: Floats, anchors: Ints) -> Fitting:
    distances, nearest = KDTree(chart().surface.positions[anchors]).query(places, NEIGHBOURS + 1)
    # Falling to nothing at the first neighbour left out keeps the result smooth.
    closeness = 1 / (distances + SOFTNESS)
    shares = closeness[:, :-1] - closeness[:, -1:] + 1e-9
    shares /= shares.sum(axis=1, keepdims=True)
    rows = shares.ravel(), nearest[:, :-1].ravel(), np.arange(len(places) + 1) * NEIGHBOURS
    return Fitting(places, anchors, sparse.csr_array(rows, (len(places), len(anchors))))

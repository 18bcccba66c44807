"""Tells the arms from the body where they lie against it, so that neither takes the other's weights."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import spsolve

from pratfall.autorig.solid import welded_graph
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.maths.topology import face_areas

SURE = 3.5  # cells from a crease at which a point's vote has a weight of 1
FADING = 6.0  # cells of surface over which a vote of that weight is felt


def beyond(creases: Sequence[Floats], points: Floats) -> Floats:
    """How far each point is into an arm, or less than 0. The left and right creases run up to the armpits."""
    x, y, _ = points.T
    found = np.full(len(points), -np.inf)
    for crease, way in zip(creases, (1, -1), strict=False):
        aside = way * (x - np.interp(y, crease[:, 1], crease[:, 0]))
        found = np.maximum(found, np.minimum(aside, y - crease[0, 1]))
    return found


def under_armpits(creases: Sequence[Floats], points: Floats) -> Bools:
    return np.asarray(points[:, 1] < min((crease[-1, 1] for crease in creases), default=-np.inf))


def on_arms(creases: Sequence[Floats], points: Floats, triangles: Ints, cell: float) -> Bools:
    """A sleeve may be sunk in a coat. So each point's side is outvoted by the surface that it is part of."""
    places, numbers, graph = welded_graph(points, triangles)
    # Points that are joined within one cell count as one, which bounds the work.
    edges, cells = graph.tocoo(), np.floor(places / cell)
    within = (cells[edges.row] == cells[edges.col]).all(axis=1)
    inner = sparse.coo_array((edges.data[within], (edges.row[within], edges.col[within])), shape=edges.shape)
    count, patches = csgraph.connected_components(inner, directed=False)
    joins = sparse.csr_array((edges.data, (patches[edges.row], patches[edges.col])), shape=(count, count))
    depths = (beyond(creases, places) / (SURE * cell)).clip(-3, 3)
    areas = np.bincount(numbers[triangles].ravel(), face_areas(points, triangles).repeat(3) / 3, len(places))
    votes = areas / (FADING * cell) ** 2 * depths**4 + 1e-9
    system = csgraph.laplacian((joins + joins.T > 0).astype(float)) + sparse.diags_array(
        np.bincount(patches, votes)
    )
    sides = spsolve(sparse.csc_array(system), np.bincount(patches, votes * np.sign(depths)))
    return np.asarray(sides[patches[numbers]] > 0)

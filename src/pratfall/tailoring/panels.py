"""Cuts a pattern's panels into even triangles, with as many vertices along an edge as along its mate."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pythoncdt as cdt
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.curves import distances_along, resampled
from pratfall.model.sewing_pattern import Panel, SewingPattern

SPACING = 0.014  # m between vertices, unless that would give more than MOST_VERTICES
MOST_VERTICES = 9000
CLEARANCE = 0.6  # spacings between the outline and the nearest vertex inside


@dataclass(frozen=True, eq=False)
class Cut:
    flat: Floats
    triangles: Ints
    edges: list[Ints]  # the vertices along each, with both ends


def cut_out(pattern: SewingPattern) -> list[Cut]:
    outlines = [np.concatenate([edge.points for edge in panel.edges]) for panel in pattern.panels]
    area = sum(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in (each.T for each in outlines))
    firsts = np.cumsum([0, *(len(panel.edges) for panel in pattern.panels)])
    lengths = np.array([distances_along(edge.points)[-1] for panel in pattern.panels for edge in panel.edges])
    spacing = max(SPACING, float(np.sqrt(area / (0.87 * MOST_VERTICES))), lengths.sum() / MOST_VERTICES)
    pairs = np.reshape(
        [[firsts[k] + edge for k, edge in (s.first, s.second)] for s in pattern.stitches], (-1, 2)
    )
    mates = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.astype(int).T)), shape=(len(lengths),) * 2)
    groups = connected_components(mates, directed=False)[1]
    steps = np.rint(np.bincount(groups, lengths) / np.bincount(groups) / spacing).astype(int).clip(1)[groups]
    return [_cut(*each, spacing) for each in zip(pattern.panels, np.split(steps, firsts[1:-1]), strict=True)]


def _cut(panel: Panel, steps: Ints, spacing: float) -> Cut:
    lines = [resampled(edge.points, count + 1) for edge, count in zip(panel.edges, steps, strict=True)]
    outline, ends = np.concatenate([line[:-1] for line in lines]), steps.cumsum()
    loop = np.arange(len(outline), dtype=np.uintc)
    flat = np.ascontiguousarray(np.concatenate([outline, _lattice(outline, spacing)]))
    mesh = cdt.Triangulation(cdt.VertexInsertionOrder.AUTO, cdt.IntersectingConstraintEdges.NOT_ALLOWED, 0.0)
    try:
        mesh.insert_vertices(cast(Any, flat))  # its stubs do not know that an array is a buffer
        mesh.insert_edges(cast(Any, np.column_stack([loop, np.roll(loop, -1)])))
        mesh.erase_outer_triangles_and_holes()
        triangles = mesh.triangles_array()["vertices"].astype(np.int64)
    except RuntimeError:
        triangles = np.zeros((0, 3), np.int64)
    if not np.isin(loop, triangles).all():
        raise PratfallError(f"the outline of the panel {panel.name!r} crosses itself, or encloses nothing")
    used, triangles = np.unique(triangles, return_inverse=True)
    edges = [np.arange(end - count, end + 1) % len(outline) for end, count in zip(ends, steps, strict=True)]
    return Cut(flat[used], triangles.reshape(-1, 3), edges)


def _lattice(outline: Floats, spacing: float) -> Floats:
    """Its rows run up the grain, since cloth folds most easily along them."""
    (left, bottom), (right, top) = outline.min(axis=0), outline.max(axis=0)
    x, y = np.meshgrid(np.arange(left, right, 0.87 * spacing), np.arange(bottom, top, spacing))
    points = np.stack([x, y + np.arange(x.shape[1]) % 2 * spacing / 2], -1).reshape(-1, 2)
    fine = resampled(np.concatenate([outline, outline[:1]]), 6 * len(outline))
    return np.asarray(points[KDTree(fine).query(points)[0] > CLEARANCE * spacing])

"""Stretches cloth over the trunk and limbs: it rests on what stands out and bridges the hollows."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from pratfall.body.build import Body
from pratfall.body.chart import Region, chart
from pratfall.body.geometry import compacted, smoothstep, vertex_normals
from pratfall.body.template import template
from pratfall.maths.arrays import Floats, Ints

CLOTHED = Region(x=(-np.inf, 0.70), y=(0.045, 1.515))  # all that cloth may cover
CHIN = Region(y=(1.475, np.inf), z=(0.06, np.inf))
# Detail that no cloth shows: x and y on the front of the chart, and a radius.
HIDDEN_DETAIL = ((0.087, 1.262, 0.036), (-0.087, 1.262, 0.036), (0.0, 1.045, 0.03))
STEP = 0.8  # of the way to its neighbours' mean that a vertex moves in a round; a full step would ring


@dataclass(frozen=True, eq=False)
class Zone:
    """The part of the skin that cloth may cover. Layers of cloth are positions for these vertices."""

    vertices: Ints  # in the skin
    triangles: Ints  # in `vertices`
    places: Floats  # (vertex, 3) on the chart


@cache
def zone() -> Zone:
    places, triangles = chart().surface.positions, template().triangles
    inside = (CLOTHED.depth(places) > 0) & (CHIN.depth(places) < 0)
    vertices, kept = compacted(triangles[inside[triangles].all(axis=1)], len(places))
    return Zone(vertices, kept, places[vertices])


def plain(body: Body) -> Floats:
    """The zone in the data's pose, with its nipples and navel smoothed away."""
    positions = body.modelled[zone().vertices]
    for vertices, smoothing in _erasers():
        positions[vertices] = smoothing @ positions[vertices]
    return positions


def draped(under: Floats, ease: Floats, freedom: Floats, rounds: int) -> Floats:
    """A layer at least `ease` metres outside `under`. Where `freedom` is 0 it does not pull taut."""
    normals = vertex_normals(under, zone().triangles)
    for _ in range(3):  # or the two sides of a crease would be pushed through each other
        normals = _tension() @ normals
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    moving = np.flatnonzero(freedom > 0)
    cloth = under + normals * ease[:, None]
    tension, pull, normals = _tension()[moving], STEP * freedom[moving, None], normals[moving]
    loose = cloth[moving]
    least = np.einsum("vi,vi->v", loose, normals)
    for _ in range(rounds):
        loose += pull * (tension @ cloth - loose)
        loose += normals * np.maximum(least - np.einsum("vi,vi->v", loose, normals), 0)[:, None]
        cloth[moving] = loose
    return np.asarray(cloth)


def at_rest(body: Body, layer: Floats) -> tuple[Floats, Floats]:
    """A layer's positions and normals in the T-pose, for all the skin's vertices."""
    shared, vertices = template(), zone().vertices
    positions, normals = body.surface.positions.copy(), body.surface.normals.copy()
    bound = body.binding.bound(layer, zone().triangles, shared.joints[vertices], shared.weights[vertices])
    positions[vertices], normals[vertices] = bound
    return positions, normals


@cache
def _tension() -> sparse.csr_array:
    """Takes the mean of each vertex's neighbours. Mean value weights (Floater, 2003) keep hems from creeping."""
    triangles, positions = zone().triangles, plain(chart())
    here, after, before = (np.roll(triangles, -turn, axis=1).ravel() for turn in range(3))
    spokes = positions[[after, before]] - positions[here]
    lengths = np.linalg.norm(spokes, axis=-1)
    angles = np.arccos(np.clip(spokes.prod(axis=0).sum(axis=1) / lengths.prod(axis=0), -0.99, 1))
    entries = (np.tan(angles / 2) / lengths).ravel(), (np.tile(here, 2), np.concatenate([after, before]))
    links = sparse.csr_array(entries, shape=(len(positions),) * 2)
    return sparse.csr_array(sparse.diags_array(1 / links.sum(axis=1)) @ links)


@cache
def _erasers() -> list[tuple[Ints, Floats]]:
    """For each detail, the matrix that replaces it by the quadratic surface through the skin around it."""
    erasers = []
    for x, y, radius in HIDDEN_DETAIL:
        offsets = (zone().places[:, :2] - (x, y)) / radius
        vertices = np.flatnonzero((np.hypot(*offsets.T) < 1.6) & (zone().places[:, 2] > 0.03))
        u, v = offsets[vertices].T
        terms, distance = np.stack([u**0, u, v, u * u, u * v, v * v], -1), np.hypot(u, v)[:, None]
        fitted = terms @ np.linalg.pinv(terms * (distance > 0.7))
        share = smoothstep(1.5, 0.7, distance)
        erasers.append((vertices, share * fitted + (1 - share) * np.eye(len(vertices))))
    return erasers

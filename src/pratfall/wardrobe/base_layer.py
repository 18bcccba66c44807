"""The shape of the base layer: the skin, pulled taut where the vest and shorts are painted on it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse
from scipy.spatial import ConvexHull

from pratfall.body.build import Body
from pratfall.body.chart import Region, chart
from pratfall.body.complexion import base_layer_depth
from pratfall.body.geometry import compacted, smoothstep, vertex_normals
from pratfall.body.template import template
from pratfall.maths.arrays import Floats, Ints

CLOTHED = Region(x=(-np.inf, 0.26), y=(0.66, 1.47))  # a little more than the base layer
HANG = 0.5  # share of the way to the chest's hull
TAUTNESS = 20  # rounds of smoothing
BLUR = 0.021  # m: the size of the detail on the front of the trunk that no cloth shows
STEP = 0.8  # of the way to its neighbours' mean that a vertex moves in a round; a full step would ring


@dataclass(frozen=True, eq=False)
class Zone:
    """The part of the skin that is reshaped."""

    vertices: Ints  # in the skin
    triangles: Ints  # in `vertices`
    places: Floats  # (vertex, 3) on the chart


@cache
def zone() -> Zone:
    places, triangles = chart().surface.positions, template().triangles
    inside = CLOTHED.depth(places) > 0
    vertices, kept = compacted(triangles[inside[triangles].all(axis=1)], len(places))
    return Zone(vertices, kept, places[vertices])


def base_layer(body: Body) -> tuple[Floats, Floats]:
    """The skin in the T-pose, and how much further forward cloth is when it hangs straight from the chest."""
    shared, vertices, layer = template(), zone().vertices, _plain(body)
    front, hollows = _front()[0], _hollows(layer)
    layer[front, 2] += HANG * hollows
    positions, hang = body.surface.positions.copy(), np.zeros(shared.skin_count)
    skinning = zone().triangles, shared.joints[vertices], shared.weights[vertices]
    positions[vertices], hang[vertices[front]] = (
        body.binding.bound(_taut(layer), *skinning)[0],
        (1 - HANG) * hollows,
    )
    return positions, hang


def _plain(body: Body) -> Floats:
    """The zone in the data's pose, with its nipples and navel smoothed away."""
    positions = body.modelled[zone().vertices]
    positions[_front()[0]] = _blur() @ positions[_front()[0]]
    return positions


def _hollows(layer: Floats) -> Floats:
    """How far each vertex of the front is behind its hull."""
    vertices, freedom = _front()
    x, y, z = layer[vertices].T.astype(np.float32)
    planes = ConvexHull(layer[vertices]).equations
    planes = planes[planes[:, 2] > 0.3]
    a, b, _, d = (planes / -planes[:, 2:3]).T.astype(np.float32)
    hull = (x[:, None] * a + y[:, None] * b + d).min(axis=1)
    return np.asarray(freedom * (hull - z))


def _taut(under: Floats) -> Floats:
    """It rests on what stands out, and bridges the hollows."""
    normals, freedom = vertex_normals(under, zone().triangles), _freedom()
    for _ in range(3):  # or the two sides of a crease would be pushed through each other
        normals = _tension() @ normals
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    moving = np.flatnonzero(freedom > 0)
    # One row for each axis, which numpy works through several times faster than one for each vertex.
    cloth = np.ascontiguousarray(under.T, np.float32)
    outward, pull = (
        np.ascontiguousarray(normals[moving].T, np.float32),
        (STEP * freedom[moving]).astype(np.float32),
    )
    tension, loose = _tension()[moving], cloth.take(moving, axis=1)
    least = (loose * outward).sum(axis=0)
    for _ in range(TAUTNESS):
        for axis, whole in zip(loose, cloth, strict=True):
            whole[moving] = axis
            axis += pull * (tension @ whole - axis)
        loose += outward * np.maximum(least - (loose * outward).sum(axis=0), 0)
    cloth[:, moving] = loose
    return cloth.T.astype(float, order="C")


@cache
def _freedom() -> Floats:
    return smoothstep(0, 0.015, base_layer_depth(zone().places))


@cache
def _tension() -> sparse.csr_array:
    """Averages each vertex's neighbours. Mean value weights (Floater, 2003) keep hems from creeping."""
    triangles, positions = zone().triangles, _plain(chart())
    here, after, before = (np.roll(triangles, -turn, axis=1).ravel() for turn in range(3))
    spokes = positions[[after, before]] - positions[here]
    lengths = np.linalg.norm(spokes, axis=-1)
    angles = np.arccos(np.clip(spokes.prod(axis=0).sum(axis=1) / lengths.prod(axis=0), -0.99, 1))
    entries = (np.tan(angles / 2) / lengths).ravel(), (np.tile(here, 2), np.concatenate([after, before]))
    links = sparse.csr_array(entries, shape=(len(positions),) * 2)
    return sparse.csr_array(sparse.diags_array(1 / links.sum(axis=1)) @ links, dtype=np.float32)


@cache
def _front() -> tuple[Ints, Floats]:
    """The chest and belly, and how far each vertex is free to move."""
    x, y, z = zone().places.T
    freedom = smoothstep(0.16, 0.11, np.abs(x)) * smoothstep(0.02, 0.07, z)
    freedom *= smoothstep(0.96, 1.03, y) * smoothstep(1.38, 1.31, y)
    return np.flatnonzero(freedom), freedom[freedom > 0]


@cache
def _blur() -> sparse.csr_array:
    """Moves each vertex of the front to the plane that best fits the skin around it."""
    vertices, freedom = _front()
    places = zone().places[vertices]
    offsets = (places[None, :, :2] - places[:, None, :2]) / BLUR
    nearness = np.maximum(np.exp(-(offsets**2).sum(axis=-1) / 2) - 0.002, 0)
    nearness /= nearness.sum(axis=0)  # or the dense rings round a nipple would outweigh the rest
    terms = np.concatenate([np.ones((*nearness.shape, 1)), offsets], -1)
    weighted = (terms * nearness[..., None]).swapaxes(1, 2)
    fitted = (np.linalg.inv(weighted @ terms)[:, :1] @ weighted)[:, 0]
    return sparse.csr_array(freedom[:, None] * fitted + np.diag(1 - freedom))

"""The cloth solver: position-based dynamics in small steps (Macklin and others, 2019).

Edges keep their lengths, and bending follows the quadratic model of Bergou and others (2006). The cloth
collides with the dummy and the floor, but not with itself.
"""

from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.topology import half_edges
from pratfall.maths.vectors import ZERO, Vec, capped, dot, length, put_vec, unit, vec
from pratfall.tailoring.dummy import CELL, LOW

STEP = 0.001  # s
FLOOR, FASTEST = 0.012, 0.5  # m, m/s


class Constraints(NamedTuple):
    edges: Ints  # (edge, 2)
    lengths: Floats  # (edge, 2): at the start of a run and at its end
    hinges: Ints  # (hinge, 4)
    hinge_weights: Floats  # (hinge, 4), of length 1
    fields: Ints  # (vertex,) which of the dummies it meets
    sides: Floats  # (vertex,) 1 or -1 to keep it on that side of x = 0
    pins: Floats  # (vertex, 3): its x and y are held at these, unless they are NaN


class Conditions(NamedTuple):
    gravity: float  # m/s²
    drag: float  # 1/s
    friction: float
    stiffness: float  # share of a bend that is taken out in a step
    clearance: float  # m from the dummy


def constraints(flat: Floats, triangles: Ints, points: Ints) -> tuple[Ints, Floats, Ints, Floats]:
    """Edges, their lengths, hinges and their weights. `points` is the particle that each vertex is."""
    starts, ends = half_edges(triangles)
    far = triangles[:, [2, 0, 1]].ravel()
    along, from_start, from_end = flat[ends] - flat[starts], flat[far] - flat[starts], flat[far] - flat[ends]
    heights = np.abs(along[:, 0] * from_start[:, 1] - along[:, 1] * from_start[:, 0]) + 1e-9
    cotangents = (
        np.stack([(along * from_start).sum(axis=1), -(along * from_end).sum(axis=1)], -1) / heights[:, None]
    )
    pairs = np.stack([points[starts], points[ends]], -1)
    cotangents = np.where(pairs[:, :1] > pairs[:, 1:], cotangents[:, ::-1], cotangents)
    pairs.sort(axis=1)
    edges, edge, counts = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
    lengths = np.bincount(edge.ravel(), np.linalg.norm(along, axis=1)) / counts
    order, firsts = np.argsort(edge.ravel(), kind="stable"), (counts.cumsum() - counts)[counts == 2]
    one, other = order[firsts], order[firsts + 1]
    hinges = np.column_stack([pairs[one], points[far[one]], points[far[other]]])
    tips = [-cotangents[each].sum(axis=1) for each in (one, other)]
    weights = np.column_stack([(cotangents[one] + cotangents[other])[:, ::-1], *tips])
    return edges, lengths, hinges, weights / np.linalg.norm(weights, axis=1, keepdims=True)


@allocating
def settle(points: Floats, cloth: Constraints, dummies: Floats, conditions: Conditions, steps: int) -> None:
    edges, lengths, hinges, weights, fields, sides, pins = cloth
    before, fall = points.copy(), Vec(0.0, -conditions.gravity * STEP**2, 0.0)
    for step in range(steps):
        for index in range(len(points)):
            here = vec(points[index])
            put_vec(
                points[index],
                here
                + capped(here - vec(before[index]), FASTEST * STEP) * (1.0 - conditions.drag * STEP)
                + fall,
            )
            put_vec(before[index], here)
        for index in range(len(hinges)):
            bend = ZERO
            for corner in range(4):
                bend = bend + vec(points[hinges[index, corner]]) * weights[index, corner]
            for corner in range(4):
                at, share = hinges[index, corner], conditions.stiffness * weights[index, corner]
                put_vec(points[at], vec(points[at]) - bend * share)
        progress = min(1.25 * step / steps, 1.0)
        for index in range(len(edges)):
            first, second = edges[index, 0], edges[index, 1]
            span = vec(points[second]) - vec(points[first])
            wanted = lengths[index, 0] + (lengths[index, 1] - lengths[index, 0]) * progress
            pull = span * (0.5 - 0.5 * wanted / (length(span) + 1e-9))
            put_vec(points[first], vec(points[first]) + pull)
            put_vec(points[second], vec(points[second]) - pull)
        for index in range(len(points)):
            x, y, z = vec(points[index])
            x = x if np.isnan(pins[index, 0]) else x + 0.2 * (pins[index, 0] - x)
            y = max(y if np.isnan(pins[index, 1]) else y + 0.2 * (pins[index, 1] - y), FLOOR)
            here = Vec(x if x * sides[index] >= 0.0 else 0.0, y, z)
            put_vec(points[index], _outside(here, vec(before[index]), dummies, fields[index], conditions))


@kernel
def _outside(here: Vec, before: Vec, dummies: Floats, which: int, conditions: Conditions) -> Vec:
    x, y, z = (Vec(abs(here.x), here.y, here.z) - Vec(LOW[0], LOW[1], LOW[2])) * (1.0 / CELL)
    if not (x < dummies.shape[1] - 1 and 0 <= y < dummies.shape[2] - 1 and 0 <= z < dummies.shape[3] - 1):
        return here
    i, j, k = int(x), int(y), int(z)
    if dummies[which, i, j, k] > conditions.clearance + 2 * CELL:
        return here
    distance, slope = 0.0, ZERO
    for corner in range(8):
        a, b, c = corner & 1, corner >> 1 & 1, corner >> 2
        u, v, w = abs(1 - a - x + i), abs(1 - b - y + j), abs(1 - c - z + k)
        value = dummies[which, i + a, j + b, k + c]
        distance += value * u * v * w
        slope = slope + Vec((2 * a - 1) * v * w, (2 * b - 1) * u * w, (2 * c - 1) * u * v) * value
    depth = min(conditions.clearance - distance, 0.3 * CELL)
    if depth <= 0.0:
        return here
    normal = unit(Vec(slope.x if here.x > 0.0 else -slope.x, slope.y, slope.z))
    slip = here - before
    slip = slip - normal * dot(slip, normal)
    return here + normal * depth - slip * min(conditions.friction * depth / (length(slip) + 1e-12), 1.0)

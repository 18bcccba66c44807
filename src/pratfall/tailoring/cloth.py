"""Drapes a garment with the cloth solver. It collides with the dummy and the floor, but not with itself."""

from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.cloth import keep_bends, keep_lengths
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.vectors import ZERO, Vec, capped, dot, length, put_vec, unit, vec
from pratfall.tailoring.dummy import CELL, LOW

STEP = 0.001  # s
FLOOR = 0.012  # m: the lowest that cloth may go
FASTEST = 0.5  # m/s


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


@allocating
def settle(points: Floats, cloth: Constraints, dummies: Floats, conditions: Conditions, steps: int) -> None:
    edges, lengths, hinges, weights, fields, sides, pins = cloth
    before, fall = points.copy(), Vec(0.0, -conditions.gravity * STEP**2, 0.0)
    mobility, flat = np.ones(len(points)), np.zeros(len(hinges))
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
        keep_bends(points, mobility, hinges, weights, flat, conditions.stiffness)
        keep_lengths(points, mobility, edges, lengths, min(1.25 * step / steps, 1.0))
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

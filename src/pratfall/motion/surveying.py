"""Sorts the tops of the scenery into the grid in which feet look for them."""

import math
from collections.abc import Sequence

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.model.scenery import Fixture, Ground, Prop, Surface
from pratfall.model.solids import face_normals
from pratfall.motion.terrain import GRID, OUTLOOK, TOP, Terrain

GRID_CELLS, LEAST_CELL = 512, 0.25  # at most, along a side; m
SPARE_ROWS, ROWS_A_TOP = 100_000, 2.5  # in the grid, beyond which its cells are made larger
UPRIGHT, WALL = 0.1, 0.05  # a triangle whose normal rises less than this is a wall, of this thickness in m
NO_GROUND = -1e5  # m


def lay_terrain(ground: Ground | None, fixtures: Sequence[Fixture], carried: Sequence[Prop] = ()) -> Terrain:
    """`carried` are the parts of all the vehicles, in their own frames."""
    props = [each for each in fixtures if isinstance(each, Prop)]
    parts = [
        _prop_tops(props),
        *(part for each in fixtures if isinstance(each, Surface) for part in _surface_tops(each)),
    ]
    tops, plans = map(np.concatenate, zip(*parts, strict=True))
    corner = plans[:, 0].min(axis=0) if len(plans) else np.zeros(2)
    cell = max(float((plans - corner).max(initial=0)) / GRID_CELLS, LEAST_CELL)
    while True:
        first, last = np.moveaxis(((plans - corner) / cell).astype(int), 1, 0)
        counts = (last - first + 1).prod(axis=1)
        if (
            counts.sum() < SPARE_ROWS + ROWS_A_TOP * len(tops)
            and last.max(initial=0) ** 2 < 400 * len(tops) + 1
        ):
            break
        cell *= 1.5
    (columns, rows), owners = (last.max(axis=0, initial=-1) + 1).tolist(), np.arange(len(tops)).repeat(counts)
    steps = np.divmod(
        np.arange(len(owners)) - (counts.cumsum() - counts)[owners], (last - first + 1)[owners, 1]
    )
    cells = (first[owners, 0] + steps[0]) * rows + first[owners, 1] + steps[1]
    order = cells.argsort(kind="stable")
    starts = np.searchsorted(cells[order], np.arange(columns * rows + 1))
    tops = np.concatenate([tops[owners[order]], _prop_tops(carried)[0]])
    height = NO_GROUND if ground is None else ground.height
    grid = np.array([(height, *corner, cell, columns, rows, tops["seen"].all())], GRID)[0]
    return Terrain(grid, starts, tops, np.zeros(1, OUTLOOK)[0])


def _prop_tops(props: Sequence[Prop]) -> tuple[Records, Floats]:
    """With the low and high corners of each one's plan."""
    rows = []
    for prop in props:
        (x, y, z), (width, height, length) = prop.at, prop.size
        middle, slope = (y + height / 2, height / length) if prop.shape == "ramp" else (y + height, 0.0)
        sine, cosine = math.sin(prop.facing), math.cos(prop.facing)
        plan = x, z, (cosine, -sine), (sine, cosine), width / 2, length / 2
        rows.append((*plan, y, middle, (slope * sine, slope * cosine), prop.seen))
    return _with_plans(np.array(rows, TOP))


def _with_plans(tops: Records) -> tuple[Records, Floats]:
    halves = (
        np.abs(tops["across"]) * tops["half_width"][:, None]
        + np.abs(tops["along"]) * tops["half_length"][:, None]
    )
    middles = np.stack([tops["x"], tops["z"]], -1)
    return tops, np.stack([middles - halves, middles + halves], 1)


def _surface_tops(surface: Surface) -> list[tuple[Records, Floats]]:
    corners = surface.points[surface.triangles] + surface.at
    normals = face_normals(corners)
    floors, walls = normals[:, 1] >= UPRIGHT, (np.abs(normals[:, 1]) < UPRIGHT) & normals.any(axis=1)
    return [_floors(corners[floors], normals[floors]), _walls(corners[walls], normals[walls])]


def _floors(corners: Floats, normals: Floats) -> tuple[Records, Floats]:
    tops, plans = np.zeros(len(corners), TOP), corners[..., [0, 2]]
    first, second = plans[:, 1] - plans[:, 0], plans[:, 2] - plans[:, 0]
    areas = (first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])[:, None]
    tops["x"], tops["height"], tops["z"] = corners[:, 0].T
    tops["across"], tops["along"] = second[:, ::-1] * (1, -1) / areas, first[:, ::-1] * (-1, 1) / areas
    tops["base"], tops["gradient"], tops["seen"] = (
        corners[..., 1].min(axis=1),
        -normals[:, ::2] / normals[:, 1:2],
        True,
    )
    return tops, np.stack([plans.min(axis=1), plans.max(axis=1)], 1)


def _walls(corners: Floats, normals: Floats) -> tuple[Records, Floats]:
    """Each as a thin slab just behind it, so that a walker finds it as they would a box."""
    tops, out = (
        np.zeros(len(corners), TOP),
        normals[:, ::2] / np.linalg.norm(normals[:, ::2], axis=1, keepdims=True),
    )
    tops["across"], tops["along"], tops["seen"] = out, out[:, ::-1] * (1, -1), True
    plans = corners[..., [0, 2]]
    runs = np.einsum("tci,ti->tc", plans - plans.mean(axis=1, keepdims=True), tops["along"])
    shift = tops["along"] * (runs.min(axis=1) + runs.max(axis=1))[:, None] / 2 - out * WALL / 2
    tops["x"], tops["z"] = (plans.mean(axis=1) + shift).T
    tops["half_width"], tops["half_length"] = WALL / 2, np.ptp(runs, axis=1) / 2
    tops["base"], tops["height"] = corners[..., 1].min(axis=1), corners[..., 1].max(axis=1)
    return _with_plans(tops)

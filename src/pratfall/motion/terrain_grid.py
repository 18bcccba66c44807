"""Sorts the tops of the scenery into the grid in which feet look for them."""

import math
from collections.abc import Sequence

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.model.scenery import Fixture, Ground, Prop, Rail, Surface
from pratfall.model.solids import face_normals
from pratfall.motion.terrain import FLOOR, GRID, OUTLOOK, OVERHANG, RAIL, TOP, Terrain

GRID_CELLS = 512  # along a side, at most
LEAST_CELL = 0.25  # m along a side of a cell
# The grid's cells are made larger until it has fewer rows than these two allow together.
SPARE_ROWS = 100_000  # rows that are allowed however few tops there are
ROWS_A_TOP = 2.5  # further rows that are allowed for each top
UPRIGHT = 0.1  # a triangle whose normal rises or falls less than this is a wall
WALL = 0.05  # m: the thickness that such a wall is given
CEILING = -0.7  # a triangle whose normal's rise is below this is in nobody's way
SLIVER = 1e-3  # m: a piece of wall that is shorter than this is left out
NO_GROUND = -1e5  # m


def lay_terrain(
    ground: Ground | None, fixtures: Sequence[Fixture], carried: Sequence[Prop | Rail] = ()
) -> Terrain:
    """`carried` are the parts of all the vehicles, in their own frames."""
    props = [each for each in fixtures if isinstance(each, Prop | Rail)]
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


def _prop_tops(props: Sequence[Prop | Rail]) -> tuple[Records, Floats]:
    """With the low and high corners of each one's plan."""
    rows = [_prop_top(each) if isinstance(each, Prop) else _rail_top(each) for each in props]
    return _with_plans(np.array(rows, TOP))


def _prop_top(prop: Prop) -> tuple[object, ...]:
    (x, y, z), (width, height, length) = prop.at, prop.size
    middle, slope = (y + height / 2, height / length) if prop.shape == "ramp" else (y + height, 0.0)
    sine, cosine = math.sin(prop.facing), math.cos(prop.facing)
    plan = x, z, (cosine, -sine), (sine, cosine), width / 2, length / 2
    return *plan, y, middle, (slope * sine, slope * cosine), prop.seen, FLOOR


def _rail_top(rail: Rail) -> tuple[object, ...]:
    (x, _, z), (dx, _, dz) = rail.corners().mean(axis=0), np.subtract(rail.end, rail.start)
    facing, (low, high) = math.atan2(dx, dz), sorted((rail.start[1], rail.end[1]))
    sine, cosine = math.sin(facing), math.cos(facing)
    plan = x, z, (cosine, -sine), (sine, cosine), rail.radius, math.hypot(dx, dz) / 2 + rail.radius
    return *plan, low - rail.radius, high + rail.radius, (0, 0), True, RAIL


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
    overhangs = (normals[:, 1] > CEILING) & (normals[:, 1] <= -UPRIGHT)
    return [
        _slopes(corners[floors], normals[floors], FLOOR),
        _slopes(corners[overhangs], normals[overhangs], OVERHANG),
        _walls(corners[walls], normals[walls]),
    ]


def _slopes(corners: Floats, normals: Floats, kind: int) -> tuple[Records, Floats]:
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
    tops["kind"] = kind
    return tops, np.stack([plans.min(axis=1), plans.max(axis=1)], 1)


def _walls(corners: Floats, normals: Floats) -> tuple[Records, Floats]:
    """As thin slabs just behind them, so that a walker finds them as they would a box.

    A triangle gives one on each side of its middle corner, whose top follows the triangle's upper edge.
    """
    out = normals[:, ::2] / np.linalg.norm(normals[:, ::2], axis=1, keepdims=True)
    along, middles = out[:, ::-1] * (1, -1), corners[..., ::2].mean(axis=1)
    runs = np.einsum("tci,ti->tc", corners[..., ::2] - middles[:, None], along)
    order = runs.argsort(axis=1)
    runs, heights = np.take_along_axis(runs, order, 1), np.take_along_axis(corners[..., 1], order, 1)
    share = (runs[:, 1] - runs[:, 0]) / np.maximum(runs[:, 2] - runs[:, 0], SLIVER)
    opposite = heights[:, 0] + share * (heights[:, 2] - heights[:, 0])  # the middle corner
    high, low = np.maximum(heights[:, 1], opposite), np.minimum(heights[:, 1], opposite)
    slabs = np.zeros((2, len(corners)), TOP)
    for slab, end in zip(slabs, (0, 2), strict=True):
        run = runs[:, end] - runs[:, 1]
        slab["x"], slab["z"] = (middles + along * (runs[:, 1] + run / 2)[:, None] - out * WALL / 2).T
        slab["across"], slab["along"], slab["seen"] = out, along, True
        slab["half_width"], slab["half_length"] = WALL / 2, np.abs(run) / 2
        slab["base"], slab["height"] = np.minimum(low, heights[:, end]), (high + heights[:, end]) / 2
        slab["gradient"] = (
            along * ((heights[:, end] - high) / np.where(np.abs(run) < SLIVER, 1, run))[:, None]
        )
    return _with_plans(slabs[slabs["half_length"] > SLIVER / 2])

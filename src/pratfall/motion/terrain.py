"""What a foot would stand on: the ground and the tops of props, looked up through a grid."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Ints, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import record
from pratfall.maths.vectors import Vec
from pratfall.model.scenery import Ground, Prop

GRID_CELLS = 256  # at most, along a side
LEAST_CELL = 1.0  # m

TOP = record(
    x="f8",
    z="f8",
    sine="f8",
    cosine="f8",
    half_width="f8",
    half_length="f8",
    base="f8",
    height="f8",
    slope="f8",
)


class Terrain(NamedTuple):
    ground: float
    corner_x: float
    corner_z: float
    cell: float
    columns: int
    rows: int
    starts: Ints  # (cell + 1,) where each cell's tops begin
    tops: Records


def lay_terrain(ground: Ground, props: Sequence[Prop]) -> Terrain:
    plans = np.array([prop.corners()[:, [0, 2]][[*range(6), -2, -1]] for prop in props]).reshape(-1, 8, 2)
    corner = plans.min((0, 1)) if props else np.zeros(2)
    cell = max(float((plans - corner).max(initial=0)) / GRID_CELLS, LEAST_CELL)
    spans = np.floor((np.stack([plans.min(1), plans.max(1)], 1) - corner) / cell).astype(int)
    columns, rows = (spans.max((0, 1), initial=-1) + 1).tolist()
    covered = [
        np.add.outer(np.arange(a, c + 1) * rows, np.arange(b, d + 1)).ravel() for (a, b), (c, d) in spans
    ]
    cells = np.concatenate([np.zeros(0, int), *covered])
    owners = np.repeat(np.arange(len(props)), [len(each) for each in covered])
    order = cells.argsort(kind="stable")
    starts = np.searchsorted(cells[order], np.arange(columns * rows + 1))
    tops = np.array([_top(prop) for prop in props], TOP)[owners[order]]
    return Terrain(
        float(ground.height), float(corner[0]), float(corner[1]), cell, columns, rows, starts, tops
    )


def _top(prop: Prop) -> tuple[float, ...]:
    (x, y, z), (width, height, length) = prop.at, prop.size
    middle, slope = (y + height / 2, height / length) if prop.shape == "ramp" else (y + height, 0.0)
    return x, z, math.sin(prop.facing), math.cos(prop.facing), width / 2, length / 2, y, middle, slope


@kernel
def surface(terrain: Terrain, point: Vec) -> Vec:
    """The highest surface at or below `point`: its height as y, and its gradient as x and z."""
    return _highest(terrain, point, False)


@kernel
def obstacle_height(terrain: Terrain, point: Vec) -> float:
    """The top of the highest thing that starts below `point`, even if the point is inside it."""
    return _highest(terrain, point, True).y


@kernel
def _highest(terrain: Terrain, point: Vec, from_inside: bool) -> Vec:
    best = Vec(0.0, terrain.ground, 0.0)
    column, row = (point.x - terrain.corner_x) / terrain.cell, (point.z - terrain.corner_z) / terrain.cell
    if not (0.0 <= column < terrain.columns and 0.0 <= row < terrain.rows):
        return best
    cell = int(column) * terrain.rows + int(row)
    for index in range(terrain.starts[cell], terrain.starts[cell + 1]):
        top = terrain.tops[index]
        x, z = point.x - top.x, point.z - top.z
        across, along = x * top.cosine - z * top.sine, x * top.sine + z * top.cosine
        if abs(across) <= top.half_width and abs(along) <= top.half_length:
            height = top.height + top.slope * along
            if height > best.y and (top.base if from_inside else height) <= point.y:
                best = Vec(top.slope * top.sine, height, top.slope * top.cosine)
    return best

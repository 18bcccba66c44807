"""What a foot would stand on: the ground, and the tops of props and of the nearest vehicle's parts.

Points and answers are in the frame of the actor who asks, which is the world's until it rides on something.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Ints, Record, Records
from pratfall.maths.kernel import inlined, kernel
from pratfall.maths.placements import PLACEMENT, inwards, outwards
from pratfall.maths.records import record
from pratfall.maths.rotations import quat, unrotate
from pratfall.maths.vectors import Vec, at_height, dot, flat
from pratfall.model.scenery import Ground, Prop

GRID_CELLS = 256  # at most, along a side
LEAST_CELL = 1.0  # m
LEAST_UP = 0.2  # of a surface's normal, which keeps a deck that has turned over from dividing by nothing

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
    seen="?",
)
GRID = record(ground="f8", corner_x="f8", corner_z="f8", cell="f8", columns="i8", rows="i8", all_seen="?")
OUTLOOK = record(
    moved="?",  # whether the actor's frame differs from the world's
    in_world=PLACEMENT,  # that frame
    on_deck=PLACEMENT,  # the same, in the nearest vehicle's
    first_top="i8",  # that vehicle's rows among the tops
    last_top="i8",
    unwary="?",  # overlooks the props that are not `seen`
)


class Terrain(NamedTuple):
    grid: Record
    starts: Ints  # (cell + 1,) where each cell's tops begin. After the last cell's come the vehicles'.
    tops: Records
    outlook: Record


def lay_terrain(ground: Ground, props: Sequence[Prop], carried: Sequence[Prop] = ()) -> Terrain:
    """`carried` are the parts of all the vehicles, in their own frames."""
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
    tops = np.array([_top(prop) for prop in (*props, *carried)], TOP)
    grid = np.array([(ground.height, *corner, cell, columns, rows, tops["seen"].all())], GRID)[0]
    return Terrain(grid, starts, tops[np.r_[owners[order], len(props) : len(tops)]], np.zeros(1, OUTLOOK)[0])


def _top(prop: Prop) -> tuple[float, ...]:
    (x, y, z), (width, height, length) = prop.at, prop.size
    middle, slope = (y + height / 2, height / length) if prop.shape == "ramp" else (y + height, 0.0)
    sine, cosine = math.sin(prop.facing), math.cos(prop.facing)
    return x, z, sine, cosine, width / 2, length / 2, y, middle, slope, prop.seen


@inlined
def viewed(terrain: Terrain, outlook: Record) -> Terrain:
    return Terrain(terrain.grid, terrain.starts, terrain.tops, outlook)


@kernel
def surface(terrain: Terrain, point: Vec) -> Vec:
    """The highest surface at or below `point`: its height as y, and its gradient as x and z."""
    return _highest(terrain, point, False)


@kernel
def obstacle_height(terrain: Terrain, point: Vec) -> float:
    """The top of the highest thing that starts below `point`, even if the point is inside it."""
    return _highest(terrain, point, True).y


@kernel
def is_over_vehicle(terrain: Terrain, point: Vec) -> bool:
    return _of_vehicle(terrain, point, False).y > _of_world(terrain, point, False).y


@kernel
def is_unseen(terrain: Terrain, point: Vec) -> bool:
    """Whether `point` is in or over something that the unwary overlook."""
    if terrain.grid.all_seen:
        return False
    outlook, unwary = terrain.outlook, terrain.outlook.unwary
    outlook.unwary = True
    seen = obstacle_height(terrain, point)
    outlook.unwary = False
    real = obstacle_height(terrain, point)
    outlook.unwary = unwary
    return real > seen


@kernel
def _highest(terrain: Terrain, point: Vec, from_inside: bool) -> Vec:
    fixed = _of_world(terrain, point, from_inside)
    if terrain.outlook.last_top == 0:
        return fixed
    carried = _of_vehicle(terrain, point, from_inside)
    return carried if carried.y > fixed.y else fixed


@kernel
def _of_world(terrain: Terrain, point: Vec, from_inside: bool) -> Vec:
    grid, outlook = terrain.grid, terrain.outlook
    there = outwards(outlook.in_world, point) if outlook.moved else point
    column, row = (there.x - grid.corner_x) / grid.cell, (there.z - grid.corner_z) / grid.cell
    best = Vec(0.0, grid.ground, 0.0)
    if 0.0 <= column < grid.columns and 0.0 <= row < grid.rows:
        cell = int(column) * grid.rows + int(row)
        tops = terrain.tops[terrain.starts[cell] : terrain.starts[cell + 1]]
        best = _among(tops, there, best, from_inside, outlook.unwary)
    return _brought_in(outlook.in_world, point, there, best) if outlook.moved else best


@kernel
def _of_vehicle(terrain: Terrain, point: Vec, from_inside: bool) -> Vec:
    outlook, nothing = terrain.outlook, Vec(0.0, -math.inf, 0.0)
    there = outwards(outlook.on_deck, point)
    best = _among(
        terrain.tops[outlook.first_top : outlook.last_top], there, nothing, from_inside, outlook.unwary
    )
    return _brought_in(outlook.on_deck, point, there, best) if best.y > nothing.y else nothing


@kernel
def _among(tops: Records, point: Vec, best: Vec, from_inside: bool, unwary: bool) -> Vec:
    for index in range(len(tops)):
        top = tops[index]
        x, z = point.x - top.x, point.z - top.z
        across, along = x * top.cosine - z * top.sine, x * top.sine + z * top.cosine
        if abs(across) <= top.half_width and abs(along) <= top.half_length and (top.seen or not unwary):
            height = top.height + top.slope * along
            if height > best.y and (top.base if from_inside else height) <= point.y:
                best = Vec(top.slope * top.sine, height, top.slope * top.cosine)
    return best


@kernel
def _brought_in(frame: Record, point: Vec, there: Vec, plane: Vec) -> Vec:
    """The plane that was found under `there`, as it lies under `point` in the actor's frame."""
    normal = unrotate(quat(frame.rotation), Vec(-plane.x, 1.0, -plane.z))
    gradient, on_plane = flat(normal) / -max(normal.y, LEAST_UP), inwards(frame, at_height(there, plane.y))
    return at_height(gradient, on_plane.y + dot(gradient, point - on_plane))

"""Keeps an upright cylinder out of the scenery, as a game's character controller does.

A wall is whatever rises by more than a step within the cylinder's radius, and starts below its top.
"""

import math
from typing import NamedTuple

from pratfall.maths.kernel import kernel
from pratfall.maths.placements import outwards
from pratfall.maths.records import Rows
from pratfall.maths.rotations import quat, unrotate
from pratfall.maths.vectors import UP, ZERO, Vec, clamp, flat, length
from pratfall.motion.feet import HIGHEST_STEP
from pratfall.motion.pathfinding import HEADROOM, HIGHEST_RISE
from pratfall.motion.terrain import OVERHANG, RAIL, Terrain, TopRow, cells_within, locate, spread_heights

RADIUS = 0.24  # m on the reference body
PASSES = 4  # over the walls, since a push from one may be into another
SLOP = 0.005  # m: a pass that pushes less than this is the final one
STEEP = 1.0  # the gradient from which a slope acts as a wall
NOSING = 0.03  # m in front of a riser at which its foot is measured


class Cylinder(NamedTuple):
    radius: float
    step: float
    height: float


@kernel
def cylinder_of(size: float) -> Cylinder:
    """For adults, it fits wherever `find_way` goes."""
    step = min(max(HIGHEST_STEP * size, HIGHEST_RISE), 1.25 * HIGHEST_STEP * size)
    return Cylinder(RADIUS * size, step, HEADROOM * (size if size > 1.2 else min(size, 1.0)))


@kernel
def push_from_walls(terrain: Terrain, point: Vec, body: Cylinder) -> tuple[Vec, bool]:
    """The level move that frees a body whose floor is at `point`, and whether there is one."""
    outlook, push = terrain.outlook, ZERO
    for _ in range(PASSES):
        there = outwards(outlook.in_world, point + push) if outlook.moved else point + push
        more = _from_scenery(terrain, there, body)
        more = flat(unrotate(quat(outlook.in_world.rotation), more)) if outlook.moved else more
        moved, push = length(more), push + more
        if outlook.last_top:
            parts, there = (
                terrain.tops[outlook.first_top : outlook.last_top],
                outwards(outlook.on_deck, point + push),
            )
            more = flat(
                unrotate(quat(outlook.on_deck.rotation), _from_tops(terrain, parts, there, body, False))
            )
            moved, push = moved + length(more), push + more
        if moved < SLOP:
            return push, moved == 0.0 or not _is_wedged(terrain, point + push, body)
    return push, False


@kernel
def _is_wedged(terrain: Terrain, point: Vec, body: Cylinder) -> bool:
    """Between two walls the pushes cancel, but those on a thinner body do not."""
    outlook = terrain.outlook
    there = outwards(outlook.in_world, point) if outlook.moved else point
    return length(_from_scenery(terrain, there, Cylinder(0.9 * body.radius, body.step, body.height))) > 0.0


@kernel
def _from_scenery(terrain: Terrain, point: Vec, body: Cylinder) -> Vec:
    grid, push = terrain.grid, ZERO
    first_row, last_row = cells_within(point.z - grid.corner_z, body.radius, grid.cell, grid.rows)
    first_column, last_column = cells_within(point.x - grid.corner_x, body.radius, grid.cell, grid.columns)
    for column in range(first_column, last_column if first_row < last_row else 0):
        starts = terrain.starts[column * grid.rows :]
        tops = terrain.tops[starts[first_row] : starts[last_row]]
        push = push + _from_tops(terrain, tops, point + push, body, True)
    return push


@kernel
def _from_tops(terrain: Terrain, tops: Rows[TopRow], point: Vec, body: Cylinder, fixed: bool) -> Vec:
    push = ZERO
    for index in range(len(tops)):
        top = tops[index]
        if top.base >= point.y + body.height:
            continue
        if top.kind == OVERHANG:
            for level in (body.height, body.step):
                push = push + _from_slope(top, point + push + UP * level, body.radius, -1.0)
            continue
        if top.half_width > 0.0:
            push = push + _from_side(terrain, top, point + push, body, fixed)
        push = push + _from_slope(top, point + push + UP * body.step, body.radius, 1.0)
    return push


@kernel
def _from_side(terrain: Terrain, top: TopRow, point: Vec, body: Cylinder, fixed: bool) -> Vec:
    """Of a rectangle."""
    across, along = Vec(top.across[0], 0.0, top.across[1]), Vec(top.along[0], 0.0, top.along[1])
    x, z = point.x - top.x, point.z - top.z
    a, b = x * across.x + z * across.z, x * along.x + z * along.z
    out: Vec = across * (a - clamp(a, -top.half_width, top.half_width)) + along * (
        b - clamp(b, -top.half_length, top.half_length)
    )
    gap = length(out)
    height = locate(top, point - out)[1]
    if gap >= body.radius or height <= point.y + body.step:
        return ZERO
    if gap == 0.0:  # it was put there, so it leaves by the nearest side
        sideways, lengthways = top.half_width - abs(a), top.half_length - abs(b)
        if sideways < lengthways:
            return across * math.copysign(sideways + body.radius, a)
        return along * math.copysign(lengthways + body.radius, b)
    if fixed and top.kind != RAIL:  # each of a flight of stairs is a step from the last
        foot = point - out * (1.0 - min(NOSING / gap, 1.0))
        if height - spread_heights(terrain, foot + UP * body.step, 0.0)[0] <= body.step:
            return ZERO
    return out * (body.radius / gap - 1.0)


@kernel
def _from_slope(top: TopRow, point: Vec, radius: float, facing: float) -> Vec:
    """From the line along which a steep face is as high as `point`. `facing` is -1 if it faces down."""
    steepness = math.hypot(top.gradient[0], top.gradient[1])
    if steepness < STEEP:
        return ZERO
    inwards = Vec(top.gradient[0], 0.0, top.gradient[1]) * (facing / steepness)
    gap = (point.y - locate(top, point)[1]) * facing / steepness
    if -0.5 * radius < gap < radius and locate(top, point + inwards * gap)[0] <= 0.0:
        return inwards * float(gap - radius)
    return ZERO

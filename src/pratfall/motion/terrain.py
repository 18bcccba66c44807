"""What a foot would stand on: the ground, and the tops of props, triangles and the nearest vehicle.

Points and answers are in the frame of the actor who asks, which is the world's until it rides on something.
"""

import math
from typing import Annotated, NamedTuple

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import inlined, kernel
from pratfall.maths.placements import PlacementRow, inwards, outwards
from pratfall.maths.records import Int8, Row, Rows
from pratfall.maths.rotations import quat, unrotate
from pratfall.maths.vectors import Vec, at_height, dot, flat

LEAST_UP = 0.2  # of a surface's normal, which keeps a deck that has turned over from dividing by nothing
PROBE_SPACING = 0.04  # m: under the thickness of a thin wall
FLOOR, RAIL, OVERHANG = range(3)  # only a FLOOR can be stood on


class TopRow(Row):
    """A rectangle about (x, z). With no half width, the triangle from that corner to 1 along each axis."""

    x: float
    z: float
    across: Annotated[Floats, "f8", 2]  # what a metre along X, and one along Z, adds to that coordinate
    along: Annotated[Floats, "f8", 2]
    half_width: float
    half_length: float
    base: float
    height: float
    gradient: Annotated[Floats, "f8", 2]
    seen: bool
    kind: Int8


TOP = TopRow.dtype


class GridRow(Row):
    ground: float
    corner_x: float
    corner_z: float
    cell: float
    columns: int
    rows: int
    all_seen: bool


GRID = GridRow.dtype


class OutlookRow(Row):
    moved: bool  # whether the actor's frame differs from the world's
    in_world: PlacementRow  # that frame
    on_deck: PlacementRow  # the same, in the nearest vehicle's
    first_top: int  # that vehicle's rows among the tops
    last_top: int
    unwary: bool  # overlooks the props that are not `seen`
    bridged: bool  # a jumper takes a gap to be filled, up to this height
    bridge: float


OUTLOOK = OutlookRow.dtype


class Terrain(NamedTuple):
    grid: GridRow
    starts: Ints  # (cell + 1,) where each cell's tops begin. After the last cell's come the vehicles'.
    tops: Rows[TopRow]
    outlook: OutlookRow


@inlined
def viewed(terrain: Terrain, outlook: OutlookRow) -> Terrain:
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
def clear_run(terrain: Terrain, start: Vec, way: Vec, furthest: float) -> float:
    """How far it is along `way` to something solid, or infinity if that is beyond `furthest`."""
    for probe in range(1, int(furthest / PROBE_SPACING) + 1):
        point = start + way * (probe * PROBE_SPACING)
        if obstacle_height(terrain, point) > point.y:
            return probe * PROBE_SPACING
    return math.inf


@kernel
def spread_heights(terrain: Terrain, point: Vec, radius: float) -> tuple[float, float]:
    """In the world, with no vehicles: `obstacle_height` of what is seen, and its greatest within `radius`."""
    grid, x, z = terrain.grid, point.x - terrain.grid.corner_x, point.z - terrain.grid.corner_z
    under = beside = float(grid.ground)
    first_row, last_row = cells_within(z, radius, grid.cell, grid.rows)
    first_column, last_column = cells_within(x, radius, grid.cell, grid.columns)
    for column in range(first_column, last_column if first_row < last_row else 0):
        starts = terrain.starts[column * grid.rows :]
        for index in range(starts[first_row], starts[last_row]):
            top = terrain.tops[index]
            if top.seen and top.base <= point.y and top.kind != OVERHANG:
                gap, height = locate(top, point)
                under = max(under, height) if gap <= 0.0 and top.kind == FLOOR else under
                beside = max(beside, height) if gap <= radius else beside
    return under, beside


@kernel
def cells_within(middle: float, radius: float, cell: float, count: int) -> tuple[int, int]:
    return max(math.floor((middle - radius) / cell), 0), min(math.floor((middle + radius) / cell) + 1, count)


@kernel
def locate(top: TopRow, point: Vec) -> tuple[float, float]:
    """How far a point is outside a top's plan, which for a triangle is 0 or endless; and the height there."""
    x, z = point.x - top.x, point.z - top.z
    across, along = x * top.across[0] + z * top.across[1], x * top.along[0] + z * top.along[1]
    if top.half_width > 0.0:
        gap = max(abs(across) - top.half_width, abs(along) - top.half_length)
    else:
        gap = 0.0 if min(across, along, 1.0 - across - along) > -1e-9 else math.inf
    return gap, top.height + top.gradient[0] * x + top.gradient[1] * z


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
    best = _of_world(terrain, point, from_inside)
    if terrain.outlook.last_top > 0:
        carried = _of_vehicle(terrain, point, from_inside)
        best = carried if carried.y > best.y else best
    if terrain.outlook.bridged and best.y < terrain.outlook.bridge:
        return Vec(0.0, terrain.outlook.bridge, 0.0)
    return best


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
def _among(tops: Rows[TopRow], point: Vec, best: Vec, from_inside: bool, unwary: bool) -> Vec:
    for index in range(len(tops)):
        top = tops[index]
        gap, height = locate(top, point)
        counts = gap <= 0.0 and top.kind == FLOOR and (top.seen or not unwary)
        if counts and height > best.y and (top.base if from_inside else height) <= point.y:
            best = Vec(top.gradient[0], height, top.gradient[1])
    return best


@kernel
def _brought_in(frame: PlacementRow, point: Vec, there: Vec, plane: Vec) -> Vec:
    """The plane that was found under `there`, as it lies under `point` in the actor's frame."""
    normal = unrotate(quat(frame.rotation), Vec(-plane.x, 1.0, -plane.z))
    gradient, on_plane = flat(normal) / -max(normal.y, LEAST_UP), inwards(frame, at_height(there, plane.y))
    return at_height(gradient, on_plane.y + dot(gradient, point - on_plane))

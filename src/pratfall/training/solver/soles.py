"""Finds where one sole meets the ground, and the tops and sides of boxes and ramps."""

import math
from typing import NamedTuple

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import UP, ZERO, Vec, dot, mix, put_vec, unit, vec
from pratfall.model.recording import TICK
from pratfall.motion.terrain import Terrain, TopRow, cells_within, locate
from pratfall.rigging.rig import RigRow
from pratfall.training.solver.state import APART, LEFT_FOOT, ContactRow

MARGIN = 0.02  # m within which things are about to touch, as in the engine
TREAD_BIAS = 0.01  # m by which a sole on an edge counts as on top, and not against the side
ROCKING = 0.99  # the cosine of the tilt beyond which a sole rides on an edge
LEVEL = 0.004  # m within which points of a sole count as equally low
Edge = tuple[Vec, Vec]  # of a sole, from its heel to its toe
Span = tuple[float, float]  # a part of that, from 0 to 1. It is empty if it ends before it starts.


class Touch(NamedTuple):
    """A plane, and the part of each of a sole's two long edges that faces it."""

    gap: float
    normal: Vec
    offset: float
    spans: tuple[Span, Span]


@kernel
def collide_sole(
    floor: ContactRow,
    wall: ContactRow,
    lane: int,
    origin: Vec,
    side: int,
    rig: RigRow,
    terrain: Terrain,
    pose: Floats,
    velocity: Vec,
) -> None:
    """`pose` is the foot's. The second contact is for whatever else it touches, such as a riser."""
    sole, ankle, rotation, grid = rig.sole, vec(pose), quat(pose[3:]), terrain.grid
    heel = ankle + rotate(rotation, Vec(sole.middle * (1 - 2 * side), -sole.depth, sole.heel))
    across = rotate(rotation, Vec(sole.half_width, 0.0, 0.0))
    toe = heel + rotate(rotation, Vec(0.0, 0.0, sole.edge - sole.heel))
    edges = (heel + across, toe + across), (heel - across, toe - across)
    up = rotate(rotation, UP) * (2.0 * (sole.depth + rig.segments[LEFT_FOOT].middle[1]))
    best = _facing(edges, UP, grid.ground, ((0.0, 1.0), (0.0, 1.0)), velocity)
    other, radius = Touch(math.inf, UP, 0.0, best.spans), sole.edge + sole.depth + 0.1
    first_row, last_row = cells_within(ankle.z - grid.corner_z, radius, grid.cell, grid.rows)
    first_column, last_column = cells_within(ankle.x - grid.corner_x, radius, grid.cell, grid.columns)
    for column in range(first_column, last_column if first_row < last_row and len(terrain.tops) else 0):
        starts = terrain.starts[column * grid.rows :]
        for index in range(starts[first_row], starts[last_row]):
            outside, height = locate(terrain.tops[index], ankle)
            if outside < radius and height > min(heel.y, toe.y) - 0.15:
                touch = _against(terrain.tops[index], edges, up, velocity)
                if touch.gap < other.gap and touch.gap != best.gap:  # a top is in each cell that it covers
                    best, other = (touch, best) if touch.gap < best.gap else (best, touch)
    if other.gap < math.inf and other.normal.y > best.normal.y + 0.5:  # the floor keeps its warm start
        best, other = other, best
    _fill(floor, lane, best, edges, origin, velocity)
    _fill(wall, lane, other, edges, origin, velocity)


@kernel
def _against(top: TopRow, edges: tuple[Edge, Edge], up: Vec, velocity: Vec) -> Touch:
    """The face along whose normal the sole is least deep in it. `up` is from the sole to the foot's top."""
    middle, normal = Vec(top.x, top.height, top.z), unit(Vec(-top.gradient[0], 1.0, -top.gradient[1]))
    whole = (0.0, 1.0), (0.0, 1.0)
    over, under = whole, _behind(edges, whole, normal, dot(normal, middle))
    beside, depth = Touch(math.inf, UP, 0.0, whole), -math.inf
    for face in range(4):
        axis, half = (top.across, top.half_width) if face < 2 else (top.along, top.half_length)
        out = Vec(axis[0], 0.0, axis[1]) * (1.0 - 2.0 * (face % 2))
        over = _behind(edges, over, out, dot(out, middle) + half)
        gap = _least_gap(edges, out, dot(out, middle) + half, under)
        if gap > depth:
            leaning = max(-dot(out, up), 0.0)
            beside, depth = _facing(edges, out, dot(out, middle) + half + leaning, under, velocity), gap
    above = _least_gap(edges, normal, dot(normal, middle), over)
    if above == math.inf or (depth < math.inf and above + TREAD_BIAS < depth <= 0.0):
        return beside
    touch = _facing(edges, normal, dot(normal, middle), over, velocity)
    return (
        _on_edge(touch, edges, unit(up))
        if touch.gap < math.inf and dot(unit(up), normal) < ROCKING
        else touch
    )


@kernel
def _on_edge(touch: Touch, edges: tuple[Edge, Edge], up: Vec) -> Touch:
    """A sole that tips over the edge of a top is pushed along its own normal, and so may slide off."""
    spans, offset = ((1.0, 0.0), (1.0, 0.0)), 0.0
    for corner in range(4):
        (start, end), span = edges[corner // 2], touch.spans[corner // 2]
        along = span[corner % 2]
        place = mix(start, end, along)
        if span[0] <= span[1] and dot(touch.normal, place) - touch.offset < touch.gap + LEVEL:
            if along in (0.0, 1.0):  # a corner of the sole is as low
                return touch
            spans = (spans[0], (along, along)) if corner // 2 else ((along, along), spans[1])
            offset = dot(up, place) - touch.gap * dot(up, touch.normal)
    return Touch(touch.gap, up, offset, spans)


@kernel
def _behind(edges: tuple[Edge, Edge], spans: tuple[Span, Span], out: Vec, offset: float) -> tuple[Span, Span]:
    return _clipped(edges[0], spans[0], out, offset), _clipped(edges[1], spans[1], out, offset)


@kernel
def _clipped(edge: Edge, span: Span, out: Vec, offset: float) -> Span:
    start, end = dot(out, edge[0]) - offset, dot(out, edge[1]) - offset
    if (start > 0.0) == (end > 0.0):
        return (1.0, 0.0) if start > 0.0 else span
    crossing = start / (start - end)
    return (max(span[0], crossing), span[1]) if start > 0.0 else (span[0], min(span[1], crossing))


@kernel
def _least_gap(edges: tuple[Edge, Edge], normal: Vec, offset: float, spans: tuple[Span, Span]) -> float:
    gap = math.inf
    for corner in range(4):
        (start, end), span = edges[corner // 2], spans[corner // 2]
        if span[0] <= span[1]:
            gap = min(gap, dot(normal, mix(start, end, span[corner % 2])) - offset)
    return gap


@kernel
def _facing(
    edges: tuple[Edge, Edge], normal: Vec, offset: float, spans: tuple[Span, Span], velocity: Vec
) -> Touch:
    gap = _least_gap(edges, normal, offset, spans)
    return Touch(gap if gap < margin_for(normal, velocity) else math.inf, normal, offset, spans)


@kernel
def margin_for(normal: Vec, velocity: Vec) -> float:
    """The engine sweeps a fast foot, which comes to the same."""
    return max(MARGIN, -dot(normal, velocity) * TICK)


@kernel
def _fill(
    contact: ContactRow, lane: int, touch: Touch, edges: tuple[Edge, Edge], origin: Vec, velocity: Vec
) -> None:
    put_vec(contact.normal[:, lane], touch.normal)
    for corner in range(4):
        (start, end), span, point = edges[corner // 2], touch.spans[corner // 2], contact.points[corner]
        place = mix(start, end, span[corner % 2])
        gap = dot(touch.normal, place) - touch.offset
        near = touch.gap < math.inf and span[0] <= span[1] and gap < margin_for(touch.normal, velocity)
        point.gap[lane] = gap if near else APART
        put_vec(point.place[:, lane], place - origin if near else ZERO)

"""Finds the contacts: within a body for all lanes at once, and with the scenery for one lane at a time."""

import math

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.lanes import (
    if_positive,
    put_wide,
    put_wide_vec,
    wide,
    wide_clamp,
    wide_length,
    wide_quat,
    wide_vec,
)
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import UP, ZERO, Vec, clamp, dot, length, put_vec, unit, vec
from pratfall.model.humanoid import SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH
from pratfall.motion.terrain import Terrain, TopRow, cells_within, locate
from pratfall.rigging.rig import RigRow, SegmentRow
from pratfall.training.solver.soles import MARGIN, collide_sole, margin_for
from pratfall.training.solver.state import APART, CORNERS, FIRST_FLOOR, BodyRow, ContactRow, GroupRow

PROBES = 9, 7  # the shape of the room that it needs: rows of a place, a normal and a gap
ALONG = (-1.0, 1.0, 0.0, -0.5, 0.5)  # where a capsule is probed. On level ground its ends are enough.
STEEPEST_FLOOR = 0.6  # the cosine of a normal with the vertical, under which a face is a wall
SAME_FACE = 0.9  # the cosine between two normals, above which they are of one face
ON_ITS_SOLE = 0.5  # the cosine of a foot's tilt


@kernel
def collide_capsules(contact: ContactRow, first: BodyRow, second: BodyRow, heeded: float) -> None:
    above, below = wide_quat(first.rotation), wide_quat(second.rotation)
    start = wide_vec(first.position) + rotate(above, wide_vec(first.start))
    apart = wide_vec(second.position) + rotate(below, wide_vec(second.start)) - start
    one, other = rotate(above, wide_vec(first.stretch)), rotate(below, wide_vec(second.stretch))
    own, theirs, shared = dot(one, one) + 1e-9, dot(other, other) + 1e-9, dot(one, other)
    along = (dot(apart, one) * theirs - dot(apart, other) * shared) / (own * theirs - shared * shared + 1e-9)
    across = wide_clamp((wide_clamp(along, 0.0, 1.0) * shared - dot(apart, other)) / theirs, 0.0, 1.0)
    along = wide_clamp((across * shared + dot(apart, one)) / own, 0.0, 1.0)
    between = apart + other * across - one * along
    normal, gap = between / wide_length(between), wide_length(between) - wide(first.radius)
    gap -= wide(second.radius)
    put_wide_vec(contact.normal, normal)
    put_wide(contact.points[0].gap, if_positive((MARGIN - gap) * heeded, gap, APART))
    put_wide_vec(contact.points[0].place, start + one * along + normal * (wide(first.radius) + gap * 0.5))


@kernel
def collide_scenery(
    group: GroupRow,
    lane: int,
    rig: RigRow,
    terrain: Terrain,
    poses: Floats,
    velocities: Floats,
    upright: bool,
    probes: Floats,
) -> None:
    """Of a body that is `upright`, only the soles and the shins can touch it."""
    for index in range(THIGH + 1 if upright else 0, SEGMENT_COUNT):
        pose, velocity = poses[index], vec(velocities[index])
        side, part = divmod(index - THIGH, SEGMENTS_A_LIMB)
        floor, wall = group.contacts[FIRST_FLOOR + index], group.contacts[FIRST_FLOOR + SEGMENT_COUNT + index]
        origin = vec(group.origin[:, lane])
        if side >= 0 and part == 2 and (upright or rotate(quat(pose[3:]), UP).y > ON_ITS_SOLE):
            collide_sole(floor, wall, lane, origin, side, rig, terrain, pose, velocity)
        elif not upright or (part == 1 and len(terrain.tops)):
            count = _probe(rig.segments[index], terrain, pose, velocity, probes)
            _fill(floor, lane, origin, probes[:count], True)
            _fill(wall, lane, origin, probes[:count], False)


@kernel
def wall_gap(group: GroupRow, lane: int, part: int) -> float:
    """From a part to the nearest steep face of the scenery, such as a riser, after a tick."""
    gap = APART
    for index in (FIRST_FLOOR + part, FIRST_FLOOR + SEGMENT_COUNT + part):
        contact = group.contacts[index]
        for corner in range(CORNERS * (contact.normal[1, lane] < STEEPEST_FLOOR)):
            gap = min(gap, contact.points[corner].gap[lane])
    return gap


@kernel
def _probe(segment: SegmentRow, terrain: Terrain, pose: Floats, velocity: Vec, probes: Floats) -> int:
    """Tries balls along a capsule, or a box's corners and its core. Returns how many are about to touch."""
    rotation, axes, count, uneven = quat(pose[3:]), segment.half_axes, 0, len(terrain.tops) > 0
    middle, is_box = vec(pose) + rotate(rotation, vec(segment.middle)), segment.radius == 0.0
    x, y, z = rotate(rotation, vec(axes[0])), rotate(rotation, vec(axes[1])), rotate(rotation, vec(axes[2]))
    for index in range(8 + uneven if is_box else 2 + 3 * uneven):
        if not is_box:
            centre, radius = middle + x * ALONG[index], float(segment.radius)
        elif index < 8:
            centre = middle + x * ALONG[index % 2] + y * ALONG[index // 2 % 2] + z * ALONG[index // 4]
            radius = 0.0
        else:
            centre, radius = middle, min(length(x), length(y), length(z))
        distance, normal = _nearest_face(terrain, centre, radius + 2.0 * MARGIN)
        if distance - radius < margin_for(normal, velocity):
            put_vec(probes[count], centre - normal * radius)
            put_vec(probes[count, 3:], normal)
            probes[count, 6], count = distance - radius, count + 1
    return count


@kernel
def _nearest_face(terrain: Terrain, point: Vec, reach: float) -> tuple[float, Vec]:
    """The distance, which is negative inside, and the normal."""
    grid, best = terrain.grid, (point.y - terrain.grid.ground, UP)
    if not len(terrain.tops):
        return best
    first_row, last_row = cells_within(point.z - grid.corner_z, reach, grid.cell, grid.rows)
    first_column, last_column = cells_within(point.x - grid.corner_x, reach, grid.cell, grid.columns)
    for column in range(first_column, last_column if first_row < last_row else 0):
        starts = terrain.starts[column * grid.rows :]
        for index in range(starts[first_row], starts[last_row]):
            outside, height = locate(terrain.tops[index], point)
            if outside < reach and point.y - height < best[0] + reach:
                found = _from_prop(terrain.tops[index], point, point.y - height)
                best = found if found[0] < best[0] else best
    return best


@kernel
def _from_prop(top: TopRow, point: Vec, above: float) -> tuple[float, Vec]:
    across, along = Vec(top.across[0], 0.0, top.across[1]), Vec(top.along[0], 0.0, top.along[1])
    u, v = dot(point - Vec(top.x, 0.0, top.z), across), dot(point - Vec(top.x, 0.0, top.z), along)
    out = across * (u - clamp(u, -top.half_width, top.half_width))
    out = out + along * (v - clamp(v, -top.half_length, top.half_length))
    if length(out) > 0.0:
        out = out + UP * max(above, 0.0)
        return length(out), unit(out)
    normal, beside = unit(Vec(-top.gradient[0], 1.0, -top.gradient[1])), abs(v) - top.half_length
    if beside > above and normal.y == 1.0:
        return beside, along * math.copysign(1.0, v)
    return above * normal.y, normal


@kernel
def _fill(contact: ContactRow, lane: int, origin: Vec, probes: Floats, floor: bool) -> None:
    """With the deepest of the probes on a floor, or of the others, and those that are on the same face."""
    deepest, used = -1, 0
    for index in range(len(probes)):
        if (probes[index, 4] > STEEPEST_FLOOR) == floor and (
            deepest < 0 or probes[index, 6] < probes[deepest, 6]
        ):
            deepest = index
    if deepest >= 0:
        normal = vec(probes[deepest, 3:])
        put_vec(contact.normal[:, lane], normal)
        for index in range(len(probes)):
            deeper = 0
            for other in range(len(probes)):
                deeper += (
                    probes[other, 6] < probes[index, 6] and dot(vec(probes[other, 3:]), normal) > SAME_FACE
                )
            own = (probes[index, 4] > STEEPEST_FLOOR) == floor and dot(
                vec(probes[index, 3:]), normal
            ) > SAME_FACE
            if own and max(used, deeper) < CORNERS:
                contact.points[used].gap[lane] = probes[index, 6]
                put_vec(contact.points[used].place[:, lane], vec(probes[index]) - origin)
                used += 1
    for index in range(used, CORNERS):
        if contact.points[index].gap[lane] != APART:
            contact.points[index].gap[lane] = APART
            put_vec(contact.points[index].place[:, lane], ZERO)

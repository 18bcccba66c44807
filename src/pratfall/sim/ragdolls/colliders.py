"""A humanoid's colliders in its pose, whether or not it has a ragdoll now."""

import math

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.convex import SOLID, SolidRow, cast_at, gap_to
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.placements import put_placement
from pratfall.maths.rotations import arc, quat, rotate, unrotate
from pratfall.maths.vectors import LEFT, Vec, length, unit, vec
from pratfall.model.humanoid import SEGMENT_COUNT
from pratfall.rigging.rig import RigRow
from pratfall.sim.core.poses import place_bodies
from pratfall.sim.core.state import ActorRow

BODY_REACH = 1.5  # m from the hips on the reference body, within which all of it lies


@allocating
def point_struck(actor: ActorRow, segment: int, way: Vec) -> Vec:
    """Where something going this way, at the middle of a body, meets its skin. With no way, its front."""
    bodies, solids = np.empty((SEGMENT_COUNT, 7)), np.zeros(1, SOLID)
    place_bodies(actor.shown, actor.rig, bodies)
    put_collider(actor.rig, bodies, segment, solids[0])
    way = unit(way) if length(way) > 0.0 else rotate(quat(bodies[segment, 3:]), Vec(0.0, 0.0, -1.0))
    start: Vec = vec(solids[0].middle.origin) - way * (BODY_REACH * actor.rig.size)
    return start + way * cast_at(solids[0], start, way, math.inf, 0.0)


@allocating
def onto_body(actor: ActorRow, segment: int, point: Vec) -> Vec:
    """The nearest point of a body to `point`, in that body's frame."""
    bodies, solids = np.empty((SEGMENT_COUNT, 7)), np.zeros(1, SOLID)
    place_bodies(actor.shown, actor.rig, bodies)
    put_collider(actor.rig, bodies, segment, solids[0])
    gap, normal = gap_to(solids[0], point)
    return unrotate(quat(bodies[segment, 3:]), point - normal * max(gap, 0.0) - vec(bodies[segment]))


@kernel
def put_collider(rig: RigRow, bodies: Floats, index: int, solid: SolidRow) -> None:
    segment, rotation = rig.segments[index], quat(bodies[index, 3:])
    middle = vec(bodies[index]) + rotate(rotation, vec(segment.middle))
    put_placement(solid.middle, middle, rotation * arc(LEFT, vec(segment.half_axes[0])))
    solid.radius = segment.radius
    for axis in range(3):
        solid.half_size[axis] = length(vec(segment.half_axes[axis]))

"""The blows that the last step dealt."""

from collections.abc import Iterator
from typing import NamedTuple

from pratfall.maths.vectors import Vec
from pratfall.physics.binding import GROUND, PARTS, Handle, lib

LEAST_SPEED = 0.5  # m/s at which two shapes must close to count


class Collision(NamedTuple):
    """As one of its two sides has it."""

    tag: int  # of the owner
    part: int  # which of a ragdoll's bodies
    other: int
    point: Vec
    normal: Vec  # into this side
    speed: float  # m/s at which they closed
    impulse: float  # N·s along the normal, in this tick


def collisions(world: Handle, with_ground: bool) -> Iterator[Collision]:
    """Both sides of each collision between different owners."""
    events = lib.b3World_GetContactEvents(world)
    for index in range(events.hitCount):
        event = events.hitEvents[index]
        (first, first_part), (second, second_part) = (
            divmod(event.userMaterialIdA, PARTS),
            divmod(event.userMaterialIdB, PARTS),
        )
        if first != second and (with_ground or GROUND not in (first, second)):
            point, normal = (Vec(each.x, each.y, each.z) for each in (event.point, event.normal))
            blow = event.approachSpeed, _impulse(event.contactId)
            yield Collision(first, first_part, second, point, -normal, *blow)
            yield Collision(second, second_part, first, point, normal, *blow)


def _impulse(contact: Handle) -> float:
    if not lib.b3Contact_IsValid(contact):
        return 0.0
    data = lib.b3Contact_GetData(contact)
    manifolds = (data.manifolds[index] for index in range(data.manifoldCount))
    # The total counts each substep twice: once as it solves, and once as it relaxes.
    return float(sum(m.points[k].totalNormalImpulse for m in manifolds for k in range(m.pointCount)) / 2)

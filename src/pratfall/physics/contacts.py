"""The forces that bear on a ragdoll, for those who measure them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pratfall.maths.vectors import ZERO, Vec, length, mix
from pratfall.model.recording import TICK
from pratfall.physics.binding import Handle, ffi, lib, owner_of

MOST_CONTACTS = 64  # of one body


class Contact(NamedTuple):
    part: int  # which of the ragdoll's bodies
    other: int  # the tag of what it touches
    point: Vec  # the centre of pressure
    force: Vec  # N, on that part


def contacts(bodies: list[Handle], tag: int, substeps: int) -> Iterator[Contact]:
    """The last step's share of the mean over the tick. Those between the ragdoll's own parts are left out."""
    found = ffi.new("b3ContactData[]", MOST_CONTACTS)
    for part, body in enumerate(bodies):
        for index in range(lib.b3Body_GetContactData(body, found, MOST_CONTACTS)):
            data = found[index]
            first, second = owner_of(data.shapeIdA), owner_of(data.shapeIdB)
            for manifold in range(data.manifoldCount * (first != second)):
                arm, force = _pressure(data.manifolds[manifold], first == tag, substeps)
                if force != ZERO:
                    centre = _vec(lib.b3Body_GetWorldCenterOfMass(body))
                    yield Contact(part, second if first == tag else first, centre + arm, force)


def summed(shares: Iterable[Contact]) -> Iterator[Contact]:
    """One for each part and what it touches, from the shares of several steps."""
    sums: dict[tuple[int, int], Contact] = {}
    for share in shares:
        before = sums.get((share.part, share.other), share._replace(force=ZERO))
        point = mix(
            before.point, share.point, length(share.force) / (length(before.force) + length(share.force))
        )
        sums[share.part, share.other] = share._replace(point=point, force=before.force + share.force)
    return iter(sums.values())


def _pressure(manifold: Handle, on_first: bool, substeps: int) -> tuple[Vec, Vec]:
    """Where it bears, from the centre of mass, and its force. The engine sums only the normal part."""
    arm, total = ZERO, 0.0
    for index in range(manifold.pointCount):
        point = manifold.points[index]
        if impulse := point.totalNormalImpulse / 2:  # which counts each substep twice
            arm, total = arm + _vec(point.anchorA if on_first else point.anchorB) * impulse, total + impulse
    if not total:
        return ZERO, ZERO
    push = _vec(manifold.normal) * total + _vec(manifold.frictionImpulse) * substeps
    return arm * (1 / total), push * ((-1 if on_first else 1) / TICK)


def _vec(native: Handle) -> Vec:
    return Vec(native.x, native.y, native.z)

"""The forces that bear on a ragdoll, for those who measure them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pratfall.maths.vectors import ZERO, Vec, dot, length, mix
from pratfall.model.recording import TICK
from pratfall.physics.binding import Handle, ffi, lib, owner_of

MOST_CONTACTS = 64  # of one body
LEAST_DOUBT = 0.05  # of a contact's normal force


class Contact(NamedTuple):
    part: int  # which of the ragdoll's bodies
    other: int  # the tag of what it touches
    point: Vec  # the centre of pressure
    force: Vec  # N, on that part
    normal: Vec
    doubt: float  # N: how poor a sample of the step its last substep is


def contacts(bodies: list[Handle], tag: int, substeps: int) -> Iterator[Contact]:
    """The last step's share of the mean over the tick. Those between the ragdoll's own parts are left out."""
    found = ffi.new("b3ContactData[]", MOST_CONTACTS)
    for part, body in enumerate(bodies):
        for index in range(lib.b3Body_GetContactData(body, found, MOST_CONTACTS)):
            data = found[index]
            first, second = owner_of(data.shapeIdA), owner_of(data.shapeIdB)
            for each in range(data.manifoldCount * (first != second)):
                arm, force, doubt = _pressure(manifold := data.manifolds[each], first == tag, substeps)
                if force != ZERO:
                    point = _vec(lib.b3Body_GetWorldCenterOfMass(body)) + arm
                    other = second if first == tag else first
                    yield Contact(part, other, point, force, _vec(manifold.normal), doubt)


def summed(shares: Iterable[Contact]) -> Iterator[Contact]:
    """One for each part and what it touches, from the shares of several steps."""
    sums: dict[tuple[int, int], Contact] = {}
    for share in shares:
        before = sums.get((share.part, share.other), share._replace(force=ZERO, doubt=0.0))
        point = mix(
            before.point, share.point, length(share.force) / (length(before.force) + length(share.force))
        )
        sums[share.part, share.other] = share._replace(
            point=point, force=before.force + share.force, doubt=before.doubt + share.doubt
        )
    return iter(sums.values())


def with_mean_friction(sampled: list[Contact], borne: Vec) -> Iterator[Contact]:
    """`borne` is the mean force of them all, from the body's change of momentum.

    The engine keeps only the last substep's friction, which misses most of a walker's push-off. So the
    unsteady contacts share what is missing, along their surfaces. Normal forces stay the engine's own.
    """
    missing, doubt = borne, sum(each.doubt for each in sampled)
    for each in sampled:
        missing = missing - each.force
    for each in sampled:
        along = missing - each.normal * dot(missing, each.normal)
        yield each._replace(force=each.force + along * (each.doubt / doubt))


def _pressure(manifold: Handle, on_first: bool, substeps: int) -> tuple[Vec, Vec, float]:
    """Where it bears, from the centre of mass, its force, and its doubt."""
    arm, total, last = ZERO, 0.0, 0.0
    for index in range(manifold.pointCount):
        point = manifold.points[index]
        if impulse := point.totalNormalImpulse / 2:  # which counts each substep twice
            arm = arm + _vec(point.anchorA if on_first else point.anchorB) * impulse
            total, last = total + impulse, last + point.normalImpulse
    if not total:
        return ZERO, ZERO, 0.0
    push = _vec(manifold.normal) * total + _vec(manifold.frictionImpulse) * substeps
    doubt = abs(last * substeps - total) + LEAST_DOUBT * abs(total)
    return arm * (1 / total), push * ((-1 if on_first else 1) / TICK), doubt / TICK


def _vec(native: Handle) -> Vec:
    return Vec(native.x, native.y, native.z)

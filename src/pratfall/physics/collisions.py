"""The blows that the last tick dealt."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pratfall.maths.vectors import ZERO, Vec
from pratfall.physics.binding import PARTS, Handle, ffi, lib

LEAST_SPEED = 0.5  # m/s at which two shapes must close to count


class Collision(NamedTuple):
    """As one of its two sides has it."""

    tag: int  # of the owner
    part: int  # which of a ragdoll's bodies
    other: int
    point: Vec
    normal: Vec  # into this side
    speed: float  # m/s at which they closed
    impulse: float  # N·s along the normal, in their first tick of contact


@dataclass(slots=True)
class _Impact:
    contact: Handle = None
    point: Vec = ZERO
    normal: Vec = ZERO  # from the first shape to the second
    speed: float = 0.0
    impulse: float = 0.0
    ticks: float = 0.0  # since they met


class Collisions:
    """One for each pair of parts that meet. It is reported once a whole tick has passed since they met."""

    def __init__(self) -> None:
        self._impacts: dict[tuple[int, int], _Impact] = {}  # by the two shapes' labels

    def begin_tick(self) -> None:
        self._impacts = {labels: each for labels, each in self._impacts.items() if each.ticks < 1}

    def gather(self, world: Handle, ticks: float) -> None:
        """After each of the engine's steps, which was this share of a tick."""
        events = lib.b3World_GetContactEvents(world)
        for index in range(events.hitCount):
            event = events.hitEvents[index]
            labels = event.userMaterialIdA, event.userMaterialIdB
            if labels[0] // PARTS != labels[1] // PARTS:
                impact = self._impacts.setdefault(labels, _Impact())
                if event.approachSpeed > impact.speed:
                    impact.contact, impact.speed = _copy(event.contactId), event.approachSpeed
                    impact.point, impact.normal = (Vec(v.x, v.y, v.z) for v in (event.point, event.normal))
        for impact in self._impacts.values():
            impact.impulse, impact.ticks = impact.impulse + _impulse(impact.contact), impact.ticks + ticks

    def __iter__(self) -> Iterator[Collision]:
        """Both sides of each collision between different owners."""
        for labels, impact in self._impacts.items():
            if impact.ticks >= 1:
                (first, first_part), (second, second_part) = (divmod(label, PARTS) for label in labels)
                blow = impact.speed, impact.impulse
                yield Collision(first, first_part, second, impact.point, -impact.normal, *blow)
                yield Collision(second, second_part, first, impact.point, impact.normal, *blow)


def _copy(contact: Handle) -> Handle:
    """The events' memory is used again by the next step."""
    return ffi.new("b3ContactId*", contact)[0]


def _impulse(contact: Handle) -> float:
    if not lib.b3Contact_IsValid(contact):
        return 0.0
    data = lib.b3Contact_GetData(contact)
    manifolds = (data.manifolds[index] for index in range(data.manifoldCount))
    # The total counts each substep twice: once as it solves, and once as it relaxes.
    return float(sum(m.points[k].totalNormalImpulse for m in manifolds for k in range(m.pointCount)) / 2)

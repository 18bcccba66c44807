"""Asks the engine whose shapes are in a volume."""

from collections.abc import Callable

from pratfall.maths.arrays import Floats
from pratfall.physics.binding import EVERYTHING, Handle, ffi, lib, owner_of, plain


@ffi.callback("bool(b3ShapeId, void *)")  # type: ignore[untyped-decorator]
def _report(shape: Handle, context: Handle) -> bool:
    return bool(ffi.from_handle(context)(shape))


def overlaps(world: Handle, points: Floats, radius: float, categories: int) -> bool:
    """Whether a shape of these categories is within `radius` of the convex hull of up to 64 `points`."""
    found: list[Handle] = []
    _query(world, points, radius, categories, found.append)  # which returns None, and so ends the search
    return bool(found)


def owners_overlapping(world: Handle, points: Floats, radius: float, categories: int) -> set[int]:
    """The tags of all such shapes."""
    found = set[int]()

    def note(shape: Handle) -> bool:
        found.add(owner_of(shape))
        return True

    _query(world, points, radius, categories, note)
    return found


def _query(
    world: Handle, points: Floats, radius: float, categories: int, note: Callable[[Handle], bool | None]
) -> None:
    # From the first point, which keeps the float32 corners small.
    corners, query = ffi.new("b3Vec3[]", plain(points - points[0])), lib.b3DefaultQueryFilter()
    query.categoryBits, query.maskBits = EVERYTHING, categories
    volume = ffi.new("b3ShapeProxy*", (corners, len(points), radius))
    context = ffi.new_handle(note)
    lib.b3World_OverlapShape(world, plain(points[0]), volume, query, _report, context)

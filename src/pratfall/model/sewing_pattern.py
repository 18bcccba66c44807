"""A sewing pattern: flat panels placed round a body, and the edges that are stitched together."""

from dataclasses import dataclass

from pratfall.maths.arrays import Floats


@dataclass(frozen=True, eq=False)
class Edge:
    points: Floats  # (point, 2) m, close enough to show its curve
    label: str = ""  # a collar goes along a "neck". A "hem" is held while it is sewn, and a "grip" for good


@dataclass(frozen=True, eq=False)
class Panel:
    name: str  # panels of one name lie side by side on the cloth
    edges: tuple[Edge, ...]  # end to end, in a loop
    rotation: Floats  # (3, 3), from its plane, in which z is 0
    translation: Floats  # m


@dataclass(frozen=True)
class Stitch:
    first: tuple[int, int]  # a panel, and one of its edges
    second: tuple[int, int]
    opposed: bool | None = None  # whether one's start meets the other's end; None: whichever is nearer
    gap: float = 0.0  # m: over 0, the edges are only kept about so far apart, like an open front
    shows: bool = True  # as a seam


@dataclass(frozen=True, eq=False)
class SewingPattern:
    panels: tuple[Panel, ...]
    stitches: tuple[Stitch, ...]

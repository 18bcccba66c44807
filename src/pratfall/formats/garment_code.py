"""Reads a sewing pattern in GarmentCode's JSON (Korosteleva and Sorkine-Hornung, 2023)."""

import math
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from scipy.spatial.transform import Rotation

from pratfall.errors import PratfallError, unknown_name
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Floats
from pratfall.maths.curves import bezier
from pratfall.model.sewing_pattern import Edge, Panel, SewingPattern, Stitch
from pratfall.storage import PathLike, read_text

MOST_PANELS = 200
MOST_EDGES = 500  # of a panel
FURTHEST = 5.0  # m from the origin
MOST_CLOTH = 40.0  # m²: a ball gown has under half of this
ARC_POINTS = 33

Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
Two = tuple[Number, Number]
Three = tuple[Number, Number, Number]


class _Curve(Struct):
    type: Literal["quadratic", "cubic", "circle"]
    params: list[list[Number] | float | bool]


class _Edge(Struct):
    endpoints: tuple[int, int]
    curvature: _Curve | list[Number] | None = None  # older files give one control point


class _Panel(Struct):
    vertices: list[Two]
    edges: Annotated[list[_Edge], Meta(min_length=2, max_length=MOST_EDGES)]
    translation: Three = (0, 0, 0)
    rotation: Three = (0, 0, 0)  # degrees about X, then Y, then Z


class _Side(Struct):
    panel: str
    edge: int


class _Pattern(Struct):
    panels: Annotated[dict[str, _Panel], Meta(min_length=1, max_length=MOST_PANELS)]
    stitches: list[list[_Side | str]] = []


class _Properties(Struct):
    units_in_meter: Annotated[float, Meta(gt=0)] = 100
    curvature_coords: Literal["relative", "absolute"] = "relative"
    normalized_edge_loops: bool = False


class _File(Struct):
    pattern: _Pattern
    properties: _Properties = msgspec.field(default_factory=_Properties)


def read_pattern(path: PathLike) -> SewingPattern:
    text = read_text(path)
    with blaming(str(path)):
        try:
            file = msgspec.json.decode(text, type=_File)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise PratfallError(f"not a GarmentCode pattern: {error}") from None
        panels = []
        for name, stored in file.pattern.panels.items():
            with blaming(f"panel {name!r}"):
                panels.append(_panel(name, stored, file.properties))
        if (area := sum(map(_area, panels))) > MOST_CLOTH:
            raise PratfallError(f"it has {area:.0f} m² of cloth, and the most is {MOST_CLOTH:g}")
        stitches = []
        for index, entry in enumerate(file.pattern.stitches):
            with blaming(f"stitches[{index}]"):
                stitches.append(_stitch(entry, file))
        return SewingPattern(tuple(panels), tuple(stitches))


def _panel(name: str, stored: _Panel, properties: _Properties) -> Panel:
    edges, unit = [], 1 / properties.units_in_meter
    for index, edge in enumerate(stored.edges):
        if not all(0 <= end < len(stored.vertices) for end in edge.endpoints):
            raise PratfallError(f"edge {index} joins {edge.endpoints}, of {len(stored.vertices)} vertices")
        if edge.endpoints[0] != stored.edges[index - 1].endpoints[1]:
            raise PratfallError(f"edge {index} does not start where the one before it ends")
        start, end = (complex(*stored.vertices[each]) for each in edge.endpoints)
        with blaming(f"edge {index}"):
            points = _curve(start, end, edge.curvature, properties.curvature_coords == "relative") * unit
        edges.append(Edge(points))
    translation = np.multiply(stored.translation, unit)
    if max(np.abs(each).max() for each in (translation, *(edge.points for edge in edges))) > FURTHEST:
        raise PratfallError(f"it reaches over {FURTHEST:g} m: check properties.units_in_meter")
    return Panel(
        name, tuple(edges), Rotation.from_euler("xyz", stored.rotation, True).as_matrix(), translation
    )


def _area(panel: Panel) -> float:
    x, y = np.concatenate([edge.points for edge in panel.edges]).T
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2


def _curve(start: complex, end: complex, curve: _Curve | list[Number] | None, relative: bool) -> Floats:
    if start == end:
        raise PratfallError("its ends are at one place")
    if not isinstance(curve, _Curve):
        curve = _Curve("quadratic", [curve]) if curve else _Curve("quadratic", [])
    elif curve.type == "circle":
        return _arc(start, end, curve)
    controls = [complex(*point) for point in curve.params if isinstance(point, list) and len(point) == 2]
    if len(controls) != len(curve.params) or len(controls) > 2:
        raise PratfallError(f"a {curve.type} curve takes one or two points, not {curve.params}")
    points = np.array(
        [start, *(start + each * (end - start) if relative else each for each in controls), end]
    )
    return bezier(np.column_stack([points.real, points.imag]))


def _arc(start: complex, end: complex, curve: _Curve) -> Floats:
    numbers = [value for value in curve.params if not isinstance(value, list)]
    if len(numbers) != 3:
        raise PratfallError(f"a circle takes a radius and two flags, not {curve.params}")
    (radius, large, anticlockwise), chord = numbers, end - start
    sweep = 2 * math.asin(abs(chord) / max(2 * min(radius, 1e9), abs(chord)))
    sweep = (math.tau - sweep if large else sweep) * (1 if anticlockwise else -1)
    turns = np.exp(1j * sweep * np.linspace(0, 1, ARC_POINTS)) - 1
    points = start + chord * turns / turns[-1]
    return np.column_stack([points.real, points.imag])


def _stitch(entry: list[_Side | str], file: _File) -> Stitch:
    panels, sides = file.pattern.panels, [side for side in entry if isinstance(side, _Side)]
    if len(sides) != 2:
        raise PratfallError(f"a stitch joins two edges, not {len(sides)}")
    for side in sides:
        if side.panel not in panels:
            raise PratfallError(unknown_name("panel", side.panel, panels))
        if not 0 <= side.edge < len(panels[side.panel].edges):
            raise PratfallError(f"{side.panel!r} has no edge {side.edge}")
    first, second = ((list(panels).index(side.panel), side.edge) for side in sides)
    return Stitch(
        first, second, "right_wrong" not in entry if file.properties.normalized_edge_loops else None
    )

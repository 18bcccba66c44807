"""Makes the demo's doll, as loose parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from pratfall.assets.tables import table
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.mesh import Mesh
from pratfall.model.model_transforms import affine, moved_mesh
from pratfall.model.solids import plain_material
from pratfall.model.stage import Node, Stage

WOOD, DARK_WOOD = plain_material("wood", (0.87, 0.7, 0.49)), plain_material("dark wood", (0.5, 0.3, 0.18))
FINGER = 0.0075  # m of radius
FINGER_BALL = 0.006  # m of radius
CAP = 0.05  # share of a shape's length that rounds an end


def sample_doll(sides: int = 16) -> Stage:
    shapes = {name: sample_part(name, row, sides) for name, row in sample_rows()}
    return Stage(tuple(Node(name, shape=place) for place, name in enumerate(shapes)), tuple(shapes.values()))


def sample_rows() -> Iterator[tuple[str, dict[str, Any]]]:
    rows = dict(table("doll", "sample"))
    fingers = rows.pop("fingers")
    yield from rows.items()
    for finger, row in fingers.items():
        joints = np.linspace(row["from"], row["to"], 4).tolist()
        yield finger + "Knot", {"ball": [*joints[0], 1.15 * FINGER]}
        for place, length in enumerate(("Root", "Mid", "Tip")):
            ends = {
                "from": joints[place],
                "to": joints[place + 1],
                "radii": [FINGER * (1 - 0.06 * place)] * 2,
            }
            yield finger + length, {"ball": [*joints[place], FINGER_BALL], **ends}


def sample_part(name: str, row: dict[str, Any], sides: int) -> tuple[Mesh, ...]:
    meshes, heights = [], np.linspace(0, np.pi, sides // 2 + 1)
    if "radii" in row:
        shares = (1 - np.cos(np.linspace(0, np.pi, sides + 1))) / 2
        rounding = np.sqrt(1 - (1 - (np.minimum(shares, 1 - shares) / CAP).clip(0, 1)) ** 2)
        radii = PchipInterpolator(np.linspace(0, 1, len(row["radii"])), row["radii"])(shares) * rounding
        meshes.append(_turned(name, row["from"], row["to"], shares, radii, row.get("depth", 1), sides))
    if "ball" in row:
        *centre, radius = row["ball"]
        ends = np.add(centre, [(0, -radius, 0), (0, radius, 0)]).tolist()
        ball = _turned(name, ends[0], ends[1], (1 - np.cos(heights)) / 2, radius * np.sin(heights), 1, sides)
        meshes.append(replace(ball, material=DARK_WOOD))
    is_sided, mirror = (row.get("from") or row["ball"])[0] > 0, np.diag([-1.0, 1, 1, 1])
    return (*meshes, *(moved_mesh(mesh, mirror) for mesh in meshes if is_sided))


def _turned(
    name: str,
    start: Sequence[float],
    end: Sequence[float],
    shares: Floats,
    radii: Floats,
    depth: float,
    sides: int,
) -> Mesh:
    way, turns = np.subtract(end, start), np.arange(sides) * 2 * np.pi / sides
    heights = shares * np.linalg.norm(way)
    rings = np.stack([np.sin(turns), 0 * turns, np.cos(turns)], -1)
    points = radii[:, None, None] * rings + heights[:, None, None] * (0, 1, 0)
    normals = np.gradient(heights)[:, None, None] * rings - np.gradient(radii)[:, None, None] * (0, 1, 0)
    here = np.arange(sides * (len(radii) - 1)).reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    lower, upper = (
        np.stack([here, beside, beside + sides], -1)[1:],
        np.stack([here, beside + sides, here + sides], -1)[:-1],
    )
    mesh = Mesh(
        name,
        points.reshape(-1, 3),
        np.concatenate([lower, upper]).reshape(-1, 3),
        normals.reshape(-1, 3),
        material=WOOD,
    )
    # Turned from down, where it runs down, so that its depth stays along Z.
    up = np.copysign(1, way[1])
    frame = quaternions.to_matrix(quaternions.between((0, up, 0), way)) * (up, up, depth)
    return moved_mesh(mesh, affine(frame, np.array(start)))

"""Hats, lofted in rings round the head, and a mask over the face."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from pratfall.body.skull import CENTRE, reach
from pratfall.maths.arrays import Floats
from pratfall.maths.curves import through
from pratfall.maths.quaternions import normalised
from pratfall.tailoring.pieces import Part, Piece, facing, sheet

COLUMNS = 41
BROW = np.array([0, 1.655, 0.033])  # the middle of the head, where a hat sits
HALF_WIDTH, HALF_LENGTH = 0.077, 0.103  # m there


def _ring(degrees: Floats, height: float, scale: float, tilt: float) -> Floats:
    """Lower at the back by `tilt` for each metre."""
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    plump = scale * (1 + 0.03 * (2 * sine * cosine) ** 2)
    x, z = HALF_WIDTH * sine * plump, HALF_LENGTH * cosine * plump
    return np.stack([x, height + tilt * z, BROW[2] + z], -1)


def rings(part: Part, _: Sequence[Piece]) -> list[Piece]:
    """Through `rings`, from the top down: each a height, a size as a share of the head's, and a tilt."""
    degrees, knots = np.linspace(-180, 180, COLUMNS), part["rings"]
    grid = np.array([_ring(degrees, *row) for row in through(knots, 3 * len(knots) - 2)])
    piece = sheet(part["name"], grid, part.get("flat"))
    return [facing(piece, piece.positions - BROW)]


def visor(part: Part, _: Sequence[Piece]) -> list[Piece]:
    """It stands out by `length` from a `ring`, over `span` degrees each way, at a slope of `droop`."""
    across = np.linspace(-1, 1, 21)
    root = _ring(across * part["span"], *part["ring"])
    out = part["length"] * (1 - np.abs(across) ** 2.6) ** 0.75
    rows = []
    for share, lift in (
        (-0.05, 1),
        (0.3, 1),
        (0.65, 1),
        (0.97, 1),
        (1, 0),
        (0.97, -1),
        (0.5, -1),
        (-0.05, -1),
    ):
        drop = out * share * (part["droop"] + part["curl"] * across**2)
        rows.append(root + np.stack([0.08 * across * out * share, 0.002 * lift - drop, out * share], -1))
    piece = replace(
        sheet(part["name"], np.array(rows)), shading=np.repeat([1, 1, 1, 1, 0.8, 0.6, 0.6, 0.6], 21)
    )
    return [facing(piece, np.repeat([(0, 1, 0), (0, -1, 0)], 4 * 21, axis=0))]


def mask(part: Part, _: Sequence[Piece]) -> list[Piece]:
    """Over the face, between a `top` and a `bottom` line of points that run from the middle out."""
    halves = [through(part[name], 11) for name in ("top", "bottom")]
    lines = [np.concatenate([half[:0:-1] * (-1, 1, 1), half]) - CENTRE for half in halves]
    directions = normalised(np.linspace(lines[0], lines[1], 13))
    radii = ndimage.gaussian_filter(reach(directions, face=True), 0.7, mode="nearest") + part["ease"]
    piece = sheet(part["name"], CENTRE + directions * radii[..., None], (0.16, 0.1))
    return [facing(piece, piece.positions - CENTRE)]

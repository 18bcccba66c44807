"""Solid parts: straps and cords along a line, and pillows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.interpolate import CubicSpline

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.tailoring import dummy
from pratfall.tailoring.pieces import Part, Piece, facing, sheet
from pratfall.tailoring.trims import on_cloth

ROWS_A_KNOT = 5


def rounded(angles: Floats, power: float) -> tuple[Floats, Floats]:
    """The sine and cosine of a circle, at a power of 1, that is squarer at a lower one."""
    sine, cosine = (
        np.sign(each) * np.abs(each.round(12)) ** power for each in (np.sin(angles), np.cos(angles))
    )
    return sine, cosine


def swept(name: str, spine: Floats, ups: Floats, radii: Floats, sides: int, power: float = 1.0) -> Piece:
    """`radii` is (row, 2): across, and along `ups`."""
    along = normalised(np.gradient(spine, axis=0))
    across = normalised(np.cross(along, ups))
    sine, cosine = rounded(np.linspace(-np.pi, np.pi, sides + 1)[:, None], power)
    rings = (
        sine * (across * radii[:, :1])[:, None] + cosine * (np.cross(across, along) * radii[:, 1:])[:, None]
    )
    return facing(sheet(name, spine[:, None] + rings), rings.reshape(-1, 3))


def tube(part: Part, pieces: Sequence[Piece]) -> list[Piece]:
    """Through `knots`, kept `off_body` or `off_cloth`. `size` lists half its width and depth along it."""
    knots, loops = np.array(part["knots"], float), part["knots"][0] == part["knots"][-1]
    steps = np.linspace(0, len(knots) - 1, ROWS_A_KNOT * (len(knots) - 1) + 1)
    spine = CubicSpline(range(len(knots)), knots, bc_type="periodic" if loops else "natural")(steps)
    if "off_body" in part:
        spine = dummy.kept_off(spine, part["off_body"], exactly=part.get("hugs", False))
    if "off_cloth" in part:
        spine = on_cloth(spine, pieces, part["off_cloth"])
    sizes = np.reshape(part["size"], (-1, 2))
    radii = np.stack([np.interp(steps, np.linspace(0, steps[-1], len(sizes)), each) for each in sizes.T], -1)
    ups = np.array(part["up"], float) if "up" in part else dummy.outward(spine)
    ups = ndimage.gaussian_filter1d(
        np.broadcast_to(ups, spine.shape), 2, axis=0, mode="wrap" if loops else "nearest"
    )
    if not loops:  # its ends are closed
        spine = np.concatenate(
            [spine[:1] * 1.02 - spine[1:2] * 0.02, spine, spine[-1:] * 1.02 - spine[-2:-1] * 0.02]
        )
        ups, radii = np.pad(ups, ((1, 1), (0, 0)), "edge"), np.pad(radii, ((1, 1), (0, 0)))
    piece = swept(part["name"], spine, ups, radii, part.get("sides", 8), part.get("roundness", 1))
    if loops:
        grid = piece.positions.reshape(len(spine), -1, 3)
        grid[-1] = grid[0] = (grid[0] + grid[-1]) / 2
    return [piece]


def pillow(part: Part, pieces: Sequence[Piece]) -> list[Piece]:
    """A rounded box `at` a place, of half `size`. Its top is narrower by `taper`."""
    centre, power = np.array([part["at"]], float), part.get("roundness", 0.45)
    down, round_it = np.linspace(0, np.pi, 17)[:, None], np.linspace(-np.pi, np.pi, 33)
    (ring, y), (x, z) = rounded(down, power), rounded(round_it + np.pi * (centre[0, 2] < 0), power)
    ring = ring * (1 - part.get("taper", 0) * (y + 1) / 2)
    offsets = np.stack(np.broadcast_arrays(ring * x, y, ring * z), -1) * part["size"]
    if "off_cloth" in part:
        centre = on_cloth(on_cloth(centre, pieces, 0), pieces, part["off_cloth"])
        out = dummy.outward(centre)[0] * np.sign(centre[0, 2])
        across = normalised(np.cross((0, 1, 0), out))
        offsets = offsets @ np.array([across, np.cross(out, across), out])
    return [facing(sheet(part["name"], centre + offsets), offsets.reshape(-1, 3))]


def with_folds(piece: Piece, depth: float, count: int) -> Piece:
    """Ripples along a tube, as in a wound scarf."""
    x, y = (piece.flat / np.ptp(piece.flat, axis=0)).T * 2 * np.pi
    ripples = np.sin(count * x + 2 * y + np.sin(3 * y))
    positions = piece.positions + dummy.outward(piece.positions) * (depth * ripples)[:, None]
    return replace(piece, positions=positions, shading=0.93 + 0.1 * ripples)

"""The shape of a hairstyle on the chart: a grid of strands that run from the crown to the hair's edge."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, KDTree

from pratfall.body.chart import chart
from pratfall.body.geometry import resampled, smoothstep
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised

CENTRE = np.array([0, 1.62, 0.03])  # of the skull; azimuths are about it, 0 to the front and 90 to the left
STRANDS, ROWS = 72, 15
TAIL_SIDES, TAIL_ROWS = 12, 12


def azimuths(points: Floats) -> Floats:
    """In degrees."""
    return np.asarray(np.degrees(np.arctan2(points[..., 0] - CENTRE[0], points[..., 2] - CENTRE[2])))


def by_azimuth(rows: list[list[float]], degrees: Floats) -> Floats:
    """From [azimuth, value] rows. With no negative azimuth among them, the two sides are alike."""
    at, values = np.transpose(rows)
    return np.asarray(np.interp(degrees if at[0] < 0 else np.abs(degrees), at, values))


@cache
def skull() -> Ints:
    """The skin's vertices that hair lies on: not the ears, the jaw or the nose."""
    x, y, z = chart().surface.positions.T
    ear = (np.abs(x) > 0.068) & (y < 1.618) & (z > 0) & (z < 0.05)
    return np.flatnonzero((y > np.interp(z, (0.03, 0.1), (1.53, 1.625))) & ~ear)


def cap(style: Mapping[str, Any]) -> Floats:
    """(row, strand, 3). The first and last strands meet at the back."""
    degrees = np.linspace(-180, 180, STRANDS + 1)
    noise = np.random.default_rng(0).standard_normal((2, ROWS, STRANDS))
    noise = np.concatenate([noise, noise[..., :1]], -1)
    edges = by_azimuth(style["edge"], degrees) + style.get("ragged", 0) * noise[0, 0]
    grid = np.stack([_strand(*each, style.get("falls")) for each in zip(degrees, edges, strict=True)], 1)
    outward = normalised(np.maximum(grid, (-np.inf, CENTRE[1], -np.inf)) - CENTRE)
    top, front, side, back = style["thickness"]
    around = by_azimuth([[0, front], [30, front], [80, side], [110, side], [180, back]], degrees)
    thickness = around + (top - around) * smoothstep(0.3, 1, outward[..., 1])
    thickness *= np.interp(grid[..., 1], *np.transpose(style.get("taper", [[0, 1]])))
    locks = style.get("locks", 0) * noise[0, 1] + style.get("coils", 0) * noise[1]
    thickness += locks * smoothstep(0, 3, np.arange(ROWS))[:, None]
    from_edge = KDTree(resampled(grid[-1], 600)).query(grid)[0]
    rounding = np.sqrt(1 - (1 - np.minimum(from_edge / style["rounding"], 1)) ** 2)
    return np.asarray(grid + outward * (np.maximum(thickness, 0.002) * rounding + 0.0005)[..., None])


def tail(knots: list[list[float]]) -> Floats:
    """(row, strand, 3): a bun or a ponytail, round a line of [y, z, radius] on the midline."""
    along = np.linspace(0, len(knots) - 1, TAIL_ROWS)
    y, z, radius = (ndimage.map_coordinates(part, [along], mode="nearest") for part in np.transpose(knots))
    spine = np.stack([0 * y, y, z], -1)
    across = np.cross(normalised(np.gradient(spine, axis=0)), (1, 0, 0))
    angles = np.linspace(0, 2 * np.pi, TAIL_SIDES + 1)[:, None]
    ring = np.sin(angles) * (1, 0, 0) + np.cos(angles) * across[:, None]
    return np.asarray(spine[:, None] + ring * np.abs(radius)[:, None, None])


def _strand(degrees: float, edge: float, falls: float | None) -> Floats:
    """Follows the skull down to `edge`. Long hair leaves it at its widest, closing by `falls` a metre."""
    level = np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])
    polar = np.linspace(0, 2.5, 60)[:, None]
    rays = np.sin(polar) * level + np.cos(polar) * (0, 1, 0)
    reach = 1 / (rays @ _planes().T).max(axis=1)
    reach = ndimage.gaussian_filter1d(reach, 1, mode="nearest")
    out, up = reach * np.sin(polar[:, 0]), CENTRE[1] + reach * np.cos(polar[:, 0])
    if falls is not None:
        widest = int(out.argmax()) + 1
        drop = np.linspace(0.005, 0.3, 60)
        out = np.concatenate([out[:widest], out[widest - 1] - falls * drop**2])
        up = np.concatenate([up[:widest], up[widest - 1] - drop])
    up = np.minimum.accumulate(up)
    profile = np.stack([out, up], -1)[up > edge]
    profile = resampled(np.vstack([profile, (np.interp(-edge, -up, out), edge)]), 4 * ROWS)
    # Rows crowd towards the edge, where the hair rounds off.
    at = (1 - np.linspace(1, 0, ROWS) ** 1.5) * (len(profile) - 1)
    out, up = (np.interp(at, np.arange(len(profile)), part) for part in profile.T)
    return np.asarray(CENTRE * (1, 0, 1) + out[:, None] * level + up[:, None] * (0, 1, 0))


@cache
def _planes() -> Floats:
    """The faces of the skull's convex hull, as normal over distance from the centre."""
    planes = ConvexHull(chart().surface.positions[skull()] - CENTRE).equations
    return np.asarray(planes[:, :3] / -planes[:, 3:])

"""Teeth, tongue and eyelashes, made from the data's helpers."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pratfall.assets.mpfb import body_data
from pratfall.assets.tables import table
from pratfall.body.atlas import LASH_TILE, TEETH_TILE, TONGUE_TILE, Atlas, Stencil, rgb, stencil
from pratfall.body.chart import chart
from pratfall.body.eyes import eyeball
from pratfall.body.geometry import smoothstep, triangulated
from pratfall.body.shape import target_offsets
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.simplification import simplified

TRIANGLES = {"upper-teeth": 76, "lower-teeth": 76, "tongue": 130, "l-eyelashes-2": 36, "r-eyelashes-2": 36}
ARCH = 0.085  # z on the chart about which the teeth curve
TOOTH_EDGES = (0, 0.125, 0.235, 0.345, 0.45, 0.555, 0.7, 0.85)  # shares of the way round from the front
CROWN = 0.56  # share of a helper's height that is tooth
LASH = 0.7  # share of a lash helper's length that is kept
# m: speech should show the upper teeth, and lashes should start at the lid's rim.
SHIFTS = {"teeth": (0, -0.0028, -0.0005), "lash": (0, -0.001, 0.0006), "tongue": (0, 0, 0)}
LASH_CURL = 0.25  # rise over length


@dataclass(frozen=True, eq=False)
class Helper:
    name: str
    vertices: Ints  # in the data
    roots: Ints  # for each, the vertex towards which it is drawn in
    triangles: Ints
    uvs: Floats
    shifts: Floats  # m on the chart

    def of(self, values: Floats) -> Floats:
        """From a value for each of the data's vertices."""
        return np.asarray(values[self.roots] + LASH * (values[self.vertices] - values[self.roots]))


@cache
def helpers() -> list[Helper]:
    made = []
    for name, count in TRIANGLES.items():
        everything, triangles = np.unique(triangulated(body_data().helpers[name]), return_inverse=True)
        points = chart().modelled[everything]
        movers = target_offsets("tongueOut")[everything] / 0.05
        (level,) = simplified(points, triangles.reshape(-1, 3), [count], movers)
        used, triangles = np.unique(level.triangles, return_inverse=True)
        roots = _lash_roots(points)[used] if "lash" in name else used
        lengths = LASH * np.linalg.norm(points[used] - points[roots], axis=1, keepdims=True)
        shifts = lengths * (0, LASH_CURL, 0) + next(SHIFTS[kind] for kind in SHIFTS if kind in name)
        shape = triangles.reshape(-1, 3), _uvs(name, points)[used], shifts
        made.append(Helper(name, everything[used], everything[roots], *shape))
    return made


def _lash_roots(points: Floats) -> Ints:
    """The helper is a long card for a texture with holes. Ours is solid, so it is shortened to the lid."""
    gaps = np.linalg.norm(
        np.column_stack([np.abs(points[:, 0]), points[:, 1:]]) - eyeball(chart())[0], axis=1
    )
    apart = np.linalg.norm(points[:, None] - points, axis=-1)
    return np.asarray((gaps + 0.6 * apart).argmin(axis=1))


def _uvs(name: str, points: Floats) -> Floats:
    shares = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    if "teeth" not in name:
        return (TONGUE_TILE if name == "tongue" else LASH_TILE).uvs(shares[:, [0, 2]])
    round_arch = np.arctan2(np.abs(points[:, 0]), points[:, 2] - ARCH) / 1.7
    return TEETH_TILE.uvs(
        np.stack([round_arch, shares[:, 1] if name == "upper-teeth" else 1 - shares[:, 1]], -1)
    )


def paint_mouth(atlas: Atlas) -> None:
    colours, (gaps, gums, depth, throat) = table("body", "complexion")["mouth"], _stencils()
    atlas.fill(LASH_TILE, rgb(table("body", "complexion")["eye"]["lashes"]))
    atlas.fill(TONGUE_TILE, rgb(colours["tongue"]))
    atlas.fill(TEETH_TILE, rgb(colours["teeth"]))
    for where, colour in (
        (gaps, colours["gaps"]),
        (gums, colours["gums"]),
        (depth, "#200808"),
        (throat, "#200808"),
    ):
        atlas.paint(where, rgb(colour))


@cache
def _stencils() -> list[Stencil]:
    """The gaps between teeth, the gums, and the dark further back on the teeth and on the tongue."""
    u, v = np.meshgrid(*((np.arange(side) - 3.5) / (side - 8) for side in TEETH_TILE[2:]))
    from_gap = np.abs(u[..., None] - TOOTH_EDGES).min(axis=-1)
    gums = smoothstep(-0.03, 0.03, v - CROWN + 0.12 * smoothstep(0.04, 0, from_gap))
    coats = 0.7 * smoothstep(0.012, 0, from_gap), gums, 0.8 * smoothstep(0.2, 0.9, u)
    back = smoothstep(1, 0.45, np.linspace(0, 1, TONGUE_TILE.height)).repeat(TONGUE_TILE.width)
    return [
        *(stencil(TEETH_TILE.texels(), coat) for coat in coats),
        stencil(TONGUE_TILE.texels(), 0.9 * back),
    ]

"""Shoes, lofted in level rings round the foot: a flat sole, an upper, and a collar at the ankle."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from pratfall.body.atlas import Atlas
from pratfall.body.build import Body
from pratfall.body.chart import Region, chart
from pratfall.body.geometry import (
    compacted,
    grid_triangles,
    resampled,
    smoothstep,
    strongest_four,
    vertex_normals,
)
from pratfall.body.template import template
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.mesh import Mesh
from pratfall.wardrobe.catalogue import Item
from pratfall.wardrobe.fitted import Fitting, fitting

COLUMNS, UPPER_RINGS = 32, 9
TUCK = 0.012  # m by which the skin carries on below the collar
BEND = 0.025  # m on each side of the ball of the foot over which the toe bends
BLUNTNESS = 0.004  # m: how much the outline is rounded between toes
MIRROR = (-1, 1, 1)


@dataclass(frozen=True, eq=False)
class _Last:
    """The left shoe on the chart."""

    fitting: Fitting
    triangles: Ints
    normals: Floats
    joints: Ints
    weights: Floats
    ink: Ints  # (vertex,): 0 the upper, 1 the sole, 2 the lining, 3 the laces


def shoe_region(item: Item) -> Region:
    return Region(y=(-np.inf, item.design["collar"] - TUCK))


def shoes(item: Item, colours: Sequence[Floats], body: Body, atlas: Atlas) -> list[Mesh]:
    last, (upper, sole) = _last(item), colours
    positions = last.fitting.on(body)
    # Heights only scale, which keeps the sole flat and on the ground.
    ankles = [each.binding.rest[template().bones["leftFoot"], 1] for each in (body, chart())]
    positions[:, 1] = last.fitting.places[:, 1] * ankles[0] / ankles[1]
    laces = upper * 0.45 + sole * 0.4
    uvs = np.array([atlas.swatch(colour) for colour in (upper, sole, 0.4 * upper, laces)])[last.ink]
    twins = np.array([template().bones[name.replace("left", "right")] for name in template().bones])
    left = positions, last.triangles, last.normals, uvs, None, last.joints, last.weights
    right = positions * MIRROR, last.triangles[:, ::-1], last.normals * MIRROR, uvs, None, twins[last.joints]
    return [Mesh(item.id, *left), Mesh(item.id, *right, last.weights)]


@cache
def _last(item: Item) -> _Last:
    skin, design = chart().surface.positions, item.design
    anchors = np.flatnonzero((skin[:, 0] > 0) & (skin[:, 1] < design["collar"] + 0.03))
    rings, bands = _rings(skin[anchors], design["sole"], design["collar"], design["ease"])
    triangles, places = grid_triangles(len(rings), COLUMNS, closed=True), rings.reshape(-1, 3)
    ink = np.repeat(bands, 2 * COLUMNS)
    row, column = np.divmod(np.arange(len(ink)) // 2, COLUMNS)
    ink[(ink == 0) & (row < UPPER_RINGS - 4) & ((column + 1) % COLUMNS < 2)] = 3
    # Separate vertices for each ink give the sole its sharp edges.
    used, triangles = compacted(triangles + ink[:, None] * len(places), 4 * len(places))
    ink, places = used // len(places), places[used % len(places)]
    fit = fitting(places, anchors)
    return _Last(fit, triangles, vertex_normals(places, triangles), *_skinning(fit), ink)


def _rings(foot: Floats, sole: float, collar: float, ease: float) -> tuple[Floats, list[int]]:
    """From inside the collar to the middle of the sole, and the ink between each ring and the next."""
    levels = sole + (collar - sole) * np.linspace(1, 0, UPPER_RINGS) ** 1.5
    # Lower rings take in the foot from a little below them, which clears the toes. The collar hugs the ankle.
    slack = np.linspace(0, 1, UPPER_RINGS) ** 0.5
    upper = np.array(
        [
            _outline(foot[foot[:, 1] > level - 0.004 - 0.012 * share], level, ease * share)
            for level, share in zip(levels, slack, strict=True)
        ]
    )
    upper[1:-1] = ndimage.gaussian_filter1d(upper, 0.7, axis=0, mode="nearest")[1:-1]
    welt = _outline(foot, sole, ease + 0.003)
    ground = welt * (1, 0, 1)
    middles = [np.tile(ring.mean(axis=0), (COLUMNS, 1)) for ring in (upper[0] - (0, TUCK, 0), ground)]
    spine = middles[1] * (1, 1, 0) + ground * (0, 0, 1) * 0.98 + (0, 0, 0.02) * middles[1]
    rings = [
        middles[0],
        *upper,
        welt,
        np.add(ground, (0, 0.004, 0)),
        ground + 0.04 * (middles[1] - ground),
        spine,
    ]
    return np.array(rings), [2, *[0] * (UPPER_RINGS - 1), 1, 1, 1, 1]


def _outline(points: Floats, level: float, ease: float) -> Floats:
    """A rounded convex outline seen from above, starting at the front."""
    angles = np.linspace(0, 2 * np.pi, 181)
    directions = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], -1)
    reach = directions @ points.T
    furthest = reach.max(axis=1, keepdims=True)
    shares = np.exp((reach - furthest) / BLUNTNESS)
    outline = shares @ points / shares.sum(axis=1, keepdims=True) + directions * (ease + BLUNTNESS)
    outline[:, 1] = level
    ring = resampled(outline, COLUMNS + 1)[:-1]
    return np.asarray(ndimage.gaussian_filter1d(ring, 0.6, axis=0, mode="wrap"))


def _skinning(fit: Fitting) -> tuple[Ints, Floats]:
    """The sole is rigid but for the toe. Towards the collar the shoe moves as the skin does."""
    bones, (_, y, z) = template().bones, fit.places.T
    influence = fit.nearness @ template().influence[fit.anchors] * smoothstep(0.035, 0.06, y)[:, None]
    rigid = 1 - influence.sum(axis=1)
    toe = smoothstep(-BEND, BEND, z - chart().binding.rest[bones["leftToes"], 2])
    influence[:, bones["leftFoot"]] += rigid * (1 - toe)
    influence[:, bones["leftToes"]] += rigid * toe
    return strongest_four(np.where(influence > 1e-4, influence, 0))

"""A shoe, lofted in level rings round the left foot: a collar, an upper and a flat sole."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from pratfall.body.chart import chart
from pratfall.body.template import template
from pratfall.maths.arrays import Floats
from pratfall.maths.curves import resampled
from pratfall.tailoring.pieces import Part, Piece, facing, sheet
from pratfall.wardrobe.form import Stance, chart_form

COLUMNS = 41  # of vertices round a shoe
RINGS = 16  # of vertices from its collar to its sole
BLUNTNESS = 0.004  # m: how much the outline is rounded between toes
# m on the flat: x from the heel round the toe, which is at 0, and y down from the collar
UPPER_SIZE = (0.4, 0.16)


def shoe(part: Part, _: Sequence[Piece]) -> list[Piece]:
    """`sole` and `collar` are heights. The toe is `toe_box` deep."""
    skin, sole, collar, ease = chart().surface.positions, part["sole"], part["collar"], part["ease"]
    foot = skin[(skin[:, 0] > 0) & (skin[:, 1] < collar + 0.02)]
    levels = sole + (collar - sole) * np.linspace(1, 0, RINGS) ** 1.6
    # Lower rings take in the foot from a little below them, which clears the toes.
    below = 0.008 + part["toe_box"] * np.linspace(0, 1, RINGS) ** 0.5
    slack = ease * np.linspace(0, 1, RINGS) ** 0.5 - BLUNTNESS * np.linspace(
        0.5, 0, RINGS
    )  # the collar hugs the leg
    upper = np.array(
        [
            _outline(foot[np.abs(foot[:, 1] - y) < drop + 0.008 * (foot[:, 1] > y)], y, room)
            for y, drop, room in zip(levels, below, slack, strict=True)
        ]
    )
    upper[1:-1] = ndimage.gaussian_filter1d(upper, 0.9, axis=0, mode="nearest")[1:-1]
    upper[..., 1] += (
        np.outer(np.linspace(1, 0, RINGS) ** 3, np.cos(np.linspace(-2, 2, COLUMNS) * np.pi)) * 0.005
    )
    welt = _outline(foot[foot[:, 1] < 0.06], sole, ease + 0.004)
    ground, middle = welt * (1, 0, 1), welt[:-1].mean(axis=0)
    lining = upper[0] + 0.35 * (upper[0].mean(axis=0) - upper[0]) - (0, 0.004, 0)
    keel = np.column_stack(
        [np.full(COLUMNS, middle[0]), ground[:, 1], middle[2] + 0.8 * (ground[:, 2] - middle[2])]
    )
    grids = {
        "lining": np.array([lining, upper[0]]),
        "upper": upper,
        "sole": np.array(
            [upper[-1] - (0, 0.001, 0), welt, welt - (0, 0.003, 0), ground + np.array([0, 0.003, 0]), ground]
        ),
        "tread": np.array([ground + np.array([0, 2e-5, 0]), keel]),
    }
    leg = Stance(*(each[template().bones["leftFoot"]] for each in chart_form().stance))
    pieces = [sheet(name, grid, UPPER_SIZE if name == "upper" else None) for name, grid in grids.items()]
    pieces = [facing(piece, piece.positions - (middle[0], 0.03, 0.0)) for piece in pieces]
    return [replace(piece, positions=leg.posed(piece.positions)) for piece in pieces]


def _outline(points: Floats, level: float, ease: float) -> Floats:
    """A rounded convex outline seen from above, from the heel round to the heel."""
    angles = np.linspace(-np.pi, np.pi, 181)
    directions = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], -1)
    reach = directions @ points.T
    shares = np.exp((reach - reach.max(axis=1, keepdims=True)) / BLUNTNESS)
    outline = shares @ points / shares.sum(axis=1, keepdims=True) + directions * (ease + BLUNTNESS)
    outline[:, 1] = level
    return np.concatenate(
        [resampled(outline[:91], COLUMNS // 2 + 1)[:-1], resampled(outline[90:], COLUMNS // 2 + 1)]
    )

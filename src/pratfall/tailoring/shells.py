"""Things that are cut from the skin and stand a little off it: gloves and beards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pratfall.body.chart import chart
from pratfall.body.geometry import smoothstep, vertex_normals
from pratfall.body.skull import azimuths
from pratfall.body.template import template
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.maths.topology import averaging, edge_lengths, smoothed
from pratfall.tailoring import dummy
from pratfall.tailoring.pieces import Part, Piece, merged
from pratfall.wardrobe.form import chart_form, skin_outward

LIPS = np.array([0, 1.5375])  # x and y of their middle, on the chart
LIP_SIZE = np.array([0.027, 0.0095])  # m: half their width and half their height
THINNING = 0.005  # m from its edge, over which a beard thins out. A moustache is too narrow for that.


def glove(part: Part, _: Sequence[Piece]) -> list[Piece]:
    """The left one, from `cuff` (x in the T-pose). It is `thickness` off the skin, and `flare` more there."""
    rest, points, triangles = chart().surface.positions, chart_form().skin, template().triangles
    average = averaging(edge_lengths(points, triangles))
    normals = normalised(smoothed(vertex_normals(points, triangles), average, 2))
    lift = part["thickness"] + part["flare"] * smoothstep(0.7, part["cuff"], rest[:, 0])
    outside = smoothed(points, average, 2) + normals * lift[:, None]
    return [_cut("glove", outside, rest[:, [2, 0]] * (1, -1), rest[:, 0] - part["cuff"])]


def beard(part: Part, _: Sequence[Piece]) -> list[Piece]:
    """Under `top` and over `bottom`, which list [x, y]. `length` is added at the chin."""
    rest, triangles = chart().surface.positions, template().triangles
    x, y, z = np.abs(rest[:, 0]), rest[:, 1], rest[:, 2]
    bounds = [
        np.interp(x, *np.transpose(part["top"])) - y,
        y - np.interp(x, *np.transpose(part["bottom"])),
        z - np.interp(y, (1.48, 1.52, 1.56), (0.08, 0.052, 0.056)),
        (np.linalg.norm((np.stack([x, y], -1) - LIPS) / LIP_SIZE, axis=1) - 1) * LIP_SIZE[1],
        np.where(_outside_the_mouth(), 1, -0.004),
    ]
    margin = np.min(bounds, axis=0)
    depth = smoothed(smoothstep(0, 0.008, margin), averaging(edge_lengths(rest, triangles)), 1)
    chin = (
        part.get("length", 0)
        * smoothstep(1.525, 1.495, y)
        * smoothstep(0.07, 0.115, z)
        * smoothstep(0.06, 0.01, x)
    )
    outside = (
        rest
        + skin_outward() * (0.0014 + part["thickness"] * depth)[:, None]
        + np.outer(chin * depth, (0, -1, 0.3))
    )
    piece = _cut("beard", outside, np.stack([0.09 * np.radians(azimuths(rest)), y + 0.3 * z], -1), margin)
    near = KDTree(outside).query(piece.positions, 3)[1]
    moustache = smoothstep(0.04, 0.03, x) * (y > LIPS[1])
    fullness = np.maximum(smoothstep(-0.003, THINNING, margin), 0.85 * moustache)[near].mean(axis=1)
    return [replace(piece, weave="bristles", fullness=fullness)]


def _outside_the_mouth() -> Floats:
    return np.asarray(dummy.distance(chart_form().guide) > -0.005)


def _cut(name: str, positions: Floats, flat: Floats, margin: Floats) -> Piece:
    """The part of the skin where the margin is positive, cut exactly along its edge."""
    triangles, values = template().triangles, np.column_stack([positions, flat])
    inside = margin[triangles] > 0
    corners = [values[triangles[inside.all(axis=1)]]]

    def crossing(kept: Ints, lost: Ints) -> Floats:
        share = (margin[kept] / (margin[kept] - margin[lost])).clip(0.05, 0.95)[:, None]
        return np.asarray(values[kept] + (values[lost] - values[kept]) * share)

    for turn in range(3):
        own, (first, second, third) = np.roll(inside, turn, axis=1), np.roll(triangles, turn, axis=1).T
        a, b, c = (each[(own == (True, False, False)).all(axis=1)] for each in (first, second, third))
        corners.append(np.stack([values[a], crossing(a, b), crossing(a, c)], 1))
        a, b, c = (each[(own == (True, True, False)).all(axis=1)] for each in (first, second, third))
        corners.append(np.stack([values[a], values[b], crossing(b, c)], 1))
        corners.append(np.stack([values[a], crossing(b, c), crossing(a, c)], 1))
    soup = np.concatenate(corners).reshape(-1, 5)
    return merged([Piece(name, soup[:, :3], np.arange(len(soup)).reshape(-1, 3), soup[:, 3:])])

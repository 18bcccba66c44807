"""Finishes draped cloth: hems that turn in, and collars."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from pratfall.body.geometry import vertex_normals
from pratfall.maths.arrays import Floats
from pratfall.maths.curves import resampled
from pratfall.maths.quaternions import normalised
from pratfall.maths.topology import half_edges, open_sides, welded
from pratfall.tailoring import dummy
from pratfall.tailoring.pieces import Part, Piece, facing, joined, sheet

NECK = np.array([0, 1.5, 0.01])
COLLAR_COLUMNS = 57
UP = np.array([0.0, 1.0, 0.0])


def hemmed(pieces: Sequence[Piece], thickness: float) -> list[Piece]:
    """Every open edge gets a lip, so that the cloth does not look like paper."""
    positions, triangles, starts = joined(pieces)
    firsts, point = welded(positions)
    inward = -thickness * vertex_normals(positions[firsts], point[triangles])[point]
    rim = np.stack(half_edges(triangles), -1)[open_sides(point[triangles])]
    finished = []
    for piece, start in zip(pieces, starts, strict=False):
        count = len(piece.positions)
        own = rim[(rim[:, 0] >= start) & (rim[:, 0] < start + count)] - start
        turned, (a, b) = np.unique(own), own.T
        c, d = count + np.searchsorted(turned, own.T)
        sources = np.concatenate([np.arange(count), turned])
        lip = piece.positions[turned] + inward[start + turned]
        finished.append(
            replace(
                piece,
                positions=np.concatenate([piece.positions, lip]),
                triangles=np.concatenate([piece.triangles, np.stack([b, a, c, b, c, d], -1).reshape(-1, 3)]),
                flat=piece.flat[sources],
                shading=None if piece.shading is None else piece.shading[sources],
            )
        )
    return finished


def on_cloth(points: Floats, pieces: Sequence[Piece], lift: float | Floats) -> Floats:
    """Each moved to this far over the cloth that is nearest to it, which is taken without its folds."""
    cloth = joined(pieces)[0]
    near = cloth[KDTree(cloth).query(points, 8)[1]]
    ways = dummy.outward(near.mean(axis=-2))
    heights = np.einsum("...ki,...i->...k", near - points[..., None, :], ways)
    return np.asarray(
        points + ways * (0.5 * (heights.mean(axis=-1) + heights.max(axis=-1)) + lift)[..., None]
    )


def collar(part: Part, pieces: Sequence[Piece]) -> list[Piece]:
    """It stands up from the neckline and falls again on to the cloth, as do lapels and a lowered hood.

    `stand`, `fall`, `body` (its thickness) and `lean` (of its tips) are lists, from front to back.
    """
    line, along = _neckline(pieces, part.get("start", 0))
    stand, fall, body, lean = (
        np.interp(along, np.linspace(0, 1, len(values)), values)[:, None]
        for values in (part.get(name, [0]) for name in ("stand", "fall", "body", "lean"))
    )
    normals = normalised(ndimage.gaussian_filter1d(dummy.outward(line), 2, axis=0, mode="nearest"))
    round_neck = normalised(ndimage.gaussian_filter1d(np.gradient(line, axis=0), 2, axis=0, mode="nearest"))
    away = normalised(np.cross(normals, round_neck))
    away *= np.sign((away * (line - NECK)).sum())
    out = normalised((line - NECK) * (1, 0, 1))
    crest = dummy.kept_off(line + stand * (UP + part.get("flare", -0.2) * out) + 0.002 * normals, 0.007)
    tips = lean * round_neck * np.sign(np.linspace(-1, 1, len(line)))[:, None]
    end = line + tips
    for _ in range(4):
        end = on_cloth(end + away * fall / 4, pieces, 0.004)
    end = ndimage.gaussian_filter1d(end, 0.8, axis=0, mode="nearest")
    swell = normalised(normals + out)
    rows = [line - 0.004 * normals, (line + crest) / 2, crest]
    for share, fullness in ((0.04, 0.6), (0.25, 1), (0.5, 1), (0.75, 0.85), (0.94, 0.5), (1, 0)):
        row = crest + (end - crest) * share
        lifted = on_cloth(row, pieces, 0.005)
        rows.append(
            np.where(((lifted - row) * normals).sum(1, keepdims=True) > 0, lifted, row)
            + swell * body * fullness
        )
    loft = np.array(rows)
    if part.get("closed"):
        ends = (loft[:, :1] + loft[:, -1:]) / 2
        loft[:, :3], loft[:, -3:] = (
            np.linspace(ends[:, 0], loft[:, 2], 3, axis=1),
            np.linspace(loft[:, -3], ends[:, 0], 3, axis=1),
        )
    piece = sheet(part.get("name", "collar"), loft)
    grid = piece.flat.reshape(len(rows), -1, 2)
    inside = np.repeat([0.6, 0.75, *[1.0] * (len(rows) - 2)], len(line))
    piece = replace(
        piece, shading=inside, hems=() if part.get("closed") else (grid[-1], grid[2:, 0], grid[2:, -1])
    )
    return [facing(piece, np.tile(swell, (len(rows), 1)))]


def _neckline(pieces: Sequence[Piece], start: float) -> tuple[Floats, Floats]:
    """From the left of the front round the back, and how far each point is from the front: 0 to 1."""
    lines = [line for piece in pieces for line in piece.neck]
    halves = [np.concatenate([line for line in lines if side * line[:, 0].mean() > 0]) for side in (1, -1)]
    halves = [half[np.argsort(np.arctan2(np.abs(half[:, 0]), half[:, 2] - NECK[2]))] for half in halves]
    fine = resampled(np.concatenate([halves[0], halves[1][::-1]]), 400)
    fine = fine[round(200 * start) : 400 - round(200 * start)]
    line = resampled(ndimage.gaussian_filter1d(fine, 4, axis=0, mode="nearest"), COLLAR_COLUMNS)
    return line, 1 - np.abs(np.linspace(-1, 1, COLLAR_COLUMNS))

"""Lays pieces out on one texture, and paints their weave, folds, seams and marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage

from pratfall.body.atlas import rgb
from pratfall.body.geometry import vertex_normals
from pratfall.maths.arrays import Floats, Ints, Pixels
from pratfall.maths.rasters import rasterised
from pratfall.maths.topology import averaging, edge_lengths, smoothed, welded
from pratfall.tailoring.marks import Canvas, ink
from pratfall.tailoring.pieces import Part, Piece, joined
from pratfall.wardrobe.dyes import UNSHADED
from pratfall.wardrobe.prints import blotches

PADDING = 2  # px round each piece
FOLD_DEPTH, FOLD_LIGHT = 0.008, 0.16  # m of hollow that is fully dark; how much an upturned fold gains
# For each weave: the blur of its noise along and across the grain, in mm, and its strength.
WEAVES: dict[str, list[tuple[float, float, float]]] = {
    "plain": [(1.5, 1.5, 0.012), (25, 25, 0.008)],
    "knit": [(3, 1.5, 0.04), (25, 25, 0.012)],
    "rib": [(400, 1.5, 0.07)],
    "denim": [(5, 1.2, 0.05), (60, 20, 0.035)],
    "felt": [(1.5, 1.5, 0.03), (12, 12, 0.012)],
    "leather": [(2, 2, 0.02), (14, 14, 0.04)],
    "strands": [(40, 0.5, 0.13), (70, 2.5, 0.09)],
    "bristles": [(3, 0.5, 0.12), (8, 3, 0.06)],
    "coils": [(1.2, 1.2, 0.11), (3, 3, 0.05)],
    "none": [],
}


@dataclass(frozen=True, eq=False)
class Painted:
    uvs: Floats  # for the pieces' vertices, joined
    texture: Pixels
    tints: Pixels
    cloth_width: float


def painted(pieces: Sequence[Piece], marks: Sequence[Part], side: int, folds: float) -> Painted:
    """`folds` is how strongly the shading of the cloth's own folds is painted in."""
    sizes = np.array([np.ptp(piece.flat, axis=0) for piece in pieces])
    density, corners = _packed(sizes, side)
    planes, uvs = np.zeros((side, side, 7), np.float32), []
    planes[..., :5] = (*[UNSHADED] * 3, 255, 1)
    lights = np.split(1 + folds * _fold_light(pieces), joined(pieces)[2][1:-1])
    for piece, size, (left, top), light in zip(pieces, sizes, corners, lights, strict=True):
        width, height = _texels(size, density)
        canvas = Canvas(
            piece.flat,
            density,
            PADDING,
            _is_seen_from_behind(piece),
            np.zeros((height, width, 7), np.float32),
        )
        _ground(canvas, piece)
        for mark in marks:
            if any(fnmatchcase(piece.name, name) for name in mark["on"].split(", ")):
                canvas.mark(mark)
        canvas.sew(piece.seams, piece.hems)
        shading = light if piece.shading is None else light * piece.shading
        canvas.planes[..., :3] *= _spread(canvas, piece, shading)[..., None]
        planes[top : top + height, left : left + width] = canvas.planes
        uvs.append((canvas.places(piece.flat) + np.array([left, top])) / side)
    texture, tints = (
        np.rint(each).clip(0, 255).astype(np.uint8) for each in (planes[..., :4], 255 * planes[..., 4:])
    )
    return Painted(
        np.concatenate(uvs), texture[..., : 3 if texture[..., 3].min() > 127 else 4], tints, side / density
    )


def _texels(size: Floats, density: float) -> Ints:
    return np.asarray(np.ceil(size * density).astype(int) + 2 * PADDING)


def _packed(sizes: Floats, side: int) -> tuple[float, Ints]:
    """The most texels a metre at which they fit, and where each one's corner goes."""
    density = min(side / np.sqrt(sizes.prod(axis=1).sum() + 1e-9), side / sizes.max())
    while (corners := _shelved(_texels(sizes, density), side)) is None:
        density *= 0.98
    return float(density), corners


def _shelved(sizes: Ints, side: int) -> Ints | None:
    """Each goes as high as it can on the skyline of those before it."""
    skyline, corners = np.zeros(side, int), np.zeros_like(sizes)
    for index in np.argsort(-sizes.max(axis=1), kind="stable"):
        width, height = sizes[index]
        if width > side:
            return None
        tops = np.lib.stride_tricks.sliding_window_view(skyline, width).max(axis=1)
        left = int(tops.argmin())
        corners[index], skyline[left : left + width] = (left, tops[left]), tops[left] + height
    return corners if skyline.max() <= side else None


def _is_seen_from_behind(piece: Piece) -> bool:
    """Such a piece is turned over, so that a picture on it reads the right way round."""
    first, second, third = piece.flat[piece.triangles.T] @ (1, 1j)
    return bool(((second - first).conj() * (third - first)).imag.sum() < 0) and piece.picture is None


def _ground(canvas: Canvas, piece: Piece) -> None:
    canvas.planes[:] = ink(piece.tint, piece.shade)
    rows, columns = canvas.planes.shape[:2]
    if piece.picture:
        pixels, size = piece.picture
        # Scaled down first, or it would sparkle.
        wide, high = np.minimum(np.ceil(size * canvas.density).astype(int), pixels.shape[1::-1]).tolist()
        small = np.asarray(Image.fromarray(pixels).convert("RGBA").resize((wide, high), Image.Resampling.BOX))
        x = (piece.flat[:, 0].min() + (np.arange(columns) + 0.5 - PADDING) / canvas.density) / size[0]
        y = (-piece.flat[:, 1].max() + (np.arange(rows) + 0.5 - PADDING) / canvas.density) / size[1]
        canvas.planes[..., :4] = small[
            np.ix_((y % 1 * high).astype(int) % high, (x % 1 * wide).astype(int) % wide)
        ]
        canvas.planes[..., :3] *= rgb(piece.tint) / 255 if isinstance(piece.tint, str) else 1
        canvas.planes[..., 4:] = 0
    for along, across, strength in WEAVES[piece.weave]:
        noise = _grain(*(round(max(each * canvas.density / 1000, 0.4), 1) for each in (along, across)))
        canvas.planes[..., :3] *= (
            1 + strength * noise[np.ix_(np.arange(rows) % 256, np.arange(columns) % 256)][..., None]
        )


@cache
def _grain(along: float, across: float) -> Floats:
    return blotches(256, (min(along, 60), min(across, 60)), 3)


def _fold_light(pieces: Sequence[Piece]) -> Floats:
    """Hollows are darker, and what is turned up lighter. It keeps the folds that a coarse mesh loses."""
    positions, triangles, _ = joined(pieces)
    firsts, point = welded(positions)
    points, triangles = positions[firsts], point[triangles]
    average, normals = averaging(edge_lengths(points, triangles)), vertex_normals(points, triangles)
    plain = smoothed(normals, average, 8)
    relief = ((points - smoothed(points, average, 5)) * plain).sum(axis=1)
    relief -= smoothed(relief, average, 12)
    light = 0.3 * (relief / FOLD_DEPTH).clip(-1, 0.35) + FOLD_LIGHT * (normals - plain)[:, 1]
    return np.asarray(light[point])


def _spread(canvas: Canvas, piece: Piece, values: Floats) -> Floats:
    """From the vertices to every texel."""
    points = np.column_stack([canvas.places(piece.flat), values])
    owners, found = rasterised(points, piece.triangles, *canvas.planes.shape[:2])
    if (owners < 0).all():
        return np.full(owners.shape, values.mean())
    nearest = ndimage.distance_transform_edt(owners < 0, return_distances=False, return_indices=True)
    return np.asarray(ndimage.gaussian_filter(found[tuple(nearest)], 0.7))

"""Lays pieces out on one texture, and paints their weave, folds, seams and marks in all its maps."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
from PIL import Image
from scipy import ndimage

from pratfall.body.atlas import rgb
from pratfall.body.geometry import vertex_normals
from pratfall.maths.arrays import Floats, Ints, Pixels
from pratfall.maths.rasters import rasterised
from pratfall.maths.topology import averaging, edge_lengths, smoothed, welded
from pratfall.model.surface_maps import as_bytes, normal_pixels, openness, tilts_of
from pratfall.tailoring.marks import ALPHA, HEIGHT, PLANES, ROUGHNESS, TINTS, Canvas, ink
from pratfall.tailoring.pieces import Part, Piece, joined
from pratfall.tailoring.weaves import fray, weave, wrinkle

PADDING = 2  # px round each piece
FOLD_DEPTH = 0.008  # m: a hollow this deep is the darkest
FOLD_RELIEF = 0.7  # share of a fold that the normal map repeats
SHELTER = 0.014  # m within which the cloth's relief shades it
SHADE_STEP = 6  # of 255: finer shades do not show, and make a person's file much larger


@dataclass(frozen=True, eq=False)
class Painted:
    uvs: Floats  # for the pieces' vertices, joined
    texture: Pixels
    normal_map: Pixels
    surface_map: Pixels
    tints: Pixels
    cloth_width: float


def painted(pieces: Sequence[Piece], rest: Floats, marks: Sequence[Part], side: int, folds: float) -> Painted:
    """`rest` has their joined vertices in the T-pose. `folds` is how strongly folds and wrinkles show."""
    sizes, starts = np.array([np.ptp(piece.flat, axis=0) for piece in pieces]), joined(pieces)[2][1:-1]
    density, corners = _packed(sizes, side)
    planes, uvs = np.zeros((side, side, PLANES), np.float32), []
    planes[..., :HEIGHT] = (*ink(0, 1), 1, 0)
    tilts, occlusion = np.zeros((side, side, 2), np.float32), np.ones((side, side), np.float32)
    shapes = np.split(np.column_stack([rest, folds * _fold_relief(pieces)]), starts)
    for piece, size, (left, top), shape in zip(pieces, sizes, corners, shapes, strict=True):
        width, height = _texels(size, density)
        blank = np.zeros((height, width, PLANES), np.float32)
        canvas = Canvas(piece.flat, density, PADDING, _is_seen_from_behind(piece), blank)
        within, relief = (
            np.s_[top : top + height, left : left + width],
            _spread(canvas, piece, shape[:, 3], 2),
        )
        _ground(canvas, piece)
        wrinkle(
            canvas,
            piece.weave,
            np.dstack([_spread(canvas, piece, each) for each in shape.T[:3]]),
            min(folds, 1),
        )
        _decorate(canvas, piece, marks)
        planes[within], heights = canvas.planes, canvas.planes[..., HEIGHT] * density
        tilts[within] = tilts_of(heights + FOLD_RELIEF * relief * density)
        occlusion[within] = openness(heights, SHELTER * density) * (
            1 + 0.45 * (relief / FOLD_DEPTH).clip(-1, 0)
        )
        uvs.append((canvas.places(piece.flat) + np.array([left, top])) / side)
    planes[..., :3] = np.rint(planes[..., :3] / SHADE_STEP) * SHADE_STEP
    texture = as_bytes(planes[..., : TINTS if planes[..., ALPHA].min() < 128 else ALPHA] / 255)
    maps = normal_pixels(tilts), as_bytes(np.dstack([occlusion, planes[..., ROUGHNESS:HEIGHT]]))
    return Painted(
        np.concatenate(uvs), texture, *maps, as_bytes(planes[..., TINTS:ROUGHNESS]), side / density
    )


def _decorate(canvas: Canvas, piece: Piece, marks: Sequence[Part]) -> None:
    for mark in marks:
        if any(fnmatchcase(piece.name, name) for name in mark["on"].split(", ")):
            canvas.mark(mark)
    canvas.sew(piece.seams, piece.hems)
    if piece.shading is not None:
        canvas.planes[..., :3] *= _spread(canvas, piece, piece.shading)[..., None]
    if piece.fullness is not None:
        fray(canvas, piece.weave, _spread(canvas, piece, piece.fullness))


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
    canvas.planes[..., :ROUGHNESS] = ink(piece.tint, piece.shade)
    rows, columns = canvas.planes.shape[:2]
    canvas.finish(piece.weave, np.ones((rows, columns)))
    if piece.picture:
        pixels, size = piece.picture
        # Scaled down first, or it would sparkle.
        wide, high = np.minimum(np.ceil(size * canvas.density).astype(int), pixels.shape[1::-1]).tolist()
        small = np.asarray(Image.fromarray(pixels).convert("RGBA").resize((wide, high), Image.Resampling.BOX))
        x = (piece.flat[:, 0].min() + (np.arange(columns) + 0.5 - PADDING) / canvas.density) / size[0]
        y = (-piece.flat[:, 1].max() + (np.arange(rows) + 0.5 - PADDING) / canvas.density) / size[1]
        canvas.planes[..., :TINTS] = small[
            np.ix_((y % 1 * high).astype(int) % high, (x % 1 * wide).astype(int) % wide)
        ]
        canvas.planes[..., :3] *= rgb(piece.tint) / 255 if isinstance(piece.tint, str) else 1
        canvas.planes[..., TINTS:ROUGHNESS] = 0
    weave(canvas, piece.weave)


def _fold_relief(pieces: Sequence[Piece]) -> Floats:
    """How far each vertex stands out of the smoothed cloth, in m: the folds that a coarse mesh loses."""
    positions, triangles, _ = joined(pieces)
    firsts, point = welded(positions)
    points, triangles = positions[firsts], point[triangles]
    average, normals = averaging(edge_lengths(points, triangles)), vertex_normals(points, triangles)
    plain = smoothed(normals, average, 8)
    relief = ((points - smoothed(points, average, 5)) * plain).sum(axis=1)
    return np.asarray((relief - smoothed(relief, average, 12))[point])


def _spread(canvas: Canvas, piece: Piece, values: Floats, blur: float = 0.7) -> Floats:
    """From the vertices to every texel. `blur` is in px."""
    points = np.column_stack([canvas.places(piece.flat), values])
    owners, found = rasterised(points, piece.triangles, *canvas.planes.shape[:2])
    if (owners < 0).all():
        return np.full(owners.shape, values.mean())
    nearest = ndimage.distance_transform_edt(owners < 0, return_distances=False, return_indices=True)
    return np.asarray(ndimage.gaussian_filter(found[tuple(nearest)], blur))

"""Draws on one piece's part of the texture: seams, stitching, pockets, buttons and bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from pratfall.body.atlas import rgb
from pratfall.maths.arrays import Floats
from pratfall.maths.curves import through
from pratfall.tailoring.pieces import Part
from pratfall.wardrobe.dyes import UNSHADED

FINE = 3  # samples along a texel
THREAD, SEAM, HEM = 0.002, 0.005, 0.016  # m: the width of each


def ink(tint: int | str, shade: float) -> Floats:
    """Red, green, blue and alpha, then the share of each tint."""
    if isinstance(tint, str):
        return np.array([*rgb(tint) * shade, 255, 0, 0, 0])
    return np.array([*[UNSHADED * shade] * 3, 255, *np.eye(3)[tint]])


@dataclass(frozen=True, eq=False)
class Canvas:
    flat: Floats  # the piece's vertices
    density: float  # texels a metre
    padding: int
    turned: bool
    planes: Floats  # (row, column, 7), as `ink` gives them

    def places(self, flat: Floats) -> Floats:
        """Columns and rows."""
        x = self.flat[:, 0].max() - flat[:, 0] if self.turned else flat[:, 0] - self.flat[:, 0].min()
        return np.asarray(
            np.column_stack([x, self.flat[:, 1].max() - flat[:, 1]]) * self.density + self.padding
        )

    def mark(self, mark: Part) -> None:
        """A `fill`, `line`, `curve`, `band` between two heights or `dots`, on both sides unless `once`."""
        shape = next(key for key in ("fill", "line", "curve", "band", "dots") if key in mark)
        points = np.array(mark[shape], float)
        if shape == "band":
            points = np.array([(-2, points[0]), (2, points[0]), (2, points[1]), (-2, points[1])])
        count, *step = mark.get("repeat", (1, 0, 0))
        lines = [
            (through(points, 24) if shape == "curve" else points) + np.multiply(step, k) for k in range(count)
        ]
        lines += [] if mark.get("once") else [line * (-1, 1) for line in lines]
        if shape == "dots":
            lines = [dot[None] for line in lines for dot in line]
        cover = self._cover(lines, None if shape in ("fill", "band") else mark.get("width", THREAD))
        if "tint" in mark:
            self.planes[:] += (ink(mark["tint"], mark.get("shade", 1)) - self.planes) * cover[..., None]
        else:
            self._shade(cover, mark.get("shade", 1))
        if mark.get("sewn"):
            self._shade(self._cover([np.concatenate([line, line[:1]]) for line in lines], 1.5 * THREAD), 0.7)

    def sew(self, seams: Sequence[Floats], hems: Sequence[Floats]) -> None:
        if seams:
            self._shade(self._cover(seams, SEAM), 0.78)
        if hems:
            self._shade(self._cover(hems, 2 * HEM + 2 * THREAD) - self._cover(hems, 2 * HEM), 0.82)

    def _shade(self, cover: Floats, shade: float) -> None:
        self.planes[..., :3] *= 1 + (shade - 1) * cover[..., None]

    def _cover(self, lines: Sequence[Floats], width: float | None) -> Floats:
        """From 0 to 1 for each texel. Lines of no width are filled."""
        rows, columns = self.planes.shape[:2]
        picture = Image.new("L", (columns * FINE, rows * FINE))
        pen, radius = ImageDraw.Draw(picture), (width or 0) * self.density * FINE / 2
        for line in lines:
            points = [(x, y) for x, y in (self.places(line) * FINE).tolist()]
            if width is None:
                pen.polygon(points, 255)
            elif len(points) == 1:
                pen.circle(points[0], radius, 255)
            else:
                pen.line(points, 255, max(round(2 * radius), 1), "curve")
        return np.asarray(picture.reduce(FINE), np.float32) / 255

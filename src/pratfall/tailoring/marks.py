"""Draws on one piece's part of the texture: seams, stitching, pockets, buttons and bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from pratfall.assets.tables import table
from pratfall.body.atlas import rgb
from pratfall.maths.arrays import Floats
from pratfall.maths.curves import through
from pratfall.tailoring.pieces import Part
from pratfall.wardrobe.dyes import UNSHADED

# The planes after red, green and blue. The share of each tint starts at TINTS, and the height is in m.
ALPHA, TINTS, ROUGHNESS, METALLIC, HEIGHT, PLANES = 3, 4, 7, 8, 9, 10
GROOVE = 0.0011  # m deep
PATCH = 0.0011  # m high
STUD = 0.0022  # m high
PUCKER = 0.00045  # m high
PUCKER_WIDTH = 0.022  # m across a seam
PUCKER_LENGTH = 0.003  # m by which a pucker's ripples are blurred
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
    planes: Floats  # (row, column, plane)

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
            self._lay(np.s_[:ROUGHNESS], ink(mark["tint"], mark.get("shade", 1)), cover)
            self._raise(cover, STUD if shape == "dots" else PATCH)
        else:
            self._shade(cover, mark.get("shade", 1))
            self._raise(cover, PATCH if mark.get("sewn") or mark.get("shade", 1) > 1 else -GROOVE)
        if "weave" in mark:
            self.finish(mark["weave"], cover)
        if mark.get("sewn"):
            self._seam([np.concatenate([line, line[:1]]) for line in lines], 1.5 * THREAD, 0.78)

    def finish(self, weave: str, cover: Floats) -> None:
        """Gives it that weave's roughness and metal."""
        cloth = table("tailoring", "weaves")["weaves"][weave]
        self._lay(np.s_[ROUGHNESS:HEIGHT], np.array([cloth["roughness"], cloth.get("metallic", 0)]), cover)

    def sew(self, seams: Sequence[Floats], hems: Sequence[Floats]) -> None:
        if seams:
            self._seam(seams, SEAM, 0.85)
        if hems:
            turned_up = self._cover(hems, 2 * HEM)
            stitches = self._cover(hems, 2 * HEM + 2 * THREAD) - turned_up
            self._shade(stitches, 0.86)
            self._raise(turned_up - stitches, PATCH)
            self._pucker(turned_up)

    def _seam(self, lines: Sequence[Floats], width: float, shade: float) -> None:
        groove = self._cover(lines, width)
        self._shade(groove, shade)
        self._raise(groove, -GROOVE)
        self._pucker(self._cover(lines, PUCKER_WIDTH))

    def _pucker(self, cover: Floats) -> None:
        ripples = np.random.default_rng(0).standard_normal(cover.shape)
        ripples = ndimage.gaussian_filter(ripples, PUCKER_LENGTH * self.density)
        self._raise(cover * ripples / (ripples.std() + 1e-9), PUCKER)

    def _raise(self, cover: Floats, height: float) -> None:
        self.planes[..., HEIGHT] += height * ndimage.gaussian_filter(cover, 0.6)

    def _lay(self, planes: slice, values: Floats, cover: Floats) -> None:
        self.planes[..., planes] += (values - self.planes[..., planes]) * cover[..., None]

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

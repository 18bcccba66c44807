"""A person's one texture: the skin in the data's own layout, and everything else in the gaps that it leaves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor

from pratfall.assets.mpfb import MASK_SIZE
from pratfall.maths.arrays import Floats, Pixels

SIZE = MASK_SIZE  # px
SWATCH = 16  # px: wide enough to keep its colour in the first few mipmaps


class Tile(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def uvs(self, shares: ArrayLike) -> Floats:
        """From coordinates that run from 0 to 1 across the tile, keeping clear of its rim."""
        inner = np.asarray(shares) * (self.width - 8, self.height - 8) + 4
        return np.asarray((inner + self[:2]) / SIZE)


EYE_TILE = Tile(0, 0, 112, 112)
HAIR_TILE = Tile(624, 0, 400, 160)
SWATCHES = Tile(0, 496, 96, 320)


class Stencil(NamedTuple):
    corner: tuple[int, int]
    mask: Image.Image


def stencil(coverage: Floats, tile: Tile | None = None) -> Stencil:
    """From (row, column) values between 0 and 1, over a tile or the whole atlas."""
    mask = Image.fromarray(np.rint(np.clip(coverage, 0, 1) * 255).astype(np.uint8))
    box = mask.getbbox() or (0, 0, 1, 1)
    left, top = tile[:2] if tile else (0, 0)
    return Stencil((left + box[0], top + box[1]), mask.crop(box))


def rgb(colour: str) -> Floats:
    """sRGB from 0 to 255, from hex."""
    return np.array(ImageColor.getrgb(colour), float)


class Atlas:
    def __init__(self, ground: Floats) -> None:
        self._picture = Image.new("RGB", (SIZE, SIZE), _bytes(ground))
        self._swatches: dict[tuple[int, ...], Floats] = {}

    def paint(self, where: Stencil, colour: Floats, opacity: float = 1.0) -> None:
        if opacity > 0:
            mask = where.mask if opacity == 1 else where.mask.point(lambda value: round(value * opacity))
            self._picture.paste(_bytes(colour), where.corner, mask)

    def fill(self, tile: Tile, colour: Floats) -> None:
        self._picture.paste(_bytes(colour), (*tile[:2], tile.left + tile.width, tile.top + tile.height))

    def swatch(self, colour: Floats) -> Floats:
        """The UV of a patch of this flat colour."""
        key = _bytes(colour)
        if key not in self._swatches:
            row, column = divmod(len(self._swatches), SWATCHES.width // SWATCH)
            tile = Tile(SWATCHES.left + column * SWATCH, SWATCHES.top + row * SWATCH, SWATCH, SWATCH)
            self.fill(tile, colour)
            self._swatches[key] = tile.uvs((0.5, 0.5))
        return self._swatches[key]

    def pixels(self) -> Pixels:
        return np.asarray(self._picture)


def _bytes(colour: Floats) -> tuple[int, ...]:
    return tuple(np.rint(np.clip(colour, 0, 255)).astype(int).tolist())

"""The skin's texture, in the data's own layout, with eye and mouth in gaps that it leaves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from pratfall.assets.mpfb import MASK_SIZE
from pratfall.maths.arrays import Floats, Ints, Pixels

SIZE = MASK_SIZE  # px
FAINTEST = 0.004  # coverage that changes no byte

LEVELS = np.arange(256, dtype=np.uint8)


class Tile(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def uvs(self, shares: ArrayLike) -> Floats:
        """From coordinates that run from 0 to 1 across the tile, keeping clear of its rim."""
        inner = np.asarray(shares) * (self.width - 8, self.height - 8) + 4
        return np.asarray((inner + self[:2]) / SIZE)

    def texels(self) -> Ints:
        return (
            (self.top + np.arange(self.height))[:, None] * SIZE + self.left + np.arange(self.width)
        ).ravel()


EYE_TILE = Tile(0, 0, 112, 112)
TEETH_TILE, TONGUE_TILE, LASH_TILE = Tile(688, 0, 192, 64), Tile(880, 0, 64, 64), Tile(944, 0, 64, 64)


class Stencil(NamedTuple):
    """Texels are numbered along the rows of the atlas."""

    solid: Ints  # the texels that are fully covered
    partial: Ints
    coverage: Floats  # (partial,)


def stencil(texels: Ints, coverage: Floats) -> Stencil:
    """`coverage` runs from 0 to 1, and is clipped to that."""
    coverage = coverage.ravel()
    partial = (coverage > FAINTEST) & (coverage < 1)
    return Stencil(texels[coverage >= 1], texels[partial], coverage[partial].astype(np.float32))


def rgb(colour: str) -> Floats:
    """sRGB from 0 to 255, from hex."""
    return np.array(ImageColor.getrgb(colour), float)


class Atlas:
    def __init__(self, ground: Floats) -> None:
        self._planes = np.repeat(_bytes(ground)[:, None], SIZE * SIZE, axis=1)  # (channel, texel)

    def paint(self, where: Stencil, colour: Floats, opacity: float = 1.0) -> None:
        if opacity <= 0:
            return
        for plane, value in zip(self._planes, _bytes(colour).astype(np.float32), strict=True):
            under = plane.take(where.partial)
            plane[where.partial] = (
                under + (value - under) * where.coverage * np.float32(opacity) + np.float32(0.5)
            )
            covered = (LEVELS + (value - LEVELS) * np.float32(opacity) + np.float32(0.5)).astype(np.uint8)
            plane[where.solid] = covered[0] if opacity == 1 else covered.take(plane.take(where.solid))

    def fill(self, tile: Tile, colour: Floats) -> None:
        self._planes[:, tile.texels()] = _bytes(colour)[:, None]

    def copy_into(self, pixels: Pixels) -> None:
        for channel, plane in enumerate(self._planes):
            pixels[..., channel] = plane.reshape(SIZE, SIZE)


def _bytes(colour: Floats) -> Pixels:
    return np.asarray(np.rint(np.clip(colour, 0, 255)), np.uint8)

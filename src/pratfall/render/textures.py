"""Every texture of a stage, with its smaller copies, in one array; and filtered reading from it."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from pratfall.maths.arrays import Ints, Pixels, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, mix
from pratfall.model.mesh import Material
from pratfall.model.solids import has_holes, linear_colour

LARGEST = 2048  # texels along a side; more would not show in our pictures
MATERIAL = np.dtype(
    [
        ("roughness", "f8"),
        ("first_level", "i8"),  # row in the table of levels, or -1 without a texture
        ("last_level", "i8"),
        ("texel_count", "f8"),  # of the first level
        ("double_sided", "?"),
        ("cut_out", "?"),
    ],
    align=True,
)
_LINEAR = linear_colour(np.arange(256) / 255)


def pack_materials(materials: Sequence[Material]) -> tuple[Records, Ints, Ints]:
    """The materials, a table of levels (first texel, width, height), and texels as RGBA from the low byte."""
    table = np.zeros(len(materials), MATERIAL)
    images: list[Image.Image] = []
    spans: dict[int, tuple[int, int, int]] = {}  # by the identity of the pixels
    for row, material in enumerate(materials):
        pixels = material.texture
        if pixels is not None and id(pixels) not in spans:
            chain = _levels(pixels)
            spans[id(pixels)] = len(images), len(images) + len(chain) - 1, chain[0].width * chain[0].height
            images += chain
        span = spans.get(id(pixels), (-1, -1, 0))
        table[row] = material.roughness, *span, material.double_sided, has_holes(material)
    starts = np.cumsum([0] + [image.width * image.height for image in images])
    levels = np.array([(start, *image.size) for start, image in zip(starts, images, strict=False)], np.int64)
    texels = np.frombuffer(bytearray().join(image.tobytes() for image in images), "<u4")
    return table, levels.reshape(-1, 3), texels


def _levels(pixels: Pixels) -> list[Image.Image]:
    chain = [Image.fromarray(pixels).convert("RGBA")]
    while max(chain[-1].size) > 1:
        half = (chain[-1].width + 1) // 2, (chain[-1].height + 1) // 2
        chain.append(chain[-1].resize(half, Image.Resampling.BOX))
    return [image for image in chain if max(image.size) <= LARGEST]


@kernel
def _fraction(value: float) -> float:
    """Textures repeat. Anything that is not a number reads the first texel."""
    part = value - np.floor(value)
    return float(part) if 0.0 <= part < 1.0 else 0.0


@kernel
def _linear(texel: int) -> Vec:
    return Vec(_LINEAR[texel & 255], _LINEAR[(texel >> 8) & 255], _LINEAR[(texel >> 16) & 255])


@kernel
def colour_at(texels: Ints, start: int, width: int, height: int, u: float, v: float) -> Vec:
    """Linear RGB, blended from the four nearest texels of one level."""
    x, y = _fraction(u) * width - 0.5, _fraction(v) * height - 0.5
    column, row = math.floor(x), math.floor(y)
    left, right = max(column, 0), min(column + 1, width - 1)
    above, below = start + max(row, 0) * width, start + min(row + 1, height - 1) * width
    a, b = texels[np.uint64(above + left)], texels[np.uint64(above + right)]
    c, d = texels[np.uint64(below + left)], texels[np.uint64(below + right)]
    return mix(mix(_linear(a), _linear(b), x - column), mix(_linear(c), _linear(d), x - column), y - row)


@kernel
def is_hole(texels: Ints, start: int, width: int, height: int, u: float, v: float) -> bool:
    return bool(texels[start + int(_fraction(v) * height) * width + int(_fraction(u) * width)] >> 24 < 128)

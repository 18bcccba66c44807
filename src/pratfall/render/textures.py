"""Every texture of a stage, with its smaller copies, in one array; and filtered reading from it."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from pratfall.maths.arrays import Ints, Pixels, Record, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, mix
from pratfall.model.mesh import Material
from pratfall.model.solids import has_holes, linear_colour
from pratfall.model.textures import base_paths, found_at

LARGEST = 2048  # texels along a side; more would not show in our pictures
BLENDED = -1.0
NEAREST, CLAMP, MIRROR, REPEAT = 9728, 33071, 33648, 10497  # in a glTF sampler
MATERIAL = np.dtype(
    [
        ("roughness", "f8"),
        ("first_level", "i8"),  # row in the table of levels, or -1 without a texture
        ("last_level", "i8"),
        ("texel_count", "f8"),  # of the first level
        ("cutoff", "f8"),  # the alpha under which it is cut away, or BLENDED
        ("wrap_u", "i4"),
        ("wrap_v", "i4"),
        ("double_sided", "?"),
        ("cut_out", "?"),  # whether its alpha matters
        ("nearest", "?"),  # whether it is magnified in blocks
    ],
    align=True,
)
_LINEAR = linear_colour(np.arange(256) / 255)


def pack_materials(materials: Sequence[Material]) -> tuple[Records, Ints, Ints]:
    """The materials, a table of levels (first texel, width, height), and texels as RGBA from the low byte."""
    table = np.zeros(len(materials), MATERIAL)
    sizes, texels = list[tuple[int, int]](), bytearray()
    spans: dict[int, tuple[int, int, int]] = {}  # by the identity of the pixels
    for row, material in enumerate(materials):
        pixels = material.texture
        if pixels is not None and id(pixels) not in spans:
            chain = _levels(pixels)
            spans[id(pixels)] = len(sizes), len(sizes) + len(chain) - 1, chain[0].width * chain[0].height
            sizes += [image.size for image in chain]
            texels += b"".join(image.tobytes() for image in chain)
        span = spans.get(id(pixels), (-1, -1, 0))
        definition = material.definition or {}
        texture = found_at(definition, f"{base_paths(definition)[1]}/index")
        sampler = getattr(texture, "sampler", None) or {}
        wraps = (
            wrap if (wrap := sampler.get(key)) in (CLAMP, MIRROR) else REPEAT for key in ("wrapS", "wrapT")
        )
        cutoff = (
            material.cutoff if material.cutoff is not None else 0.5 if material.opacity is None else BLENDED
        )
        flags = material.double_sided, is_see_through(material), sampler.get("magFilter") == NEAREST
        table[row] = material.roughness, *span, cutoff, *wraps, *flags
    starts = np.cumsum([0] + [width * height for width, height in sizes])
    levels = np.array([(start, *size) for start, size in zip(starts, sizes, strict=False)], np.int64)
    return table, levels.reshape(-1, 3), np.frombuffer(texels, "<u4")


def is_see_through(material: Material) -> bool:
    return material.opacity is not None or material.cutoff is not None or has_holes(material)


def _levels(pixels: Pixels) -> list[Image.Image]:
    chain = [Image.fromarray(pixels).convert("RGBA")]
    while max(chain[-1].size) > 1:
        half = (chain[-1].width + 1) // 2, (chain[-1].height + 1) // 2
        chain.append(chain[-1].resize(half, Image.Resampling.BOX))
    return [image for image in chain if max(image.size) <= LARGEST]


@kernel
def _fraction(value: float, wrap: int) -> float:
    """Of the way across a texture. Anything that is not a number reads the first texel."""
    part = value - np.floor(value)
    if wrap == CLAMP:
        part = min(max(value, 0.0), 1.0)
    elif wrap == MIRROR:
        part = 1 - abs(value - 2 * np.floor(value / 2) - 1)
    return min(float(part), 1 - 1e-9) if 0.0 <= part <= 1.0 else 0.0


@kernel
def _linear(texel: int) -> Vec:
    return Vec(_LINEAR[texel & 255], _LINEAR[(texel >> 8) & 255], _LINEAR[(texel >> 16) & 255])


@kernel
def _texel(texels: Ints, levels: Ints, level: int, material: Record, u: float, v: float) -> int:
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    column, row = int(_fraction(u, material.wrap_u) * width), int(_fraction(v, material.wrap_v) * height)
    return int(texels[start + row * width + column])


@kernel
def colour_at(texels: Ints, levels: Ints, level: int, material: Record, u: float, v: float) -> Vec:
    """Linear RGB, blended from the four nearest texels of one level."""
    if material.nearest and level == material.first_level:
        return _linear(_texel(texels, levels, level, material, u, v))
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    x, y = _fraction(u, material.wrap_u) * width - 0.5, _fraction(v, material.wrap_v) * height - 0.5
    column, row = math.floor(x), math.floor(y)
    left, right = max(column, 0), min(column + 1, width - 1)
    above, below = start + max(row, 0) * width, start + min(row + 1, height - 1) * width
    a, b = texels[np.uint64(above + left)], texels[np.uint64(above + right)]
    c, d = texels[np.uint64(below + left)], texels[np.uint64(below + right)]
    return mix(mix(_linear(a), _linear(b), x - column), mix(_linear(c), _linear(d), x - column), y - row)


@kernel
def alpha_at(texels: Ints, levels: Ints, material: Record, u: float, v: float) -> float:
    if material.first_level < 0:
        return 1.0
    return (_texel(texels, levels, material.first_level, material, u, v) >> 24) / 255

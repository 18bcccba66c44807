"""Every texture of a stage, with its smaller copies, in one array; and filtered reading from it."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from pratfall.formats.gltf.maps import with_maps
from pratfall.maths.arrays import Bools, Ints, Pixels, Record, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, mix
from pratfall.model.mesh import Material, Mesh
from pratfall.model.solids import has_holes, linear_colour
from pratfall.model.textures import base_paths, found_at

LARGEST = 2048  # texels along a side; more would not show in our pictures
BLENDED = -1.0  # in place of a cutoff, for a material that is blended
HOLE_CELL = 8  # texels across a cell of the table that tells where a texture is not opaque
NEAREST, CLAMP, MIRROR, REPEAT = 9728, 33071, 33648, 10497  # in a glTF sampler
MOST_MAP_TEXELS = 2**24  # in all the normal and surface maps of a stage: in a crowd they are drawn coarser
SPAN = np.dtype([("first", "i8"), ("last", "i8"), ("bias", "f8")])  # see `_Chains.span`
MATERIAL = np.dtype(
    [
        ("roughness", "f8"),
        ("metallic", "f8"),
        *((name, SPAN) for name in ("colour", "normal", "surface")),
        ("cutoff", "f8"),  # the alpha under which it is cut away, or BLENDED
        ("wrap_u", "i4"),
        ("wrap_v", "i4"),
        ("double_sided", "?"),
        ("cut_out", "?"),  # whether its alpha matters
        ("nearest", "?"),  # whether it is magnified in blocks
    ],
    align=True,
)
PLAIN, SRGB = range(2)  # the ways to read a byte
_DECODED = np.array([np.arange(256) / 255, linear_colour(np.arange(256) / 255)])


class _Chains:
    """Textures, each followed by its smaller copies."""

    def __init__(self) -> None:
        self.sizes, self.texels = list[tuple[int, int]](), bytearray()
        self._spans: dict[int, tuple[int, int, float]] = {}  # by the identity of the pixels

    def span(self, pixels: Pixels | None, most: float = math.inf) -> tuple[int, int, float]:
        """Its first and last rows among the levels, or -1, and the level at which it is one texel."""
        if pixels is not None and id(pixels) not in self._spans:
            chain, first = _levels(pixels, most), len(self.sizes)
            self._spans[id(pixels)] = first, first + len(chain) - 1, math.log2(math.prod(chain[0].size)) / 2
            self.sizes += [image.size for image in chain]
            self.texels += b"".join(image.tobytes() for image in chain)
        return self._spans.get(id(pixels), (-1, -1, 0.0))


def pack_materials(materials: Sequence[Material]) -> tuple[Records, Ints, Ints]:
    """The materials, a table of levels (first texel, width, height), and texels as RGBA from the low byte.

    Each material has two rows. The second is for those of its triangles that are wholly opaque.
    """
    table, chains, rows = np.zeros((len(materials), 2), MATERIAL), _Chains(), dict[Material, int]()
    share = MOST_MAP_TEXELS / max(len(set(materials)), 1)
    decoded = []  # kept, so that no two pictures ever have one identity
    for row, given in enumerate(materials):
        if rows.setdefault(given, row) != row:
            table[row] = table[rows[given]]
            continue
        decoded.append(material := with_maps(given))
        spans = (
            chains.span(material.texture),
            chains.span(material.normal_map, share),
            chains.span(material.surface_map, share / 2),
        )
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
        table[row] = material.roughness, material.metallic, *spans, cutoff, *wraps, *flags
    table["cut_out"][:, 1] = False
    starts = np.cumsum([0] + [width * height for width, height in chains.sizes])
    levels = np.array([(start, *size) for start, size in zip(starts, chains.sizes, strict=False)], np.int64)
    return table.ravel(), levels.reshape(-1, 3), np.frombuffer(chains.texels, "<u4")


def opaque_triangles(mesh: Mesh) -> Bools:
    """Those that can be drawn without reading any alpha, although their material has holes."""
    material, none = mesh.material, np.zeros(len(mesh.triangles), bool)
    if material.texture is None or mesh.uvs is None or material.opacity is not None:
        return none
    if "ALPHA" in mesh.attributes or material.morphs or mesh.targets.keys() - {"NORMAL", "TANGENT"}:
        return none
    counts = _hole_counts(material)
    corners = np.nan_to_num(mesh.uvs[mesh.triangles], nan=-1)
    cells = (corners.clip(0, 1 - 1e-6) * (np.array(counts.shape[::-1]) - 1)).astype(int)
    (left, top), (right, bottom) = cells.min(axis=1).T, cells.max(axis=1).T + 1
    holes = counts[bottom, right] - counts[top, right] - counts[bottom, left] + counts[top, left]
    return np.asarray((holes == 0) & ((corners >= 0) & (corners <= 1)).all(axis=(1, 2)))


@lru_cache(maxsize=1)
def _hole_counts(material: Material) -> Ints:
    """A summed-area table of the cells in which any texel is not opaque."""
    assert material.texture is not None
    rows, columns, channels = material.texture.shape
    holes = material.texture[..., 3] < 255 if channels == 4 else np.zeros((rows, columns), bool)
    cell = math.gcd(rows, columns, HOLE_CELL)
    cells = np.asarray(Image.fromarray(holes).convert("L").reduce(cell)) > 0
    return np.pad(cells.cumsum(0).cumsum(1), ((1, 0), (1, 0)))


def is_see_through(material: Material) -> bool:
    return material.opacity is not None or material.cutoff is not None or has_holes(material)


def _levels(pixels: Pixels, most: float) -> list[Image.Image]:
    """From the first that has no more texels than that."""
    chain = [Image.fromarray(pixels)]
    while max(chain[-1].size) > 1:
        chain.append(chain[-1].reduce(2))
    return [
        image.convert("RGBA")
        for image in chain
        if max(image.size) <= LARGEST and math.prod(image.size) <= most
    ]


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
def _decoded(texel: int, way: int) -> Vec:
    return Vec(
        _DECODED[way, texel & 255], _DECODED[way, (texel >> 8) & 255], _DECODED[way, (texel >> 16) & 255]
    )


@kernel
def _texel(texels: Ints, levels: Ints, level: int, material: Record, u: float, v: float) -> int:
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    column, row = int(_fraction(u, material.wrap_u) * width), int(_fraction(v, material.wrap_v) * height)
    return int(texels[start + row * width + column])


@kernel
def read(texels: Ints, levels: Ints, material: Record, span: Record, way: int, at: Vec) -> Vec:
    """`at` has u, v, and the level that suits a texture of one texel. `span` is one of the material's."""
    level = min(span.first + max(at.z + span.bias, 0.0), 1.0 * span.last)
    # Two levels are blended only around the step from one to the next.
    fine = int(level)
    blend, found = min(max(3 * (level - fine) - 1, 0.0), 1.0), ZERO
    for row in range(fine + (blend == 1), fine + 1 + (blend > 0)):
        if material.nearest and row == span.first:
            own = _decoded(_texel(texels, levels, row, material, at.x, at.y), way)
        else:
            a, b, c, d, across, down = _corners(texels, levels, row, material, at.x, at.y)
            own = mix(
                mix(_decoded(a, way), _decoded(b, way), across),
                mix(_decoded(c, way), _decoded(d, way), across),
                down,
            )
        found = mix(found, own, 1.0 if row == fine else blend)
    return found


@kernel
def _corners(
    texels: Ints, levels: Ints, level: int, material: Record, u: float, v: float
) -> tuple[int, int, int, int, float, float]:
    """The four nearest texels of one level, and how far the point is across and down between them."""
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    x, y = _fraction(u, material.wrap_u) * width - 0.5, _fraction(v, material.wrap_v) * height - 0.5
    column, row = math.floor(x), math.floor(y)
    left, right = max(column, 0), min(column + 1, width - 1)
    above, below = start + max(row, 0) * width, start + min(row + 1, height - 1) * width
    a, b = int(texels[np.uint64(above + left)]), int(texels[np.uint64(above + right)])
    c, d = int(texels[np.uint64(below + left)]), int(texels[np.uint64(below + right)])
    return a, b, c, d, x - column, y - row


@kernel
def alpha_at(texels: Ints, levels: Ints, material: Record, u: float, v: float) -> float:
    if material.colour.first < 0:
        return 1.0
    if material.nearest:
        return (_texel(texels, levels, material.colour.first, material, u, v) >> 24) / 255
    a, b, c, d, across, down = _corners(texels, levels, material.colour.first, material, u, v)
    above, below = (
        (a >> 24) * (1 - across) + (b >> 24) * across,
        (c >> 24) * (1 - across) + (d >> 24) * across,
    )
    return (above * (1 - down) + below * down) / 255 + 1e-9

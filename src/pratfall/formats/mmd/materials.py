"""MMD's materials and their morphs in glTF's terms. Toon shading, edges and added spheres become MToon."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from pratfall.formats.folders import Folder
from pratfall.formats.mmd import tables as mmd
from pratfall.formats.pictures import KTX2, Textures
from pratfall.maths.arrays import Floats, Ints, Pixels
from pratfall.model import textures
from pratfall.model.mesh import Material
from pratfall.model.ragdoll import as_vector
from pratfall.model.solids import linear_colour
from pratfall.model.textures import COLOUR, MTOON, Texture, found_at, with_value

LIGHT = 0.6  # of MMD's usual lamp, which is multiplied by the diffuse colour and added to the ambient
SHADE = 0.8  # sRGB, for MMD's own toon textures, which come with it and not with a model
EDGE = 0.0012  # m for an edge of size 1, which is about a pixel where a body fills the view
CLEAR = 4  # of 255: an alpha up to this counts as transparent
SOLID = 251  # of 255: an alpha from this up counts as opaque
SPECULAR = "extensions/KHR_materials_specular/specularColorFactor"
# Where a material's numbers lie among a morph's. The last twelve multiply its three textures.
DIFFUSE, SHINE, AMBIENT, EDGE_COLOUR, TEXTURE = (
    slice(0, 4),
    slice(4, 7),
    slice(8, 11),
    slice(11, 14),
    slice(16, 20),
)


def read_materials(
    tables: mmd.Tables, morph_names: Sequence[str], folder: Folder, warnings: list[str]
) -> list[tuple[Material, Ints]]:
    """Each with its triangles."""
    reader, found, first = _Reader(tables, morph_names, folder, warnings), [], 0
    for index, stored in enumerate(tables.materials):
        triangles = tables.triangles[first : (first := first + stored.corners // 3)]
        found.append((reader.material(index, triangles), triangles))
    if unheld := [each.name for each in tables.materials if each.sphere and each.sphere_mode in (1, 3)]:
        warnings.append(
            f"glTF cannot multiply by a sphere map, so {len(unheld)} lack theirs, such as {unheld[0]!r}"
        )
    return [*found, (Material(), tables.triangles[first:])]


class _Reader:
    def __init__(
        self, tables: mmd.Tables, morph_names: Sequence[str], folder: Folder, warnings: list[str]
    ) -> None:
        self._tables, self._folder, self._pictures = tables, folder, Textures(warnings)
        named = zip(morph_names, tables.morphs, strict=True)
        self._morphs = {name: each.offsets for name, each in named if each.kind == mmd.MATERIAL_MORPH}
        self._blended = 0

    def material(self, index: int, triangles: Ints) -> Material:
        stored, definition = self._tables.materials[index], dict[str, Any]()
        image, shade = self._image(stored.texture), self._shade(stored)
        pixels, numbers = None if image is None else self._pictures.pixels(image), _numbers(stored)
        factors = _factors(numbers, shade, stored.has_edge)
        morphs = {}
        for name, rows in self._morphs.items():
            if len(own := rows[(rows["index"] == index) | (rows["index"] < 0)]):
                reached = _factors(_morphed(numbers, own), shade, stored.has_edge)
                moved = (path for path in factors if (reached[path] != factors[path]).any())
                morphs[name] = {path: tuple((reached[path] - factors[path]).tolist()) for path in moved}
        alphas = _alphas(pixels, self._tables.vertices["uv"][triangles])
        fades = factors[COLOUR][3] < 1 or any(each.get(COLOUR, (0,) * 4)[3] for each in morphs.values())
        soft = bool(fades or ((alphas > CLEAR) & (alphas < SOLID)).any())
        mode = "BLEND" if soft else "MASK" if (alphas <= CLEAR).any() else "OPAQUE"
        use = image and {"index": Texture(self._pictures.by_extension([image]))}
        # The usual match between a Blinn-Phong exponent and a microfacet roughness (Walter and others, 2007).
        roughness = float((2 / (max(numbers[7], 0) + 2)) ** 0.25) if numbers[SHINE].any() else 0.9
        fields = {
            "name": stored.name,
            "alphaMode": mode,
            "doubleSided": stored.double_sided,
            "pbrMetallicRoughness": {"metallicFactor": 0.0, "roughnessFactor": roughness},
            textures.BASE_TEXTURE: use,
            MTOON: self._toon(stored, numbers, soft),
            f"{MTOON}/shadeMultiplyTexture": use,
        }
        for path, value in (fields | {path: each.tolist() for path, each in factors.items()}).items():
            definition = with_value(definition, path, value)
        return Material(
            stored.name,
            as_vector(factors[COLOUR][:3]),
            self._pictures.pixels(image, mode == "OPAQUE") if image else None,
            roughness,
            stored.double_sided,
            found_at(definition, COLOUR)[3] if soft else None,
            index,
            0.5 if mode == "MASK" else None,
            definition,
            {name: changes for name, changes in morphs.items() if changes},
        )

    def _toon(self, stored: mmd.Material, numbers: Floats, blended: bool) -> dict[str, Any]:
        toon: dict[str, Any] = {"specVersion": "1.0", "shadingToonyFactor": 0.9}
        if blended:  # MMD draws in the file's order, and always writes depth
            toon |= {"transparentWithZWrite": True, "renderQueueOffsetNumber": min(self._blended, 9)}
            self._blended += 1
        if stored.has_edge:
            width = max(float(numbers[15]), 0.0) * EDGE
            toon |= {"outlineWidthMode": "worldCoordinates", "outlineWidthFactor": width}
            toon |= {"outlineLightingMixFactor": 0.0}
        if stored.sphere_mode == 2 and (sphere := self._image(stored.sphere)):
            texture = Texture(self._pictures.by_extension([sphere]))
            toon |= {"matcapTexture": {"index": texture}, "matcapFactor": [1.0, 1.0, 1.0]}
        return toon

    def _shade(self, stored: mmd.Material) -> Floats:
        """The bottom of a toon texture is the colour of the side away from the lamp."""
        if isinstance(stored.toon, str) and (image := self._image(stored.toon)):
            return np.asarray(self._pictures.pixels(image)[-1, 0, :3] / 255)
        return np.full(3, 1.0 if stored.toon == "" else SHADE)

    def _image(self, path: str) -> textures.Image | None:
        name = path.replace("\\", "/").rpartition("/")[2].rpartition(".")[0]
        image = self._pictures.image(path, partial(self._folder.read, path), name) if path else None
        return None if image and image.media_type == KTX2 else image


def _numbers(stored: mmd.Material) -> Floats:
    """In a morph's order."""
    return _bounded(np.array([*stored.diffuse, *stored.specular, *stored.ambient, *stored.edge, *[1.0] * 12]))


def _bounded(values: Floats) -> Floats:
    return np.asarray(np.nan_to_num(values.astype(float)).clip(-1e6, 1e6))


def _morphed(numbers: Floats, rows: Any) -> Floats:
    """A morph's row multiplies them, or adds to them."""
    adds, values = rows["flags"][:, 0] == 1, _bounded(rows["values"])
    with np.errstate(all="ignore"):
        return _bounded(numbers * values[~adds].prod(axis=0) + values[adds].sum(axis=0))


def _factors(numbers: Floats, shade: Floats, has_edge: bool) -> dict[str, Floats]:
    diffuse, tint = numbers[DIFFUSE].clip(0, 1), numbers[TEXTURE].clip(0, 1)
    # The alpha of a texture's multiplier is how much of the texture is used, so at 0 it tints nothing.
    lit = (LIGHT * diffuse[:3] + numbers[AMBIENT].clip(0, 1)).clip(0, 1) * (1 + (tint[:3] - 1) * tint[3])
    edge = {f"{MTOON}/outlineColorFactor": linear_colour(numbers[EDGE_COLOUR].clip(0, 1))}
    return {
        COLOUR: np.append(linear_colour(lit), diffuse[3]),
        f"{MTOON}/shadeColorFactor": linear_colour(lit * shade),
        SPECULAR: numbers[SHINE].clip(0, 1),
        **(edge if has_edge else {}),
    }


def _alphas(pixels: Pixels | None, corners: Floats) -> Pixels:
    """Of the texels that those triangles show. Many materials share a picture that is clear in part."""
    if pixels is None or pixels.shape[2] < 4:
        return np.zeros(0, np.uint8)
    corners = _bounded(corners)
    corners -= np.floor(corners.mean(axis=1, keepdims=True))
    if np.abs(corners - 0.5).max(initial=0) > 0.51:  # it repeats
        return pixels[..., 3]
    height, width = pixels.shape[:2]
    shown = Image.new("1", (width, height))
    pen = ImageDraw.Draw(shown)
    for triangle in (corners * (width, height)).clip(0, (width - 1, height - 1)).reshape(-1, 6).tolist():
        pen.polygon(triangle, fill=1, outline=1)
    return np.asarray(pixels[..., 3][np.asarray(shown)])

"""Reads the base colour of materials. A texture that cannot be read is a warning."""

import math
from functools import partial

import numpy as np

from pratfall.formats.gltf import extras, schema
from pratfall.formats.gltf.source import Source, item
from pratfall.formats.pictures import Textures
from pratfall.maths.arrays import Floats, Pixels
from pratfall.model.mesh import Material


class Materials:
    def __init__(self, source: Source) -> None:
        self._source, self._textures = source, Textures(source.warnings)

    def read(self, index: int | None, where: str) -> tuple[Material, schema.TextureUse | None]:
        if index is None:
            return Material(), None
        stored = item(self._source.document.materials, index, where)
        surface = stored.pbr_metallic_roughness or schema.Surface()
        # An older form of material, which many downloaded models still have.
        older = stored.extensions.glossy if stored.extensions else None
        factor, use = (
            (older.diffuse_factor, older.diffuse_texture)
            if older
            else (surface.base_color_factor, surface.base_color_texture)
        )
        red, green, blue, alpha, roughness = np.clip([*factor, surface.roughness_factor], 0, 1).tolist()
        pixels = self._pixels(use.index, index, stored.alpha_mode == "OPAQUE") if use else None
        opacity = alpha if stored.alpha_mode == "BLEND" else None
        name = stored.name or "material"
        return Material(name, (red, green, blue), pixels, roughness, stored.double_sided, opacity, index), use

    def _pixels(self, index: int, material: int, opaque: bool) -> Pixels | None:
        texture = item(self._source.document.textures, index, f"the texture of materials[{material}]")
        source = extras.field(texture.extensions.get("EXT_texture_webp"), "source")
        if not isinstance(source := source if texture.source is None else texture.source, int):
            self._source.warn(f"textures[{index}] has no PNG, JPEG or WebP image, so it is left out")
            return None
        image, where = (
            item(self._source.document.images, source, f"textures[{index}].source"),
            f"images[{source}]",
        )
        if image.buffer_view is not None:
            return self._textures.get(where, partial(self._source.view, image.buffer_view, where), opaque)
        return self._textures.get(where, partial(self._source.fetch, image.uri or "", where), opaque)


def placed(uvs: Floats, use: schema.TextureUse | None) -> Floats:
    """Texture coordinates after KHR_texture_transform."""
    transform = use.extensions.transform if use and use.extensions else None
    if transform is None:
        return uvs
    sine, cosine = math.sin(transform.rotation), math.cos(transform.rotation)
    return np.asarray(
        (uvs * transform.scale) @ np.array([[cosine, -sine], [sine, cosine]]) + transform.offset
    )

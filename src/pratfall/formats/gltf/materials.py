"""Reads the base colour of materials. A texture that cannot be read is a warning."""

import io
import math
import warnings

import numpy as np
from PIL import Image

from pratfall.errors import PratfallError
from pratfall.formats.gltf import schema
from pratfall.formats.gltf.source import Source, item
from pratfall.maths.arrays import Floats, Pixels
from pratfall.model.mesh import Material

IMAGE_FORMATS = ("PNG", "JPEG", "WEBP")
MOST_TEXELS = 2**29  # in one file; 2 GiB once decoded


class Materials:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._images: dict[tuple[int, str], Pixels | None] = {}
        self._texels = 0

    def read(self, index: int | None, where: str) -> tuple[Material, schema.TextureUse | None]:
        if index is None:
            return Material(), None
        stored = item(self._source.document.materials, index, where)
        surface = stored.pbr_metallic_roughness or schema.Surface()
        red, green, blue, _, roughness = np.clip(
            [*surface.base_color_factor, surface.roughness_factor], 0, 1
        ).tolist()
        use, pixels = surface.base_color_texture, None
        if stored.alpha_mode == "BLEND":
            self._source.warn(
                "see-through materials are drawn solid, with holes where their texture is clear"
            )
        if use is not None:
            texture = item(self._source.document.textures, use.index, f"the texture of materials[{index}]")
            if texture.source is None:
                self._source.warn(f"textures[{use.index}] has no PNG or JPEG image, so it is left out")
            else:
                image = item(self._source.document.images, texture.source, f"textures[{use.index}].source")
                pixels = self._image(
                    image, texture.source, "RGB" if stored.alpha_mode == "OPAQUE" else "RGBA"
                )
        return Material(
            stored.name or "material", (red, green, blue), pixels, roughness, stored.double_sided
        ), use

    def _image(self, image: schema.Image, index: int, mode: str) -> Pixels | None:
        if (index, mode) not in self._images:
            try:
                self._images[index, mode] = self._decoded(image, f"images[{index}]", mode)
            except PratfallError as error:
                self._source.warn(f"{error}; the texture is left out")
                self._images[index, mode] = None
        return self._images[index, mode]

    def _decoded(self, image: schema.Image, where: str, mode: str) -> Pixels:
        content: bytes | memoryview = b""
        if image.buffer_view is not None:
            content = self._source.view(image.buffer_view, where)
        elif image.uri is not None:
            content = self._source.fetch(image.uri, where)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", Image.DecompressionBombWarning)
                picture = Image.open(io.BytesIO(content), formats=IMAGE_FORMATS)
            self._texels += picture.width * picture.height
            if self._texels <= MOST_TEXELS:
                return np.asarray(picture.convert(mode))
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            pass
        except (OSError, ValueError, SyntaxError):
            raise PratfallError(f"{where} is damaged, or is not {', '.join(IMAGE_FORMATS)}") from None
        raise PratfallError(f"{where} is too large")


def placed(uvs: Floats, use: schema.TextureUse | None) -> Floats:
    """Texture coordinates after KHR_texture_transform."""
    transform = use.extensions.transform if use and use.extensions else None
    if transform is None:
        return uvs
    sine, cosine = math.sin(transform.rotation), math.cos(transform.rotation)
    return np.asarray(
        (uvs * transform.scale) @ np.array([[cosine, -sine], [sine, cosine]]) + transform.offset
    )

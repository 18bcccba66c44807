"""Reads materials whole. A texture that cannot be read is a warning."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import msgspec
import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.gltf import extras, schema
from pratfall.formats.gltf.material_binds import material_morphs
from pratfall.formats.gltf.mtoon import UNLIT, VARIANT, migrated_materials, parted
from pratfall.formats.gltf.source import Source, item
from pratfall.formats.pictures import KTX2, Textures
from pratfall.maths.arrays import Pixels
from pratfall.model.mesh import Material
from pratfall.model.textures import (
    Definition,
    Image,
    Texture,
    base_paths,
    factor_at,
    found_at,
    texture_uses,
    with_value,
)

Form = TypeVar("Form")

DEEPEST = 32  # levels of JSON
# These point at other parts of their own file.
UNMOVABLE = ("KHR_techniques_webgl", "KHR_xmp", "KHR_xmp_json_ld", "MSFT_lod")
SHARES = ("baseColorFactor", "metallicFactor", "roughnessFactor")
NONE = Material(roughness=1.0, definition={})  # glTF's default


class Materials:
    def __init__(self, source: Source) -> None:
        self._source, self._pictures = source, Textures(source.warnings)
        for index, stored in enumerate(source.document.materials):
            _check(stored, f"materials[{index}]")
        self._definitions = migrated_materials(source.document, source.warn)
        self._morphs = material_morphs(source.document, self._definitions, source.warn)
        self._materials: dict[int, Material] = {}
        self._toons: dict[int | None, Material] = {}
        self._textures: dict[tuple[int, bool], Texture | None] = {}
        self._bytes = 0

    def read(self, index: int | None, where: str) -> Material:
        if index is None:
            return NONE
        if index not in self._materials:
            material = self._material(index, definition := item(self._definitions, index, where))
            if (
                definition is not self._source.document.materials[index]
                and found_at(definition, UNLIT) is not None
            ):
                material, self._toons[index] = parted(material)
            self._materials[index] = material
        return self._own(self._materials[index])

    def toon_variant(self, index: int | None) -> dict[str, Material | None]:
        """Of a VRM 0.x material that has been read, and that plain glTF viewers draw unlit."""
        return {VARIANT: self._own(self._toons[index])} if index in self._toons else {}

    def _own(self, material: Material) -> Material:
        """three-vrm applies a 1.0 bind once for each primitive with its material, but a 0.x one only once."""
        return (
            replace(material) if material.morphs and "VRM" in self._source.document.extensions else material
        )

    def _material(self, index: int, definition: Definition) -> Material:
        where, stored = f"materials[{index}]", _converted(definition, schema.Material, f"materials[{index}]")
        for path, use in list(texture_uses(definition)):
            number = _converted(use, schema.TextureUse, f"{where}.{path}").index
            texture = self._texture(number, where, path == base_paths(definition)[1])
            definition = with_value(definition, path, texture and {**use, "index": texture})
        for path in (f"pbrMetallicRoughness/{name}" for name in SHARES):
            if (value := found_at(definition, path)) is not None:
                definition = with_value(definition, path, np.clip(np.array(value, float), 0, 1).tolist())
        for path in (*(f"extensions/{name}" for name in UNMOVABLE), f"extras/{extras.KEY}"):
            if found_at(definition, path) is not None:
                definition = with_value(definition, path, None)
        definition = {key: value for key, value in definition.items() if value not in (None, {})}
        factor, base = base_paths(definition)
        red, green, blue, alpha = factor_at(definition, factor).clip(0, 1).tolist()
        masked, blended = stored.alpha_mode == "MASK", stored.alpha_mode == "BLEND"
        return Material(
            stored.name or NONE.name,
            (red, green, blue),
            self._pixels(found_at(definition, f"{base}/index"), where, not (masked or blended)),
            min(max((stored.pbr_metallic_roughness or schema.Surface()).roughness_factor, 0.0), 1.0),
            stored.double_sided,
            alpha if blended or (masked and alpha < 1) else None,
            index,
            stored.alpha_cutoff if masked else None,
            definition,
            self._morphs[index],
        )

    def _pixels(self, texture: Any, where: str, opaque: bool) -> Pixels | None:
        if not isinstance(texture, Texture):
            return None
        for image in texture.images.values():
            if image.media_type != KTX2:
                return self._pictures.pixels(image, opaque)
        self._source.warn(f"the texture of {where} is KTX2: it is saved, but Pratfall's pictures lack it")
        return None

    def _texture(self, index: int, where: str, drawn: bool) -> Texture | None:
        """Only what is `drawn` is decoded."""
        document, name = self._source.document, f"textures[{index}]"
        stored = item(document.textures, index, f"a texture of {where}")
        sources = [stored.source, *(extras.field(each, "source") for each in stored.extensions.values())]
        if not (numbers := [each for each in sources if isinstance(each, int)]):
            self._source.warn(f"{name} has no image, so it is left out")
        if (index, drawn) not in self._textures:
            found = (self.image(number, f"{name}.source", drawn) for number in numbers)
            images = self._pictures.by_extension(list(filter(None, found)))
            sampler = (
                None if stored.sampler is None else item(document.samplers, stored.sampler, f"{name}.sampler")
            )
            self._textures[index, drawn] = (
                Texture(images, sampler, stored.name, stored.extras) if images else None
            )
        return self._textures[index, drawn]

    def image(self, index: int, where: str, drawn: bool = True) -> Image | None:
        stored, name = item(self._source.document.images, index, where), f"images[{index}]"
        return self._pictures.image(
            name, partial(self._fetch, stored, name), stored.name, stored.extras, drawn
        )

    def _fetch(self, image: schema.Image, name: str) -> bytes:
        if image.buffer_view is None:
            return self._source.fetch(image.uri or "", name)
        view = self._source.view(image.buffer_view, name)
        self._bytes += len(view)
        if self._bytes > 4 * self._source.size:  # views may overlap
            raise PratfallError(f"{name} makes its images far larger than a file of this size holds")
        return bytes(view)


def _check(definition: Mapping[str, Any], where: str) -> None:
    level: list[Any] = [definition]
    for _ in range(DEEPEST):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for values in inner for each in values if isinstance(each, dict | list)]
    if level:
        raise PratfallError(f"{where} is nested over {DEEPEST} deep")
    _converted(definition, schema.Material, where)


def _converted(stored: Mapping[str, Any], form: type[Form], where: str) -> Form:
    try:
        return msgspec.convert(stored, form)
    except msgspec.ValidationError as error:
        raise PratfallError(f"not valid glTF 2.0: {where}: {error}") from None

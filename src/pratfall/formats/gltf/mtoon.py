"""MToon as three-vrm draws it: VRM 0.x's materials in 1.0's terms, and what a VRM keeps beside it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import msgspec
import numpy as np

from pratfall.formats.gltf import extras, schema
from pratfall.model.mesh import Material, Mesh
from pratfall.model.textures import BASE_TEXTURE, COLOUR, MTOON, TRANSFORM, Definition, found_at, with_value

GAMMA = 2.2  # of Unity's colours
UNLIT_MODES = {
    "VRM/UnlitTexture": "OPAQUE",
    "VRM/UnlitCutout": "MASK",
    "VRM/UnlitTransparent": "BLEND",
    "VRM/UnlitTransparentZWrite": "BLEND",
}
OUTLINES = {1: "worldCoordinates", 2: "screenCoordinates"}
TEXTURES = {
    "_BumpMap": "normalTexture",
    "_EmissionMap": "emissiveTexture",
    "_ShadeTexture": f"{MTOON}/shadeMultiplyTexture",
    "_RimTexture": f"{MTOON}/rimMultiplyTexture",
    "_OutlineWidthTexture": f"{MTOON}/outlineWidthMultiplyTexture",
    "_UvAnimMaskTexture": f"{MTOON}/uvAnimationMaskTexture",
}
FURTHEST_QUEUE = 9
SPECULAR = "extensions/KHR_materials_specular"
UNLIT, VARIANT = "extensions/KHR_materials_unlit", "MToon"


class OldMaterial(schema.Part):
    shader: str = ""
    render_queue: int = 0
    float_properties: dict[str, float | None] = msgspec.field(default_factory=dict)
    vector_properties: dict[str, list[float]] = msgspec.field(default_factory=dict)
    texture_properties: dict[str, int | None] = msgspec.field(default_factory=dict)
    keyword_map: dict[str, bool] = msgspec.field(default_factory=dict)

    @property
    def is_toon(self) -> bool:
        return self.shader == "VRM/MToon"

    @property
    def mode(self) -> str:
        if not self.is_toon:
            return UNLIT_MODES.get(self.shader, "OPAQUE")
        blends, cuts = (self.keyword_map.get(key) for key in ("_ALPHABLEND_ON", "_ALPHATEST_ON"))
        return "BLEND" if blends else "MASK" if cuts else "OPAQUE"

    @property
    def writes_depth(self) -> bool:
        """Though it is blended."""
        return self.mode == "BLEND" and (self.number("_ZWrite") == 1 or self.shader.endswith("ZWrite"))

    def number(self, key: str, usual: float = 0.0, low: float = -1e9, high: float = 1e9) -> float:
        return min(max(usual if (found := self.float_properties.get(key)) is None else found, low), high)

    def vector(self, key: str, *usual: float) -> list[float]:
        found = [min(max(each, -1e9), 1e9) for each in self.vector_properties.get(key, [])]
        return [*found, *usual[len(found) :]][: len(usual)]

    def colour(self, key: str, *usual: float, most: float = 1.0) -> list[float]:
        return [min(max(each, 0.0) ** GAMMA, most) for each in self.vector(key, *usual)]

    def texture(self, key: str, placed: bool = True) -> dict[str, Any] | None:
        """All share the main texture's placement."""
        if (index := self.texture_properties.get(key)) is None or index < 0:
            return None
        if not (placed and "_MainTex" in self.vector_properties):
            return {"index": index}
        left, bottom, width, height = self.vector("_MainTex", 0, 0, 1, 1)
        placement = {"offset": [left, 1 - bottom - height], "scale": [width, height]}
        return with_value({"index": index}, TRANSFORM, placement)


def migrated_materials(document: schema.Document, warn: Callable[[str], None]) -> list[Definition]:
    """The document's. One with a shader that is not VRM's stays as glTF has it."""
    materials: list[Definition] = list(document.materials)
    listed = extras.field(document.extensions.get("VRM"), "materialProperties")
    old: dict[int, OldMaterial] = {}
    is_old = isinstance(listed, list) and "VRMC_vrm" not in document.extensions
    for index, stored in enumerate(listed[: len(materials)] if is_old else ()):
        try:
            found = msgspec.convert(stored, OldMaterial, strict=False)
        except msgspec.ValidationError as error:
            warn(f"VRM.materialProperties[{index}] is left out: {error}")
            continue
        old |= {index: found} if found.is_toon or found.shader in UNLIT_MODES else {}
    for index, offset in _queue_offsets(old).items():
        materials[index] = _migrated(materials[index], old[index], offset)
    return materials


def parted(material: Material) -> tuple[Material, Material]:
    """As its unlit fallback alone, and without it. Khronos's validator warns of unlit beside MToon."""
    definition = material.definition or {}
    unlit = with_value(definition, "extensions", {UNLIT.partition("/")[2]: {}})
    return replace(material, definition=unlit), replace(
        material, definition=with_value(definition, UNLIT, None)
    )


def _queue_offsets(old: dict[int, OldMaterial]) -> dict[int, int]:
    """Blended ones keep their order: up from 0 if they write depth, and otherwise up to 0."""
    offsets = dict.fromkeys(old, 0)
    for writes in (False, True):
        queued = {k: m.render_queue for k, m in old.items() if (m.mode, m.writes_depth) == ("BLEND", writes)}
        ranks = {queue: rank for rank, queue in enumerate(sorted(set(queued.values())))}
        for index, queue in queued.items():
            rank = ranks[queue] if writes else ranks[queue] + 1 - len(ranks)
            offsets[index] = min(max(rank, -FURTHEST_QUEUE), FURTHEST_QUEUE)
    return offsets


def _migrated(material: Definition, old: OldMaterial, queue_offset: int) -> Definition:
    lit, alpha = old.colour("_Color", 1, 1, 1), min(max(old.vector("_Color", 1, 1, 1, 1)[3], 0.0), 1.0)
    order = {"transparentWithZWrite": old.writes_depth, "renderQueueOffsetNumber": queue_offset}
    unshaded = {"shadeColorFactor": lit, "shadeMultiplyTexture": old.texture("_MainTex")}
    toon = {"specVersion": "1.0", **order, **(_shading(old) if old.is_toon else unshaded)}
    changes = {
        COLOUR: [*lit, alpha],
        BASE_TEXTURE: old.texture("_MainTex"),
        "alphaMode": old.mode,
        "alphaCutoff": old.number("_Cutoff", 0.5, 0) if old.mode == "MASK" else None,
        MTOON: {key: value for key, value in toon.items() if value is not None},
    }
    if old.is_toon:
        glow = old.colour("_EmissionColor", 0, 0, 0, most=1e9)
        strength = max(*glow, 1.0)
        changes |= {path: old.texture(key) for key, path in TEXTURES.items()}
        changes |= {"emissiveFactor": np.divide(glow, strength).tolist()}
        changes |= {"doubleSided": old.number("_CullMode", 2) == 0}
        if strength > 1:
            changes["extensions/KHR_materials_emissive_strength/emissiveStrength"] = strength
        if changes["normalTexture"]:
            changes["normalTexture/scale"] = old.number("_BumpScale", 1)
    for path, value in changes.items():
        material = with_value(material, path, value)
    return material


def _shading(old: OldMaterial) -> dict[str, Any]:
    # Version 0.x goes from shade to light between two cosines, and 1.0 gives their middle and their gap.
    dark = old.number("_ShadeShift", 0, -1, 1)
    light = 1 + (dark - 1) * old.number("_ShadeToony", 0.9, 0, 1)
    matcap, is_lit = old.texture("_SphereAdd", placed=False), old.number("_OutlineColorMode") == 1
    return {
        "shadeColorFactor": old.colour("_ShadeColor", 0.97, 0.81, 0.86),
        "shadingShiftFactor": -(dark + light) / 2,
        "shadingToonyFactor": 1 - (light - dark) / 2,
        "giEqualizationFactor": 1 - old.number("_IndirectLightIntensity", 0.1, 0, 1),
        "matcapTexture": matcap,
        "matcapFactor": matcap and [1.0, 1.0, 1.0],
        "parametricRimColorFactor": old.colour("_RimColor", 0, 0, 0),
        "parametricRimFresnelPowerFactor": old.number("_RimFresnelPower", 1, 0),
        "parametricRimLiftFactor": old.number("_RimLift"),
        "rimLightingMixFactor": old.number("_RimLightingMix", 0, 0, 1),
        "outlineWidthMode": OUTLINES.get(int(old.number("_OutlineWidthMode")), "none"),
        "outlineWidthFactor": old.number("_OutlineWidth", 0, 0) / 100,
        "outlineColorFactor": old.colour("_OutlineColor", 0, 0, 0),
        "outlineLightingMixFactor": old.number("_OutlineLightingMix", 1, 0, 1) * is_lit,
        "uvAnimationScrollXSpeedFactor": old.number("_UvAnimScrollX"),
        "uvAnimationScrollYSpeedFactor": 0.0 - old.number("_UvAnimScrollY"),
        "uvAnimationRotationSpeedFactor": old.number("_UvAnimRotation"),
    }


def avatar_meshes(meshes: Sequence[Mesh]) -> tuple[Mesh, ...]:
    """As a VRM has them: with their MToon, and with no default weights, which a VRM's player resets."""
    toon = cache(_toon_alone)  # so that a material that was shared still is
    return tuple(
        replace(
            mesh,
            material=toon(mesh.variants.get(VARIANT) or mesh.material),
            variants={name: each for name, each in mesh.variants.items() if name != VARIANT},
            defaults={},
        )
        for mesh in meshes
    )


def _toon_alone(material: Material) -> Material:
    """three-vrm ignores MToon beside a specular colour, such as an MMD material has."""
    definition = material.definition or {}
    if found_at(definition, MTOON) is None or found_at(definition, SPECULAR) is None:
        return material
    morphs = {
        name: {path: change for path, change in changes.items() if not path.startswith(SPECULAR)}
        for name, changes in material.morphs.items()
    }
    return replace(material, definition=with_value(definition, SPECULAR, None), morphs=morphs)

"""A VRM's expressions and thumbnail, in version 1.0's words."""

from collections.abc import Callable
from contextlib import suppress

from pratfall.errors import PratfallError
from pratfall.formats.gltf import extras, schema, vrm_schema
from pratfall.formats.gltf.leniency import usable_part
from pratfall.formats.gltf.material_binds import material_morph
from pratfall.formats.gltf.reader import GltfFile
from pratfall.model.expression import Expression
from pratfall.model.textures import Image

NEWER_PRESETS = {
    "a": "aa",
    "i": "ih",
    "u": "ou",
    "e": "ee",
    "o": "oh",
    "blink_l": "blinkLeft",
    "blink_r": "blinkRight",
    "joy": "happy",
    "sorrow": "sad",
    "fun": "relaxed",
    **{f"look{way}": f"look{way.title()}" for way in ("up", "down", "left", "right")},
}

MorphName = Callable[[int | None, int], str | None]  # from a mesh and one of its targets


def vrm_extensions(document: schema.Document, warnings: list[str] | None = None) -> vrm_schema.Extensions:
    found = usable_part(
        document.extensions, vrm_schema.Extensions, "extensions", [] if warnings is None else warnings
    )
    if warnings is not None and "VRMC_springBone_limit" in document.extensions_used:
        warnings.append("the limits of its springs' angles (VRMC_springBone_limit, a draft) are left out")
    return found or vrm_schema.Extensions()


def listed_expressions(vrm: vrm_schema.Vrm | None) -> dict[str, vrm_schema.Expression]:
    return vrm.expressions.custom | vrm.expressions.preset if vrm and vrm.expressions else {}


def vrm_expressions(
    vrm: vrm_schema.Extensions, document: schema.Document, name_of: MorphName, warnings: list[str]
) -> dict[str, Expression]:
    found, stray = {}, []
    master = vrm.old.blend_shape_master if vrm.old and not vrm.new else None
    for place, old in enumerate(master.blend_shape_groups if master else ()):
        preset = old.preset_name.lower()
        name = NEWER_PRESETS.get(preset, preset) if preset not in ("unknown", "") else old.name
        shares = {key: bind.weight / 100 for bind in old.binds if (key := name_of(bind.mesh, bind.index))}
        shares |= {material_morph(place): 1.0} if old.material_values else {}
        found["surprised" if name.lower() == "surprised" else name] = Expression(shares, (), old.is_binary)
        stray += [name] * any(not name_of(bind.mesh, bind.index) for bind in old.binds)
    meshes = {index: node.mesh for index, node in enumerate(document.nodes) if node.mesh is not None}
    for name, new in listed_expressions(vrm.new).items():
        binds = new.morph_target_binds
        shares = {
            key: bind.weight for bind in binds if (key := name_of(meshes.get(bind.node, -1), bind.index))
        }
        shares |= (
            {material_morph(name): 1.0} if new.material_color_binds or new.texture_transform_binds else {}
        )
        overrides = {"blink": new.override_blink, "look": new.override_look_at, "mouth": new.override_mouth}
        found[name] = Expression(
            shares, (), new.is_binary, {k: v for k, v in overrides.items() if v != "none"}
        )
        stray += [name] * any(not name_of(meshes.get(bind.node, -1), bind.index) for bind in binds)
    if stray and document.meshes:
        warnings.append(f"{len(stray)} expressions name morphs that it does not have, such as {stray[0]!r}")
    return found


def vrm_thumbnail(file: GltfFile, warnings: list[str]) -> Image | None:
    """A PNG or a JPEG, as VRM allows no other."""
    if (index := _thumbnail_index(file.document)) is None:
        return None
    with suppress(PratfallError):
        if (image := file.image(index, "its thumbnail")) and image.media_type in ("image/png", "image/jpeg"):
            return image
    warnings.append(f"its thumbnail, images[{index}], is left out: it is missing, or is no PNG or JPEG")
    return None


def _thumbnail_index(document: schema.Document) -> int | None:
    new, old = (extras.field(document.extensions.get(name), "meta") for name in ("VRMC_vrm", "VRM"))
    saved = (extras.field(extras.field(skin.extras, extras.KEY), "character") for skin in document.skins)
    found = [extras.field(new, "thumbnailImage"), *(extras.field(each, "thumbnail") for each in saved)]
    if isinstance(texture := extras.field(old, "texture"), int) and 0 <= texture < len(document.textures):
        found.append(document.textures[texture].source)
    return next((each for each in found if isinstance(each, int) and each >= 0), None)

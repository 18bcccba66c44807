"""A VRM's expressions and terms, in version 1.0's words."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs

import msgspec

from pratfall.errors import PratfallError
from pratfall.formats.gltf import schema, vrm_schema
from pratfall.model.source import Expression, Terms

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


def vrm_extensions(document: schema.Document) -> vrm_schema.Extensions:
    try:
        return msgspec.convert(document.extensions, vrm_schema.Extensions, strict=False)
    except msgspec.ValidationError as error:
        raise PratfallError(f"not valid VRM: {error}") from None


def listed_expressions(vrm: vrm_schema.Vrm | None) -> dict[str, vrm_schema.Expression]:
    return vrm.expressions.custom | vrm.expressions.preset if vrm and vrm.expressions else {}


def vrm_expressions(
    vrm: vrm_schema.Extensions, document: schema.Document, name_of: MorphName, warnings: list[str]
) -> dict[str, Expression]:
    found, partial = {}, []
    master = vrm.old.blend_shape_master if vrm.old and not vrm.new else None
    for old in master.blend_shape_groups if master else ():
        preset = old.preset_name.lower()
        name = NEWER_PRESETS.get(preset, preset) if preset not in ("unknown", "") else old.name
        shares = {key: bind.weight / 100 for bind in old.binds if (key := name_of(bind.mesh, bind.index))}
        found["surprised" if name.lower() == "surprised" else name] = Expression(shares, (), old.is_binary)
        partial += [name] * bool(old.material_values)
    meshes = {index: node.mesh for index, node in enumerate(document.nodes)}
    for name, new in listed_expressions(vrm.new).items():
        binds = new.morph_target_binds
        shares = {key: bind.weight for bind in binds if (key := name_of(meshes.get(bind.node), bind.index))}
        overrides = {"blink": new.override_blink, "look": new.override_look_at, "mouth": new.override_mouth}
        found[name] = Expression(
            shares, (), new.is_binary, {k: v for k, v in overrides.items() if v != "none"}
        )
        partial += [name] * bool(new.material_color_binds or new.texture_transform_binds)
    if partial:
        warnings.append(
            f"what {len(partial)} expressions do to materials is left out, such as {partial[0]!r}"
        )
    return found


def vrm_terms(vrm: vrm_schema.Extensions, document: schema.Document) -> Terms:
    if vrm.new:
        meta = vrm.new.meta
        authors = tuple(map(str, meta["authors"])) if isinstance(meta.get("authors"), list) else ()
        rights = (
            meta.get("commercialUsage", "personalNonProfit") != "personalNonProfit",
            meta.get("allowRedistribution") is True,
            meta.get("modification", "prohibited") != "prohibited",
        )
        return Terms(str(meta.get("name", "")), authors, str(meta.get("licenseUrl", "")), *rights, meta)
    if vrm.old:
        return _old_terms(vrm.old.meta)
    return Terms(licence=document.asset.copyright or "")


def _old_terms(meta: dict[str, Any]) -> Terms:
    licence, link = str(meta.get("licenseName", "")), str(meta.get("otherLicenseUrl") or "")
    # VRoid Hub states its terms in the link itself.
    query = {key: values[0] == "allow" for key, values in parse_qs(link.partition("?")[2]).items()}
    sharing, changing = query.get("redistribution"), query.get("modification")
    if licence.startswith("CC"):
        sharing, changing = True, "ND" not in licence
    commercial = {"Allow": True, "Disallow": False}.get(str(meta.get("commercialUssageName")))  # sic
    return Terms(
        str(meta.get("title", "")),
        (str(meta["author"]),) if meta.get("author") else (),
        link if licence == "Other" and link else licence,
        False if "_NC" in licence else commercial,
        False if licence == "Redistribution_Prohibited" else sharing,
        changing,
        meta,
    )

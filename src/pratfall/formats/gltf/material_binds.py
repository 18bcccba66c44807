"""What VRM's expressions do to materials, to and from the materials' own morphs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np

from pratfall.formats.gltf import extras, schema
from pratfall.maths.arrays import Floats
from pratfall.model.textures import (
    COLOUR,
    DEFAULTS,
    MTOON,
    TRANSFORM,
    Definition,
    factor_at,
    found_at,
    texture_uses,
)

Number = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Morphs = dict[str, dict[str, tuple[float, ...]]]

COLOURS = {
    "color": COLOUR,
    "emissionColor": "emissiveFactor",
    "shadeColor": f"{MTOON}/shadeColorFactor",
    "matcapColor": f"{MTOON}/matcapFactor",
    "rimColor": f"{MTOON}/parametricRimColorFactor",
    "outlineColor": f"{MTOON}/outlineColorFactor",
}
OLD_COLOURS = {"_" + kind[0].upper() + kind[1:]: kind for kind in COLOURS}
OLD_AXES = {"_MainTex_ST": (True, True), "_MainTex_ST_S": (True, False), "_MainTex_ST_T": (False, True)}


class ColourBind(schema.Part):
    material: schema.Index
    type: str
    target_value: Annotated[list[Number], msgspec.Meta(min_length=3, max_length=4)]


class TransformBind(schema.Part):
    material: schema.Index
    scale: tuple[Number, Number] = (1.0, 1.0)
    offset: tuple[Number, Number] = (0.0, 0.0)


class OldBind(schema.Part):
    material_name: str
    property_name: str
    target_value: tuple[Number, Number, Number, Number]


FORMS = {"materialColorBinds": ColourBind, "textureTransformBinds": TransformBind, "materialValues": OldBind}


def material_morph(expression: str | int) -> str:
    """The morph that holds an expression's binds. One of VRM 0.x is given by its place in the list."""
    return f"materials of {expression}"


def material_morphs(
    document: schema.Document, materials: Sequence[Definition], warn: Callable[[str], None]
) -> list[Morphs]:
    """For each material: from VRM's binds, and from what a file of ours keeps."""
    found = [_kept(material, f"materials[{index}]") for index, material in enumerate(materials)]
    for expression, key, stored in _listed_binds(document):
        try:
            changes = list(_changes(msgspec.convert(stored, FORMS[key], strict=False), materials))
        except msgspec.ValidationError as error:
            warn(f"one of the {key} of the expression {expression!r} is left out: {error}")
            continue
        for index, path, change in changes:
            found[index].setdefault(material_morph(expression), {})[path] = tuple(change.tolist())
    return found


def _kept(material: Definition, where: str) -> Morphs:
    ours = extras.ours(material.get("extras"), extras.MaterialExtras, where) or extras.MaterialExtras({})
    return {
        name: {
            path: change
            for path, change in changes.items()
            if path.count("/") < 8 and len(change) == len(DEFAULTS.get(path.rpartition("/")[2], ())) > 0
        }
        for name, changes in ours.morphs.items()
    }


def _listed_binds(document: schema.Document) -> Iterator[tuple[str | int, str, Any]]:
    listed: list[tuple[str | int, Any]] = []
    for kind in ("custom", "preset"):
        group = found_at(document.extensions, f"VRMC_vrm/expressions/{kind}")
        listed += group.items() if isinstance(group, dict) else ()
    old = found_at(document.extensions, "VRM/blendShapeMaster/blendShapeGroups")
    listed += enumerate(old) if isinstance(old, list) and "VRMC_vrm" not in document.extensions else ()
    for name, expression in listed:
        for key in FORMS:
            if isinstance(binds := extras.field(expression, key), list):
                yield from ((name, key, bind) for bind in binds)


def _changes(bind: Any, materials: Sequence[Definition]) -> Iterator[tuple[int, str, Floats]]:
    """A bind gives the value that is reached, and a morph what is added."""
    if isinstance(bind, OldBind):
        yield from _old_changes(bind, materials)
        return
    if bind.material >= len(materials):
        raise msgspec.ValidationError(f"its material is not among the file's {len(materials)}")
    material = materials[bind.material]
    if isinstance(bind, TransformBind):
        for path in _placed_textures(material):
            for part, target in (("offset", bind.offset), ("scale", bind.scale)):
                whole = f"{path}/{TRANSFORM}/{part}"
                yield bind.material, whole, target - factor_at(material, whole)
        return
    if bind.type not in COLOURS:
        raise msgspec.ValidationError(f"its type is {bind.type!r}. Valid: {', '.join(COLOURS)}.")
    base = factor_at(material, COLOURS[bind.type])
    yield bind.material, COLOURS[bind.type], np.array([*bind.target_value, 1.0][: len(base)]) - base


def _old_changes(bind: OldBind, materials: Sequence[Definition]) -> Iterator[tuple[int, str, Floats]]:
    name, (width, height, left, bottom) = bind.property_name, bind.target_value
    named = [index for index, each in enumerate(materials) if each.get("name") == bind.material_name]
    if not named:
        raise msgspec.ValidationError(f"no material is called {bind.material_name!r}")
    if name not in OLD_COLOURS | OLD_AXES:
        raise msgspec.ValidationError(f"VRM 1.0 has no bind for {name!r}")
    for index in named:
        if name in OLD_COLOURS:
            yield from _changes(ColourBind(index, OLD_COLOURS[name], list(bind.target_value)), materials)
        else:  # Unity's v runs upwards
            moved = _changes(TransformBind(index, (width, height), (left, 1 - bottom - height)), materials)
            yield from ((index, path, change * OLD_AXES[name]) for _, path, change in moved)


def _placed_textures(material: Definition) -> list[str]:
    return [path for path, _ in texture_uses(material) if not path.endswith("matcapTexture")]


def material_binds(document: schema.Document, shares: Mapping[str, float]) -> dict[str, list[dict[str, Any]]]:
    """The fields of a VRM 1.0 expression that mixes those morphs, in a document that we are writing."""
    colours, transforms = list[dict[str, Any]](), list[dict[str, Any]]()
    for index, material in enumerate(document.materials):
        ours, sums = extras.field(material.get("extras"), extras.KEY), defaultdict[str, Any](float)
        for name in [name for name in ours.morphs if name in shares] if ours else ():
            for path, change in ours.morphs[name].items():
                sums[path] += np.multiply(change, shares[name])

        def reached(path: str, material: Definition = material, sums: Any = sums) -> list[float]:
            return list((factor_at(material, path) + sums.get(path, 0)).round(12).tolist())

        colours += [
            {"material": index, "type": kind, "targetValue": [*reached(path), 1.0][:4]}
            for kind, path in COLOURS.items()
            if path in sums
        ]
        for path in [path for path in _placed_textures(material) if f"{path}/{TRANSFORM}/offset" in sums][:1]:
            parts = {part: reached(f"{path}/{TRANSFORM}/{part}") for part in ("scale", "offset")}
            transforms.append({"material": index, **parts})
    return {"materialColorBinds": colours, "textureTransformBinds": transforms}

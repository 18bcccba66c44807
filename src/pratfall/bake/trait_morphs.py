"""A person left unbaked: a mesh for the skin and for each item, with the shape traits as morphs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pratfall.bake.heads import head_parts, parted
from pratfall.bake.meshes import at_rest, clothes_of, joined, on_springs, placed, visible_levels
from pratfall.bake.texture import sheet_for
from pratfall.maths.arrays import Floats
from pratfall.model.look import Look
from pratfall.model.mesh import Mesh
from pratfall.wardrobe.catalogue import Item
from pratfall.wardrobe.form import MORPHS, at_extremes, form_of
from pratfall.wardrobe.layering import dress


def unbaked(look: Look, items: Sequence[Item]) -> tuple[Mesh, ...]:
    """At a weight of 1, a morph takes its trait from this person's value to 0 or to 1."""
    form, clothes = form_of(look.body), clothes_of(items)
    layers, sheet = dress(form, clothes), sheet_for(look, clothes)
    parts = [
        *placed(form, layers, sheet),
        *(sheet.holding(each, sheet.tiles[0]) for each in head_parts(form.body, 0)),
    ]
    morphs: list[dict[str, Floats]] = [{} for _ in parts]
    for name, other in zip(MORPHS, map(form_of, at_extremes(look.body)), strict=True):
        # A glTF morph cannot move a joint, so the flesh is moved back on to this person's bones.
        shifts = form.body.binding.rest - other.body.binding.rest
        shapes = [*(at_rest(other, each) for each in dress(other, clothes)), *head_parts(other.body, 0)]
        for part, shape, own in zip(parts, shapes, morphs, strict=True):
            assert part.joints is not None and part.weights is not None
            own[name] = (
                shape.positions - part.positions + np.einsum("vk,vki->vi", part.weights, shifts[part.joints])
            )
    parts = [replace(part, morphs={**part.morphs, **own}) for part, own in zip(parts, morphs, strict=True)]
    shown = [
        replace(part, triangles=visible_levels(each)[0])
        for part, each in zip(on_springs(form, parts, clothes), layers, strict=True)
    ]
    body, head = zip(*(parted(form, *each) for each in zip(shown, layers, strict=True)), strict=True)
    groups = [*([part] for part in body), [head[0], *parts[len(layers) :]], *([part] for part in head[1:])]
    return tuple(joined(group[0].name, group, sheet.material) for group in groups if len(group[0].triangles))

"""From a look to a figure with one mesh and one material."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pratfall.bake.skin import base_layer, skin_at_rest, visible_skin
from pratfall.body.atlas import Atlas, rgb
from pratfall.body.build import Body, build_body
from pratfall.body.complexion import painted_skin
from pratfall.body.eyes import eyes
from pratfall.body.geometry import compacted
from pratfall.maths.arrays import Floats
from pratfall.model.figure import Figure
from pratfall.model.look import Look
from pratfall.model.mesh import Material, Mesh
from pratfall.rigging.ragdoll_fit import fit_ragdoll
from pratfall.wardrobe.catalogue import Item, find_colour, resolved
from pratfall.wardrobe.hair import hair
from pratfall.wardrobe.shells import pattern, shell, showing
from pratfall.wardrobe.shoes import shoe_region, shoes

Tinted = dict[Item, list[Floats]]


def bake(look: Look, name: str) -> Figure:
    worn = {item: [rgb(colour) for colour in colours] for item, colours in map(resolved, look.outfit)}
    natural_hair = rgb(find_colour(look.colouring.hair, "hair colour"))
    body = build_body(look.body)
    atlas = painted_skin(look.colouring, look.body.feminine, natural_hair)
    skin, clothes = _dressed(body, worn, atlas)
    parts = [skin, *eyes(body, look.colouring.eyes, atlas), *clothes]
    mesh = _joined(name, parts, Material("person", texture=atlas.pixels()))
    return Figure(
        name, body.skeleton, (mesh,), fit_ragdoll(body.skeleton, body.surface, clothes), look.body.height
    )


def _dressed(body: Body, worn: Tinted, atlas: Atlas) -> tuple[Mesh, list[Mesh]]:
    """The skin that still shows, and what is worn."""
    layer = base_layer(body)
    positions, normals = skin_at_rest(body, layer)
    meshes, hidden = [], []
    shells = sorted((item for item in worn if "covers" in item.design), key=lambda item: item.design["layer"])
    for index, item in enumerate(shells):
        mesh, layer = shell(item, worn[item], body, layer, positions, atlas)
        meshes.append(replace(mesh, triangles=showing(item, shells[index + 1 :])))
        hidden.append(pattern(item).region)
    for item, colours in worn.items():
        if item.slot == "feet":
            meshes += shoes(item, colours, body, atlas)
            hidden.insert(0, shoe_region(item))  # first, as it takes away the most
        elif item.slot == "hair":
            meshes += hair(item, colours[0], body, atlas)
    return visible_skin(positions, normals, tuple(hidden)), meshes


def _joined(name: str, parts: Sequence[Mesh], material: Material) -> Mesh:
    """Without unused vertices, and in the compact types that files and renderers take."""
    firsts = np.cumsum([0, *(len(part.positions) for part in parts)])
    triangles = np.concatenate([part.triangles + first for part, first in zip(parts, firsts, strict=False)])
    used, triangles = compacted(triangles, firsts[-1])
    kinds = dict.fromkeys(("positions", "normals", "uvs", "weights"), "float32") | {"joints": "int32"}
    columns = {
        field: np.concatenate([getattr(part, field) for part in parts]).astype(kind).take(used, axis=0)
        for field, kind in kinds.items()
    }
    return Mesh(name, triangles=triangles.astype(np.int32), material=material, **columns)

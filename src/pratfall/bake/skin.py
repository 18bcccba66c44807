"""The skin that shows: smoothed under the base layer, and cut away under whatever is worn."""

from functools import cache, lru_cache

import numpy as np

from pratfall.assets.mpfb import body_data
from pratfall.body.build import Body
from pratfall.body.chart import Region
from pratfall.body.complexion import base_layer_regions
from pratfall.body.geometry import smoothstep, triangulated
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.model.mesh import Mesh
from pratfall.wardrobe.drape import at_rest, draped, hung, plain, zone
from pratfall.wardrobe.patch import Patch, patch_of

BASE_HANG = 0.5
BASE_TAUTNESS = 20  # rounds of smoothing


def base_layer(body: Body) -> Floats:
    """The innermost layer of the drape: the skin, pulled taut where the vest and shorts are painted."""
    return draped(
        hung(plain(body), BASE_HANG), np.zeros(len(zone().vertices)), _under_base_layer(), BASE_TAUTNESS
    )


def skin_at_rest(body: Body, layer: Floats) -> tuple[Floats, Floats]:
    positions, normals = at_rest(body, layer)
    # The zone's own normals are wrong along its open edges.
    bare = zone().vertices[_under_base_layer() == 0]
    normals[bare] = body.surface.normals[bare]
    return positions, normals


def visible_skin(positions: Floats, normals: Floats, hidden: tuple[Region, ...]) -> Mesh:
    patch, joints, weights = _showing(hidden)
    positions, normals = patch.blend @ positions, normalised(patch.blend @ normals)
    return Mesh("skin", positions, patch.triangles, normals, patch.uvs, None, joints, weights)


@lru_cache(maxsize=64)
def _showing(hidden: tuple[Region, ...]) -> tuple[Patch, Ints, Floats]:
    patch = _without(hidden)
    return patch, *patch.skinning()


@lru_cache(maxsize=64)
def _without(hidden: tuple[Region, ...]) -> Patch:
    """Outfits that start alike share their first cuts."""
    if not hidden:
        return _whole_skin()
    patch = _without(hidden[:-1]).cut(hidden[-1])
    return patch.only(~patch.within(hidden[-1]))


@cache
def _whole_skin() -> Patch:
    """With a vertex for each UV, so seams have two."""
    data = body_data()
    uvs, first, corners = np.unique(data.quad_uvs, return_index=True, return_inverse=True)
    return patch_of(data.quads.ravel()[first], triangulated(corners.reshape(-1, 4)), data.uvs[uvs])


@cache
def _under_base_layer() -> Floats:
    depth = np.max([region.depth(zone().places) for region in base_layer_regions()], axis=0)
    return smoothstep(0, 0.015, depth)

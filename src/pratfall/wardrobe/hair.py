"""Hair: a painted scalp, and over it a solid shell with painted strands."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import ndimage

from pratfall.assets.tables import table
from pratfall.body.atlas import HAIR_TILE, Atlas, Stencil, stencil
from pratfall.body.build import Body
from pratfall.body.chart import chart
from pratfall.body.geometry import grid_triangles, smoothstep, vertex_normals
from pratfall.body.template import template
from pratfall.body.texels import skin_stencil, texel_mask, texel_places
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.model.mesh import Mesh
from pratfall.wardrobe.catalogue import Item
from pratfall.wardrobe.fitted import Fitting, fitting
from pratfall.wardrobe.hair_shape import CENTRE, azimuths, by_azimuth, cap, skull, tail

MOST_RISE = 0.009  # m above the crown, so that a person is the height asked for whatever their hair
PRESSED = 0.08  # m of the top that gives way to meet that
NAPE = (1.56, 1.40)  # m on the chart: between these heights, hair passes from the head to the chest


@dataclass(frozen=True, eq=False)
class _Lock:
    mesh: Mesh  # on the chart
    fitting: Fitting


def hair(item: Item, colour: Floats, body: Body, atlas: Atlas) -> list[Mesh]:
    style = item.design
    atlas.paint(_scalp(), 0.8 * colour, style.get("scalp", 1))
    if "edge" not in style:
        return []
    atlas.fill(HAIR_TILE, colour)
    shadows, lights = _strands("coils" in style)
    atlas.paint(shadows, 0.55 * colour)
    atlas.paint(lights, 1.2 * colour + 14)
    crown = body.surface.positions[:, 1].max()
    return [replace(lock.mesh, positions=_capped(lock.fitting.on(body), crown)) for lock in _locks(item)]


def _capped(positions: Floats, crown: float) -> Floats:
    """Presses the top down over a long way, so that it stays round."""
    top = positions[:, 1].max()
    share = np.maximum(1 - (top - positions[:, 1]) / PRESSED, 0)
    positions[:, 1] -= max(top - crown - MOST_RISE, 0) * share**2
    return positions


@cache
def _locks(item: Item) -> list[_Lock]:
    outside = cap(item.design)
    # The underside runs from the edge into the head, so no gap ever shows the back of a face.
    underside = np.stack([outside[-1], CENTRE + 0.3 * (outside[-1] - CENTRE)])
    grids = [outside, underside, *([tail(item.design["tail"])] if "tail" in item.design else [])]
    meshes = [_mesh(item.id, grid) for grid in grids]
    if item.design.get("combed_back"):
        meshes[0] = replace(meshes[0], uvs=_combed_back(meshes[0].positions))
    return [_Lock(mesh, fitting(mesh.positions, skull())) for mesh in meshes]


def _mesh(name: str, grid: Floats) -> Mesh:
    rows, strands, _ = grid.shape
    positions, triangles = grid.reshape(-1, 3), grid_triangles(rows, strands)
    normals = vertex_normals(positions, triangles).reshape(grid.shape)
    normals[:, 0] = normals[:, -1] = normalised(normals[:, 0] + normals[:, -1])
    if np.ptp(grid[0], axis=0).max() < 1e-3:  # the strands start at one point
        normals[0] = normalised(normals[1].mean(axis=0))
    along = np.linalg.norm(np.diff(grid, axis=0, prepend=grid[:1]), axis=-1).cumsum(axis=0)
    across = np.broadcast_to(np.linspace(0, 1, strands), along.shape)
    uvs = HAIR_TILE.uvs(np.stack([across, along / along.max()], -1).reshape(-1, 2))
    chest = 0.8 * smoothstep(*NAPE, positions[:, 1])
    weights = np.stack([1 - chest, chest, 0 * chest, 0 * chest], -1)
    joints = np.where(weights > 0, (template().bones["head"], template().bones["upperChest"], 0, 0), 0)
    return Mesh(name, positions, triangles, normals.reshape(-1, 3), uvs, None, joints, weights)


def _combed_back(positions: Floats) -> Floats:
    """UVs whose strands run from the face to the back of the head."""
    x, y, z = normalised(positions - CENTRE).T
    return HAIR_TILE.uvs(np.stack([np.arctan2(np.abs(x), y - 0.25 * z), np.arccos(z)], -1) / np.pi)


@cache
def _scalp() -> Stencil:
    on_head = texel_places()[:, 1] > chart().binding.rest[template().bones["neck"], 1]
    places = texel_places()[on_head]
    hairline, degrees = table("wardrobe", "hair")["hairline"], azimuths(places)
    # Averaging nearby azimuths softens the upright stretches of the hairline as well.
    depths = [places[:, 1] - by_azimuth(hairline, degrees + turn) for turn in (-2, -1, 0, 1, 2)]
    grain = np.random.default_rng(0).uniform(-0.002, 0.002, len(places))
    coverage = smoothstep(-0.005, 0.006, depths + grain).mean(axis=0)
    return skin_stencil(coverage * (1 - texel_mask("ears")[on_head]), on_head)


@cache
def _strands(coiled: bool) -> tuple[Stencil, Stencil]:
    """The darker and the lighter streaks."""
    noise = np.random.default_rng(0).standard_normal((HAIR_TILE.height, HAIR_TILE.width))
    blurs = [(0.7, 0.6)] if coiled else [(10, 0.5), (30, 2)]
    layers = [ndimage.gaussian_filter(noise, blur, mode="wrap") for blur in blurs]
    streaks = 0.24 * np.sum([layer / layer.std() for layer in layers], axis=0)
    return stencil(HAIR_TILE.texels(), -streaks), stencil(HAIR_TILE.texels(), 0.7 * streaks)

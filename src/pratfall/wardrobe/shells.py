"""Close-fitting garments: a region of the skin, eased outwards, pulled taut and hemmed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from pratfall.body.atlas import Atlas
from pratfall.body.build import Body
from pratfall.body.chart import Region, chart, read_region
from pratfall.body.geometry import compacted, smoothstep
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.model.mesh import Mesh
from pratfall.wardrobe.catalogue import Item
from pratfall.wardrobe.drape import CLOTHED, at_rest, draped, hung, zone
from pratfall.wardrobe.patch import Patch, patch_of

LINING_SHADE = 0.55
ARMPIT = (0.175, 1.285)  # x and y on the chart
OVERLAP = 0.03  # m by which an inner garment carries on under an outer one
RUN_OUT = 0.03  # m beyond the hem that the drape reaches, since the hem lies between the skin's vertices


@dataclass(frozen=True, eq=False)
class Pattern:
    """All of a shell that is the same for every wearer."""

    region: Region
    ease: Floats  # (zone vertex,) m
    freedom: Floats  # (zone vertex,)
    blend: sparse.csr_array  # (vertex, skin vertex)
    triangles: Ints
    joints: Ints
    weights: Floats
    inks: list[tuple[int, float]]  # which tint, and how bright
    ink: Ints  # (vertex,)
    hem: Ints  # the vertices that turn in from the hem to the skin


def shell(
    item: Item, colours: Sequence[Floats], body: Body, under: Floats, skin: Floats, atlas: Atlas
) -> tuple[Mesh, Floats]:
    """The garment over the layer `under`, and the layer that it makes. Hems close on the T-pose `skin`."""
    cut = pattern(item)
    if "hang" in item.design:
        under = hung(under, item.design["hang"])
    layer = draped(under, cut.ease, cut.freedom, item.design["tautness"])
    positions, normals = (cut.blend @ values for values in at_rest(body, layer))
    positions[cut.hem] = cut.blend[cut.hem] @ skin
    uvs = np.array([atlas.swatch(colours[tint] * shade) for tint, shade in cut.inks])[cut.ink]
    mesh = Mesh(item.id, positions, cut.triangles, normalised(normals), uvs, None, cut.joints, cut.weights)
    return mesh, layer


def showing(item: Item, outer: Sequence[Item]) -> Ints:
    """The item's triangles that are not deep under these others."""
    cut = pattern(item)
    places, hidden = cut.blend @ chart().surface.positions, np.zeros(len(cut.ink), bool)
    for other in outer:
        hidden |= pattern(other).region.depth(places) > OVERLAP
    return np.asarray(cut.triangles[~hidden[cut.triangles].all(axis=1)])


@cache
def pattern(item: Item) -> Pattern:
    region, panels = read_region(item.design["covers"]), item.design.get("panels", [])
    patch = patch_of(zone().vertices, zone().triangles).cut(region)
    patch = patch.only(patch.within(region))
    regions = [read_region(panel) for panel in panels]
    for panel_region in regions:
        patch = patch.cut(panel_region)
    inks = [
        (0, 1.0),
        *((panel.get("tint", 0), panel.get("shade", 1.0)) for panel in panels),
        (0, LINING_SHADE),
    ]
    ink = np.zeros(len(patch.triangles), int)
    for index, panel_region in enumerate(regions, 1):
        ink[patch.within(panel_region)] = index
    return _assembled(item, region, patch, inks, ink)


def _assembled(item: Item, region: Region, patch: Patch, inks: list[tuple[int, float]], ink: Ints) -> Pattern:
    """Each ink gets its own copy of the vertices that it uses. One more copy is the hem's inner edge."""
    count, lining = len(patch.uvs), len(inks) - 1
    a, b = patch.open_edges().T + lining * count
    turned_in = np.stack([b, a, a + count, b, a + count, b + count], -1).reshape(-1, 3)
    triangles = np.concatenate([patch.triangles + ink[:, None] * count, turned_in])
    used, triangles = compacted(triangles, count * (len(inks) + 1))
    copy, source = np.divmod(used, count)
    joints, weights = patch.skinning()
    cover = smoothstep(-2 * RUN_OUT, -RUN_OUT, region.depth(zone().places)) * _clear_of_armpits()
    return Pattern(
        region,
        _ease(item) * cover,
        cover * smoothstep(0, RUN_OUT, _room()),
        patch.blend[source],
        triangles,
        joints[source],
        weights[source],
        inks,
        np.minimum(copy, lining),
        np.flatnonzero(copy > lining),
    )


def _clear_of_armpits() -> Floats:
    """Cloth that filled an armpit would swell like a balloon when the arm went up."""
    distances = np.linalg.norm(np.abs(zone().places[:, :2]) - ARMPIT, axis=1)
    return 0.1 + 0.9 * smoothstep(0.03, 0.12, distances)


def _room() -> Floats:
    """How far each vertex is from the zone's open edges, where tension would drag the cloth back."""
    return CLOTHED.depth(zone().places) - 0.025


def _ease(item: Item) -> Floats:
    x, y, _ = np.abs(zone().places).T
    by_height = np.interp(y, *np.transpose(item.design["ease"]))
    if "sleeve_ease" not in item.design:
        return np.asarray(by_height)
    on_arm = smoothstep(0.17, 0.25, x) * (y > 1.2)
    return np.asarray(
        by_height + on_arm * (np.interp(x, *np.transpose(item.design["sleeve_ease"])) - by_height)
    )

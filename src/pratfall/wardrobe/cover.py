"""Where one layer lies under another. It is found once, on the chart, and holds for every body."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from pratfall.body.regions import REGIONS
from pratfall.maths.arrays import Bools, Floats
from pratfall.maths.quaternions import normalised
from pratfall.maths.rays import first_hits
from pratfall.maths.topology import blending
from pratfall.model.solids import has_holes
from pratfall.wardrobe.layer import Cloth, Layer, Skin

BEHIND_SKIN = 0.008  # m behind the skin that are searched for the outer layer
BEHIND_CLOTH = 0.07  # m behind an inner garment that are searched for the outer layer
AHEAD = 0.14  # m in front of the skin or an inner garment that are searched for the outer layer
MARGIN = 0.022  # m of the inner layer that are kept inside an opening
MARGIN_PER_GAP = 1.5  # m more for each metre between the layers, since one can see further in
MOST_MARGIN = 0.14  # m
ISLAND = (
    0.16  # m across: a smaller bare patch in the middle of a garment is only a ray that missed, in a crease
)


@dataclass(frozen=True, eq=False)
class Cover:
    depths: Floats  # (inner point,) m from the nearest that is not covered
    hidden: Bools  # (inner point,)
    yields: Bools  # (inner point,): may be pressed in
    # For each place where a sample of the inner layer has the outer one over it:
    under: sparse.csr_array  # (place, inner point)
    over: sparse.csr_array  # (place, outer point)
    ways: Floats  # (place, 3)


@lru_cache(maxsize=512)
def cover(inner: Layer, outer: Cloth) -> Cover | None:
    places = inner.samples @ inner.places
    near = ((places > outer.places.min(axis=0) - AHEAD) & (places < outer.places.max(axis=0) + AHEAD)).all(
        axis=1
    )
    rays, on_skin = np.flatnonzero(near), isinstance(inner, Skin)
    ways = normalised((inner.samples @ inner.outward)[rays])
    hits = first_hits(outer.grid, places[rays], ways, BEHIND_SKIN if on_skin else BEHIND_CLOTH, AHEAD)
    met, count = hits.triangles >= 0, len(inner.places)
    if not met.any():
        return None
    gaps = np.full(len(places), np.nan)
    gaps[rays[met]] = hits.distances[met]
    covered = _without_islands(inner, np.isfinite(gaps[:count]))
    depths = _depths(inner, covered)
    margins = np.minimum(MARGIN + MARGIN_PER_GAP * np.nan_to_num(gaps[:count]).clip(0), MOST_MARGIN)
    culls, yields = _rights(inner, outer)
    over = blending(outer.triangles[hits.triangles[met]], hits.shares[met], len(outer.places))
    hidden = culls & (depths > margins)
    if not on_skin:  # a long triangle may cross an opening, such as a jacket's, between hidden corners
        crossing = np.isnan(gaps[count:]) & (depths[inner.triangles].min(axis=1) < MOST_MARGIN / 2)
        hidden[inner.triangles[crossing]] = False
    return Cover(depths, hidden, yields, inner.samples[rays[met]], over, ways[met].astype("f4"))


def _rights(inner: Layer, outer: Cloth) -> tuple[Bools, Bools]:
    """Which points the outer item may cull, and which it may press in."""
    everywhere, solid = np.ones(len(inner.places), bool), not has_holes(outer.garment.mesh.material)
    if isinstance(inner, Cloth):
        return everywhere & solid & (inner.entry.slot in outer.entry.occludes), everywhere
    assert isinstance(inner, Skin)
    named = np.isin(inner.regions, [REGIONS.index(name) for name in outer.entry.hides]) & solid
    return named, named


def _without_islands(layer: Layer, covered: Bools) -> Bools:
    bare = np.flatnonzero(~covered)
    count, patches = connected_components(layer.links[bare][:, bare], directed=False)
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, patches, layer.places[bare])
    np.maximum.at(high, patches, layer.places[bare])
    shores = np.bincount(patches, (layer.links @ covered)[bare] > 0, count)
    # An island is nearly all shore. A hand or a head that sticks out is not.
    islands = ((high - low).max(axis=1) < ISLAND) & (shores > 0.6 * np.bincount(patches, minlength=count))
    islands[patches[np.isin(bare, layer.rim)]] = False  # that is a neckline in another's opening
    covered[bare[islands[patches]]] = True
    return covered


def _depths(layer: Layer, covered: Bools) -> Floats:
    shore = np.flatnonzero(~covered & (layer.links @ covered > 0))
    depths = dijkstra(layer.links, indices=shore, min_only=True, limit=MOST_MARGIN) if len(shore) else np.inf
    return np.where(covered, np.minimum(depths, 2 * MOST_MARGIN), 0).astype(np.float32)

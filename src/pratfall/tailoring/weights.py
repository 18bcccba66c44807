"""Robust Skin Weights Transfer (Abdrashitov and others, 2023): closest match, then inpainting."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from pratfall.body.geometry import vertex_normals
from pratfall.body.template import template
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.maths.topology import laplacian
from pratfall.wardrobe.form import nearest_skin, skin_outward

FURTHEST = 0.075  # m from the skin, within which a point takes the skin's weights
WIDEST = np.radians(40)  # the most angle between such a point's normal and the skin's
LEAST = 0.01
JAW_SLOPE = 1.0  # the head reaches lower in front than behind


def transferred(points: Floats, triangles: Ints) -> Floats:
    """(point, bone), for a welded mesh on the chart."""
    anchors, gaps = nearest_skin(points)
    weights, normals = anchors @ template().skinning.astype(float), normalised(anchors @ skin_outward())
    # The paper also matches cloth that faces the other way, which would tie a bodice's side to the arm.
    matched = (gaps < FURTHEST) & ((vertex_normals(points, triangles) * normals).sum(axis=1) > np.cos(WIDEST))
    stiffness, areas = laplacian(points, triangles)
    # A part with no match anywhere has nothing to be inpainted from, so it takes the closest.
    parts = connected_components(stiffness, directed=False)[1]
    matched |= (np.bincount(parts, matched) == 0)[parts]
    free, bones = np.flatnonzero(~matched), np.flatnonzero(weights.any(axis=0))
    if len(free):
        # Lengths are in units of the usual edge, which balances the two terms.
        energy = sparse.csr_array(
            stiffness
            + stiffness @ sparse.diags_array(np.median(areas) / areas.clip(np.median(areas) / 10)) @ stiffness
        )
        known = energy[free][:, matched] @ weights[matched][:, bones]
        weights[np.ix_(free, bones)] = splu(sparse.csc_array(energy[free][:, free])).solve(-known)
    weights[weights < LEAST] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def by_height(points: Floats, stops: Sequence[tuple[float, str]]) -> Floats:
    """(point, bone): passing from bone to bone between these heights."""
    heights, bones = zip(*stops, strict=True)
    weights = np.zeros((len(points), len(template().bones)))
    for bone, shares in zip(bones, np.eye(len(bones)), strict=True):
        weights[:, template().bones[bone]] += np.interp(
            points[:, 1] + JAW_SLOPE * points[:, 2].clip(0), heights, shares
        )
    return weights

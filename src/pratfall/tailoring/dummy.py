"""The tailor's dummy: the chart as a smooth field of distances, negative inside."""

from functools import cache

import numpy as np
from scipy import ndimage

from pratfall.body.geometry import vertex_normals
from pratfall.body.template import template
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.wardrobe.form import chart_form, skin_samples

CELL = 0.009  # m
# The left half only. The right is its mirror image.
LOW, HIGH = np.array([0, -0.03, -0.2]), np.array([0.92, 1.82, 0.24])
BLUR = 0.7  # cells


@cache
def distances(arms_up: bool = False) -> Floats:
    """(x, y, z). With the arms up, a bodice can be closed under them."""
    form, shared = chart_form(), template()
    points = form.guide
    if arms_up:
        rest = form.stance.blended(shared.joints, shared.weights).rested(points)
        points = np.where(rest[:, 1:2] > 1.1, rest, points)
    normals = (skin_samples() @ vertex_normals(points, shared.triangles)).astype(np.float32)
    points = (skin_samples() @ points).astype(np.float32)
    owners = np.full(np.rint((HIGH - LOW) / CELL).astype(int) + 1, -1, np.int32)
    left = np.flatnonzero(points[:, 0] > -CELL / 2)
    owners[tuple(np.rint((points[left] - LOW) / CELL).astype(int).T)] = left
    rooms = ndimage.label(owners < 0)[0]
    nearest = owners[
        tuple(ndimage.distance_transform_edt(owners < 0, return_distances=False, return_indices=True))
    ]
    offsets = (
        np.moveaxis(np.indices(owners.shape, np.float32), 0, -1) * CELL + LOW.astype("f4") - points[nearest]
    )
    field = np.abs(level := np.einsum("...i,...i", offsets, normals[nearest]))
    field = np.maximum(field, np.sqrt(np.einsum("...i,...i", offsets, offsets)) - CELL / 2)
    field = np.where(owners >= 0, level, np.where(rooms == rooms[-1, -1, -1], field, -field))
    return np.asarray(ndimage.gaussian_filter(field, BLUR, mode="mirror"), np.float32)


def distance(points: Floats) -> Floats:
    cells = (np.concatenate([np.abs(points[..., :1]), points[..., 1:]], -1) - LOW) / CELL
    return np.asarray(
        ndimage.map_coordinates(distances(), np.moveaxis(cells, -1, 0), order=1, mode="nearest")
    )


def outward(points: Floats) -> Floats:
    return normalised(
        np.stack([distance(points + step) - distance(points - step) for step in np.eye(3) * CELL], -1)
    )


def kept_off(points: Floats, gap: float | Floats, exactly: bool = False) -> Floats:
    """Moved to at least this far from the dummy, or to just so far."""
    for _ in range(4):
        lack = gap - distance(points)
        points = points + outward(points) * (lack if exactly else np.maximum(lack, 0))[..., None]
    return points

"""The volume inside a stranger's skin, which may be open, inside out, or in shells that overlap."""

import numpy as np

from pratfall.maths.rasters import NOTHING, rasterised
from pratfall.rigging.skin import Skin
from pratfall.rigging.volumes import Solids

CELLS = 80  # along each axis
NUDGE = np.array([1.1e-4, 1.7e-4, 2.3e-4])  # cells, so that no ray runs exactly along an edge


def enclosed(skin: Skin, count: int) -> Solids:
    """A cell is inside if it has skin on both sides along two of the three axes, so a hole costs nothing.

    It goes to the body that has the nearest of that skin. One with no cells has no volume.
    """
    if not len(skin.points) or (extent := np.ptp(skin.points, axis=0)).min() <= 0:
        return Solids(np.zeros(count), np.zeros((count, 3)), np.zeros((count, 3)))
    low, cell, middles = skin.points.min(axis=0), extent / CELLS, np.arange(CELLS, dtype=np.float32) + 0.5
    points, views, votes = (skin.points - low) / cell + NUDGE, [], np.zeros((CELLS,) * 3, np.int8)
    for axis in range(3):
        rows, columns = np.delete(np.arange(3), axis)
        (first, near), (last, far) = (
            rasterised(points[:, [columns, rows, axis]] * (1, 1, way), skin.triangles, CELLS, CELLS)
            for way in (1, -1)
        )
        votes += np.moveaxis((near[..., None] < middles) & (middles < -far[..., None]), -1, axis)
        views += [(axis, rows, columns, first, near), (axis, rows, columns, last, -far)]
    cells = np.array(np.nonzero(votes >= 2))
    gaps, nearest = np.full(cells.shape[1], np.inf), np.full(cells.shape[1], NOTHING)
    for axis, rows, columns, triangles, depths in views:
        gap = np.abs(depths[cells[rows], cells[columns]] - cells[axis] - 0.5) * cell[axis]
        nearest, gaps = (
            np.where(gap < gaps, triangles[cells[rows], cells[columns]], nearest),
            np.minimum(gap, gaps),
        )
    places, corners = low + (cells.T + 0.5) * cell, skin.triangles[nearest]
    corner = np.square(skin.points[corners] - places[:, None]).sum(axis=2).argmin(axis=1)
    owners = skin.owners[corners[np.arange(len(corners)), corner]]
    counts = np.bincount(owners, minlength=count)
    centres, squares = (
        np.array([np.bincount(owners, row, count) for row in values.T]).T / counts.clip(1)[:, None]
        for values in (places, places**2)
    )
    return Solids(counts * cell.prod(), centres, (squares - centres**2).clip(0))

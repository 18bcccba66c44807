"""Boxes along the axes, as (box, low and high, 3), and which of them meet."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pratfall.maths.arrays import Floats, Ints

BATCH = 256  # boxes


def box_of(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)], float)


def union(boxes: Iterable[Floats]) -> Floats:
    return box_of(np.concatenate(list(boxes)))


def gaps(boxes: Floats, others: Floats) -> Floats:
    """Along each axis. They broadcast."""
    return np.maximum(boxes[..., 0, :] - others[..., 1, :], others[..., 0, :] - boxes[..., 1, :]).clip(0)


def groups(boxes: Floats, gap: float) -> Ints:
    """A number for each, shared by those within the gap on every axis, or linked by others that are."""
    axis = int(
        np.argmax(np.ptp(boxes[:, 0], axis=0) / ((boxes[:, 1] - boxes[:, 0]).mean(axis=0) + gap + 1e-30))
    )
    order = boxes[:, 0, axis].argsort()
    boxes = boxes[order]
    labels: Ints = np.arange(len(boxes))
    ends = np.searchsorted(boxes[:, 0, axis], boxes[:, 1, axis] + gap * (1 + 1e-9), "right")
    for start in range(0, len(boxes), BATCH):
        near = gaps(boxes[start : start + BATCH, None], boxes[start : ends[start : start + BATCH].max()])
        labels = linked(len(boxes), labels[start + np.argwhere((near <= gap).all(axis=-1))])[labels]
    return np.asarray(labels[order.argsort()])


def linked(count: int, pairs: Ints) -> Ints:
    """A number for each of so many things, shared by those that the pairs connect."""
    links = sparse.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def members(labels: Ints) -> list[Ints]:
    """The places that have each label."""
    order = labels.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)

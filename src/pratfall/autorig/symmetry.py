"""The upright planes in which a surface is its own mirror image."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised

PROBES = 600  # points that are mirrored to test a plane
TARGETS = 20_000  # points of the surface among which their images are matched
ROUNDS = 6  # of refining a plane
NEAR = 0.012  # of the size: a point whose image is this near the surface has a twin
SQUARE = 0.998  # cosine within which a plane is taken to lie along the axes
BETTER = 0.05  # share of the surface by which a plane must beat one that lies along them


class Mirror(NamedTuple):
    axes: Floats  # rows: the plane's normal, up, and ahead
    middle: float  # where the plane is, along its normal
    share: float  # of the surface that has a twin


def mirrors(samples: Floats, up: Floats, across: Floats) -> tuple[Mirror, Mirror]:
    """The best plane whose normal is nearer to `across`, and the best of the others."""
    tree, probes, near = KDTree(samples[:TARGETS]), samples[:PROBES], NEAR * np.ptp(samples, axis=0).max()

    def twins(normal: Floats, middle: float) -> tuple[Floats, Floats]:
        gaps, found = tree.query(probes - 2 * (probes @ normal - middle)[:, None] * normal)
        return gaps, samples[found]

    def settled(normal: Floats, turns: bool) -> Mirror:
        middle = float(np.median(tree.data @ normal))
        for _ in range(ROUNDS):
            gaps, images = twins(normal, middle)
            kept = gaps <= np.quantile(gaps, 0.8)  # the rest may be a prop, or a tail that curls
            spans = (probes - images)[kept]
            if turns:
                way = (spans @ normal) @ spans + near**2 * normal
                normal = normalised(way - up * (way @ up))
            middle = float(((probes + images)[kept] @ normal).mean() / 2)
        share = float((twins(normal, middle)[0] < near).mean())
        return Mirror(np.array([normal, up, np.cross(normal, up)]), middle, share)

    flat = np.array([across, np.cross(across, up)])
    principal = np.linalg.eigh(np.cov(flat @ tree.data.T))[1].T @ flat
    best = []
    for axis, start in zip(flat, principal[np.argsort(-np.abs(principal @ across))], strict=True):
        square, free = settled(axis, False), settled(start * np.copysign(1, start @ axis), True)
        best.append(free if free.axes[0] @ axis < SQUARE and free.share > square.share + BETTER else square)
    return best[0], best[1]

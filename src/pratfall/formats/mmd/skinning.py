"""An MMD model's weights as four linear influences.

SDEF and QDEF turn a vertex between two bones without shrinking it, which glTF cannot say. So each such pair
gets bones that turn part of the way, and the vertex is shared between the nearest two of those.
"""

import numpy as np

from pratfall.formats.mmd.tables import QDEF, SDEF
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.model.dynamics import Follower
from pratfall.model.mesh import strongest_influences
from pratfall.model.skeleton import Skeleton

STAGES = 4  # between two bones; a right angle then shrinks a limb by 2%, not 29%
MOST_PAIRS = 256


def linear_influences(vertices: Records, bones: Ints) -> tuple[Ints, Floats]:
    """`bones` has ours for each of the file's."""
    known = (vertices["bones"] >= 0) & (vertices["bones"] < len(bones))
    weights = np.nan_to_num(vertices["weights"], posinf=0).clip(0, 1e6) * known
    return strongest_influences(np.append(bones, 0)[np.where(known, vertices["bones"], -1)], weights)


def with_spherical_bends(
    skeleton: Skeleton, vertices: Records, joints: Ints, weights: Floats
) -> tuple[Skeleton, list[Follower]]:
    """Rewrites `joints` and `weights`."""
    rows = np.flatnonzero(
        np.isin(vertices["kind"], (SDEF, QDEF)) & (weights[:, 1] > 0) & (weights[:, 2] == 0)
    )
    pairs, followers = np.sort(joints[rows, :2], axis=1), []
    for upper, lower in np.unique(pairs, axis=0)[:MOST_PAIRS].tolist():
        if upper not in (line := skeleton.line_to(lower))[:-1]:
            continue
        own, first = rows[(pairs == (upper, lower)).all(axis=1)], len(skeleton.names)
        offset = skeleton.translations[line[line.index(upper) + 1 :]].sum(axis=0)
        names = [f"{skeleton.names[lower]} {stage}/{STAGES}" for stage in range(1, STAGES)]
        skeleton = skeleton.extended(names, [upper] * len(names), [offset] * len(names))
        followers += [Follower(first + k, lower, (k + 1) / STAGES, "between") for k in range(len(names))]
        stages = np.array([upper, *range(first, first + len(names)), lower])
        progress = STAGES * (weights[own] * (joints[own] == lower)).sum(axis=1)
        below = progress.astype(int).clip(max=STAGES - 1)
        joints[own, :2] = np.c_[stages[below], stages[below + 1]]
        weights[own, :2] = np.c_[below + 1 - progress, progress - below]
    return skeleton, followers

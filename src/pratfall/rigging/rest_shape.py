"""A rig's rest pose as seen from one side up: its middle, and the branches on either side of that."""

import numpy as np
from scipy.spatial import KDTree

from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Cloud

TOGETHER = 0.01  # share of the height: two bones this near are in one place
OFF_CENTRE = 0.012  # share of the height: a bone that is further from the middle is on one side
MIRRORED = 0.03  # share of the height by which a bone may miss its twin's mirror image
MOST_HUBS = 24


class RestShape:
    """Places are across from the middle, up from the lowest point, and ahead, as shares of the height.

    Only `real` bones count. The others are controls that move no skin, or nodes that only hold a part's mesh.
    """

    def __init__(self, skeleton: Skeleton, cloud: Cloud, up: Floats) -> None:
        self.skeleton, count = skeleton, len(skeleton.names)
        places, owners = skeleton.rest_positions(), cloud.bones
        heights = (cloud.points if len(owners) > 3 else places) @ up
        height = float(np.ptp(heights)) or 1.0
        holders = _mesh_holders(skeleton, cloud, TOGETHER * height)
        owners = np.where(holders, skeleton.parents, np.arange(count))[owners]
        self.skinned = np.bincount(owners, minlength=count) > 0
        self.real = _real_bones(skeleton.parents, self.skinned) & ~holders
        self.children: list[list[int]] = [[] for _ in range(count + 1)]
        for bone in np.flatnonzero(self.real).tolist():
            self.children[skeleton.parents[bone]].append(bone)
        hubs = [bone for bone in range(count) if len(self.children[bone]) > 1][:MOST_HUBS]
        across, middle = _mirror(places[self.real] / height, places[hubs] / height, up)
        self.axes = np.array([across, up, np.cross(across, up)])
        origin = np.array([middle, heights.min() / height, 0])
        self.places = places @ self.axes.T / height - origin
        self.lows, self.highs = skin_boxes(cloud.points @ self.axes.T / height - origin, owners, count)
        self.chains, self.sides = self._chains(), self._sides()

    def branches(self, side: int) -> list[list[int]]:
        """The longest line of bones in each limb, ear or other branch on that side, which is 1 or -1."""
        sides = np.append(self.sides, 0)
        tops = np.flatnonzero(self.real & (self.sides == side) & (sides[self.skeleton.parents] != side))
        return [self.chains[bone] for bone in tops]

    def box(self, bones: list[int]) -> Floats:
        """Round those bones and their skin."""
        corners = np.concatenate([self.places[bones], self.lows[bones], self.highs[bones]])
        corners = corners[np.isfinite(corners).all(axis=1)]
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def _chains(self) -> list[list[int]]:
        chains, reaches = [[bone] for bone in range(len(self.places))], np.zeros(len(self.places))
        for bone in reversed(range(len(chains))):
            if children := self.children[bone]:
                onwards = reaches[children] + np.linalg.norm(
                    self.places[children] - self.places[bone], axis=1
                )
                chains[bone], reaches[bone] = [bone, *chains[children[onwards.argmax()]]], onwards.max()
        return chains

    def _sides(self) -> Ints:
        """A bone that carries limbs on both sides is of the middle, wherever it starts."""
        sides = np.sign(self.places[:, 0]).astype(int) * (np.abs(self.places[:, 0]) > OFF_CENTRE) * self.real
        below = np.c_[sides > 0, sides < 0].astype(int)
        for bone in reversed(range(len(sides))):
            below[bone] += below[self.children[bone]].sum(axis=0)
        return np.asarray(sides * (3 * below.min(axis=1) < below.max(axis=1)))


def skin_boxes(points: Floats, bones: Ints, count: int) -> tuple[Floats, Floats]:
    """The low and the high corner of each bone's skin. They are infinite for a bone that has none."""
    lows, highs = np.full((3, count), np.inf), np.full((3, count), -np.inf)
    for low, high, column in zip(lows, highs, points.T.astype(float), strict=True):
        np.minimum.at(low, bones, column)
        np.maximum.at(high, bones, column)
    return lows.T, highs.T


def _mesh_holders(skeleton: Skeleton, cloud: Cloud, near: float) -> Bools:
    """Last nodes that are on their parents, or in the middle of a part that is the only one of its joint."""
    places, parents, count = skeleton.rest_positions(), skeleton.parents, len(skeleton.names)
    lows, highs = np.nan_to_num(skin_boxes(cloud.points, cloud.bones, count), posinf=0, neginf=0)
    skinned = np.bincount(cloud.bones, minlength=count) > 0
    centred = (np.abs(2 * places - lows - highs) <= 0.3 * (highs - lows) + near).all(axis=1)
    on_parent = np.linalg.norm(places - places[parents], axis=1) < near
    last = ~np.isin(np.arange(count), parents) & (parents >= 0)
    return np.asarray(last & skinned & (on_parent | (centred & ~skinned[parents])))


def _real_bones(parents: Ints, skinned: Bools) -> Bools:
    """Those that move skin, and the tips of those. With no skin, all."""
    carrying = np.append(skinned | ~skinned.any(), False)
    for bone in reversed(range(len(parents))):
        carrying[parents[bone]] |= carrying[bone]
    leading_on = np.isin(np.arange(len(parents)), parents[carrying[:-1]])
    return np.asarray(carrying[:-1] | np.append(skinned & ~leading_on, False)[parents])


def _mirror(places: Floats, hubs: Floats, up: Floats) -> tuple[Floats, float]:
    """The upright plane, through a bone that branches, across which the most bones have twins."""
    level = places - np.outer(places @ up, up)
    widest = np.linalg.svd(level - level.mean(axis=0), full_matrices=False)[2][0]
    normals = [np.array([1.0, 0, 0]), np.cross(up, (1.0, 0, 0))] + [widest] * bool(abs(widest @ up) < 0.01)
    tree = KDTree(places)

    def twins(plane: tuple[Floats, float]) -> int:
        off = places @ plane[0] - plane[1]
        misses = tree.query(places - 2 * np.outer(off, plane[0]), distance_upper_bound=MIRRORED)[0]
        return int(((misses < MIRRORED) & (np.abs(off) > MIRRORED / 2)).sum())

    middles = np.vstack([hubs, np.median(places, axis=0)])
    return max(((normal, float(each @ normal)) for normal in normals for each in middles), key=twins)

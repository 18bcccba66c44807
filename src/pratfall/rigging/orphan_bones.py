"""Finds where bones belong that move skin but hang from no part of the body, as in a game export of a rig."""

from collections.abc import Mapping

import numpy as np

from pratfall.maths.arrays import Bools, Floats
from pratfall.model.humanoid import HEAD_BONE, POSE_BONES, POSE_PARENTS
from pratfall.model.source import Model

NEAR = 0.2  # share of the height, within which a stray is near a bone of the body
ON_THE_FLOOR = 0.02  # share of the height: a part that reaches lower may be a stand or a shadow


def stray_hosts(model: Model, in_body: Bools, joints: Mapping[str, Floats]) -> dict[int, int]:
    """The pose bone that is to carry each stray, with all under it. What stands apart has none."""
    points, bones, places = model.cloud.points, model.cloud.bones, model.skeleton.rest_positions()
    starts = np.array([joints[name] for name in POSE_BONES])
    ends = starts.copy()
    ends[POSE_PARENTS[:0:-1]] = starts[:0:-1]  # each bone runs to its first child
    height = float(points[in_body[bones], 1].max(initial=joints["head"][1]))
    above_body = {bone for each in np.flatnonzero(in_body).tolist() for bone in model.skeleton.line_to(each)}
    hosts: dict[int, int] = {}
    for bone in np.unique(bones[~in_body[bones]]).tolist():
        if any(above in hosts and above not in above_body for above in model.skeleton.line_to(bone)):
            continue
        low, high = points[bones == bone].min(axis=0), points[bones == bone].max(axis=0)
        middle, is_stand = (low + high) / 2, low[1] < ON_THE_FLOOR * height and low[0] < 0 < high[0]
        gaps = _distances(middle, starts, ends)
        if middle[1] > joints["neck"][1] and np.abs(middle[::2]).max() < NEAR * height:
            hosts[bone] = HEAD_BONE
        elif gaps.min() < NEAR * height and not is_stand:
            is_at_its_skin = np.linalg.norm(places[bone] - middle) < NEAR * height
            hosts[bone] = int((gaps + is_at_its_skin * _distances(places[bone], starts, ends)).argmin())
    return hosts


def _distances(point: Floats, starts: Floats, ends: Floats) -> Floats:
    runs = ends - starts
    shares = (((point - starts) * runs).sum(axis=1) / (np.square(runs).sum(axis=1) + 1e-30)).clip(0, 1)
    return np.asarray(np.linalg.norm(point - starts - runs * shares[:, None], axis=1))

"""Shares a hand's twist with its forearm, for skin that has no twist bones."""

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.figure import Figure
from pratfall.model.humanoid import SIDES

FREE = 0.35  # rad of twist that a wrist takes alone
SHARE = 0.55  # of any further twist, that the elbow takes


def with_shared_twist(figure: Figure, turns: dict[int, Floats]) -> dict[int, Floats]:
    """`turns` are by bone, each in its parent's frame. No joint moves, and each hand faces as it did.

    Linear skinning narrows a wrist by the cosine of half its twist. A loaded model is left as it was rigged.
    """
    shared = dict(turns)
    for side in SIDES if figure.walks and figure.origin is None else ():
        forearm, hand = (figure.skeleton.humanoid[side + part] for part in ("LowerArm", "Hand"))
        twist = (2 * np.arctan2(turns[hand][..., 0], turns[hand][..., 3]) + np.pi) % (2 * np.pi) - np.pi
        # It fades towards half a turn, where the twist changes sign.
        excess = (twist - np.clip(twist, -FREE, FREE)) * np.minimum(np.pi - np.abs(twist), 1)
        if excess.any():
            moved = quaternions.about((1, 0, 0), SHARE * excess)
            shared[forearm] = quaternions.multiply(turns[forearm], moved)
            shared[hand] = quaternions.multiply(quaternions.inverse(moved), turns[hand])
    return shared

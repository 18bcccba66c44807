"""The regions of the skin that a worn item may hide."""

from functools import cache

import numpy as np

from pratfall.body.template import template
from pratfall.maths.arrays import Ints
from pratfall.model.humanoid import SIDES

# Each has the skin that moves most with a bone, or with any that hangs from it short of another region.
_BONES = {"hips": "hips", "belly": "spine", "chest": "upperChest", "neck": "neck", "head": "head"} | {
    side + part: side + part
    for side in SIDES
    for part in ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
}
REGIONS = tuple(_BONES)


@cache
def skin_regions() -> Ints:
    """The region of each of the skin's vertices."""
    shared = template()
    of_bone = np.zeros(len(shared.bones), int)
    for name, bone in shared.bones.items():
        starts = [region for region, first in enumerate(_BONES.values()) if first == name]
        of_bone[bone] = starts[0] if starts else of_bone[shared.parents[bone]]
    return np.asarray((shared.influence @ np.eye(len(REGIONS))[of_bone]).argmax(axis=1))

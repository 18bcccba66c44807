"""One piece of motion on one skeleton."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Bools, Floats
from pratfall.maths.quaternions import forward_kinematics
from pratfall.model.credit import Credit
from pratfall.model.skeleton import Skeleton

MOST_BONES = 4096  # of any model or motion
MOST_KEYS = 20_000_000  # frames times bones
LARGEST_NUMBER = 1e9  # in a motion's file
LONGEST = 3600.0  # s, of a model's animation


def check_size(frames: float, bones: int) -> None:
    """Before room is made for it."""
    if bones > MOST_BONES:
        raise PratfallError(f"it has {bones:,} bones or nodes, and the most is {MOST_BONES:,}")
    if frames * bones > MOST_KEYS:
        raise PratfallError(f"{frames:,.0f} frames of {bones:,} bones are over {MOST_KEYS:,} keys in all")


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    skeleton: Skeleton
    rate: float  # frames a second
    root_positions: Floats  # (frame, 3): bone 0 in the world
    rotations: Floats  # (frame, bone, 4): each bone in its parent's frame, bone 0 in the world
    tags: frozenset[str] = frozenset()
    headings: Floats | None = None  # (frame,) rad about +Y, unwrapped: where the performer means to face
    translations: Floats | None = None  # (frame, bone, 3), where more than the root moves
    contacts: Bools | None = None  # (frame, side): whether each foot is on the ground, if that is known
    styles: frozenset[str] = frozenset()  # those of its tags that keep it from being used unasked
    credit: Credit = field(default_factory=Credit)
    title: str = ""  # its name within its file
    expressions: Mapping[str, Floats] = field(default_factory=dict)  # (frame,)
    gaze: Floats | None = None  # (frame, side, turn to the left and upwards) rad
    floor: float | None = None  # its height, where the format has one, and so says where the motion is
    posed: bool = False  # its file has no rest pose, so its skeleton is in the mean of its frames

    @property
    def seconds(self) -> float:
        """From its first frame to its last."""
        return (len(self.rotations) - 1) / self.rate

    def world_pose(self) -> tuple[Floats, Floats]:
        """Positions (frame, bone, 3) and rotations (frame, bone, 4) in the world."""
        if self.translations is not None:
            return forward_kinematics(self.skeleton.parents, self.translations, self.rotations)
        translations = np.tile(self.skeleton.translations.astype(float), (len(self.rotations), 1, 1))
        translations[:, 0] = self.root_positions
        return forward_kinematics(self.skeleton.parents, translations, self.rotations)

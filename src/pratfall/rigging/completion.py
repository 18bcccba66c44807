"""From a humanoid's limbs to its other bones: the trunk by the tree and by heights, the rest by names."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from pratfall.maths.arrays import Bools, Floats
from pratfall.model.humanoid import FINGERS, SIDES
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.bone_names import plain

# Levels, from 0 at the hip joints to 1 at the shoulders.
HIPS_REACH = 0.5  # how far from 0 the hips' bone may be
LOWEST_COLLARBONE = 0.6  # a collarbone starts above this
LOWEST_NECK = 0.92  # a head, or a neck that is not named as one, starts above this
SURE_NECK = 1.03  # a bone above this may be the neck even if it carries the arms
FINGER_NAMES = {
    "Thumb": "thumb|finger0",
    "Index": "index|finger1",
    "Middle": "mid|finger2",
    "Ring": "ring|finger3",
    "Little": "little|pinky|finger4",
}


def levels(places: Floats, bones: Mapping[str, int]) -> Floats:
    """Of every bone, from 0 at the hip joints to 1 at the shoulders."""
    hips, shoulders = (places[[bones[s + part] for s in SIDES]].mean(0) for part in ("UpperLeg", "UpperArm"))
    return np.asarray((places - hips) @ (shoulders - hips) / np.square(shoulders - hips).sum())


def completed(skeleton: Skeleton, given: Mapping[str, int], skinned: Bools, stated: bool) -> dict[str, int]:
    """A trunk that the file has `stated` is left as it is."""
    roles = _Roles(skeleton, given, skinned)
    is_whole = stated and "head" in given and "spine" in given
    if not is_whole:
        roles.find_head()
    roles.find_hips()
    if not is_whole:
        roles.find_trunk()
        for side in SIDES:
            roles.find_collarbone(side)
            roles.find_fingers(side)
        roles.find_face()
    return roles.found


class _Roles:
    def __init__(self, skeleton: Skeleton, given: Mapping[str, int], skinned: Bools) -> None:
        self.found, self._skeleton, self._skinned = dict(given), skeleton, skinned
        self._names, self._places = [plain(name) for name in skeleton.names], skeleton.rest_positions()
        self._levels = levels(self._places, given)
        self._leftwards = self._places[given["leftUpperArm"]] - self._places[given["rightUpperArm"]]
        self._children: list[list[int]] = [[] for _ in range(len(self._names) + 1)]
        for bone, parent in enumerate(skeleton.parents.tolist()):
            self._children[parent].append(bone)

    def find_head(self) -> None:
        heads = [bone for bone in self._named("head$") if self._levels[bone] > LOWEST_NECK]
        self._offer("head", sorted(heads, key=lambda bone: not self._skinned[bone]))

    def find_hips(self) -> None:
        """Best is a bone that carries both the legs and the trunk."""
        legs, trunk = self._shared_line("UpperLeg"), self._line_to("head") or self._shared_line("UpperArm")
        for line in ([bone for bone in legs if bone in trunk], legs, trunk):
            near = [bone for bone in reversed(line) if abs(self._levels[bone]) < HIPS_REACH]
            self._offer(
                "hips", sorted(near, key=lambda bone: round(abs(float(self._levels[bone]) - 0.05), 1))
            )

    def find_trunk(self) -> None:
        """The arms need not hang from the chest, so the line to the head comes first."""
        below = {*self._line_to("hips"), self.found.get("hips")}
        to_arms, to_head = (
            [bone for bone in line if bone not in below and self._levels[bone] > -HIPS_REACH / 2]
            for line in (self._shared_line("UpperArm"), self._line_to("head"))
        )
        high = [bone for bone in to_head if self._levels[bone] > LOWEST_NECK]
        self._offer("neck", [bone for bone in to_head if "neck" in self._names[bone]])
        self._offer("neck", [bone for bone in high if bone not in to_arms])
        self._offer("neck", [bone for bone in high if self._levels[bone] > SURE_NECK])
        if "neck" in self.found:
            to_head = [bone for bone in to_head if bone in self._line_to("neck")]
        trunk = [bone for bone in to_head or to_arms if bone != self.found.get("neck")]
        if not {"spine", "chest", "upperChest"} & self.found.keys():
            self._offer("spine", trunk[:1])
            self._offer("chest", trunk[len(trunk) // 2 :])
            self._offer("upperChest", trunk[2:][-1:])

    def find_collarbone(self, side: str) -> None:
        arm, outwards = self._places[self.found[side + "UpperArm"]], 1 if side == "left" else -1
        trunk = {*self._shared_line("UpperArm"), *self._line_to("head")}
        above = [bone for bone in self._line_to(side + "UpperArm") if bone not in trunk]
        shares = (arm - self._places) @ self._leftwards * outwards / np.square(self._leftwards).sum()
        beside = [bone for bone in self._named("shoulder|clavicle") if 0 < shares[bone] < 0.5]
        bones = sorted(above + beside, key=lambda bone: not self._skinned[bone])
        self._offer(side + "Shoulder", [bone for bone in bones if self._levels[bone] > LOWEST_COLLARBONE])

    def find_fingers(self, side: str) -> None:
        own = self._children[self.found.get(side + "Hand", self.found.get(side + "LowerArm", -1))]
        near = [*own, *(each for bone in own for each in self._children[bone])]
        for finger, joints in FINGERS.items() if side + "LowerArm" in self.found else ():
            named = [bone for bone in near if re.search(FINGER_NAMES[finger], self._names[bone])]
            chain = [b for b in named if finger == "Thumb" or not re.search("palm|carpal", self._names[b])][
                :1
            ]
            while chain and self._children[chain[-1]]:
                chain.append(self._children[chain[-1]][0])
            for joint, bone in zip(joints, chain, strict=False):
                self._offer(side + finger + joint, [bone])

    def find_face(self) -> None:
        if "head" not in self.found:
            return
        face = self._skeleton.under([self.found["head"]])
        eyes = [bone for bone in self._named(r"eye(l|r|left|right)?\d*$") if face[bone]]
        if len(eyes) == 2:
            eyes.sort(key=lambda bone: -self._places[bone] @ self._leftwards)
            for side, eye in zip(SIDES, eyes, strict=True):
                self._offer(side + "Eye", [eye])
        self._offer("jaw", [bone for bone in self._named("jaw$") if face[bone]])

    def _offer(self, role: str, bones: Iterable[int]) -> None:
        if role not in self.found and (free := [bone for bone in bones if bone not in self.found.values()]):
            self.found[role] = free[0]

    def _named(self, pattern: str) -> list[int]:
        return [bone for bone, name in enumerate(self._names) if re.search(pattern, name)]

    def _line_to(self, role: str) -> list[int]:
        """The bones above it."""
        return self._skeleton.line_to(self.found[role])[:-1] if role in self.found else []

    def _shared_line(self, part: str) -> list[int]:
        left, right = (self._line_to(side + part) for side in SIDES)
        return [bone for bone in left if bone in right]

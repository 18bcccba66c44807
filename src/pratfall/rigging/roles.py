"""Finds all of the humanoid's bones in a model: as its file says, by known names, or else by its shape."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.model.humanoid import FINGERS, HUMAN_BONES, SIDES
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.naming import Naming, by_known_names, plain
from pratfall.rigging.rest_naming import name_at_rest
from pratfall.rigging.shape_naming import ARM, LEG

NEEDED = tuple(side + part for side in SIDES for part in (*LEG, *ARM[:2]))  # any other can be added
UPRIGHT, SHORTEST = 0.6, 0.08  # cosine between trunk and legs; share of a leg that any long bone must be
FINGER_NAMES = {
    "Thumb": "thumb|finger0",
    "Index": "index|finger1",
    "Middle": "mid|finger2",
    "Ring": "ring|finger3",
    "Little": "little|pinky|finger4",
}


def find_roles(skeleton: Skeleton, own: Mapping[str, int]) -> Naming | None:
    """`own` overrides what is found. None if it is no humanoid."""
    places = skeleton.rest_positions()
    for guess in _guesses(skeleton, places, bool(own)):
        bones = {
            role: bone
            for role, bone in guess.bones.items()
            if role in HUMAN_BONES and bone not in own.values()
        }
        if _is_biped(
            skeleton, places, bones := bones | dict(own), trusted=guess.family in ("file", "profile")
        ):
            found = _completed(skeleton, places, bones, guess.family == "file")
            return Naming(guess.family, {role: found[role] for role in HUMAN_BONES if role in found})
    return None


def _guesses(skeleton: Skeleton, places: Floats, has_own: bool) -> Iterator[Naming]:
    yield Naming("file", dict(skeleton.humanoid))
    # Some exporters add a number to every name.
    for names in (skeleton.names, [re.sub(r"[._]\d+$", "", name) for name in skeleton.names]):
        yield from sorted(by_known_names([*map(plain, names)]), key=lambda guess: -len(guess.bones))
    for up in ((0, 1, 0), (0, 0, 1)):
        yield Naming("shape", name_at_rest(skeleton, places, np.array(up, float)))
    if has_own:
        yield Naming("profile", {})


def _is_biped(skeleton: Skeleton, places: Floats, bones: Mapping[str, int], trusted: bool) -> bool:
    if len({bones.get(name, -1) for name in NEEDED} - {-1}) < len(NEEDED):
        return False
    limbs = [
        [bones[side + part] for part in limb if side + part in bones] for limb in (LEG, ARM) for side in SIDES
    ]
    if not all(limb[k] in skeleton.line_to(limb[k + 1])[:-1] for limb in limbs for k in range(len(limb) - 1)):
        return False
    lengths = np.concatenate([np.linalg.norm(np.diff(places[limb], axis=0), axis=1) for limb in limbs])
    hips, feet, shoulders = (
        places[[bones[side + part] for side in SIDES]] for part in ("UpperLeg", "Foot", "UpperArm")
    )
    trunk, legs = (shoulders - hips).mean(axis=0), (hips - feet).mean(axis=0)
    apart = [
        np.linalg.norm(each) for each in (trunk, 4 * (hips[0] - hips[1]), 2 * (shoulders[0] - shoulders[1]))
    ]
    is_sound = min(*lengths, *apart) > SHORTEST * lengths[:2].sum() > 0
    return bool(is_sound and normalised(trunk) @ normalised(legs) > (0 if trusted else UPRIGHT))


def _completed(skeleton: Skeleton, places: Floats, given: Mapping[str, int], stated: bool) -> dict[str, int]:
    """The trunk, the neck and the shoulders come from the tree, and the rest from names."""
    found, names = dict(given), [plain(name) for name in skeleton.names]
    children: list[list[int]] = [[] for _ in range(len(names) + 1)]
    for bone, parent in enumerate(skeleton.parents.tolist()):
        children[parent].append(bone)

    def offer(role: str, bones: list[int]) -> None:
        if role not in found and (free := [bone for bone in bones if bone not in found.values()]):
            found[role] = free[0]

    def shared_line(part: str) -> list[int]:
        left, right = (skeleton.line_to(found[side + part])[:-1] for side in SIDES)
        return [bone for bone in left if bone in right]

    offer("hips", shared_line("UpperLeg")[-1:])
    if stated and "head" in found and "spine" in found:
        return found
    above_hips = skeleton.line_to(found["hips"]) if "hips" in found else []
    trunk, arms = (
        shared_line("UpperArm"),
        {b for side in SIDES for b in skeleton.line_to(found[side + "UpperArm"])},
    )
    if "head" not in found and trunk:
        offer(
            "head",
            [
                bone
                for bone, name in enumerate(names)
                if name.endswith("head") and trunk[-1] in skeleton.line_to(bone)
            ],
        )
    neck = (
        [bone for bone in skeleton.line_to(found["head"])[:-1] if bone not in above_hips]
        if "head" in found
        else []
    )
    offer(
        "neck", [bone for bone in neck if "neck" in names[bone]] + [bone for bone in neck if bone not in arms]
    )
    trunk = [bone for bone in trunk if bone not in above_hips and bone != found.get("neck")]
    if not {"spine", "chest", "upperChest"} & found.keys():
        offer("spine", trunk[:1])
        offer("chest", trunk[len(trunk) // 2 :])
        offer("upperChest", trunk[2:][-1:])
    for side in SIDES:
        line = skeleton.line_to(found[side + "UpperArm"])[:-1]
        offer(side + "Shoulder", [bone for bone in line if bone not in shared_line("UpperArm")])
        for finger, joints in FINGERS.items() if side + "Hand" in found else ():
            chain = _finger(found[side + "Hand"], FINGER_NAMES[finger], names, children)
            for joint, bone in zip(joints, chain, strict=False):
                offer(side + finger + joint, [bone])
    face = [
        bone for bone in range(len(names)) if "head" in found and found["head"] in skeleton.line_to(bone)[:-1]
    ]
    eyes = [bone for bone in face if re.search(r"eye(l|r|left|right)?\d*$", names[bone])]
    leftwards = places[found["leftUpperArm"]] - places[found["rightUpperArm"]]
    if len(eyes) == 2:
        for side, eye in zip(SIDES, sorted(eyes, key=lambda bone: -places[bone] @ leftwards), strict=True):
            offer(side + "Eye", [eye])
    offer("jaw", [bone for bone in face if names[bone].endswith("jaw")])
    return found


def _finger(hand: int, pattern: str, names: list[str], children: list[list[int]]) -> list[int]:
    near = [*children[hand], *(each for bone in children[hand] for each in children[bone])]
    chain = [
        bone for bone in near if re.search(pattern, names[bone]) and not re.search("palm|carpal", names[bone])
    ][:1]
    chain = [bone for bone in near if "thumb" in pattern and re.search(pattern, names[bone])][:1] or chain
    while chain and children[chain[-1]]:
        chain.append(children[chain[-1]][0])
    return chain

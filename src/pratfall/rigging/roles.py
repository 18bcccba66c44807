"""Finds all of the humanoid's bones in a model: as its file says, by known names, or else by its shape."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

import numpy as np

from pratfall.maths.arrays import Bools, Floats
from pratfall.maths.quaternions import normalised
from pratfall.model.humanoid import HUMAN_BONES, SIDES
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Cloud
from pratfall.rigging.bone_names import Naming, by_known_names, plain
from pratfall.rigging.completion import completed, levels
from pratfall.rigging.names_by_pose import name_at_rest
from pratfall.rigging.names_by_shape import ARM, LEG
from pratfall.rigging.placement import limb_end

NEEDED = tuple(side + part for side in SIDES for part in (*LEG, *ARM[:2]))  # of a rig that is known by name
LEAST = tuple(side + part for side in SIDES for part in (LEG[0], ARM[0]))  # the skin shows where the rest go
UPRIGHT = 0.6  # the least cosine between a biped's trunk and its legs
SHORTEST = 0.06  # share of a leg that any long bone must be
BEHIND = 0.05  # of a leg: toes this far behind the ankles show that left and right are named the wrong way
NO_SKIN = Cloud(np.zeros((0, 3)), np.zeros(0, int))


def find_roles(
    skeleton: Skeleton, own: Mapping[str, int], cloud: Cloud = NO_SKIN, absent: Collection[str] = ()
) -> Naming | None:
    """`own` overrides what is found, and no bone has an `absent` role. None if it is no humanoid."""
    skinned = np.bincount(cloud.bones, minlength=len(skeleton.names)) > 0
    for guess in _guesses(skeleton, cloud, skinned, bool(own)):
        bones = {
            role: bone
            for role, bone in guess.bones.items()
            if role in HUMAN_BONES and role not in absent and bone not in own.values()
        }
        needed = LEAST if guess.family in ("shape", "profile") and skinned.any() else NEEDED
        trusted, bones = guess.family in ("file", "profile"), bones | dict(own)
        if bones.keys() >= set(needed) and _is_biped(skeleton, cloud, bones, trusted):
            bones = bones if trusted or own else _checked(skeleton.rest_positions(), bones)
            found = completed(skeleton, bones, skinned, guess.family == "file")
            kept = (role for role in HUMAN_BONES if role in found and role not in absent)
            return Naming(guess.family, {role: found[role] for role in kept})
    return None


def _guesses(skeleton: Skeleton, cloud: Cloud, skinned: Bools, has_own: bool) -> Iterator[Naming]:
    def merit(guess: Naming) -> tuple[int, int]:
        """A rig may have the same names on its controls as on the bones that move its skin."""
        return int(skinned[list(guess.bones.values())].sum()), len(guess.bones)

    yield Naming("file", dict(skeleton.humanoid))
    # Some exporters add a number to every name.
    for names in (skeleton.names, [re.sub(r"[._]\d+$", "", name) for name in skeleton.names]):
        yield from sorted(by_known_names([*map(plain, names)]), key=merit, reverse=True)
    for up in ((0, 1, 0), (0, 0, 1)):
        yield Naming("shape", name_at_rest(skeleton, cloud, np.array(up, float)))
    if has_own:
        yield Naming("profile", {})


def _is_biped(skeleton: Skeleton, cloud: Cloud, bones: Mapping[str, int], trusted: bool) -> bool:
    limbs = [
        [bones[side + part] for part in limb if side + part in bones] for limb in (LEG, ARM) for side in SIDES
    ]
    if len({bone for limb in limbs for bone in limb}) < sum(map(len, limbs)):
        return False
    # A foot may hang from anything. So may any bone that has skin to show that it is a joint.
    pairs = [pair for limb in limbs for pair in pairwise(limb)]
    feet = [bones.get(side + "Foot") for side in SIDES]
    for upper, lower in pairs:
        is_free = lower in feet or lower in cloud.bones
        if lower in skeleton.line_to(upper) or not (is_free or upper in skeleton.line_to(lower)):
            return False
    places = skeleton.rest_positions()
    ends = [places[leg[-1]] if leg[-1] in feet else limb_end(skeleton, cloud, leg[-1]) for leg in limbs[:2]]
    hips, shoulders = places[[limb[0] for limb in limbs]].reshape(2, 2, 3)
    trunk, legs = (shoulders - hips).mean(axis=0), (hips - ends).mean(axis=0)
    spans = [trunk, 4 * (hips[0] - hips[1]), 2 * (shoulders[0] - shoulders[1]), *(hips - ends)]
    lengths = np.linalg.norm([*spans, *(places[upper] - places[lower] for upper, lower in pairs)], axis=1)
    is_sound = lengths.min() > SHORTEST * np.linalg.norm(legs) > 0
    return bool(is_sound and normalised(trunk) @ normalised(legs) > (0 if trusted else UPRIGHT))


def _checked(places: Floats, bones: Mapping[str, int]) -> dict[str, int]:
    """What names say, put right where the bones' places say otherwise."""
    level = levels(places, bones)
    ranges = {"hips": (-0.5, 0.6), "head": (0.7, np.inf)}
    kept = {
        role: bone
        for role, bone in bones.items()
        if role not in ranges or ranges[role][0] < level[bone] < ranges[role][1]
    }
    if not all(side + part in bones for side in SIDES for part in ("Foot", "Toes")):
        return kept
    hips, feet, toes = (
        places[[bones[side + part] for side in SIDES]] for part in ("UpperLeg", "Foot", "Toes")
    )
    legs = (hips - feet).mean(axis=0)
    if ((toes - feet) @ normalised(np.cross(hips[0] - hips[1], legs))).max() > -BEHIND * np.linalg.norm(legs):
        return kept
    return {re.sub("^(left|right)", lambda m: SIDES[m[0] == "left"], role): b for role, b in kept.items()}

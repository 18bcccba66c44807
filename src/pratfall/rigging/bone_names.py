"""Finds the humanoid's bones in any rig: by the user's map, by known names, or else by its shape."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from pratfall.assets.tables import table
from pratfall.errors import PratfallError, unknown_name
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import SIDES
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.names_by_shape import LIMBS, name_by_shape

REQUIRED = ("hips", *(side + part for side in SIDES for limb in LIMBS for part in limb))
USED = (*REQUIRED, "head", "leftToes", "rightToes")


@dataclass(frozen=True)
class Naming:
    family: str  # a table of bone_maps.toml, "file" or "shape"
    bones: dict[str, int]  # by VRM 1.0 name


def name_bones(skeleton: Skeleton, places: Floats, own_map: Mapping[str, str]) -> Naming:
    """`places` is (frame, bone, 3). `own_map` goes from VRM names to the rig's, and overrides the rest."""
    names = [plain(name) for name in skeleton.names]
    own = _from_own_map(skeleton, names, own_map)
    guesses = [Naming("file", dict(skeleton.humanoid)), *by_known_names(names)]
    for guess in sorted(guesses, key=lambda guess: -len(guess.bones)):
        if is_humanoid(skeleton, guess.bones | own):
            return Naming(guess.family, guess.bones | own)
    bones = name_by_shape(skeleton, places) | own
    if is_humanoid(skeleton, bones):
        return Naming("shape", bones)
    nearest = max((guess.bones | own for guess in guesses), key=len)
    missing = ", ".join(name for name in REQUIRED if name not in nearest)
    fault = f"no bone was found for {missing}" if missing else "its limbs' bones are not in order"
    raise PratfallError(
        f"not a humanoid that we know by its names or its shape: {fault}. A bone map can name them."
    )


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def _from_own_map(skeleton: Skeleton, names: list[str], own_map: Mapping[str, str]) -> dict[str, int]:
    """One map serves a whole folder, so a rig with none of its names is left alone."""
    found = {role: names.index(plain(name)) for role, name in own_map.items() if plain(name) in names}
    missing = [name for role, name in own_map.items() if role not in found]
    if len(found) > len(missing) > 0:
        raise PratfallError(f"the bone map has an {unknown_name('bone', missing[0], skeleton.names)}")
    return {} if missing else found


def by_known_names(names: list[str]) -> list[Naming]:
    places = {name: place for place, name in reversed(list(enumerate(names)))}
    guesses = []
    for family, aliases in _families().items():
        knees = aliases["leftLowerLeg"]
        for prefix in sorted(
            {name.removesuffix(knee) for name in names for knee in knees if name.endswith(knee)}
        ):
            found = {
                role: [places[prefix + a] for a in each if prefix + a in places]
                for role, each in aliases.items()
            }
            guesses.append(Naming(family, {role: bones[0] for role, bones in found.items() if bones}))
    return guesses


@cache
def _families() -> dict[str, dict[str, list[str]]]:
    families: dict[str, dict[str, list[str]]] = {}
    for family, entry in table("rigging", "bone_maps").items():
        families[family] = {}
        for role, given in entry["bones"].items():
            for side, word in zip(SIDES, entry["sides"], strict=True):
                aliases = [
                    plain(alias.format(word)) for alias in ([given] if isinstance(given, str) else given)
                ]
                families[family][side + role if role[0].isupper() else role] = aliases
    return families


def is_humanoid(skeleton: Skeleton, bones: Mapping[str, int]) -> bool:
    if len({bones.get(name, -1) for name in REQUIRED} - {-1}) < len(REQUIRED):
        return False
    limbs = [[bones[side + part] for part in limb] for side in SIDES for limb in LIMBS]
    return all(
        upper in skeleton.line_to(lower) and lower in skeleton.line_to(end) for upper, lower, end in limbs
    )

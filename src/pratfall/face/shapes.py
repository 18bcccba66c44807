"""The names of the face's shapes, and each one's mix of the 52 units."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from pratfall.assets.tables import table
from pratfall.errors import PratfallError, checked_number, unknown_name
from pratfall.maths.arrays import Floats

_SIDED = (
    *("browDown", "browOuterUp", "cheekSquint", "eyeBlink", "eyeLookDown", "eyeLookIn", "eyeLookOut"),
    *("eyeLookUp", "eyeSquint", "eyeWide", "jaw", "mouth", "mouthDimple", "mouthFrown", "mouthLowerDown"),
    *("mouthPress", "mouthSmile", "mouthStretch", "mouthUpperUp", "noseSneer"),
)
_MIDDLE = (
    *("browInnerUp", "cheekPuff", "jawForward", "jawOpen", "mouthClose", "mouthFunnel", "mouthPucker"),
    *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper", "tongueOut"),
)
UNITS = tuple(sorted([*_MIDDLE, *(stem + side for stem in _SIDED for side in ("Left", "Right"))]))
VISEMES = tuple(table("face", "shapes")["visemes"])
FEELINGS = tuple(table("face", "shapes")["feelings"])


@cache
def shapes() -> dict[str, Floats]:
    """By every name that an expression may have."""
    tables, own = table("face", "shapes"), dict(zip(UNITS, np.eye(len(UNITS), dtype=np.float32), strict=True))
    units = own | {stem: own[f"{stem}Left"] + own[f"{stem}Right"] for stem in _SIDED}
    mixes = {
        name: sum((units[unit] * np.float32(share) for unit, share in mix.items()), 0 * own[UNITS[0]])
        for group in ("emotions", "feelings", "visemes", "others")
        for name, mix in tables[group].items()
    }
    return mixes | {vowel: mixes[viseme] for vowel, viseme in tables["vowels"].items()} | own


def mixes_of(names: tuple[str, ...]) -> Floats:
    """(name, unit)."""
    return np.array([shapes()[name] for name in names])


def named_weights(what: str, given: object, valid: tuple[str, ...]) -> Floats:
    """A weight for each valid name, from one name, a dict of them, or None."""
    weights = {given: 1.0} if isinstance(given, str) else {} if given is None else given
    if not isinstance(weights, Mapping):
        raise PratfallError(f"the {what} must be a name, or a dict from names to weights, not {given!r}")
    for name in weights:
        if name not in valid:
            raise PratfallError(unknown_name(what, name, valid))
    return np.array([checked_number(name, weights.get(name, 0), 0, 1) for name in valid], np.float32)

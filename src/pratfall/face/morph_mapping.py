"""Drives a model's own morphs from the face's 52 units.

A model that has the units takes them as they are. For any other, the table that mixes VRM's presets from the
units is solved backwards.
"""

import re
from collections.abc import Container, Mapping
from functools import cache, lru_cache

import numpy as np
from scipy.optimize import nnls

from pratfall.face.shapes import UNITS, mixes_of, shapes
from pratfall.maths.arrays import Floats
from pratfall.model.expression import Expression

KINDS = {
    "mouth": ("aa", "ih", "ou", "ee", "oh"),
    "blink": ("blink", "blinkLeft", "blinkRight"),
    "look": ("lookUp", "lookDown", "lookLeft", "lookRight"),
}
PRESETS = (
    *KINDS["mouth"],
    *KINDS["blink"][1:],
    *KINDS["look"],
    "happy",
    "angry",
    "sad",
    "relaxed",
    "surprised",
)
ENOUGH_UNITS = 30  # a model with fewer morphs named as units is taken to have none
FAINTEST = 0.02  # a weight under this is dropped


@lru_cache(maxsize=64)
def _units_among(names: tuple[str, ...]) -> dict[str, str]:
    """By unit. Exporters differ in letter case, in prefixes and in how they write a side."""
    sided = {name: re.sub(r"_l$", "left", re.sub(r"_r$", "right", name.lower())) for name in names}
    plain = {text.rpartition(".")[2].replace("_", ""): name for name, text in sided.items()}
    found = {unit: plain[unit.lower()] for unit in UNITS if unit.lower() in plain}
    return found if len(found) >= ENOUGH_UNITS else {}


@cache
def _mixes() -> Floats:
    return mixes_of(PRESETS).T.astype(float)


def morph_weights(
    expressions: Mapping[str, Expression], units: Floats, asked: Mapping[str, Floats]
) -> dict[str, Floats]:
    """`units` is (time, unit). `asked` has weights for the model's own expressions, to add them to."""
    weights = {name: units[:, UNITS.index(unit)] for unit, name in _units_among(tuple(expressions)).items()}
    if not weights and expressions.keys() & {*PRESETS, "blink"}:
        weights = _as_presets(expressions, units)
    weights = {name: keys for name, keys in weights.items() if name in expressions}
    for name, keys in asked.items():
        weights[name] = np.minimum(weights.get(name, 0) + keys, np.maximum(keys, 1))
    weights = {
        name: (keys > 0.5) * 1.0 if expressions[name].binary else keys for name, keys in weights.items()
    }
    for kind, members in KINDS.items():
        rules = [
            (keys, expressions[name].overrides.get(kind))
            for name, keys in weights.items()
            if name not in members
        ]
        taken = sum(
            ((keys > 0) * 1.0 if rule == "block" else keys for keys, rule in rules if rule),
            np.zeros(len(units)),
        )
        for name in weights.keys() & set(members):
            weights[name] = weights[name] * (taken == 0 if expressions[name].binary else (1 - taken).clip(0))
    morphs: dict[str, Floats] = {}
    for name, keys in weights.items():
        for morph, share in expressions[name].morphs.items() if keys.any() else ():
            morphs[morph] = morphs.get(morph, 0) + share * keys
    return morphs


def _as_presets(expressions: Mapping[str, Expression], units: Floats) -> dict[str, Floats]:
    distinct, frames = np.unique(units.round(3), axis=0, return_inverse=True)
    solved = np.array([nnls(_mixes(), row)[0] for row in distinct]).clip(max=1)[frames.ravel()]
    weights = dict(zip(PRESETS, (solved * (solved > FAINTEST)).T, strict=True))
    if "blink" in expressions:
        weights["blink"] = both = np.minimum(weights["blinkLeft"], weights["blinkRight"])
        weights |= {name: weights[name] - both for name in KINDS["blink"][1:]}
    return weights


def with_looks(units: Floats, eyes: Floats) -> Floats:
    """For a model whose eyes have no bones. `eyes` is (time, side, turn to the left and upwards) in rad."""
    aside, up = eyes.mean(axis=1).T / 0.5
    return np.asarray(units + np.stack([up, -up, aside, -aside], -1).clip(0, 1) @ mixes_of(KINDS["look"]))


def borrowed_units(tracks: Mapping[str, Floats], own: Container[str], frames: int) -> Floats:
    """(frame, unit), for those of a motion's expressions that a model lacks and that the units can make."""
    mixed = (
        np.outer(keys, shapes()[name])
        for name, keys in tracks.items()
        if name in shapes() and name not in own
    )
    return np.asarray(sum(mixed, np.zeros((frames, len(UNITS)))).clip(0, 1))

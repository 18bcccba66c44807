"""From a line of sight to what a figure's own eyes do.

A `gaze` is (time, side, turn to the left and upwards) in rad, as a person's eyes would turn.
"""

from collections.abc import Mapping

import numpy as np

from pratfall.face.morph_mapping import morph_weights, with_looks
from pratfall.face.shapes import UNITS
from pratfall.maths.arrays import Floats
from pratfall.model.figure import Figure
from pratfall.model.gaze import gaze_turns
from pratfall.model.humanoid import EYES
from pratfall.model.look_at import LookAt


def has_eye_bones(figure: Figure) -> bool:
    return figure.skeleton.humanoid.keys() >= set(EYES)


def eye_turns(figure: Figure, gaze: Floats) -> dict[int, Floats]:
    """The rotations of its eye bones, if it looks with those."""
    look_at, (aside, up) = figure.look_at, gaze.T
    if not has_eye_bones(figure) or (look_at and look_at.kind == "expression"):
        return {}
    if look_at:
        left = look_at.outer.mapped(aside[0]) - look_at.inner.mapped(-aside[0])
        right = look_at.inner.mapped(aside[1]) - look_at.outer.mapped(-aside[1])
        aside, up = np.radians([left, right]), np.radians(look_at.up.mapped(up) - look_at.down.mapped(-up))
    turns = gaze_turns(np.stack([aside, up], -1))
    return {figure.skeleton.humanoid[role]: keys for role, keys in zip(EYES, turns, strict=True)}


def face_morphs(
    figure: Figure, units: Floats, asked: Mapping[str, Floats], gaze: Floats | None
) -> dict[str, Floats]:
    """The weights of its morphs. `units` is (time, unit), and `asked` is for the model's own expressions."""
    if figure.expressions is None:
        return {name: keys for name, keys in zip(UNITS, units.T, strict=True) if keys.any()}
    expressions, look_at = figure.expressions, figure.look_at
    if gaze is not None and look_at and look_at.kind == "expression":
        looks = {name: keys for name, keys in _look_weights(look_at, gaze).items() if name in expressions}
        asked = {**asked, **{name: np.maximum(keys, asked.get(name, 0)) for name, keys in looks.items()}}
    elif gaze is not None and not has_eye_bones(figure):
        units = with_looks(units, gaze)
    return morph_weights(expressions, units, asked)


def _look_weights(look_at: LookAt, gaze: Floats) -> dict[str, Floats]:
    aside, up = gaze.mean(axis=1).T
    weights = {
        "lookLeft": look_at.outer.mapped(aside),
        "lookRight": look_at.outer.mapped(-aside),
        "lookUp": look_at.up.mapped(up),
        "lookDown": look_at.down.mapped(-up),
    }
    return {name: keys.clip(0, 1) for name, keys in weights.items()}

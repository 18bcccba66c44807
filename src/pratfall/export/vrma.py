"""Saving a performance or a clip as VRMA."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import nnls

from pratfall.errors import PratfallError
from pratfall.export.vrm import check_humanoid, vrm_expressions_of
from pratfall.export.vrm_humanoid import with_valid_humanoid
from pratfall.formats.gltf.vrm_writer import LOOKS, PRESETS
from pratfall.formats.gltf.vrma import add_animation, vrma_stage
from pratfall.formats.gltf.writer import write_glb
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.clip import Clip
from pratfall.model.credit import Credit
from pratfall.model.recording import TICK_RATE, Performance
from pratfall.storage import PathLike


def save_vrma(
    performance: Performance, path: PathLike, credits: tuple[Credit, ...], floor: float = 0.0
) -> None:
    """The face is given as VRM's presets, which any avatar has."""
    skeleton, hips = performance.figure.skeleton, performance.hips_positions
    check_humanoid(performance.figure, path)
    if not len(hips):
        raise PratfallError(f"{path}: {performance.name} is in no frame of the take")
    turns = quaternions.identity(len(hips), len(skeleton.names))
    turns[:, performance.bones] = quaternions.normalised(performance.rotations)
    clip = Clip(performance.name, skeleton, TICK_RATE, hips - (0, floor, 0), turns, gaze=performance.gaze)
    save_clip(replace(clip, expressions=_preset_weights(performance)), path, credits)


def save_clip(clip: Clip, path: PathLike, credits: tuple[Credit, ...]) -> None:
    """It starts over the origin."""
    clip = replace(clip, root_positions=clip.root_positions - clip.root_positions[0] * (1, 0, 1))
    stage, face = vrma_stage(clip, tuple(each for each in credits if each.kind == "motion"))
    stage = with_valid_humanoid(stage)
    write_glb(stage, path, partial(add_animation, stage, face))


def _preset_weights(performance: Performance) -> dict[str, Floats]:
    """The mix of presets that comes nearest its morphs, in each frame."""
    listed = vrm_expressions_of(performance.figure)
    names = [name for name in PRESETS if name in listed and name not in LOOKS]
    if not (names and performance.morphs):
        return {}
    morphs = list(
        dict.fromkeys([*performance.morphs, *(morph for name in names for morph in listed[name].morphs)])
    )
    mixes = np.array([[listed[name].morphs.get(morph, 0.0) for name in names] for morph in morphs])
    shown = np.pad(
        np.stack(list(performance.morphs.values()), -1), ((0, 0), (0, len(morphs) - len(performance.morphs)))
    )
    solved = np.array([nnls(mixes, row)[0] for row in shown]).clip(max=1).round(3)
    return {name: weights for name, weights in zip(names, solved.T, strict=True) if weights.any()}

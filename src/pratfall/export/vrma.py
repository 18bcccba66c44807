"""Saving a performance as VRMA."""

from functools import partial

import numpy as np
from scipy.optimize import nnls

from pratfall.errors import PratfallError
from pratfall.export.vrm import check_humanoid, vrm_expressions_of
from pratfall.formats.gltf.vrm_writer import LOOKS, PRESETS, add_animation
from pratfall.formats.gltf.writer import write_glb
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.credit import Credit
from pratfall.model.ragdoll import as_vector
from pratfall.model.recording import TICK, Performance
from pratfall.model.stage import Animation, Node, Stage, Track
from pratfall.storage import PathLike

EYES = ("leftEye", "rightEye")


def save_vrma(
    performance: Performance, path: PathLike, credits: tuple[Credit, ...], floor: float = 0.0
) -> None:
    """It starts over the origin. The face is given as VRM's presets, which any avatar has."""
    figure, skeleton = performance.figure, performance.figure.skeleton
    check_humanoid(figure, path)
    if not len(performance.hips_positions):
        raise PratfallError(f"{path}: {performance.name} is in no frame of the take")
    times = (np.arange(len(performance.hips_positions)) * TICK).astype(np.float32)
    keys = quaternions.continuous(quaternions.normalised(performance.rotations)).swapaxes(0, 1)
    turns = dict(zip(performance.bones.tolist(), keys, strict=True))
    roles = {
        bone: role
        for role, bone in sorted(skeleton.humanoid.items(), key=lambda each: each[1])
        if role not in EYES
    }
    nodes, places, numbers = [], skeleton.rest_positions(), {bone: node for node, bone in enumerate(roles)}
    for bone, role in roles.items():
        above = next((each for each in skeleton.line_to(bone)[-2::-1] if each in roles), None)
        offset = places[bone] if above is None else places[bone] - places[above]
        nodes.append(Node(role, -1 if above is None else numbers[above], as_vector(offset), human_bone=role))
    start = performance.hips_positions[0] * (1, 0, 1) + (0, floor, 0)
    tracks = [Track(0, "translation", times, performance.hips_positions - start)]
    tracks += [Track(node, "rotation", times, turns[bone]) for bone, node in numbers.items() if bone in turns]
    faces, gaze = {}, None
    for name, weights in _preset_weights(performance).items():
        faces[name] = len(nodes)
        tracks.append(Track(len(nodes), "translation", times, np.outer(weights, (1, 0, 0))))
        nodes.append(Node(name))
    if (eye := skeleton.humanoid.get(EYES[0], -1)) in turns:
        gaze, share = len(nodes), figure.origin.model.eye_range if figure.origin else 1.0
        looks = quaternions.from_rotation_vector(quaternions.to_rotation_vector(turns[eye]) / share)
        tracks.append(Track(gaze, "rotation", times, looks))
        nodes.append(Node("lookAt"))
    own = tuple(each for each in credits if each.kind == "motion")
    stage = Stage(tuple(nodes), (), animations=(Animation(performance.name, tuple(tracks)),), credits=own)
    write_glb(stage, path, partial(add_animation, expressions=faces, gaze=gaze))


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

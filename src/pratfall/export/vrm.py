"""Saving a character as VRM 1.0, and a performance as VRMA."""

from functools import partial

import numpy as np
from scipy.optimize import nnls

from pratfall.errors import PratfallError
from pratfall.export.staging import character_stage
from pratfall.export.vrm_meta import vrm_meta
from pratfall.face.borrowing import morph_weights
from pratfall.face.shapes import UNITS, shapes
from pratfall.formats.gltf.vrm_writer import LOOKS, PRESETS, add_animation, add_avatar
from pratfall.formats.gltf.writer import write_glb
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.credit import Credit
from pratfall.model.figure import Figure
from pratfall.model.makeup import Makeup
from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import as_vector
from pratfall.model.recording import TICK, Performance
from pratfall.model.source import Expression
from pratfall.model.stage import Animation, Node, Stage, Track
from pratfall.rigging.secondary import as_springs
from pratfall.storage import PathLike

EYES = ("leftEye", "rightEye")


def save_vrm(
    figure: Figure, path: PathLike, meshes: tuple[Mesh, ...], makeup: Makeup, author: str | None
) -> None:
    _check_humanoid(figure, path)
    extend = partial(
        add_avatar,
        skeleton=figure.skeleton,
        meta=vrm_meta(figure, author),
        expressions=_expressions(figure),
        eye_range=makeup.eye_range,
        dynamics=as_springs(figure.dynamics, figure.skeleton),
    )
    write_glb(character_stage(figure, (meshes,), makeup), path, extend)


def save_vrma(
    performance: Performance, path: PathLike, credits: tuple[Credit, ...], floor: float = 0.0
) -> None:
    """It starts over the origin. The face is given as VRM's presets, which any avatar has."""
    figure, skeleton = performance.figure, performance.figure.skeleton
    _check_humanoid(figure, path)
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


def _check_humanoid(figure: Figure, path: PathLike) -> None:
    if not figure.walks:
        raise PratfallError(f"{path}: VRM holds only humanoids, and {figure.name} is none. Save it as .glb.")


def _expressions(figure: Figure) -> dict[str, Expression]:
    """One that has none of VRM's presets gets those that ARKit's units can make."""
    own = (
        dict(figure.origin.model.expressions)
        if figure.origin
        else {unit: Expression({unit: 1.0}) for unit in UNITS}
    )
    if own.keys() & PRESETS:
        return own
    mixes = {name: morph_weights(own, shapes()[name][None], {}) for name in PRESETS}
    return own | {
        name: Expression({morph: float(keys[0]) for morph, keys in mix.items()})
        for name, mix in mixes.items()
        if mix
    }


def _preset_weights(performance: Performance) -> dict[str, Floats]:
    """The mix of presets that comes nearest its morphs, in each frame."""
    listed = _expressions(performance.figure)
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

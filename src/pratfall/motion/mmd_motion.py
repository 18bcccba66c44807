"""Plays a VMD on a model's own bones, or on standard ones made for another body."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from pratfall.assets.tables import table
from pratfall.errors import PratfallError
from pratfall.formats.mmd.standard import ARM_DROP, USUAL_LEG, standard_rig
from pratfall.formats.mmd.vmd import Vmd, cut_name, parse_vmd
from pratfall.formats.toml import blaming
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.clip import Clip
from pratfall.model.dynamics import Dynamics, IkChain
from pratfall.model.expression import Expression
from pratfall.model.gaze import gaze_angles
from pratfall.model.humanoid import SIDES
from pratfall.model.model_transforms import turns_of
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Poses
from pratfall.motion.armature import bone_rows, step_rows
from pratfall.motion.constraints import on_fixed_axes
from pratfall.motion.ik import perform
from pratfall.motion.transfer import as_clip, by_roles, whole_skeleton
from pratfall.storage import PathLike, plain_name, read_bytes

LONGEST = 1800.0  # s
BOTH_EYES, EACH_EYE = "両目", ("左目", "右目")


def read_vmd(path: PathLike) -> Vmd:
    data = read_bytes(path)
    with blaming(str(path)):
        if (vmd := parse_vmd(data)).seconds > LONGEST:
            raise PratfallError(f"it is longer than {LONGEST:g} s")
    return vmd


def vmd_poses(
    vmd: Vmd,
    times: Floats,
    skeleton: Skeleton,
    dynamics: Dynamics,
    units: Floats,
    expressions: Mapping[str, Expression],
) -> Poses:
    """`units` takes the file's space to the skeleton's."""
    shifts, turns = (
        np.zeros((len(times), len(skeleton.names), 3)),
        quaternions.identity(len(times), len(skeleton.names)),
    )
    for bone, name in enumerate(skeleton.names):
        if track := vmd.bone(name, times):
            shifts[:, bone], turns[:, bone] = track
    weights = {
        name: keys for name in expressions if (keys := vmd.morph(name, times)) is not None and keys.any()
    }
    for name, keys in weights.items():
        for bone, shift, turn in expressions[name].moves:
            shifts[:, bone] += np.outer(keys, shift)
            turns[:, bone] = quaternions.multiply(
                quaternions.slerp(quaternions.identity(), turn, keys), turns[:, bone]
            )
    shifts = shifts @ units[:3, :3].T
    turns[..., :3] = turns[..., :3] @ quaternions.to_matrix(turns_of(units)).T
    turns = on_fixed_axes(turns, dynamics)
    solving = np.ones((len(times), len(dynamics.steps)), bool)
    for index, step in enumerate(dynamics.steps):
        solving[:, index] = not isinstance(step, IkChain) or vmd.solves(step.name, times)
    perform(bone_rows(skeleton), *step_rows(dynamics.steps, skeleton), shifts, turns, solving)
    return Poses(shifts, turns, weights)


def is_only_a_face(vmd: Vmd) -> bool:
    return bool(vmd.bones or vmd.morphs) and vmd.bones.keys() <= {BOTH_EYES, *EACH_EYE}


def on_standard_bones(vmd: Vmd, times: Floats, body: Skeleton, morphs: Collection[str]) -> Poses:
    """For a normalised humanoid. Strides are scaled to its legs. It has VRM's presets, and these `morphs`."""
    (skeleton, dynamics), places = standard_rig(body), body.rest_positions()
    leg = places[body.humanoid["leftUpperLeg"], 1] - places[body.humanoid["leftFoot"], 1]
    poses = vmd_poses(vmd, times, skeleton, dynamics, np.eye(3) * leg / USUAL_LEG, {})
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        arm = skeleton.under([skeleton.humanoid[side + "UpperArm"]])
        poses.turns[:, arm] = quaternions.multiply(
            poses.turns[:, arm], quaternions.about((0, 0, sign), ARM_DROP)
        )
    poses = replace(poses, expressions=_expressions(vmd, times, morphs), gaze=_gaze(vmd, times))
    return by_roles(poses, skeleton, body)


def _presets() -> dict[str, list[str]]:
    """The morphs that stand for each of VRM's."""
    listed = table("formats.mmd", "standard")["presets"]
    return {preset: [each.split("+")[0] for each in names] for preset, names in listed.items()}


def _expressions(vmd: Vmd, times: Floats, morphs: Collection[str]) -> dict[str, Floats]:
    found = {
        name: [keys for each in names if (keys := vmd.morph(each, times)) is not None]
        for name, names in ({name: [name] for name in morphs} | _presets()).items()
    }
    return {name: np.max(keys, axis=0) for name, keys in found.items() if np.any(keys)}


def _gaze(vmd: Vmd, times: Floats) -> Floats | None:
    if not vmd.bones.keys() & {BOTH_EYES, *EACH_EYE}:
        return None
    both, *own = (
        track[1] if (track := vmd.bone(name, times)) else quaternions.identity(len(times))
        for name in (BOTH_EYES, *EACH_EYE)
    )
    angles = gaze_angles(quaternions.multiply(both[:, None], np.stack(own, 1)))
    return angles if angles.any() else None


def read_vmd_clip(path: PathLike) -> list[Clip]:
    """A morph that is none of VRM's presets keeps its own name."""
    vmd, body = read_vmd(path), whole_skeleton()
    if not (vmd.bones or vmd.morphs):
        raise PratfallError(f"{path}: it moves no bone")
    times = np.arange(round(vmd.seconds * TICK_RATE) + 1) * TICK
    others = sorted(vmd.morphs.keys() - {cut_name(name) for names in _presets().values() for name in names})
    clip = as_clip(plain_name(path).stem, on_standard_bones(vmd, times, body, others), body, TICK_RATE)
    return [replace(clip, skeleton=replace(body, humanoid={}) if is_only_a_face(vmd) else body, floor=0.0)]

"""Plays a VMD on a model's own bones, or on standard ones made for another body."""

from collections.abc import Mapping

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.mmd.standard import ARM_DROP, USUAL_LEG, standard_rig
from pratfall.formats.mmd.vmd import Vmd, parse_vmd
from pratfall.formats.toml import blaming
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.clip import Clip
from pratfall.model.dynamics import Dynamics, IkChain
from pratfall.model.humanoid import SIDES
from pratfall.model.moving import turns_of
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Expression, Poses
from pratfall.motion.armature import bone_rows, step_rows
from pratfall.motion.ik import perform
from pratfall.motion.reference import reference_skeleton
from pratfall.storage import PathLike, plain_name, read_bytes

LONGEST = 1800.0  # s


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
    solving = np.ones((len(times), len(dynamics.steps)), bool)
    for index, step in enumerate(dynamics.steps):
        solving[:, index] = not isinstance(step, IkChain) or vmd.solves(step.name, times)
    perform(bone_rows(skeleton), *step_rows(dynamics.steps, skeleton), shifts, turns, solving)
    return Poses(shifts, turns, weights)


def on_standard_bones(vmd: Vmd, times: Floats, body: Skeleton) -> tuple[Skeleton, Poses]:
    """For a normalised humanoid. The turns are from its T-pose, and strides are scaled to its legs."""
    (skeleton, dynamics), places = standard_rig(body), body.rest_positions()
    leg = places[body.humanoid["leftUpperLeg"], 1] - places[body.humanoid["leftFoot"], 1]
    poses = vmd_poses(vmd, times, skeleton, dynamics, np.eye(3) * leg / USUAL_LEG, {})
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        arm = skeleton.under([skeleton.humanoid[side + "UpperArm"]])
        poses.turns[:, arm] = quaternions.multiply(
            poses.turns[:, arm], quaternions.about((0, 0, sign), ARM_DROP)
        )
    return skeleton, poses


def read_vmd_clip(path: PathLike) -> list[Clip]:
    vmd, body = read_vmd(path), reference_skeleton()
    if not vmd.bones:
        raise PratfallError(f"{path}: it moves no bone")
    skeleton, poses = on_standard_bones(vmd, np.arange(round(vmd.seconds * TICK_RATE) + 1) * TICK, body)
    own = [skeleton.humanoid.get(name, skeleton.humanoid["spine"]) for name in body.names]
    turns = poses.turns[:, own]
    local = quaternions.multiply(quaternions.inverse(turns[:, body.parents]), turns)
    local[:, 0] = turns[:, 0]
    root = poses.places[:, own[0]] - quaternions.rotate(turns[:, 0], body.translations[1])
    return [Clip(plain_name(path).stem, body, TICK_RATE, root, quaternions.continuous(local))]

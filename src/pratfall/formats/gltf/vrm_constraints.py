"""VRMC_node_constraint, in model space."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

import numpy as np

from pratfall.formats.gltf import schema, vrm_schema
from pratfall.formats.gltf.leniency import usable_part
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.dynamics import Follower
from pratfall.model.humanoid import POSE_BONES
from pratfall.model.model_transforms import turns_of
from pratfall.model.ragdoll import as_rotation, as_vector
from pratfall.model.skeleton import Skeleton

NAME = "VRMC_node_constraint"


def node_constraints(
    document: schema.Document,
    skeleton: Skeleton,
    bones: Mapping[int, int],
    matrices: Floats,
    warnings: list[str],
) -> tuple[Follower, ...]:
    """Each after those that it depends on. `bones` goes by node, and `matrices` by bone."""
    stored = {
        k: found for k, n in enumerate(document.nodes) if n.extensions and (found := n.extensions.constraint)
    }
    if not stored:
        return ()
    turns, followers = np.vstack([turns_of(matrices), quaternions.identity(1)]), dict[int, Follower]()
    driven = {skeleton.humanoid.get(role) for role in (*POSE_BONES, "leftEye", "rightEye")}
    for node, found in stored.items():
        where = f"nodes[{node}].extensions.{NAME}"
        if not (part := usable_part(found, vrm_schema.NodeConstraint, where, warnings)):
            continue
        rule = part.constraint.roll or part.constraint.aim or part.constraint.rotation
        if rule is None or node not in bones or rule.source not in bones:
            warnings.append(f"{where} is left out: it needs a roll, aim or rotation whose source is a bone")
        elif bones[node] in driven:
            warnings.append(
                f"{where} is left out: {skeleton.names[bones[node]]!r} is moved as part of the body"
            )
        else:
            followers[bones[node]] = _follower(bones[node], bones[rule.source], rule, skeleton, turns)
    return _ordered(followers, skeleton, warnings)


def _follower(
    bone: int, source: int, rule: vrm_schema.RotationRule, skeleton: Skeleton, turns: Floats
) -> Follower:
    """`turns` are the bones' own axes at rest, which a skeleton of ours does not keep."""
    weight = min(max(rule.weight, 0.0), 1.0)
    if isinstance(rule, vrm_schema.AimRule):
        axis = np.eye(3)["XYZ".index(rule.aim_axis[-1])] * (-1 if rule.aim_axis.startswith("Negative") else 1)
        return Follower(bone, source, weight, "aim", axis=as_vector(quaternions.rotate(turns[bone], axis)))
    if isinstance(rule, vrm_schema.RollRule):
        above, axis = turns[skeleton.parents[[bone, source]]], np.eye(3)["XYZ".index(rule.roll_axis)]
        frame = as_rotation(quaternions.multiply(above[0], quaternions.inverse(above[1])))
        axis = quaternions.rotate(turns[bone], axis)
        return Follower(bone, source, weight, "roll", axis=as_vector(axis), frame=frame)
    frame = as_rotation(quaternions.multiply(turns[bone], quaternions.inverse(turns[source])))
    return Follower(bone, source, weight, "copy", frame=frame)


def _ordered(followers: dict[int, Follower], skeleton: Skeleton, warnings: list[str]) -> tuple[Follower, ...]:
    needs = {
        bone: [*skeleton.line_to(each.source), *skeleton.line_to(bone)[:-1]]
        if each.rotation == "aim"
        else [each.source]
        for bone, each in followers.items()
    }
    while True:
        try:
            return tuple(followers[bone] for bone in TopologicalSorter(needs).static_order() if bone in needs)
        except CycleError as error:
            del needs[bone := error.args[1][0]]
            warnings.append(f"the constraint on {skeleton.names[bone]!r} is left out: it depends on itself")

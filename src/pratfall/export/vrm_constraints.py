"""Puts a figure's node constraints in VRMC_node_constraint's terms, which go by each node's own axes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.dynamics import Dynamics, Follower
from pratfall.model.model_transforms import affine
from pratfall.model.ragdoll import as_rotation, as_vector
from pratfall.model.stage import Node, Stage

ALIGNED = 1e-4  # rad
AXES = {
    sign + letter: axis * way
    for letter, axis in zip("XYZ", np.eye(3), strict=True)
    for sign, way in (("Positive", 1), ("Negative", -1))
}

Constraints = dict[int, dict[str, Any]]  # by node


def with_constraints(stage: Stage, dynamics: Dynamics) -> tuple[Stage, Constraints]:
    """A bone is given the axes that its constraint needs, and nothing moves. The stage has no animation."""
    nodes, followers = list(stage.nodes), _on_nodes(stage, dynamics)
    turns: dict[int, Floats] = defaultdict(quaternions.identity)
    for each in followers:
        turns[each.bone] = _own_axes(each, turns[each.source])
    for each in followers:
        node, theirs = nodes[each.bone], turns[nodes[each.source].parent]
        if not _rolls_alike(each, turns[node.parent], theirs):
            # A roll is carried over from one parent's axes to the other's, so it needs a parent of its own.
            turns[len(nodes)] = quaternions.multiply(each.frame, theirs)
            nodes[each.bone] = replace(node, parent=len(nodes), translation=(0.0, 0.0, 0.0))
            nodes.append(Node(f"{node.name} axes", node.parent, node.translation))
    stage = _turned(replace(stage, nodes=tuple(nodes)), turns) if followers else stage
    return stage, {each.bone: _stored(each) for each in followers}


def unturned_constraints(stage: Stage, dynamics: Dynamics) -> Constraints:
    """Those that can be said while every bone rests unrotated."""
    still = quaternions.identity()
    return {
        each.bone: _stored(each)
        for each in _on_nodes(stage, dynamics)
        if np.abs(_own_axes(each, still)[:3]).max() < ALIGNED and _rolls_alike(each, still, still)
    }


def _on_nodes(stage: Stage, dynamics: Dynamics) -> list[Follower]:
    nodes = stage.skins[0].joints.tolist()
    return [
        replace(step, bone=nodes[step.bone], source=nodes[step.source])
        for step in dynamics.steps
        if isinstance(step, Follower) and step.is_constraint
    ]


def _nearest_axis(follower: Follower) -> str:
    return max(AXES, key=lambda name: float(AXES[name] @ follower.axis))


def _own_axes(follower: Follower, sources: Floats) -> Floats:
    if follower.rotation == "copy":
        return quaternions.multiply(follower.frame, sources)
    return quaternions.between(AXES[_nearest_axis(follower)], follower.axis)


def _rolls_alike(follower: Follower, ours: Floats, theirs: Floats) -> bool:
    """Whether parents with these axes take its roll from the right axis of the source."""
    wanted = quaternions.rotate(quaternions.inverse(follower.frame), follower.axis)
    found = quaternions.rotate(quaternions.multiply(theirs, quaternions.inverse(ours)), follower.axis)
    return follower.rotation != "roll" or bool(np.abs(found - wanted).max() < ALIGNED)


def _stored(follower: Follower) -> dict[str, Any]:
    rule = {"source": follower.source, "weight": follower.ratio}
    if follower.rotation == "aim":
        return {"aim": rule | {"aimAxis": _nearest_axis(follower)}}
    if follower.rotation == "roll":
        return {"roll": rule | {"rollAxis": _nearest_axis(follower)[-1]}}
    return {"rotation": rule}


def _turned(stage: Stage, turns: Mapping[int, Floats]) -> Stage:
    """`turns` has the axes of every node, in the model's."""
    nodes = []
    for index, node in enumerate(stage.nodes):
        back = quaternions.inverse(turns[node.parent])
        place, turn = quaternions.rotate(back, node.translation), quaternions.multiply(back, turns[index])
        nodes.append(replace(node, translation=as_vector(place), rotation=as_rotation(turn)))
    (skin,) = stage.skins
    backs = quaternions.to_matrix(quaternions.inverse([turns[joint] for joint in skin.joints.tolist()]))
    skin = replace(skin, inverse_binds=affine(backs, np.zeros(3)) @ skin.inverse_binds)
    return replace(stage, nodes=tuple(nodes), skins=(skin,))

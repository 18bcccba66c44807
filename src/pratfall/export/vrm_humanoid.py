"""Makes a stage's humanoid keep VRM 1.0's rules for which bones need which parents."""

from dataclasses import replace

import numpy as np

from pratfall.model.humanoid import FINGERS, HUMAN_BONES, SIDES
from pratfall.model.ragdoll import as_vector
from pratfall.model.stage import Node, Stage

# The bones beyond the tick's own, which keep the rules already. Each is followed by those that hang from it.
LINES = (
    *(("head", part) for part in ("leftEye", "rightEye", "jaw")),
    *(
        (side + "Hand", *(side + finger + joint for joint in joints))
        for side in SIDES
        for finger, joints in FINGERS.items()
    ),
)


def with_valid_humanoid(stage: Stage) -> Stage:
    """A bone that hangs from the wrong one loses its role. A joint that a finger lacks is added.

    Nodes keep their numbers, and must rest unrotated.
    """
    nodes = [
        node if node.human_bone in HUMAN_BONES else replace(node, human_bone=None) for node in stage.nodes
    ]
    roles = {node.human_bone: index for index, node in enumerate(nodes)}
    for base, *line in LINES:
        above, lacking = roles.get(base), list[str]()
        for role in line:
            if (bone := roles.get(role)) is not None and above is not None and _bearer(nodes, bone) == above:
                for missing in lacking:
                    _add_above(nodes, bone, missing)
                above, lacking = bone, []
                continue
            if bone is not None:
                nodes[bone] = replace(nodes[bone], human_bone=None)
            lacking.append(role)
    return replace(stage, nodes=tuple(nodes))


def _bearer(nodes: list[Node], bone: int) -> int:
    """The nearest node above it that has a role."""
    bone = nodes[bone].parent
    while bone >= 0 and not nodes[bone].human_bone:
        bone = nodes[bone].parent
    return bone


def _add_above(nodes: list[Node], bone: int, role: str) -> None:
    """Halfway from its parent."""
    half = as_vector(np.multiply(nodes[bone].translation, 0.5))
    nodes.append(Node(f"{role} (added)", nodes[bone].parent, half, human_bone=role))
    nodes[bone] = replace(nodes[bone], parent=len(nodes) - 1, translation=half)

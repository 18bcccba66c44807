"""Makes a model's skeleton into one that the tick can drive. Its meshes stay as they were bound."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.dynamics import Follower
from pratfall.model.humanoid import BONE_COUNT, POSE_BONES, POSE_PARENTS, SIDES
from pratfall.model.model_transforms import affine, carried
from pratfall.model.poser import parents_first
from pratfall.model.skeleton import Skeleton, upright_skeleton
from pratfall.model.source import Model
from pratfall.rigging.orphan_bones import stray_hosts
from pratfall.rigging.pivots import pivots

X, Y, Z = np.eye(3)
BENT = 0.26  # sine of the bend from which an elbow shows the direction of its hinge
MOST_ROLL = 1.0  # rad: a hinge that seems further than this from the usual direction is ignored
TOGETHER = 0.02  # of a leg's length: two bones this near are in one place


@dataclass(frozen=True, eq=False)
class Rerigged:
    skeleton: Skeleton
    sources: Ints  # for each new bone, the model's that it is or that carries it
    numbers: Ints  # for each of the model's bones, its new one
    added: tuple[str, ...]
    loose: Bools  # for each of the model's bones: whether it hangs from no part of the body


def normalised(model: Model, roles: Mapping[str, int]) -> Rerigged:
    """The pose's bones come first, each the child of the one that the tick expects, and rest in a T-pose."""
    source, roles = model.skeleton, _slotted(roles)
    places = source.rest_positions()
    bound = pivots(model, roles)
    turns = _t_pose(bound)
    rest, starts = np.zeros((BONE_COUNT, 3)), np.array([bound[name] for name in POSE_BONES])
    rest[0] = starts[0]
    for bone, parent in enumerate(POSE_PARENTS[1:], 1):
        rest[bone] = rest[parent] + turns[parent] @ (starts[bone] - starts[parent])
    foot = POSE_BONES.index("leftFoot")
    rest[:, 1] += starts[foot, 1] - rest[foot, 1]
    binds = affine(turns, rest - np.einsum("bij,bj->bi", turns, starts))

    numbers, sources = np.full(len(places), -1), np.zeros(BONE_COUNT, int)
    for bone, name in enumerate(POSE_BONES):
        sources[bone] = roles.get(name, sources[POSE_PARENTS[bone]] if bone else 0)
        numbers[sources[bone]] = bone if name in roles else numbers[sources[bone]]
    others, above = np.flatnonzero(numbers < 0), _with_twins_joined(model, places, numbers >= 0, starts)
    tree, posed = replace(source, parents=above), np.flatnonzero(numbers >= 0).tolist()
    hosts = stray_hosts(model, tree.under(posed), bound) | _beyond_added(source, roles, bound)
    in_body = tree.under([*posed, *hosts])
    numbers[others] = BONE_COUNT + np.arange(len(others))
    parents = np.concatenate([POSE_PARENTS, np.where(in_body[others], numbers[above[others]], 0)])
    parents[numbers[list(hosts)]] = list(hosts.values())
    order, renumbered, parents = parents_first(parents)
    numbers, sources = renumbered[numbers], np.concatenate([sources, others])[order]
    carriers = np.arange(len(parents))
    for bone in range(BONE_COUNT, len(parents)):
        carriers[bone] = carriers[parents[bone]]
    rest = np.vstack([rest, carried(binds[carriers], places[sources])[BONE_COUNT:]])
    added = tuple(name for name in POSE_BONES if name not in roles)
    names = [source.names[bone] for bone in sources]
    for name in added:
        names[POSE_BONES.index(name)] = f"{name} (added)" if name in source.names else name
    humanoid = dict(zip(POSE_BONES, range(BONE_COUNT), strict=True)) | {
        r: int(numbers[b]) for r, b in roles.items()
    }
    skeleton = replace(upright_skeleton(names, parents, rest, humanoid), binds=binds[carriers])
    return Rerigged(skeleton, sources, numbers, added, ~in_body)


def rerooted(model: Model, root: int) -> Rerigged:
    """For anything else: that bone comes first, and carries all that was not under it."""
    source = model.skeleton
    first = np.array([root, *np.delete(np.arange(len(source.names)), root)])
    places, in_body = np.argsort(first), source.under([root])
    parents = np.where(in_body[first], places[source.parents[first]], 0)
    parents[0] = -1
    order, renumbered, parents = parents_first(parents)
    names = [source.names[bone] for bone in first[order]]
    skeleton = upright_skeleton(names, parents, source.rest_positions()[first[order]], {})
    return Rerigged(skeleton, first[order], renumbered[places], (), np.zeros(len(names), bool))


def _slotted(roles: Mapping[str, int]) -> dict[str, int]:
    """The ragdoll bends at `spine` and `upperChest`, so those are the trunk's lowest and highest bones."""
    trunk = [roles[name] for name in ("spine", "chest", "upperChest") if name in roles]
    slots = ("spine", "chest", "upperChest") if len(trunk) == 3 else ("spine", "upperChest")
    rest = {role: bone for role, bone in roles.items() if role not in ("spine", "chest", "upperChest")}
    if "head" not in rest and "neck" in rest:
        rest["head"] = rest.pop("neck")
    return rest | dict(zip(slots, trunk, strict=False))


def _beyond_added(source: Skeleton, roles: Mapping[str, int], joints: Mapping[str, Floats]) -> dict[int, int]:
    """A hand that is added takes over the fingers and the props that hung from the forearm."""
    hosts, places = {}, source.rest_positions()
    for side in (side for side in SIDES if side + "Hand" not in roles):
        arm = roles.get(side + "LowerArm", roles[side + "UpperArm"])
        elbow, wrist = joints[side + "LowerArm"], joints[side + "Hand"]
        beyond = (places - elbow) @ (wrist - elbow) > 0.8 * np.square(wrist - elbow).sum()
        for bone in np.flatnonzero(beyond & (source.parents == arm)).tolist():
            hosts[bone] = POSE_BONES.index(side + "Hand")
    return {bone: host for bone, host in hosts.items() if bone not in map(roles.get, POSE_BONES)}


def _t_pose(joints: Mapping[str, Floats]) -> Floats:
    """(bone, 3, 3): each one's turn from the bound pose."""
    turns = dict.fromkeys(POSE_BONES, quaternions.identity())
    for side, outwards in zip(SIDES, (X, -X), strict=True):
        hip, knee, ankle, toes = (joints[side + part] for part in ("UpperLeg", "LowerLeg", "Foot", "Toes"))
        turns[side + "UpperLeg"] = quaternions.between(knee - hip, -Y)
        turns[side + "LowerLeg"] = quaternions.between(ankle - knee, -Y)
        turns[side + "Foot"] = turns[side + "Toes"] = quaternions.between((toes - ankle) * (1, 0, 1), Z)
        shoulder, elbow, wrist = (joints[side + part] for part in ("UpperArm", "LowerArm", "Hand"))
        upper = quaternions.between(elbow - shoulder, outwards)
        _, y, z = quaternions.normalised(quaternions.rotate(upper, wrist - elbow))
        if np.hypot(y, z) > BENT and abs(roll := np.arctan2(y, z)) < MOST_ROLL:
            upper = quaternions.multiply(quaternions.about(X, roll), upper)
        straight = quaternions.between(quaternions.rotate(upper, wrist - elbow), outwards)
        turns[side + "UpperArm"] = upper
        turns[side + "LowerArm"] = turns[side + "Hand"] = quaternions.multiply(straight, upper)
    return quaternions.to_matrix(np.array(list(turns.values())))


def _with_twins_joined(model: Model, places: Floats, posed: Bools, starts: Floats) -> Ints:
    """Parents. A bone that wholly copies one of the pose's, in the same place, is simply carried by it."""
    parents, near = model.skeleton.parents.copy(), TOGETHER * starts[0, 1]
    for step in model.dynamics.steps:
        copies = isinstance(step, Follower) and step.rotation == "local" and abs(step.ratio - 1) < 0.01
        if copies and isinstance(step, Follower) and posed[step.source] and not posed[step.bone]:
            together = np.linalg.norm(places[step.bone] - places[step.source]) < near
            parents[step.bone] = step.source if together else parents[step.bone]
    return parents

"""A VRM's spring bones, in model space."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pratfall.formats.gltf import vrm_schema
from pratfall.formats.gltf.vrm_schema import OldVector, Shape, Solid, SpringJoint
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.model.dynamics import MOST_COLLIDERS, Dynamics, Spring, SpringCollider
from pratfall.model.model_transforms import carried
from pratfall.model.ragdoll import Vector, as_vector
from pratfall.model.skeleton import Skeleton

OLD_TIP = 0.07  # m that version 0.x adds beyond the last bone


def vrm_springs(
    vrm: vrm_schema.Extensions,
    skeleton: Skeleton,
    bones: Mapping[int, int],
    matrices: Floats,
    warnings: list[str] | None = None,
) -> Dynamics:
    """`bones` goes by node, and `matrices` by bone."""
    rig = _Rig(skeleton, bones, matrices)
    if vrm.springs:
        rig.read_new(vrm.springs)
    elif vrm.old and vrm.old.secondary_animation:
        rig.read_old(vrm.old.secondary_animation)
    if warnings is not None:
        warnings += [
            f"{len(kind)} spring {what} cannot be used, such as {kind[0]}"
            for what, kind in rig.unusable.items()
        ]
        if len(rig.colliders) > MOST_COLLIDERS:
            warnings.append(f"its springs meet only its first {MOST_COLLIDERS} colliders. All are saved.")
    return Dynamics(springs=tuple(rig.springs.values()), colliders=tuple(rig.colliders))


def _flipped(vector: OldVector | None) -> Vector:
    return vector.flipped() if vector else (0.0, 0.0, 0.0)


class _Rig:
    def __init__(self, skeleton: Skeleton, bones: Mapping[int, int], matrices: Floats) -> None:
        self.springs: dict[int, Spring] = {}
        self.colliders: list[SpringCollider] = []
        self.unusable: dict[str, list[str]] = defaultdict(list)
        self._parents, self._bones, self._matrices = skeleton.parents.tolist(), bones, matrices
        self._places, self._sizes = matrices[:, :3, 3], np.cbrt(np.abs(np.linalg.det(matrices))).tolist()

    def read_new(self, stored: vrm_schema.SpringBones) -> None:
        made = {}
        for index, each in enumerate(stored.colliders):
            extended = each.extensions.extended if each.extensions else None
            made[index] = self._collider(each.node, extended.shape if extended else None) or self._collider(
                each.node, each.shape
            )
            if not made[index]:
                self.unusable["colliders"].append(f"colliders[{index}], which needs a bone and a shape")
        groups = {
            k: [n for c in group.colliders for n in made.get(c, ())]
            for k, group in enumerate(stored.collider_groups)
        }
        for chain in stored.springs:
            met = [collider for group in chain.collider_groups for collider in groups.get(group, ())]
            for head, tail in pairwise(joint for joint in chain.joints if self._is_bone(joint.node)):
                end = self._places[self._bones[tail.node]]
                self._add(self._bones[head.node], end, head, met, chain.center, chain.name)

    def read_old(self, stored: vrm_schema.OldSecondary) -> None:
        groups = {
            index: [
                n
                for each in group.colliders
                for n in self._collider(group.node, Shape(Solid(_flipped(each.offset), each.radius)))
            ]
            for index, group in enumerate(stored.collider_groups)
        }
        first_children = {parent: bone for bone, parent in reversed(list(enumerate(self._parents)))}
        for old in stored.bone_groups:
            met = [collider for group in old.collider_groups for collider in groups.get(group, ())]
            pull = old.gravity_power, _flipped(old.gravity_dir)
            settings = SpringJoint(-1, old.hit_radius, old.stiffiness, *pull, old.drag_force)
            swinging = {self._bones[node] for node in old.bones if self._is_bone(node)}
            for bone, parent in enumerate(self._parents):
                if bone in swinging or parent in swinging:
                    swinging.add(bone)
                    onwards = (
                        normalised(self._places[bone] - self._places[parent]) * OLD_TIP * self._sizes[bone]
                    )
                    tail = (
                        self._places[first_children[bone]]
                        if bone in first_children
                        else self._places[bone] + onwards
                    )
                    self._add(bone, tail, settings, met, old.center, old.comment)

    def _is_bone(self, node: int) -> bool:
        if node not in self._bones:
            self.unusable["joints"].append(f"that of node {node}, which is no bone")
        return node in self._bones

    def _collider(self, node: int, shape: Shape | None) -> list[int]:
        if (
            node not in self._bones
            or not shape
            or not (solid := shape.capsule or shape.sphere or shape.plane)
        ):
            return []
        bone, flat = self._bones[node], solid is shape.plane
        start, end = carried(self._matrices[bone], np.array([solid.offset, solid.tail or solid.offset]))
        if flat:
            if not any(solid.normal):
                return []
            end = start + normalised(np.linalg.pinv(self._matrices[bone, :3, :3]).T @ solid.normal)
        made = SpringCollider(bone, as_vector(start), as_vector(end), solid.radius * self._sizes[bone])
        self.colliders.append(
            replace(made, kind="plane" if flat else "inside" if solid.inside else "outside")
        )
        return [len(self.colliders) - 1]

    def _add(
        self, bone: int, tail: Floats, joint: SpringJoint, met: list[int], centre: int | None, chain: str
    ) -> None:
        size = self._sizes[bone]
        gravity = as_vector(np.multiply(joint.gravity_dir, joint.gravity_power * size))
        if np.linalg.norm(tail - self._places[bone]) > 1e-6 * size:
            motion = max(joint.stiffness, 0) * size, gravity, min(max(joint.drag_force, 0), 1)
            about = tuple(dict.fromkeys(met)), -1 if centre is None else self._bones.get(centre, -1)
            self.springs.setdefault(
                bone, Spring(bone, as_vector(tail), *motion, joint.hit_radius * size, *about, chain)
            )

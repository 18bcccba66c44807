"""From the data's pose to the exact T-pose.

Linear skinning pinches a shoulder that is turned far from its bind pose, and arms mostly hang. So the skin is
first posed with the arms part of the way down, a small turn from how it was modelled, and the T-pose is then
whatever linear skinning maps to that.
"""

from dataclasses import dataclass

import numpy as np

from pratfall.assets.tables import table
from pratfall.body.geometry import vertex_normals
from pratfall.body.template import template
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.model.humanoid import SIDES

DOWN = (0, -1, 0)
MIRROR = np.diag([-1.0, 1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Binding:
    rest: Floats  # (bone, 3) where the bones start in the T-pose
    to_hanging: Floats  # (bone, 3, 4) from the data's pose
    lowering: Floats  # (bone, 3, 4) from the T-pose to the hanging one

    def bound(
        self, positions: Floats, triangles: Ints, joints: Ints, weights: Floats
    ) -> tuple[Floats, Floats]:
        """T-pose positions and normals of a skinned mesh that was made in the data's pose."""
        posing, lowering = (_blended(bones, joints, weights) for bones in (self.to_hanging, self.lowering))
        hanging = np.einsum("vij,vj->vi", posing[..., :3], positions) + posing[..., 3]
        normals = vertex_normals(hanging, triangles)
        return _undone(lowering, hanging - lowering[..., 3]), normalised(_undone(lowering, normals))


def fit_binding(starts: Floats, ends: Floats) -> Binding:
    """For bones that run between these points in the data's pose. The hips stay where they are."""
    shared = template()
    turns = _straightening(starts, ends)
    rest = starts.copy()
    for bone, parent in enumerate(shared.parents[1:], 1):
        rest[bone] = rest[parent] + turns[parent] @ (starts[bone] - starts[parent])
    lowering = np.tile(np.eye(3, 4), (len(rest), 1, 1))
    angle = np.radians(table("body", "bones")["hanging_degrees"])
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        arm = [shared.bones[name] for name in shared.descendants(f"{side}UpperArm")]
        turn = quaternions.to_matrix(quaternions.about((0, 0, sign), angle))
        lowering[arm] = np.column_stack([turn, rest[arm[0]] - turn @ rest[arm[0]]])
    to_hanging = lowering[..., :3] @ np.concatenate([turns, rest[..., None] - turns @ starts[..., None]], -1)
    to_hanging[..., 3] += lowering[..., 3]
    return Binding(rest, to_hanging, lowering)


def _straightening(starts: Floats, ends: Floats) -> Floats:
    """Each bone's rotation from the data's pose to the T-pose. The trunk and feet are already right."""
    shared = template()
    start = dict(zip(shared.bones, starts, strict=True))
    along = dict(zip(shared.bones, normalised(ends - starts), strict=True))
    hinge = np.cross(along["leftLowerArm"], along["leftUpperArm"])
    knuckles = start["leftIndexProximal"] - start["leftLittleProximal"]
    left = {name: _frame(along[name], hinge) for name in ("leftUpperArm", "leftLowerArm")}
    hand = np.array([along[name] for name in shared.descendants("leftHand")])
    left |= zip(shared.descendants("leftHand"), _frame(hand, np.cross(knuckles, hand)), strict=True)
    thumb, leg = shared.descendants("leftThumbMetacarpal"), ["leftUpperLeg", "leftLowerLeg"]
    swings = _swings([left["leftHand"] @ along[name] for name in thumb], table("body", "bones")["thumb"])
    left |= zip(thumb, swings @ left["leftHand"], strict=True)
    left |= zip(leg, _swings([along[name] for name in leg], DOWN), strict=True)
    turns = np.tile(np.eye(3), (len(starts), 1, 1))
    for name, turn in left.items():
        turns[shared.bones[name]] = turn
        turns[shared.bones[name.replace("left", "right")]] = MIRROR @ turn @ MIRROR
    return turns


def _frame(x: Floats, y: Floats) -> Floats:
    """The rotation that takes two perpendicular directions to +X and +Y."""
    return normalised(np.stack([x, y, np.cross(x, y)], -2))


def _swings(directions: list[Floats], target: tuple[float, ...]) -> Floats:
    return quaternions.to_matrix(quaternions.between(directions, target))


def _blended(transforms: Floats, joints: Ints, weights: Floats) -> Floats:
    rows = transforms.reshape(-1, 12).take(joints, axis=0)
    return np.asarray(weights[:, None].astype(float) @ rows).reshape(-1, 3, 4)


def _undone(lowering: Floats, vectors: Floats) -> Floats:
    """Inverts blends of turns about Z, each of which is a turn and a shrink in the XY plane."""
    planar = (vectors[:, 0] + 1j * vectors[:, 1]) / (lowering[:, 0, 0] + 1j * lowering[:, 1, 0])
    return np.stack([planar.real, planar.imag, vectors[:, 2] / lowering[:, 2, 2]], -1)

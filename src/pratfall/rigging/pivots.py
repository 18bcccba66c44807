"""Where each of the pose's bones turns. A missing joint is added, and one that no body could use is moved."""

from collections.abc import Mapping

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import SIDES
from pratfall.model.source import Model
from pratfall.rigging.names_by_shape import LEG
from pratfall.rigging.placement import limb_end

X, Y, Z = np.eye(3)
# Where a joint of the trunk may be, and where one is added, from 0 at the hips to 1 at the shoulders.
TRUNK = {"spine": (0.1, 0.2, 0.36), "upperChest": (0.42, 0.5, 0.72), "neck": (0.98, 1.2, 1.5)}
BROADEST = 0.16  # share of a leg's length: the furthest that a hip may be from the middle
LOWEST_ANKLE = 0.04  # share of a leg's length from the ground
USUAL_ANKLE = 0.12  # share of the hip's height, for an ankle that is added
TALLEST_ANKLE = 0.17  # share of a leg's length from the ground
ELBOW, WRIST = 0.4, 0.78  # shares of the way along an arm of one bone


def pivots(model: Model, roles: Mapping[str, int]) -> dict[str, Floats]:
    """In the pose that the model was bound in, which must be standing at the origin."""
    places = model.skeleton.rest_positions()
    joints = {role: places[bone] for role, bone in roles.items()}
    for side in SIDES:
        _complete_leg(joints, side)
        _complete_arm(joints, side, model, roles)
    hips, shoulders = (
        (joints["left" + part] + joints["right" + part]) / 2 for part in ("UpperLeg", "UpperArm")
    )
    leg = float(np.linalg.norm(joints["leftUpperLeg"] - joints["leftFoot"]))
    _fit_trunk(joints, hips, shoulders, leg)
    breadth = max((joints["leftUpperLeg"] - hips)[0] - BROADEST * leg, 0)
    for side, inwards in zip(SIDES, (-X, X), strict=True):
        feet = [roles[side + part] for part in LEG if side + part in roles][-1:]
        skin = model.cloud.points[model.skeleton.under(feet)[model.cloud.bones]]
        _fit_foot(joints, side, skin[skin[:, 1] < TALLEST_ANKLE * leg], leg)
        for part in (*LEG, "Toes"):
            joints[side + part] = joints[side + part] + inwards * breadth
        joints.setdefault(side + "Shoulder", shoulders + 0.15 * (joints[side + "UpperArm"] - shoulders))
    return joints


def _complete_leg(joints: dict[str, Floats], side: str) -> None:
    hip = joints[side + "UpperLeg"]
    above = joints.get(side + "LowerLeg", hip)
    ankle = joints.setdefault(
        side + "Foot", above * (1, 0, 1) + Y * min(USUAL_ANKLE * hip[1], 0.5 * above[1])
    )
    joints.setdefault(side + "LowerLeg", (hip + ankle) / 2)


def _complete_arm(joints: dict[str, Floats], side: str, model: Model, roles: Mapping[str, int]) -> None:
    shoulder = joints[side + "UpperArm"]
    if side + "LowerArm" not in joints:
        end = joints.get(side + "Hand")
        if end is None:
            end = shoulder + WRIST * (
                limb_end(model.skeleton, model.cloud, roles[side + "UpperArm"]) - shoulder
            )
        joints[side + "LowerArm"], joints[side + "Hand"] = shoulder + ELBOW / WRIST * (end - shoulder), end
    if side + "Hand" not in joints:
        bone, elbow = roles[side + "LowerArm"], joints[side + "LowerArm"]
        upper, tip = elbow - shoulder, limb_end(model.skeleton, model.cloud, bone) - elbow
        onwards = model.skeleton.rest_positions()[model.skeleton.parents == bone] - elbow
        fingers = onwards[np.linalg.norm(onwards, axis=1) > 0.5 * np.linalg.norm(upper)]
        usual = 0.7 * tip if 0.5 < np.linalg.norm(tip) / np.linalg.norm(upper) < 3 else upper
        joints[side + "Hand"] = elbow + (0.9 * fingers.mean(axis=0) if len(fingers) > 1 else usual)


def _fit_trunk(joints: dict[str, Floats], hips: Floats, shoulders: Floats, leg: float) -> None:
    height, has_neck = (shoulders - hips)[1], "neck" in joints
    joints["hips"] = hips + 0.012 * leg * Y
    for name, (low, usual, high) in TRUNK.items():
        point = joints.get(name, hips + usual * (shoulders - hips))
        joints[name] = point + Y * (
            np.clip(point[1] - hips[1], low * height, high * height) + hips[1] - point[1]
        )
    if not has_neck and "head" in joints:
        joints["neck"] = joints["head"] - Y * min(0.1 * leg, max(joints["head"][1] - shoulders[1], 0) / 2)
    joints.setdefault("head", joints["neck"] + 0.1 * leg * Y)
    if not joints["spine"][1] < joints.get("chest", hips)[1] < joints["upperChest"][1]:
        joints["chest"] = (joints["spine"] + joints["upperChest"]) / 2


def _fit_foot(joints: dict[str, Floats], side: str, skin: Floats, leg: float) -> None:
    """A foot rolls over its toes' joint, so a long one needs that far forward."""
    ankle = joints[side + "Foot"].copy()
    ankle[1] = np.clip(ankle[1], LOWEST_ANKLE * leg, TALLEST_ANKLE * leg)
    ball, tip = (joints.get(side + "Toes", ankle) - ankle)[2], skin[:, 2].max(initial=ankle[2]) - ankle[2]
    if not max(0.09 * leg, 0.55 * tip) < ball < max(0.22 * leg, 0.9 * tip):
        joints[side + "Toes"] = ankle * (1, 0.2, 1) + Z * max(0.13 * leg, 0.72 * tip)
    joints[side + "Foot"] = ankle

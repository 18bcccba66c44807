"""Finds the humanoid's limbs in a model whose names mean little, from how its rest pose stands."""

import itertools
import math
import re

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import SIDES
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Cloud
from pratfall.rigging.names_by_shape import ARM, LEG
from pratfall.rigging.rest_shape import TOGETHER, RestShape

# Lengths are shares of the model's height.
LEAST_LEG, LEAST_ARM, LEAST_HEAD = 0.08, 0.06, 0.085
MISMATCH = 0.12  # between where twin limbs start
CLEARLY = 0.015  # by which toes must lie ahead or behind, to tell which way it faces
HIGHEST_ANKLE = 0.4  # of the hip's height
LONGEST_CHAIN = 10  # bones of a limb that are looked at
NO_LIMB = re.compile(r"(?<![a-z])ear|hair|wing|tail|skirt|cape|cloak|horn|antenna", re.IGNORECASE)

Limb = dict[str, int]


def name_at_rest(skeleton: Skeleton, cloud: Cloud, up: Floats) -> dict[str, int]:
    """Empty unless it stands on one pair of limbs and has another above. A limb may be a single bone."""
    shape = RestShape(skeleton, cloud, up)
    halves = [_half(shape, side) for side in (1, -1)]
    if not all(halves):
        return {}
    for role in ("UpperLeg", "UpperArm"):
        one, other = (shape.places[half[role]] for half in halves)
        if math.dist(one * (-1, 1, 1), other) > MISMATCH:
            return {}
    sided = zip(SIDES, halves if _faces_ahead(shape, halves) else halves[::-1], strict=True)
    bones = {side + role: half[role] for side, half in sided for role in halves[0].keys() & halves[1].keys()}
    head = _head(shape, halves)
    # So few bones as a table has make a biped only with a head.
    is_whole = {"leftLowerLeg", "leftLowerArm"} <= bones.keys()
    return bones | head if head or is_whole else {}


def _half(shape: RestShape, side: int) -> Limb:
    lines = [_joints(shape, line) for line in shape.branches(side)]
    lines = [line for line in lines if not NO_LIMB.search(shape.skeleton.names[line[0]])]
    spans = [(shape.box(line)[0, 1], shape.places[line[0], 1], line) for line in lines]
    standing = sorted(each for each in spans if each[1] - each[0] > max(LEAST_LEG, 0.45 * each[1]))
    if not standing:
        return {}
    (sole, hip, leg), others = standing[0], standing[1:]
    if any(low < sole + 0.1 * hip and top < 1.25 * hip for low, top, _ in others):
        return {}  # it stands on four
    # A rig that is posed by IK may hang its feet from the root.
    feet = [line for _, top, line in spans if top < HIGHEST_ANKLE * hip and shape.skinned[line].any()]
    if feet := [line for line in feet if shape.box(line)[0, 1] < sole]:
        leg = [bone for bone in leg if shape.skinned[bone]] + min(
            feet, key=lambda line: shape.box(line)[0, 1]
        )
    arms = [line for _, top, line in spans if top > hip + 0.03 and _length(shape, line) > LEAST_ARM]
    if not arms or not (found := _leg(shape, leg)):
        return {}
    thigh = shape.places[found["UpperLeg"]]
    arm = max(arms, key=lambda line: _likeness_to_arm(shape, line, thigh))
    return found | _arm(shape, arm, abs(thigh[0]))


def _joints(shape: RestShape, line: list[int]) -> list[int]:
    """Of bones in one place, the first."""
    steps = np.linalg.norm(np.diff(shape.places[line], axis=0), axis=1)
    return [line[0], *itertools.compress(line[1:], steps > TOGETHER / 2)][:LONGEST_CHAIN]


def _length(shape: RestShape, line: list[int]) -> float:
    return float(np.linalg.norm(np.ptp(shape.box(line), axis=0)))


def _likeness_to_arm(shape: RestShape, line: list[int], thigh: Floats) -> float:
    """Ears start higher, wings further back, and a coat's tails lower."""
    _, rise, depth = shape.places[line[0]] - thigh
    wide = np.abs(shape.box(line)[:, 0]).max()
    return float(min(_length(shape, line), 0.3) + min(wide, 0.3) - 2 * abs(depth) - abs(rise - 0.22))


def _leg(shape: RestShape, line: list[int]) -> Limb:
    """The joints that best part it into two upright bones of one length, over a low ankle."""
    places = shape.places[line]
    hips = [k for k in range(len(line)) if k == len(line) - 1 or _lean(places[k], places[k + 1]) < 0.6]
    hip = hips[0]
    if places[hip, 1] < 0.6 * places[0, 1]:
        hip = 0
    ankles = [k for k in range(hip + 1, len(line)) if places[k, 1] < HIGHEST_ANKLE * places[hip, 1]]

    def misfit(joints: tuple[int, int]) -> float:
        top, knee, ankle = places[[hip, *joints]]
        uneven = abs(math.log(math.dist(top, knee) / math.dist(knee, ankle)))
        return float(0.5 * uneven + _lean(top, knee) + 2 * _lean(knee, ankle) + ankle[1] / top[1])

    pairs = [(knee, ankle) for ankle in ankles for knee in range(hip + 1, ankle)]
    if pairs := [pair for pair in pairs if places[pair[0], 1] > 0.3 * places[hip, 1]]:
        knee, ankle = min(pairs, key=misfit)
        return dict(zip((*LEG, "Toes"), [line[hip], line[knee], *line[ankle : ankle + 2]], strict=False))
    if ankles:
        return dict(zip(("UpperLeg", "Foot", "Toes"), [line[hip], *line[ankles[0] :]], strict=False))
    is_at_top = shape.highs[line[hip], 1] - places[hip, 1] < 0.4 * places[hip, 1]
    return dict(zip(LEG[:2], line[hip:], strict=False)) if is_at_top else {}


def _lean(top: Floats, bottom: Floats) -> float:
    """From straight down, rad."""
    x, y, z = bottom - top
    return math.atan2(math.hypot(x, z), -y)


def _arm(shape: RestShape, line: list[int], hip_width: float) -> Limb:
    """The joints that best part it into a collarbone, two long bones and a hand, of human proportions."""
    places, widths = shape.places[line], np.abs(shape.places[line, 0])
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
    # Fingers hang from the wrist, or from the elbow of a rig that has no hands.
    hub = next((k for k in range(1, len(line)) if len(shape.children[line[k]]) > 2), None)
    short = len(line) > 2 and steps[0] < 0.65 * steps[1]
    first = int(
        len(line) > 2 and widths[0] < hip_width * (1.3 if short else 0.9) and widths[0] < 0.7 * widths[1]
    )
    if len(line) - first < 3 or (hub == first + 1 and _has_fingers(shape, line[hub])):
        return dict(zip(ARM[:2], line[first:], strict=False))

    def misfit(joints: tuple[int, ...]) -> float:
        shoulder, elbow, wrist = places[list(joints)]
        upper, lower = math.dist(shoulder, elbow) + 1e-9, math.dist(elbow, wrist) + 1e-9
        collar, hand = widths[joints[0]] / upper, min(math.dist(wrist, places[-1]) / lower, 1)
        fingers = joints[2] == hub and _has_fingers(shape, line[hub])
        uneven = abs(math.log(upper / lower / 1.1))
        return float(uneven + 0.5 * abs(collar - 0.7) + 0.5 * abs(hand - 0.4) - fingers)

    joints = min(itertools.combinations(range(first, len(line)), 3), key=misfit)
    return {role: line[k] for role, k in zip(ARM, joints, strict=True)}


def _has_fingers(shape: RestShape, bone: int) -> bool:
    """Twist bones lie along the limb, while fingers start side by side at its end."""
    reaches = np.linalg.norm(shape.places[shape.children[bone]] - shape.places[bone], axis=1)
    return bool(
        (reaches > 0.75 * np.median(reaches)).sum() > 2
        and np.ptp(np.sort(reaches)[-3:]) < 0.3 * reaches.max()
    )


def _faces_ahead(shape: RestShape, halves: list[Limb]) -> bool:
    """As its toes say, or else its names. Failing both it faces as glTF does: +Z, and -Y where Z is up."""
    ends = [half.get("Foot", half.get("LowerLeg", half["UpperLeg"])) for half in halves]
    toes = np.mean([shape.box(shape.chains[bone])[:, 2].mean() - shape.places[bone, 2] for bone in ends])
    if abs(toes) > CLEARLY / 2:
        return bool(toes > 0)
    name = shape.skeleton.names[halves[0]["UpperLeg"]].lower()
    left, right = (bool(re.search(rf"{side}|(?<![a-z]){side[0]}(?![a-z])", name)) for side in SIDES)
    return left if left != right else bool(shape.axes[0, 0] > -1e-6)


def _head(shape: RestShape, halves: list[Limb]) -> Limb:
    """The first bone over the shoulders with a head's bulk of skin. With no skin, the first that forks."""
    shoulder, hip = (shape.places[halves[0][role], 1] for role in ("UpperArm", "UpperLeg"))
    arms = {bone for half in halves for bone in shape.skeleton.line_to(half["UpperArm"])}
    above = shape.real & (shape.sides == 0) & (shape.places[:, 1] > hip + 0.85 * (shoulder - hip))
    if not (bones := [bone for bone in np.flatnonzero(above).tolist() if bone not in arms]):
        return {}
    top = max(bones, key=lambda bone: shape.box([bone])[1, 1])
    line = [bone for bone in shape.skeleton.line_to(top) if bone in bones][:4]
    if not shape.skinned[line].any():
        return {"head": next((bone for bone in line if len(shape.children[bone]) > 1), line[:2][-1])}
    sizes = (shape.highs[line] - shape.lows[line]).clip(0)
    bulks = sizes.prod(axis=1)
    # A neck has something bulkier just above it. A hat starts further up.
    rises = shape.places[line, 1] - shape.places[line, 1, None]
    is_neck = np.triu((rises < LEAST_HEAD) & (bulks > bulks[:, None])).any(axis=1)
    is_bulky = (sizes[:, 1] > LEAST_HEAD) & ~is_neck
    return {"head": line[int((is_bulky if is_bulky.any() else bulks).argmax())]}

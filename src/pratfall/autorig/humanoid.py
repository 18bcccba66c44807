"""Finds a humanoid whose arms are out or down, whichever way up it stands, and places its bones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pratfall.assets.tables import table
from pratfall.autorig.arms import Arm, find_arms
from pratfall.autorig.creases import beyond
from pratfall.autorig.draft import Draft
from pratfall.autorig.front_view import FrontView, front_view
from pratfall.autorig.hanging_arms import hanging_arm
from pratfall.autorig.legs import Legs, facing, find_legs
from pratfall.autorig.reeb import points_along
from pratfall.autorig.solid import Solid, solid_of
from pratfall.autorig.symmetry import Mirror, mirrors
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.model.humanoid import POSE_BONES, POSE_PARENTS, SIDES

X, Y, Z = np.eye(3)
UPS = ((Y, X), (Z, X), (-Z, X), (-Y, X), (X, Z), (-X, Z))  # the commonest first, each with its usual left
LEG, ARM = ("UpperLeg", "LowerLeg", "Foot", "Toes"), ("UpperArm", "LowerArm", "Hand")
SQUATTEST = 0.5  # the least height, over the longest side
LEAST_MIRRORED = 0.4  # share of the surface that must have a mirror image
WORSE = 0.15  # share of the surface: a plane so much worse than the other shows an animal from its side
PLAIN_FEET = 0.12  # of their length
DEEPEST = 0.4  # share of the height: the most that the upper body measures from front to back
UNEVEN = 0.06  # share of the height: shoulders that differ by more in y or z are in doubt
THINNEST_ARM = 0.014  # share of the height: the least radius of a person's arm
OVERSHOT = 0.04  # share of the height: a steep branch that starts so far above the shoulder has passed it
HIDDEN_HIPS = 0.75  # share of the hips' height: if the legs part only below it, the hips are in doubt
HIDDEN_KNEES = 0.5  # share of the hips' height: if the legs part only below it, the knees are in doubt
LEAST_SHOWN = 0.15  # share of the hips' height: if the legs part only below it, they count as hidden
LONGEST_REACH = 1.3  # times the usual
STEEP = 0.85  # sine of an arm's slope, from which it is also sought as a hanging arm
HANGING = 0.94  # sine of an arm's slope, from which the hanging arm is preferred


def find_humanoid(samples: Floats) -> tuple[Draft, Mirror] | None:
    """Unless Y is up, it needs feet. One in a gown is taken only if no other way up shows legs."""
    gowned = None
    for order, mirror in _stances(samples):
        points = samples @ mirror.axes.T
        if (ahead := facing(points, mirror.middle)) < -PLAIN_FEET:
            mirror = Mirror(mirror.axes * [[-1], [1], [-1]], -mirror.middle, mirror.share)
            points = samples @ mirror.axes.T
        solid = solid_of(points, mirror.middle)
        if not (fitted := _fitted(solid, points, abs(ahead) > PLAIN_FEET)):
            continue
        draft, shown = fitted
        if shown > LEAST_SHOWN and (not order or abs(ahead) > PLAIN_FEET):
            return draft.turned(mirror.axes), mirror
        if not gowned and (not order or (order == 1 and shown <= LEAST_SHOWN)):
            gowned = draft.turned(mirror.axes), mirror
    return gowned


def _stances(samples: Floats) -> Iterator[tuple[int, Mirror]]:
    size = np.ptp(samples, axis=0).max()
    for order, (up, left) in enumerate(UPS):
        if (height := np.ptp(samples @ up)) > SQUATTEST * size:
            planes = mirrors(samples, up, left)
            least = max(LEAST_MIRRORED, max(each.share for each in planes) - WORSE)
            for mirror in planes:
                points = samples[:5000] @ mirror.axes.T
                upper = points[points[:, 1] > points[:, 1].max() - 0.55 * height]  # above any gown
                wide, _, deep = np.ptp(np.quantile(upper, [0.1, 0.9], axis=0), axis=0)
                if mirror.share > least and deep < min(DEEPEST * height, 1.5 * wide):
                    yield order, mirror


def _fitted(solid: Solid, points: Floats, shows_front: bool) -> tuple[Draft, float] | None:
    usual, floor = table("autorig", "proportions"), float(points[:, 1].min())
    # What is held up at one side is no part of the height.
    x, y, _ = solid.places.T
    height = float(y[np.abs(x - solid.middle) < 0.1 * np.ptp(y)].max(initial=floor) - floor)
    if not height:
        return None
    views = [front_view(points, solid.middle, floor, height, way) for way in (1, -1)]
    if not (found := _arms(solid, views, floor, height)):
        return None
    arms, held = found
    if creases := tuple(arm.crease for arm in arms if arm.crease is not None):
        filled = solid.filled.copy()
        filled[solid.filled] = beyond(creases, solid.places) < 0
        solid = replace(solid, filled=filled)  # or a hand would count as part of its thigh
    left, right = (arm.line[0] for arm in arms)
    shoulders = float(left[1] + right[1]) / 2 - floor
    is_personlike = usual["shoulders"][0] < shoulders / height < usual["shoulders"][1]
    is_personlike &= min(arm.radius for arm in arms) > THINNEST_ARM * height
    if not 0.3 < shoulders / height < 0.97:
        return None
    if not (legs := find_legs(solid, views[0], floor, shoulders, is_personlike)):
        return None
    joints, tips = dict[str, Floats](), dict[str, Floats]()
    for side, arm, leg in zip(SIDES, arms, legs.joints, strict=True):
        shares = np.array([0, usual["of_arm"]["elbow"], usual["of_arm"]["wrist"]])
        shoulder, elbow, wrist = points_along(arm.line, shares * arm.length)
        straight = shoulder + (wrist - shoulder) * shares[1] / shares[2]
        elbow[1] = max(elbow[1], (elbow[1] + straight[1]) / 2)  # a wide sleeve sags
        joints |= zip((side + part for part in ARM), (shoulder, elbow, wrist), strict=True)
        joints |= zip((side + part for part in LEG), leg, strict=False)
        tips |= {side + "Hand": arm.line[-1], side + "Toes": leg[-1]}
    _add_trunk(joints, solid, floor, floor + height)
    tips["head"] = joints["head"] + Y * 0.75 * (floor + height - joints["head"][1])
    doubts = _doubts(arms, held, legs, shoulders, height)
    if not is_personlike:
        doubts["it is not built as a person is"] = ("neck", "head", *_both("UpperArm", "UpperLeg"))
    if not shows_front:
        doubts["its feet do not show which way it faces"] = _both("Toes")
    places, ends = (np.array([each[name] for name in POSE_BONES]) for each in (joints, joints | tips))
    is_hollow = is_personlike and legs.shown < HIDDEN_HIPS
    return Draft(POSE_BONES, POSE_PARENTS, places, ends, doubts, is_hollow, creases), legs.shown


def _arms(
    solid: Solid, views: list[FrontView], floor: float, height: float
) -> tuple[list[Arm], list[int]] | None:
    """Arms that stand out are branches of the solid. Those that hang may be one with it."""
    found = find_arms(solid, floor, height)
    slope = max(normalised(arm.line[0] - arm.line[-1])[1] for arm in found[0]) if found else 1
    if slope < STEEP:
        return found
    left, right = (
        hanging_arm(view, solid.middle, floor, height, way) for view, way in zip(views, (1, -1), strict=True)
    )
    if not (left and right):
        return found
    # A steep branch, followed upwards, may pass its shoulder and end in a large head.
    if found and slope < HANGING and found[0][0].line[0, 1] < left.line[0, 1] + OVERSHOT * height:
        return found
    return [left, right], []


def _both(*parts: str) -> tuple[str, ...]:
    return tuple(side + part for part in parts for side in SIDES)


def _doubts(
    arms: list[Arm], held: list[int], legs: Legs, shoulders: float, height: float
) -> dict[str, tuple[str, ...]]:
    usual = table("autorig", "proportions")
    longest = LONGEST_REACH * usual["of_shoulder_height"]["reach"] * (1 - usual["of_reach"]["shoulder"])
    hidden = _both("UpperLeg", "LowerLeg")[: 2 * (legs.shown < HIDDEN_HIPS) + 2 * (legs.shown < HIDDEN_KNEES)]
    uneven = np.abs(arms[0].line[0] - arms[1].line[0])[1:].max() > UNEVEN * height
    doubts = {
        "something, such as a skirt, hides the legs": hidden + _both("Foot") * (legs.shown < LEAST_SHOWN),
        "the hand seems to hold something": tuple(SIDES[side] + "Hand" for side in held),
        "the arms are very long, and may hold something": _both("LowerArm", "Hand")
        * (arms[0].length > longest * shoulders),
        "the shoulders do not match": _both("UpperArm") * bool(uneven),
    }
    return {why: names for why, names in doubts.items() if names}


def _add_trunk(joints: dict[str, Floats], solid: Solid, floor: float, top: float) -> None:
    usual = table("autorig", "proportions")
    hips, shoulders = (
        (joints["left" + part] + joints["right" + part]) / 2 for part in ("UpperLeg", "UpperArm")
    )
    hips[0] = shoulders[0] = solid.middle
    for name, share in usual["of_trunk"].items():
        joints[name] = hips + share * (shoulders - hips)
    over = {name: share * (shoulders[1] - floor) for name, share in usual["of_shoulder_height"].items()}
    room = np.clip((top - shoulders[1]) / (over["head"] + over["crown"]), 0, 1)
    room = max(2 * room - 1, room / 2)  # a neck gives way before a skull does
    neck, head = shoulders[1] + room * over["neck"], shoulders[1] + room * over["head"]
    x, y, z = solid.places.T
    rows = np.unique(y[(y > shoulders[1]) & (y < shoulders[1] + (top - shoulders[1]) * 0.6)])
    near = np.abs(x - solid.middle) < 2 * abs(joints["leftUpperArm"][0] - solid.middle)
    areas = np.array([(near & (y == row)).sum() for row in rows])
    # A neck that is plain to see, under a large head, may be lower than a person's.
    if len(rows) and areas.min() < 0.3 * areas[areas.argmin() :].max():
        narrow = rows[areas < 1.5 * areas.min()]
        neck, head = (
            np.clip(neck, narrow[0] - 2 * solid.cell, narrow[0]),
            min(head, narrow[-1] + 3 * solid.cell),
        )
    head = max(head, neck + solid.cell)
    level = (np.abs(y - head) < 2 * solid.cell) & (np.abs(x - solid.middle) < 2 * solid.cell)
    ahead = np.average(z[level], weights=solid.depths[level] ** 2) if level.any() else shoulders[2]
    joints["neck"] = np.array([solid.middle, neck, shoulders[2]])
    joints["head"] = np.array([solid.middle, head, (ahead + shoulders[2]) / 2])
    for side in SIDES:
        collarbone = shoulders + 0.15 * (joints[side + "UpperArm"] - shoulders)
        joints[side + "Shoulder"] = collarbone + Y * room * over["collarbone"]

"""Fits the 16-body ragdoll to a stranger's humanoid, whose skin may be open, sparse, stylised or absent.

Colliders cover the skin, and masses come from the volume inside it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import (
    CHEST,
    HANDS,
    HEAD,
    SEGMENT_BONES,
    SEGMENT_COUNT,
    SEGMENTS_A_LIMB,
    THIGH,
    UPPER_ARM,
)
from pratfall.model.ragdoll import Box, Capsule, RagdollSpec, as_vector
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.bounding_shapes import GIVE, covering_box, covering_capsule, tightest_cover
from pratfall.rigging.inertia import middle_and_spread, touching
from pratfall.rigging.masses import weighted_ragdoll
from pratfall.rigging.ragdoll_fit import (
    DENSITY,
    NEXT_JOINT,
    REFERENCE_HEIGHT,
    REFERENCE_MASS,
    segment_table,
    split_side,
)
from pratfall.rigging.rig import REFERENCE_LEG
from pratfall.rigging.skin import Skin
from pratfall.rigging.volumes import Solids
from pratfall.rigging.voxels import enclosed

SHOULDER_HEIGHT = 1.4  # m, on the reference body, for which all lengths below are given
RADII = {"hips": 0.11, "spine": 0.11, "upperChest": 0.11, "neck": 0.09, "Hand": 0.03}
RADII |= {"UpperArm": 0.052, "LowerArm": 0.04, "UpperLeg": 0.085, "LowerLeg": 0.06}
SOLE = np.array([(-0.05, 0, -0.067), (0.05, 0.04, 0.152)])  # the least that a body can balance on
THINNEST = 0.6  # of those radii, for a body that has skin
CLOSE = 0.03  # m between two parts at rest, within which they could not help meeting
STOUT = 0.12  # of a leg's length: a limb's mean radius, which on a person is under a tenth
HOLLOW = 0.05  # share of a person's volume: a skin that holds less is only a token of a body
PERSONS_HIPS = 0.58  # of the shoulders' height, at least
FLESH = 0.2  # the power of a dressed person's bulk that their mass goes by, as fitted to our own people
LEAST_SHARE = 0.6  # of a body's usual share of the mass: the solver cannot hold a lighter link still
SKIRTING = 0.45  # share of the hips' height under which a cape or a tail is left to trail
ROWS = [segment_table()[split_side(name)[1]] for name in SEGMENT_BONES]
SHINS = np.array([0, SEGMENTS_A_LIMB]) + THIGH + 1


def fit_to_skin(
    skeleton: Skeleton, skin: Skin, mass: float | None, may_be_clothes: bool = False
) -> RagdollSpec:
    """If its skin `may_be_clothes`, one with a person's legs weighs little more than a person would."""
    places = skeleton.rest_positions()
    at = {role: places[bone] for role, bone in skeleton.humanoid.items()}
    size = float(at["leftUpperArm"][1] + at["rightUpperArm"][1]) / 2 / SHOULDER_HEIGHT
    give = GIVE * max(REFERENCE_HEIGHT * size, skin.points[:, 1].max(initial=0))
    # The foot takes what is below the ankle, since any other collider there would bear the body's weight.
    underfoot = (skin.owners >= THIGH) & (skin.points[:, 1] < 1.2 * at["leftFoot"][1])
    owners = np.where(underfoot, SHINS[(skin.owners >= SHINS[0] + 2).astype(int)] + 1, skin.owners)
    shapes = [_shape(name, at, skin.points[owners == k], size, give) for k, name in enumerate(SEGMENT_BONES)]
    is_dressed = may_be_clothes and at["leftUpperLeg"][1] > PERSONS_HIPS * SHOULDER_HEIGHT * size
    solids = _solids(enclosed(skin, SEGMENT_COUNT), shapes, size, mass, is_dressed)
    leg = float(at["leftUpperLeg"][1] - at["leftFoot"][1])
    spec = weighted_ragdoll(skeleton, shapes, solids, leg / REFERENCE_LEG)
    apart = {(joint.parent, joint.child) for joint in spec.joints} | set(spec.overlapping)
    return replace(spec, overlapping=(*spec.overlapping, *sorted(_crowded(shapes, size, leg) - apart)))


def _crowded(shapes: list[Capsule | Box], size: float, leg: float) -> set[tuple[int, int]]:
    """The pairs that could not help meeting. Stout limbs can neither pass nor fold against the trunk."""
    pairs = {pair for pair in touching(shapes, CLOSE * size) if pair[0] < THIGH} | {*touching(shapes, 0.0)}
    for first, end in ((UPPER_ARM, THIGH), (THIGH, SEGMENT_COUNT)):
        if np.mean([_radius(shape) for shape in shapes[first : first + 2]]) > STOUT * leg:
            pairs |= {(other, part) for part in range(first, end) for other in range(part)}
    return pairs


def _radius(shape: Capsule | Box) -> float:
    return shape.radius if isinstance(shape, Capsule) else min(shape.half_size)


def _solids(
    found: Solids, shapes: list[Capsule | Box], size: float, mass: float | None, is_dressed: bool
) -> Solids:
    usual, person = np.array([row["mass"] for row in ROWS]), REFERENCE_MASS / DENSITY * size**3
    volumes = found.volumes.copy() if found.volumes.sum() > HOLLOW * person else usual * person
    bulk = volumes.sum() / person
    total = mass / DENSITY if mass else person * bulk**FLESH if is_dressed and bulk > 1 else volumes.sum()
    is_sparse = (found.volumes < 0.2 * usual * volumes.sum())[:, None]
    middles, spreads = map(np.array, zip(*map(middle_and_spread, shapes), strict=True))
    shares = volumes / volumes.sum()
    hands = np.array(HANDS)
    shares[hands] = np.minimum(shares[hands], np.maximum(shares[hands - 1], usual[hands - 1]))  # with a prop
    least = LEAST_SHARE * usual / usual.sum()
    spare = (shares - least).clip(0)
    return Solids(
        total * (least + spare * (1 - LEAST_SHARE) / spare.sum()),
        np.where(is_sparse, middles, found.centres),
        np.where(is_sparse, spreads, found.spreads),
    )


def _shape(name: str, at: Mapping[str, Floats], points: Floats, size: float, give: float) -> Capsule | Box:
    (side, part), origin = split_side(name), at[name]
    if part == "Foot":
        return _foot(points, origin, at[side + "Toes"], size, give)
    line = _bone_line(name, at, size)
    radius = RADII[part] * size * (THINNEST if len(points) else 1)
    radius = (
        min(radius, 0.45 * float(np.linalg.norm(line[1] - line[0])))
        if part in NEXT_JOINT and side
        else radius
    )
    if not part.endswith("Leg"):
        points = points[points[:, 1] > SKIRTING * at["hips"][1]]
    # However little skin it has, it fills the way to its next joint.
    core = line[:, None] + np.vstack([np.eye(3), -np.eye(3)]) * (radius + give / 2)
    points = np.vstack([points, *core])
    if not part.endswith("Leg"):
        return tightest_cover(points, give)
    capsule = covering_capsule(points, np.array([0, 1.0, 0]), give)
    ends = np.array([capsule.start, capsule.end])
    ends[:, 1] = np.maximum(ends[:, 1], capsule.radius + at[side + "Foot"][1] * np.array([0.8, 0.9]))
    return Capsule(as_vector(ends[0]), as_vector(ends[1]), capsule.radius)


def _bone_line(name: str, at: Mapping[str, Floats], size: float) -> Floats:
    """Two points that a body's flesh lies about. The trunk's are side by side, so that it does not roll."""
    (side, part), origin = split_side(name), at[name]
    if SEGMENT_BONES.index(name) <= CHEST:
        top = {"hips": origin, "spine": at["upperChest"], "upperChest": at["neck"]}[part]
        return np.asarray((origin + top) / 2 + np.outer([-1, 1], (0.04 * size, 0, 0)))
    if SEGMENT_BONES.index(name) == HEAD:
        return np.asarray(at["head"] + np.outer([0.04, 0.07], (0, size, 0)))
    if part == "Hand":
        return np.asarray(origin + np.outer([0.1, 0.35], origin - at[side + "LowerArm"]))
    return np.asarray(origin + np.outer([0.1, 0.75], at[side + NEXT_JOINT[part]] - origin))


def _foot(points: Floats, ankle: Floats, toes: Floats, size: float, give: float) -> Box:
    """Its sole is on the ground."""
    least = ankle * (1, 0, 1) + SOLE * size
    least[1, 1], least[1, 2] = max(least[1, 1], 0.85 * ankle[1]), max(least[1, 2], toes[2] + 0.02 * size)
    if len(points):
        box = covering_box(points, 1.5 * give)
        least = np.vstack([least, np.subtract(box.centre, box.half_size), np.add(box.centre, box.half_size)])
    low, high = least.min(axis=0), least.max(axis=0)
    low[1], inner = 0, 0.004 * size  # left and right do not meet at rest
    low[0], high[0] = (max(low[0], inner), high[0]) if ankle[0] > 0 else (low[0], min(high[0], -inner))
    return Box(as_vector((low + high) / 2), as_vector(np.abs(high - low) / 2))

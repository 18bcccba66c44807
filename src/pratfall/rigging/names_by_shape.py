"""Finds the humanoid's bones in a rig whose names mean nothing, from its branches and how they bend."""

import itertools

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.model.humanoid import SIDES
from pratfall.model.skeleton import Skeleton

LEG, ARM = LIMBS = ("UpperLeg", "LowerLeg", "Foot"), ("UpperArm", "LowerArm", "Hand")
MISMATCH = 0.15  # share by which the lengths of twin limbs may differ
RIGID = 0.05  # rad: a joint that never bends further than this only twists
SAMPLES = 200  # frames


def name_by_shape(skeleton: Skeleton, places: Floats) -> dict[str, int]:
    """`places` is (frame, bone, 3). Empty if there are not two pairs of limbs."""
    places = places[:: len(places) // SAMPLES + 1]
    children, chains, reaches = branches(skeleton, places)
    pairs = twins(children, chains, reaches)
    legs = next(iter(pairs), None)
    if legs is None:
        return {}
    apart = [pair for pair in pairs if not any(set(legs) & set(skeleton.line_to(bone)) for bone in pair)]
    arms = next((pair for pair in apart if not set(pair) & set(skeleton.line_to(legs[0]))), None)
    limbs = [_limb(chains[bone], places) for bone in (*legs, *(arms or ()))]
    if arms is None or not all(limbs):
        return {}
    # Knees bend about the body's left.
    left = sum(
        np.cross(places[:, knee] - places[:, hip], places[:, ankle] - places[:, knee])
        for hip, knee, ankle, *_ in limbs[:2]
    )
    bones = {"hips": int(skeleton.parents[legs[0]])}
    for parts, (first, second) in (((*LEG, "Toes"), limbs[:2]), (ARM, limbs[2:])):
        is_left = ((places[:, first[0]] - places[:, second[0]]) * left).sum() > 0
        for side, limb in zip(SIDES, (first, second) if is_left else (second, first), strict=True):
            bones |= {side + part: bone for part, bone in zip(parts, limb, strict=False)}
    if necks := [bone for bone in children[skeleton.parents[arms[0]]] if bone not in arms]:
        neck = chains[max(necks, key=lambda bone: reaches[bone])]
        bones["head"] = next((bone for bone in neck if len(children[bone]) > 1), neck[max(len(neck) - 2, 0)])
    return bones


def branches(skeleton: Skeleton, places: Floats) -> tuple[list[list[int]], list[list[int]], Floats]:
    """For each bone: its children, the longest line of bones down from it, and that line's length."""
    count = len(skeleton.names)
    lengths = np.median(np.linalg.norm(places - places[:, skeleton.parents], axis=-1), axis=0)
    children: list[list[int]] = [[] for _ in range(count)]
    chains, reaches = [[bone] for bone in range(count)], np.zeros(count)
    for bone in reversed(range(count)):
        if children[bone]:
            longest = max(children[bone], key=lambda child: reaches[child] + lengths[child])
            chains[bone], reaches[bone] = [bone, *chains[longest]], reaches[longest] + lengths[longest]
        if skeleton.parents[bone] >= 0:
            children[skeleton.parents[bone]].append(bone)
    return children, chains, reaches


def twins(children: list[list[int]], chains: list[list[int]], reaches: Floats) -> list[tuple[int, int]]:
    """Pairs of sibling branches that are alike, longest first."""
    pairs = []
    for siblings in children:
        long = sorted((bone for bone in siblings if len(chains[bone]) >= 3), key=lambda bone: -reaches[bone])[
            :6
        ]
        alike = [(a, b) for a, b in itertools.combinations(long, 2) if len(chains[a]) == len(chains[b])]
        alike = [
            (a, b) for a, b in alike if reaches[b] > (1 - MISMATCH) * reaches[a] > 0.4 * reaches[long[0]]
        ]
        pairs += sorted(alike, key=lambda pair: reaches[pair[0]] - reaches[pair[1]])[:1]
    return sorted(pairs, key=lambda pair: -reaches[pair[1]])


def _limb(chain: list[int], places: Floats) -> list[int]:
    """From the start of the two long bones onwards, without the joints that only twist."""
    steps = normalised(np.diff(places[:, chain], axis=1))
    bends = np.arccos((steps[:, 1:] * steps[:, :-1]).sum(-1).clip(-1, 1)).max(0)
    # The last two are kept, since a wrist that never bends is still a wrist.
    joints = [
        chain[0],
        *(bone for bone, bend in zip(chain[1:-2], bends, strict=False) if bend > RIGID),
        *chain[-2:],
    ]
    lengths = np.linalg.norm(np.diff(places[0, joints], axis=0), axis=-1)
    return joints[int(np.minimum(lengths[1:], lengths[:-1]).argmax()) :] if len(joints) >= 3 else []

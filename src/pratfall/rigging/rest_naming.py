"""Finds the humanoid's limbs in a model whose names mean nothing, from how its rest pose stands."""

import itertools
import math

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import SIDES
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.shape_naming import ARM, LEG, branches, twins

ANKLE_HEIGHT, LEAST_LEG = 0.22, 0.25  # of the hip's height, at most; of the body's
LONGEST_CHAIN = 12  # bones of a limb that are looked at
COLLARBONE = 0.65  # of the next bone: the first of only three, if shorter than this, is no upper arm
CLEARLY = 0.015  # share of the body's height by which toes must lie behind, for it to face the other way


def name_at_rest(skeleton: Skeleton, places: Floats, up: Floats) -> dict[str, int]:
    """Empty unless it stands on one pair of limbs and has another above."""
    children, chains, reaches = branches(skeleton, places[None])
    pairs, heights = twins(children, chains, reaches), places @ up
    if len(pairs) < 2:
        return {}
    legs = min(pairs, key=lambda pair: heights[chains[pair[0]]].min())
    heights = heights - heights[chains[legs[0]]].min()
    lines = {pair: {*skeleton.line_to(pair[0])} for pair in pairs}
    others = [pair for pair in pairs if not set(legs) & lines[pair] and not set(pair) & lines[legs]]
    others = [pair for pair in others if heights[pair[0]] > heights[legs[0]] > LEAST_LEG * heights.max()]
    if not others:
        return {}
    arms = others[0]
    limbs = [_leg(chains[bone], places, heights) for bone in legs]
    limbs += [_arm(chains[bone], places, children) for bone in arms]
    if not all(limbs):
        return {}
    # glTF faces +Z, and so -Y where Z is up, unless the toes say otherwise.
    across = places[limbs[0][0]] - places[limbs[1][0]]
    ahead = np.cross(across, up) / (np.linalg.norm(across) + 1e-30)
    toes = sum((places[chains[limb[2]][-1]] - places[limb[2]]) @ ahead for limb in limbs[:2]) / 2
    across = across * np.sign(
        toes if abs(toes) > CLEARLY * heights.max() else ahead @ np.cross((1, 0, 0), up) + 1e-6
    )
    bones: dict[str, int] = {}
    for parts, (first, second) in (((*LEG, "Toes"), limbs[:2]), (ARM, limbs[2:])):
        is_left = (places[first[1]] - places[second[1]]) @ across > 0
        for side, limb in zip(SIDES, (first, second) if is_left else (second, first), strict=True):
            bones |= {side + part: bone for part, bone in zip(parts, limb, strict=False)}
    chest = skeleton.parents[arms[0]]
    if necks := [
        bone for bone in children[chest] if bone not in arms and heights[chains[bone]].max() > heights[chest]
    ]:
        neck = chains[max(necks, key=lambda bone: heights[chains[bone]].max())]
        bones["head"] = next((bone for bone in neck[:4] if len(children[bone]) > 1), neck[:2][-1])
    return bones


def _leg(chain: list[int], places: Floats, heights: Floats) -> list[int]:
    ankle = next(
        (k for k, bone in enumerate(chain) if k > 1 and heights[bone] < ANKLE_HEIGHT * heights[chain[0]]), 0
    )
    downwards = [
        k
        for k in range(ankle - 1)
        if heights[chain[k]] - heights[chain[k + 1]] > 0.85 * math.dist(*places[chain[k : k + 2]])
    ]
    if not downwards:
        return []
    hip = downwards[0]
    knee = min(
        chain[hip + 1 : ankle],
        key=lambda bone: abs(2 * heights[bone] - heights[chain[hip]] - heights[chain[ankle]]),
    )
    return [chain[hip], knee, *chain[ankle : ankle + 2]]


def _arm(chain: list[int], places: Floats, children: list[list[int]]) -> list[int]:
    """The joints that best part it into a collarbone, two long bones and a hand, of human proportions."""
    chain = chain[:LONGEST_CHAIN]
    if len(chain) == 3 and math.dist(*places[chain[:2]]) < COLLARBONE * math.dist(*places[chain[1:]]):
        return chain[1:]
    wrists = [k for k, bone in enumerate(chain) if k > 1 and len(children[bone]) > 2][:1]

    def misfit(joints: tuple[int, ...]) -> float:
        start, shoulder, elbow, wrist, end = places[[chain[0], *(chain[k] for k in joints), chain[-1]]]
        upper, lower = math.dist(shoulder, elbow) + 1e-30, math.dist(elbow, wrist) + 1e-30
        collar, hand = math.dist(start, shoulder) / upper, math.dist(wrist, end) / lower
        return abs(math.log(upper / lower / 1.1)) + 0.8 * abs(collar - 0.5) + 0.5 * abs(hand - 0.4)

    choices = [
        each for each in itertools.combinations(range(len(chain)), 3) if not wrists or each[2] == wrists[0]
    ]
    return [chain[k] for k in min(choices, key=misfit)] if choices else []

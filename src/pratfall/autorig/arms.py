"""Finds the arms of an upright solid, as the branches that reach furthest to each side."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pratfall.assets.tables import table
from pratfall.autorig.reeb import Slices, lengths_along, points_along, sliced
from pratfall.autorig.solid import Solid
from pratfall.maths.arrays import Bools, Floats
from pratfall.maths.quaternions import normalised

CHEST = (0.55, 0.75)  # shares of the height between which the chest is sought
SHORTEST = 0.1  # share of the height: a shorter branch is not an arm
LEAST_SPREAD = 0.12  # share of the height that an arm must be from the middle, on the whole
PAST_ELBOW = 0.26  # share of the height from the middle, beyond which a point may be the hand
ROOTS = (0.35, 0.93)  # shares of the height between which an arm may start
STEEPEST_RISE = 0.4  # sine of an arm's slope upwards
MOST_AHEAD = 0.7  # sine of an arm's angle forwards or backwards
SHARPEST_TURN = 0.65  # cosine: a branch that turns further than this, past the elbow, goes on as a prop
UNEVEN = 1.1  # an arm that is this many times as long as the other holds something
STICK = 0.13  # of the trunk's half width: an arm of less radius is stuck on the outside
HIGHEST_COVER = 3.0  # times a shoulder's usual depth: how far above the joint its top is sought
TRUST = 0.75  # share of the way that the joint moves to where the shoulder's top suggests


class Arm(NamedTuple):
    line: Floats  # through its middle, from the shoulder to the fingertips
    radius: float
    crease: Floats | None = None  # if it hangs: where it parts from the body, from the fingertips up

    @property
    def length(self) -> float:
        return float(lengths_along(self.line)[-1])


def find_arms(solid: Solid, floor: float, height: float) -> tuple[list[Arm], list[int]] | None:
    """The left and the right, and the sides on which the hand could not be told from what it holds."""
    x, y, _ = (solid.places - (solid.middle, floor, 0)).T / height
    chest = np.flatnonzero((np.abs(x) < solid.cell / height) & (y > CHEST[0]) & (y < CHEST[1]))
    if not len(chest):
        return None
    source = solid.places[chest[solid.depths[chest].argmax()]]
    slices = sliced(solid, chest[(solid.places[chest, 1:] == source[1:]).all(axis=1)])
    lines = [_branch(slices, solid.middle, floor, height, way) for way in (1, -1)]
    if not all(lines):
        return None
    arms = [_arm(solid, slices, line, floor, height) for line in lines]
    is_cut = [slices.heirs[line[-1]] >= 0 for line in lines]
    held = [side for side in (0, 1) if is_cut[side]] or [
        side for side in (0, 1) if arms[side].length > UNEVEN * arms[1 - side].length
    ]
    if len(held) == 1:  # it is as long as the other, and goes straight on from its forearm
        line = arms[side := held[0]].line
        line = line[: max(len(line) - 2 * is_cut[side], 2)]
        line = np.vstack([line, line[-1] + height * normalised(line[-1] - line[len(line) // 3])])
        lengths = np.linspace(0, arms[1 - side].length, len(arms[1 - side].line))
        arms[side] = arms[side]._replace(line=points_along(line, lengths))
    return arms, held


def _branch(slices: Slices, middle: float, floor: float, height: float, way: int) -> list[int]:
    places = (slices.centres - (middle, floor, 0)) * (way, 1, 1) / height
    parents, best, widest = slices.parents, list[int](), LEAST_SPREAD
    # A slice that takes in part of the trunk has its centre near the middle, for its size.
    is_aside = places[:, 0] > np.maximum(slices.radii / height, 0.05)
    forks = slices.heirs[parents] != np.arange(len(parents))
    splits = np.isin(np.arange(len(parents)), parents[forks & (slices.reaches > SHORTEST * height)])
    starts = is_aside & ~is_aside[parents] | is_aside & forks
    for first in np.flatnonzero(starts & (slices.reaches > SHORTEST * height)).tolist():
        line = _before_prop(places, slices.line_from(first), splits)
        _, rise, ahead = normalised(places[line[-1]] - places[first])
        is_arm = ROOTS[0] < places[first, 1] < ROOTS[1] and places[line[-1], 1] > ROOTS[0] / 2
        is_arm &= rise < STEEPEST_RISE and abs(ahead) < MOST_AHEAD and len(line) > 3
        # Length counts too, or a finger would beat its own arm. What rises is more likely a wing.
        spread = places[line, 0].mean() / 2 + places[line, 0].max() / 2
        merit = spread + _span(places[line]) / 2 - max(rise, 0)
        if is_arm and spread > LEAST_SPREAD and merit > widest:
            best, widest = line, merit
    return best


def _span(line: Floats) -> float:
    return float(np.linalg.norm(line[-1] - line[0]))


def _before_prop(places: Floats, line: list[int], splits: Bools) -> list[int]:
    """A prop turns off from the hand, or goes two ways from it, as a staff does."""
    points = places[line]
    for end in range(len(line) - 5):
        so_far, onwards = points[end] - points[0], points[end + 5] - points[end + 1]
        length = np.linalg.norm(so_far)
        may_be_hand = length > 2 * SHORTEST or (points[end, 0] > PAST_ELBOW and length > SHORTEST / 2)
        if splits[line[end]] and (may_be_hand or length > 1.5 * SHORTEST):
            return line[: end + 2]
        if may_be_hand and normalised(so_far) @ normalised(onwards) < SHARPEST_TURN:
            return line[: end + 4]
    return line


def _arm(solid: Solid, slices: Slices, branch: list[int], floor: float, height: float) -> Arm:
    usual = table("autorig", "proportions")
    radii = slices.radii[branch]
    radius = float(np.median(radii[: len(radii) * 2 // 3]))
    # The first slices may take in the side of the chest, or a sleeve that sags.
    first = int((radii < 1.3 * radius).argmax())
    line = slices.centres[branch[first:]]
    line = np.vstack([line[:1], (line[:-2] + line[1:-1] + line[2:]) / 3, line[-1:]])
    upper = line[: max(len(line) * 2 // 3, 2)]
    upper = np.c_[
        upper[:, :2], np.full(len(upper), line[0, 2])
    ]  # an elbow that is bent says nothing of depth
    inwards = normalised(np.linalg.svd(upper - upper.mean(axis=0), full_matrices=False)[2][0])
    inwards *= np.sign(inwards @ (line[0] - line[-1]))
    way = np.sign(line[-1, 0] - solid.middle)
    steps = np.arange(-0.15 * height, 0.3 * height, solid.cell / 4)
    axis = upper.mean(axis=0) + inwards * ((line[0] - upper.mean(axis=0)) @ inwards + steps[:, None])
    aside = (axis[:, 0] - solid.middle) * way
    trunk = _half_width(solid, floor, line[0, 1], line[0, 2])
    reach = lengths_along(line)[-1] + steps + aside
    wanted = trunk if radius < STICK * trunk else (trunk + usual["of_reach"]["shoulder"] * reach) / 2
    # An arm that hangs steeply comes out of the top of the shoulder before it gets that far in.
    front = replace(
        solid, filled=np.broadcast_to(solid.filled.max(axis=2, keepdims=True), solid.filled.shape)
    )
    is_out = (steps > 0) & ~front.holds(axis + inwards * radius) & ~front.holds(axis + inwards * 2 * radius)
    shoulder = axis[((aside <= wanted) | is_out | (steps == steps[-1])).argmax()]
    if radius >= STICK * trunk:
        shoulder = _under_the_top(solid, shoulder, inwards, floor, radius)
    beyond = line[:-1][(shoulder - line[:-1]) @ inwards > 2 * radius]
    return Arm(np.vstack([shoulder, beyond, line[-1]]), radius)


def _under_the_top(solid: Solid, shoulder: Floats, inwards: Floats, floor: float, radius: float) -> Floats:
    """A sleeve hangs from the top of the shoulder, so that is a surer guide than the sleeve's middle."""
    usual = table("autorig", "proportions")["of_shoulder_height"]["under_shoulder"] * (shoulder[1] - floor)
    gaps = np.abs(solid.places - shoulder)
    level = (gaps[:, 0] < solid.cell) & (gaps[:, 1] < radius) & (gaps[:, 2] < 5 * radius)
    if not level.any():
        return shoulder
    ahead = np.average(solid.places[level, 2], weights=solid.depths[level] ** 2)
    ahead = max(ahead, shoulder[2] - usual / 3)  # hair, a pack or a cape would draw it back
    shoulder = np.array([*shoulder[:2], (shoulder[2] + 2 * ahead) / 3])
    rises = np.arange(0, HIGHEST_COVER * usual, solid.cell / 4)
    top = rises[solid.holds(shoulder + rises[:, None] * (0, 1, 0)).argmin()]  # or 0, under hair
    rise = TRUST * max(top - min(usual, 1.5 * radius), 0)
    return np.asarray(shoulder + rise * np.array([inwards[0] * max(inwards[1], 0), 1, 0]))


def _half_width(solid: Solid, floor: float, top: float, ahead: float) -> float:
    """Of the front of the trunk, below the arms. Hair and capes hang behind that."""
    ahead = min(ahead, float(np.median(solid.places[:, 2])) + 0.03 * (top - floor))
    back = max(int((ahead - solid.corner[2]) / solid.cell), 0)
    rows = (floor + np.array([0.72, 0.95]) * (top - floor) - solid.corner[1]) / solid.cell
    front = solid.filled[:, int(rows[0]) : int(rows[1]) + 1, back:].max(axis=2)
    half = len(front) // 2
    return float(np.median((front[half:] & front[half - 1 :: -1]).argmin(axis=0)) - 0.5) * solid.cell

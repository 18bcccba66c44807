"""Finds an arm that hangs beside the body or against it, from the crease between the two."""

import numpy as np
from scipy import ndimage

from pratfall.assets.tables import table
from pratfall.autorig.arms import Arm
from pratfall.autorig.front_view import FrontView
from pratfall.maths.arrays import Bools, Floats, Ints

CREASE = 0.88  # of the arm's thickness: where the body is thinner than this, the arm ends
WIDTHS = (0.01, 0.11)  # an arm's least and greatest, as shares of the height
LEAST_ASIDE = 0.05  # share of the height from the middle to an arm's crease
LEVELS = (0.2, 0.8)  # shares of the height between which the crease is sought
LEAST_SHOWN = 0.12  # share of the height along which the crease must show
LONGEST_BREAK = 0.07  # share of the height: a longer gap ends the crease
FINGERTIPS = 0.02  # share of the height at the end of an arm that is too thin to show a crease
LENGTHS = (0.85, 1.3)  # times the usual
FLESH = (0.0, 3.0)  # times the usual distance from an arm's middle to the outline
ARMPIT = 1.5  # radii of the arm, under the shoulder's joint


def hanging_arm(view: FrontView, middle: float, floor: float, height: float, way: int) -> Arm | None:
    usual = table("autorig", "proportions")
    outer, creases, is_creased = _creases(view, height)
    if not len(rows := _longest_run(is_creased, view.heights, height)):
        return None
    lobes = view.thickness[rows] * (np.arange(len(view.asides)) > creases[rows, None])
    weights = lobes**2 / np.square(lobes).sum(axis=1, keepdims=True)
    centres = np.c_[weights @ view.asides, view.heights[rows], (weights * view.ahead[rows]).sum(axis=1)]
    upper = slice(len(rows) // 3, None)  # above the hand
    radius = float(np.median(lobes.max(axis=1)[upper])) / 2
    shoulder = _shoulder(view, view.asides[outer], centres[upper], radius)
    shares = usual["of_shoulder_height"]["reach"] * (1 - usual["of_reach"]["shoulder"]) * np.array(LENGTHS)
    # A hand may be sunk in the thigh, or a fold of a skirt may carry the crease on.
    highest, lowest = shoulder[1] * (1 - shares)
    tip = float(np.clip(centres[0, 1] - view.heights[0], lowest, highest))
    armpit = shoulder[1] - ARMPIT * radius
    centres = centres[(centres[:, 1] > tip) & (centres[:, 1] < armpit - radius)][::-1]
    if len(centres) < 3 or radius > WIDTHS[1] * height:
        return None
    smooth = centres.copy()  # a row by the fingertips may have found a bit of the thigh
    smooth[:, ::2] = ndimage.median_filter(centres[:, ::2], (5, 1), mode="mirror")
    line = np.vstack([shoulder, smooth, (smooth[-1, 0], tip, smooth[-1, 2])])
    # Where the crease fades, under the shoulder, the arm is as wide as it was.
    levels = np.linspace(tip - FINGERTIPS * height, armpit, 32)
    asides = np.interp(levels, view.heights[rows], view.asides[creases[rows]])
    narrowing = np.interp(levels.clip(view.heights[rows[-1]]), view.heights, view.asides[outer])
    asides += (narrowing - view.asides[outer[rows[-1]]]).clip(max=0)
    crease = np.c_[asides, levels, 0 * levels]
    line, crease = (each * (way, 1, 1) + (middle, floor, 0) for each in (line, crease))
    return Arm(line, radius, crease)


def _creases(view: FrontView, height: float) -> tuple[Ints, Ints, Bools]:
    """For each row: its outermost column, that of its deepest valley, and whether that is a crease."""
    thickness = view.thickness
    outside = np.maximum.accumulate(thickness[:, ::-1], axis=1)[:, ::-1]
    banks = np.minimum(outside, np.maximum.accumulate(thickness, axis=1))
    outer = ((outside > 0).sum(axis=1) - 1).clip(0)
    widths = (view.asides[outer, None] - view.asides) / height
    possible = (widths >= WIDTHS[0]) & (widths < WIDTHS[1]) & (view.asides > LEAST_ASIDE * height)
    depths = np.divide(
        thickness, banks, out=np.ones_like(banks), where=possible & (banks > WIDTHS[0] * height)
    )
    deepest = depths == depths.min(axis=1, keepdims=True)  # all of an open gap is
    creases = (deepest.cumsum(axis=1) >= deepest.sum(axis=1, keepdims=True) / 2).argmax(axis=1)
    return outer, creases, depths.min(axis=1) < CREASE


def _longest_run(is_creased: Bools, heights: Floats, height: float) -> Ints:
    """Its rows, from the lowest up, or none if it is too short for an arm."""
    is_creased = ndimage.binary_opening(is_creased, np.ones(2))
    rows = np.flatnonzero(is_creased & (heights > LEVELS[0] * height) & (heights < LEVELS[1] * height))
    run = max(np.split(rows, 1 + np.flatnonzero(np.diff(heights[rows]) > LONGEST_BREAK * height)), key=len)
    return run if len(run) * (heights[1] - heights[0]) > LEAST_SHOWN * height else run[:0]


def _shoulder(view: FrontView, outline: Floats, centres: Floats, radius: float) -> Floats:
    """Up the arm's line, a little under where the outline leaves it for the neck or a large head."""
    usual = table("autorig", "proportions")
    slope, start = np.polyfit(centres[:, 1], centres[:, 0], 1)
    flesh = (outline - start - slope * view.heights) / np.median(
        np.interp(centres[:, 1], view.heights, outline) - centres[:, 0]
    )
    is_past = ((flesh < FLESH[0]) | (flesh > FLESH[1])) & (view.heights > centres[-1, 1])
    top = view.heights[is_past.argmax()] - view.heights[0]
    level = top - max(usual["of_shoulder_height"]["under_shoulder"] * top, radius)
    # The inner side of a sleeve is hidden, so its line lies too far out.
    usual_aside = usual["of_reach"]["shoulder"] * usual["of_shoulder_height"]["reach"] * level
    aside = start + slope * level
    return np.array([max(min(aside, usual_aside), aside - radius / 2), level, centres[-1, 2]])

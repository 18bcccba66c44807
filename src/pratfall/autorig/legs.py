"""Finds the legs of an upright solid, from its level slices."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from pratfall.assets.tables import table
from pratfall.autorig.front_view import FrontView
from pratfall.autorig.solid import Solid
from pratfall.maths.arrays import Floats, Ints

BANDS = ((0, 0.02), (0.055, 0.09), (0.13, 0.17))  # shares of the height: feet, shins and calves
PARTED = 0.55  # of a slice's depth: where it is thinner than this in the middle, it is two legs
HEM = 1.45  # a slice that is this many times as deep as the legs just below is a skirt, or a round body
# Lengths are shares of the shoulders' height.
HIGHEST_CROTCH = 0.8  # the crotch is sought below this
LOWEST_CROTCH = 0.1  # legs that part only below this are hidden
BAGGY = 0.07  # hips this far under their usual height are those of short, stout legs
SLIM = 0.2  # half width, under which a body with a hem above its legs is taken to wear a skirt
NARROWEST_GOWN = 0.09  # half width at the hem: with hidden legs, anything narrower is no humanoid
DEEPEST = (0.22, 0.17)  # from front to back, at the hips and the knees: any deeper is a cape or a gown
LEAN = 0.03  # how far hips and knees inside a cape or a gown may be ahead of the ankles
MOST_LOWERED = 0.015  # how far a person's hips may be put under their usual height
NARROWEST_ARCH = 0.04  # the least gap between the legs at the top of a square crotch
UNDER_CROTCH = (0.04, 0.12)  # how far under the crotch the gap is measured: at its top, and lower down
TRUST = 0.15  # how far a person's low crotch is believed, since it may be that of their trousers
SQUARE = 0.6  # of the gap between the thighs: so much of it is left at the top of a square crotch


class Legs(NamedTuple):
    joints: Floats  # (side, hip to the tip of the toes, 3)
    shown: float  # how far up they can be told apart, as a share of the hips' height


def facing(points: Floats, middle: float) -> float:
    """How much further the feet reach ahead of the shins than behind them, as a share of their length."""
    x, y, z = (points - (middle, points[:, 1].min(), 0)).T / np.ptp(points[:, 1])
    feet, shins, calves = (z[(np.abs(x) < 0.22) & (y >= low) & (y < high)] for low, high in BANDS)
    if not (len(feet) and len(shins) and len(calves)):
        return 0.0
    (heel, toe), shin = np.quantile(feet, [0.02, 0.98]), np.median(shins)
    ankle = shin + np.clip(shin - np.median(calves), -0.01, 0.01) / 2  # a leg may lean
    return float((heel + toe - 2 * ankle) / max(toe - heel, 0.01))


def find_legs(
    solid: Solid, view: FrontView, floor: float, shoulders: float, is_personlike: bool
) -> Legs | None:
    """`shoulders` is their height over the floor."""
    usual, half = table("autorig", "proportions"), len(solid.filled) // 2
    shares = {name: share * shoulders for name, share in usual["of_shoulder_height"].items()}
    heights = solid.corner[1] + (np.arange(solid.filled.shape[1]) + 0.5) * solid.cell - floor
    rows = np.flatnonzero((heights > 0) & (heights < HIGHEST_CROTCH * shoulders))
    heights, depths = heights[rows], solid.filled[:, rows].sum(axis=2)
    deepest = depths[np.abs(np.arange(2 * half) + 0.5 - half) * solid.cell < 0.3 * shoulders].max(axis=0)
    is_parted = depths[half - 1 : half + 1].min(axis=0) < PARTED * deepest
    is_slit = view.thickness[:, 0] < PARTED * view.thickness[:, view.asides < 0.3 * shoulders].max(axis=1)
    is_parted |= np.interp(heights + solid.cell, view.heights, is_slit) > 0.5
    is_parted = ndimage.binary_opening(is_parted, np.ones(3))
    top = int(np.flatnonzero(is_parted).max(initial=0))
    crotch = heights[top] + solid.cell if is_parted.any() else 0.0
    sections = [_sections(solid, rows, way, shares["hip_x"]) for way in (1, -1)]
    width = np.median((depths[:, top + 1 :] > 0).sum(axis=0)) * solid.cell / 2 if top + 1 < len(rows) else 0.0
    hem = (depths[:, heights < 2 * LOWEST_CROTCH * shoulders] > 0).any(axis=1).sum() * solid.cell / 2
    if crotch < LOWEST_CROTCH * shoulders and hem < NARROWEST_GOWN * shoulders:
        return None
    hip = crotch + shares["hip_over_crotch"]
    has_hem = deepest[top : top + 4].max() > HEM * deepest[max(top - 4, 0) : top + 1].min()
    # Clothes can lower a crotch, and never raise it.
    is_hidden = crotch < LOWEST_CROTCH * shoulders or (has_hem and width < SLIM * shoulders)
    if is_hidden:
        hip = max(hip, shares["hip"])
    elif is_personlike:
        hip = max(hip, shares["hip"] - min(TRUST * (shares["hip"] - hip), MOST_LOWERED * shoulders))
    elif hip < shares["hip"] - BAGGY * shoulders:  # a trunk hangs low between short, stout legs
        hip = max(hip, crotch + deepest[max(top - 2, 0)] * solid.cell / 2)
    elif _is_square(view, crotch, shoulders):  # legs that are set under a trunk turn where they meet it
        hip = crotch
    elif hip < shares["hip"]:  # perhaps a person in a tall hat
        hip = (hip + shares["hip"]) / 2
    ankle = shares["ankle"] * min(hip / shares["hip"], 1)
    levels = np.array([hip, ankle + usual["of_leg"]["knee"] * (hip - ankle), ankle])
    joints = [
        _leg(solid, centres, heights, levels, crotch, way * shares["hip_x"], floor)
        for centres, way in zip(sections, (1, -1), strict=True)
    ]
    # In the depths of a cape or a gown, the legs are taken to stand over the ankles.
    for joint, most in enumerate(DEEPEST):
        if is_personlike and np.interp(levels[joint], heights, deepest) * solid.cell > most * shoulders:
            for leg in joints:
                leg[joint, 2] = leg[2, 2] + np.clip(leg[joint, 2] - leg[2, 2], 0, LEAN * shoulders)
    return Legs(np.array(joints), float(crotch / hip))


def _is_square(view: FrontView, crotch: float, shoulders: float) -> bool:
    """Whether the gap between the legs ends in a flat arch. Thighs meet in a point, well under the hips."""
    rows = view.thickness[np.abs(view.heights - crotch + np.c_[[*UNDER_CROTCH]] * shoulders).argmin(axis=1)]
    top, lower = 2 * view.asides[(rows > PARTED * rows.max(axis=1, keepdims=True)).argmax(axis=1)]
    return bool(top > max(NARROWEST_ARCH * shoulders, SQUARE * lower))


def _sections(solid: Solid, rows: Ints, way: int, usual_x: float) -> Floats:
    """(row, x and z): the middle of one leg, followed down from the trunk so that a staff is passed by."""
    x, z = (solid.corner[k] + (np.arange(solid.filled.shape[k]) + 0.5) * solid.cell for k in (0, 2))
    side, centres = (x - solid.middle) * way > 0, np.zeros((len(rows), 2))
    at = np.array([solid.middle + way * usual_x, np.median(solid.places[:, 2])])
    for index in reversed(range(len(rows))):
        section = solid.filled[:, rows[index]] & side[:, None]
        if len(cells := np.argwhere(section)):
            points, parts = np.c_[x[cells[:, 0]], z[cells[:, 1]]], ndimage.label(section)[0][section]
            # By depth, so that a cape or a coat's tail counts for little.
            weights = ndimage.distance_transform_edt(section)[section] ** 2
            weights *= parts == parts[np.square(points - at).sum(axis=1).argmin()]
            at = weights @ points / weights.sum()
        centres[index] = at
    return centres


def _leg(
    solid: Solid,
    centres: Floats,
    heights: Floats,
    levels: Floats,
    crotch: float,
    usual_x: float,
    floor: float,
) -> Floats:
    hip, knee, ankle = levels

    def at(height: float) -> Floats:
        return np.array([np.interp(height, heights, column) for column in centres.T])

    shin = at(2 * ankle)  # above the foot, which reaches forward
    if crotch > 0.7 * hip:
        top = np.array([at(0.92 * crotch)[0], (at(0.92 * crotch)[1] + at(hip)[1]) / 2])
    else:
        top = np.array([solid.middle + usual_x, at(hip)[1]])
    top[1] -= 0.012 * hip  # a thigh has more flesh in front of its bone
    if is_gowned := crotch < 2 * ankle:
        shin = top
    middle = at(knee) if crotch > knee else (top + shin) / 2
    low = shin + (shin - middle) * ankle / (knee - 2 * ankle) * (1, 0.5)
    x, y, z = solid.places.T
    foot = z[(y < floor + ankle + solid.cell) & (np.abs(x - low[0]) < ankle)]
    toe = max(foot.max(initial=low[1]), low[1] + ankle) - low[1]
    toe = min(toe, 2.5 * ankle) if is_gowned else toe
    points = np.array([top, middle, low, low + np.array([0, 0.65 * toe]), low + np.array([0, toe])])
    heights = floor + np.array([hip, knee, ankle, ankle / 4, ankle / 4])
    return np.column_stack([points[:, 0], heights, points[:, 1]])

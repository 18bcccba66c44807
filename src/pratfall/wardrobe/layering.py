"""Puts layers on a body, with none through another.

What lies deep under an item is culled, if the item's entry says so. Each item is pushed outside what is left
beneath it, as far as it will give, and then what is beneath is pressed in, as far as it can be.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pratfall.maths.arrays import Bools, Floats
from pratfall.wardrobe.cloth_fit import beyond_morphs
from pratfall.wardrobe.cover import Cover, cover
from pratfall.wardrobe.entry import Entry
from pratfall.wardrobe.form import Form
from pratfall.wardrobe.layer import Cloth, Layer, skin

ORDER = ("hands", "feet", "legs", "top_inner", "top_outer", "face", "back", "accessory", "hair", "hat")
MOST_PUSH = 0.04  # m, by the skin
SLOPE = 0.25  # of a bulge's sides
SPREADING = 3  # rounds in which a bulge spreads to neighbouring points
SINKING = 0.25  # m further in for each metre from an opening, to leave room for bending
MOST_SUNK = 0.008  # m


@dataclass(eq=False)
class Dressed:
    layer: Layer
    points: Floats  # in the fitting pose
    hidden: Bools


def inside_out(clothes: Sequence[Cloth]) -> list[Cloth]:
    """By layer, except that hair goes under whatever occludes it, such as a raised hood."""
    hood = min((each.entry.layer - 0.5 for each in clothes if _is_hood(each.entry)), default=math.inf)

    def depth(entry: Entry) -> tuple[float, int, str]:
        return min(entry.layer, hood if entry.slot == "hair" else math.inf), ORDER.index(entry.slot), entry.id

    return sorted(clothes, key=lambda each: depth(each.entry))


def _is_hood(entry: Entry) -> bool:
    return "hair" in entry.occludes and entry.slot != "hat"


def dress(form: Form, clothes: Sequence[Cloth]) -> list[Dressed]:
    """The skin, and then each of `clothes`, which go from the inside out."""
    rest_of_shape = beyond_morphs(form)
    places = [form.skin[skin().sources], *(each.on(form, rest_of_shape) for each in clothes)]
    layers = [
        Dressed(layer, at, np.zeros(len(at), bool))
        for layer, at in zip((skin(), *clothes), places, strict=True)
    ]
    pairs = [
        (inner, outer, cloth, found)
        for index, (outer, cloth) in enumerate(zip(layers[1:], clothes, strict=True), 1)
        for inner in layers[:index]
        if (found := cover(inner.layer, cloth))
    ]
    for inner, _, _, found in pairs:
        inner.hidden |= found.hidden
    for pair in pairs:
        _push_out(*pair, give=pair[2].rules["give"])
    hats, others = (
        [pair for pair in pairs if (pair[2].entry.slot == "hat") == wanted] for wanted in (True, False)
    )
    for pair in reversed(others):
        _press_in(*pair)
    for pair in others:
        _push_out(*pair, give=MOST_PUSH)
    for pair in hats:  # which keep their shape, and press hair flat
        _press_in(*pair)
    return layers


def _push_out(inner: Dressed, outer: Dressed, cloth: Cloth, found: Cover, give: float) -> None:
    lack = _lack(inner, outer, found, cloth.rules["gap"])
    if inner.layer is skin():
        lack = np.minimum(lack, MOST_PUSH)
    else:
        lack = np.minimum(lack * (found.under @ ~inner.hidden > 0), give)
    outer.points += cloth.outward * _bulge(cloth, found.over, lack)[:, None]


def _press_in(inner: Dressed, outer: Dressed, cloth: Cloth, found: Cover) -> None:
    """No further than the skin, which itself gives a little where it is out of sight."""
    if found.yields.any():
        lack = _lack(inner, outer, found, cloth.rules["gap"] + found.under @ _sunk(found))
        room = inner.layer.stand_off + np.minimum(SINKING * found.depths, MOST_SUNK)
        room = room + MOST_PUSH * (cloth.entry.slot == "hat" and inner.layer is not skin())
        pressed = np.minimum(_bulge(inner.layer, found.under, lack), room) * found.yields
        inner.points -= inner.layer.outward * pressed[:, None]


def _sunk(found: Cover) -> Floats:
    return np.asarray(np.clip(SINKING * found.depths - 0.003, 0, MOST_SUNK))


def _lack(inner: Dressed, outer: Dressed, found: Cover, gap: float | Floats) -> Floats:
    apart = found.over @ outer.points - found.under @ inner.points
    return np.asarray(np.maximum(gap - np.einsum("pi,pi->p", apart, found.ways), 0))


def _bulge(layer: Layer, places: sparse.csr_array, heights: Floats) -> Floats:
    """For each point: smooth, and at least these heights at these places."""
    raised, (near, aside) = np.zeros(len(layer.places), np.float32), layer.neighbours
    np.maximum.at(raised, places.indices, heights.astype(np.float32).repeat(np.diff(places.indptr)))
    for _ in range(SPREADING * bool(raised.any())):
        raised = (raised.take(near) - SLOPE * aside).max(axis=0)
    return raised

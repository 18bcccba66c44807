"""Outfits and items take turns at the corners. With PRATFALL_THOROUGH=1, each is tried at all sixteen."""

import os

import numpy as np
import pytest

import pratfall as pf
from pratfall.bake.clipping import LIMIT, corners, share_through
from pratfall.bake.meshes import clothes_of
from pratfall.model.look import BodyTraits
from pratfall.wardrobe.catalogue import catalogue
from pratfall.wardrobe.form import form_of
from pratfall.wardrobe.layering import dress

THOROUGH = bool(os.environ.get("PRATFALL_THOROUGH"))


@pytest.fixture(scope="module")
def forms():
    return [form_of(traits) for traits in corners(BodyTraits())]


def in_turn(bodies, turn, count):
    return bodies if THOROUGH else [bodies[(turn + 7 * step) % len(bodies)] for step in range(count)]


def check(shares):
    worst = max(shares, key=shares.get)
    print(
        f"{len(shares)} bodies: mean {np.mean(list(shares.values())):.3%}, worst {shares[worst]:.3%}, {worst}"
    )
    assert not {case: share for case, share in shares.items() if share >= LIMIT}


def test_nothing_shows_through_any_item(forms):
    check(
        {
            (name, forms.index(form)): share_through(form, dress(form, clothes_of([item])))
            for turn, (name, item) in enumerate(catalogue().items())
            for form in in_turn(forms, turn, 3)
        }
    )


def test_nothing_shows_through_200_outfits():
    cast = [*pf.people(184, 9), *pf.people(8, 9, theme="police"), *pf.people(8, 9, theme="roadworks")]
    check(
        {
            (tuple(worn.item for worn in person.look.outfit), repr(form.traits)[:90]): share_through(
                form, dress(form, clothes_of(person._items))
            )
            for turn, person in enumerate(cast)
            for form in map(form_of, in_turn(corners(person.look.body), turn, 1))
        }
    )


@pytest.mark.parametrize("outfit", [["tee"], ["jeans"], ["skirt"], ["jumper", "jacket"], ["bob", "cap"]])
def test_a_shrunken_garment_fails(forms, outfit):
    layers = dress(forms[5], clothes_of([catalogue()[f"wear/{name}"] for name in outfit]))
    assert share_through(forms[5], layers) < LIMIT
    layers[-1].points -= 0.025 * layers[-1].layer.outward
    assert share_through(forms[5], layers) > 2 * LIMIT

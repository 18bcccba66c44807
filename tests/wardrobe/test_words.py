import numpy as np
import pytest

import pratfall as pf
from pratfall.model.look import Look, Worn
from pratfall.wardrobe.words import listed_word


@pytest.mark.parametrize(
    "text",
    [
        "grobnak",
        "GROBNAKS!",
        "g r o b n a k",
        "gr0bn4k",
        "g.r-o_b n  a k",
        "grooobnakk",
        "gr*bnak",
        "iamagrobnakok",
        "gr\u043ebn\u0430k",
        "\uff47robn\u200bak",
        "grøbñák",
    ],
)
def test_a_listed_word_is_seen_through_its_disguises(text):
    assert listed_word(text, ["Grobnak"]) == "Grobnak"


@pytest.mark.parametrize("text", ["sh1t", "$h!t", "S H I T", "oh shit!", "fvck", "fuckoff", "N4Z1", "14 88"])
def test_our_own_list_applies(text):
    assert listed_word(text)


@pytest.mark.parametrize(
    "text",
    [
        "Scunthorpe",
        "Class of 99",
        "Essex",
        "therapist",
        "analysis",
        "this hit",
        "455",
        "717",
        "Peacock",
        "Bob",
        "grob",
        "Hello!",
        "Title",
        "Grapes",
        "POLICE",
    ],
)
def test_innocent_words_pass(text):
    assert listed_word(text, ["Grobnak"]) is None


def test_listed_text_is_refused_here_and_dropped_from_the_wire():
    with pytest.raises(pf.PratfallError, match="filter"):
        pf.person(outfit={"wear/tee": {"text": "s h 1 t"}})
    (worn,) = pf.from_look(Look(outfit=[Worn("top_inner", "wear/tee", (), text="s h 1 t")])).look.outfit
    assert worn.text == ""


@pytest.mark.parametrize(("item", "side"), [("wear/tee", 1), ("wear/jacket", -1)])
def test_a_print_is_on_the_chest_of_an_inner_top_and_the_back_of_an_outer_one(item, side):
    plain, printed = (
        pf.person(
            1, height=1.72, outfit={item: {"tints": "navy", "pattern": "plain", **more}}
        )._figure.meshes[0]
        for more in ({}, {"decal": "smile", "text": "HELLO"})
    )
    changed = np.abs(plain.material.texture.astype(int) - printed.material.texture).max(axis=-1) > 60
    places, uvs = (np.r_[each, each[plain.triangles].mean(axis=1)] for each in (plain.positions, plain.uvs))
    x, y, z = places[changed[tuple((uvs[:, ::-1] * changed.shape).astype(int).T)]].T
    assert len(x) > 5 and np.abs(x).max() < 0.2 and 1.05 < y.min() < y.max() < 1.45 and (z * side > 0).all()

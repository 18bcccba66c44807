import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pratfall as pf
from pratfall.assets.tables import table
from pratfall.body.shape import face_slider_count
from pratfall.model import wire
from pratfall.model.look import FACE_SLIDERS, HEIGHTS, SLOTS, BodyTraits, Colouring, Look, Worn
from pratfall.wardrobe.catalogue import catalogue
from pratfall.wardrobe.draws import Dice
from pratfall.wardrobe.random_looks import draw_look

share, colour = st.floats(0, 1), st.sampled_from(wire.names("colours"))
bodies = st.builds(
    BodyTraits,
    st.floats(*HEIGHTS),
    *[share] * 5,
    st.tuples(st.floats(0.01, 1), share, share),
    st.lists(st.floats(-1, 1), max_size=20),
)
colourings = st.builds(Colouring, share, share, st.sampled_from(wire.names("eyes")), colour, share, share)
how = st.tuples(st.lists(colour, max_size=3), st.sampled_from(wire.names("patterns")), share, share, share)
wearing = st.builds(
    lambda item, rest: Worn(item.entry.slot, item.entry.id, *rest),
    st.sampled_from(list(catalogue().values())),
    how,
)
looks = st.builds(Look, bodies, colourings, st.lists(wearing, max_size=10, unique_by=lambda worn: worn.slot))


def fullest(ids):
    marked = [
        Worn(slot, name, ("red",) * 3, "dots", 1, 1, 1)
        for slot, name in zip([*SLOTS, *["accessory"] * 3], ids, strict=True)
    ]
    return Look(
        outfit=[replace(w, decal="star", text="x" * 16) if w.slot == "top_inner" else w for w in marked]
    )


@given(looks)
def test_a_look_and_its_decoded_copy_are_equal_and_hash_alike(look):
    copy = Look.from_bytes(bytes(look))
    assert (copy, copy.hash, bytes(copy)) == (look, look.hash, bytes(look))
    assert len(bytes(look)) <= 160


@given(looks, st.floats(-1, 1))
def test_the_hash_covers_the_rounded_values_and_no_more(look, noise):
    height = float(np.clip(look.body.height + 4e-4 * noise, *HEIGHTS))
    assert replace(look, body=replace(look.body, height=height), outfit=look.outfit[::-1]).hash == look.hash
    assert replace(look, body=replace(look.body, weight=(look.body.weight + 0.002) % 1)).hash != look.hash


@settings(max_examples=400)
@given(st.binary(max_size=170) | st.tuples(looks, st.lists(st.integers(8, 1279), min_size=1, max_size=4)))
def test_any_bytes_are_an_adult_or_are_refused(given):
    if isinstance(given, tuple):
        data = bytes(given[0])
        given = (int.from_bytes(data) ^ sum({1 << bit % (8 * len(data) - 8) for bit in given[1]})).to_bytes(
            len(data)
        )
    try:
        look = Look.from_bytes(given)
    except pf.PratfallError as error:
        assert "not a look" in str(error)
        return
    assert 1.4 <= look.body.height <= 2.1 and look.body.age >= 0
    assert Look.from_bytes(bytes(look)) == look


def test_the_barest_look_on_the_wire_still_bakes_with_its_base_layer():
    look = Look.from_bytes(bytes(Look(BodyTraits(1.4, 1, 0, 0, 0), Colouring(tone=0))))
    body = pf.from_look(look)._figure.meshes[0]
    x, y, _ = body.positions.T
    texels = body.material.texture[
        tuple((body.uvs[:, ::-1] * body.material.texture.shape[:2]).astype(int).T)
    ].astype(int)
    is_skin = texels[:, 0] > texels[:, 2] + 25
    assert is_skin[y < 0.3].all()
    assert not is_skin[(np.abs(x) < 0.08) & (y > 0.64) & (y < 1.02)].any()


def test_sizes():
    sizes = [len(bytes(draw_look(Dice(seed), {}))) for seed in range(200)]
    assert 55 < np.median(sizes) < 90 and max(sizes) < 100
    assert len(bytes(fullest(list(catalogue())[:13]))) <= 160
    with pytest.raises(pf.PratfallError, match="160 at most"):
        fullest([f"mod:wear/item_{k}" for k in range(13)])


def test_the_manuals_vectors_hold():
    rows = re.findall(
        r"^\| `(Look\(.*\))` \| `(\w+)` \| `(\w+)` \|$",
        (Path(__file__).parents[2] / "docs/looks.md").read_text("utf-8"),
        re.M,
    )
    assert len(rows) == 3
    for source, data, digest in rows:
        look = eval(source)
        assert (bytes(look).hex(), look.hash, Look.from_bytes(bytes.fromhex(data)).hash) == (
            data,
            digest,
            digest,
        )


def test_everything_in_the_wardrobe_has_a_number():
    contents = pf.wardrobe_contents()
    assert {"wear/" + name for name in wire.names("items")} == set(catalogue())
    assert [set(wire.names(kind)) for kind in ("colours", "patterns")] == [
        set(contents[key]) for key in ("tints", "patterns")
    ]
    assert set(wire.names("decals")) == {"none", *contents["decals"]}
    assert (set(wire.names("eyes")), FACE_SLIDERS) == (
        set(table("body", "complexion")["irises"]),
        face_slider_count(),
    )


@pytest.mark.parametrize("item", ["nobody:wear/thing", "#f0", "wear/boots"])
def test_an_unknown_or_misplaced_item_is_its_slots_default_and_is_relayed_unchanged(item):
    data = bytes(Look(outfit=[Worn("hat", item, ("red",), "dots")]))
    assert bytes(look := Look.from_bytes(data)) == data
    assert pf.from_look(look).look.outfit == (
        Worn("hat", "wear/cap", ("red",), "dots" if catalogue()["wear/cap"].entry.patterned else "plain"),
    )


def test_a_decoded_copy_bakes_the_same_person():
    person = pf.person(
        5, height=1.70049, weight=1 / 3, outfit={"wear/tee": {"wet": 0.33, "text": "Howay", "decal": "sun"}}
    )
    copy = pf.from_look(pf.Look.from_bytes(bytes(person.look)))
    assert copy.ragdoll == person.ragdoll and copy._figure.lods() is person._figure.lods()

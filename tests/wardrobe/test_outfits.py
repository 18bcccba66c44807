import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import pratfall as pf
from pratfall.assets.tables import table
from pratfall.model.look import SLOTS
from pratfall.wardrobe.draws import Dice
from pratfall.wardrobe.random_looks import draw_look

CONTENTS = pf.wardrobe_contents()


def looks(count, theme):
    return [SimpleNamespace(look=draw_look(Dice(2, place), {}, theme)) for place in range(count)]


def names_of(person):
    return {worn.item.removeprefix("wear/") for worn in person.look.outfit}


def test_the_catalogue_fills_every_slot_and_all_of_it_gets_worn():
    assert {item["slot"] for item in CONTENTS["items"]} == set(SLOTS)
    crowd = [person for theme in CONTENTS["themes"] for person in looks(300, theme)]
    assert {worn.item for person in crowd for worn in person.look.outfit} == {
        i["id"] for i in CONTENTS["items"]
    }
    for person in crowd:
        slots = {worn.slot for worn in person.look.outfit}
        assert {"hair", "top_inner", "feet"} <= slots and ("legs" in slots or "dress" in names_of(person))
        assert sum(worn.pattern != "plain" for worn in person.look.outfit) <= 1


def test_an_outfit_has_one_bright_garment_at_most():
    neutrals = table("wardrobe", "palette")["neutrals"]
    for person in looks(300, "street"):
        garments = [worn for worn in person.look.outfit if worn.slot in ("top_inner", "top_outer", "legs")]
        assert sum(worn.tints[0] not in neutrals for worn in garments) <= 1


def test_themes_change_the_clothes_and_not_the_person():
    summer, winter, police = (pf.people(8, 1, theme=theme) for theme in ("summer", "winter", "police"))
    assert [person.look.body for person in summer] == [person.look.body for person in winter]
    assert (
        max(person.clothing.warmth for person in summer)
        < min(person.clothing.warmth for person in winter) / 2
    )
    assert all(person.clothing.armour or person.clothing.visibility == 1 for person in police)


def test_an_outfits_numbers_are_summed(man):
    bare = man.wearing([]).clothing
    assert (bare.waterproofing, bare.visibility, bare.armour) == (0, 0, {})
    tee, coat = (man.wearing(outfit).clothing for outfit in (["wear/tee"], ["wear/long_coat"]))
    both = man.wearing(["wear/tee", "wear/long_coat", "wear/mask"]).clothing
    assert both.warmth == pytest.approx(tee.warmth + coat.warmth - bare.warmth)
    assert coat.flammability < both.flammability < tee.flammability
    assert both.face_covered >= 0.6 and 0 < both.waterproofing < 1


def test_clothes_add_mass_and_only_armour_changes_the_colliders(man):
    bare, warm, guarded = (
        man.wearing([f"wear/{name}" for name in names.split()])
        for names in ("", "long_coat jeans boots backpack beanie gloves", "armoured_vest")
    )
    assert warm.ragdoll.mass - bare.ragdoll.mass == pytest.approx(warm.clothing.mass - bare.clothing.mass)
    pairs = list(zip(bare.ragdoll.bodies, warm.ragdoll.bodies, guarded.ragdoll.bodies, strict=True))
    assert all(body.shape == clothed.shape for body, clothed, _ in pairs)
    assert {body.hit_group for body, _, armoured in pairs if body.shape != armoured.shape} == {
        "chest",
        "stomach",
    }


def test_a_change_of_outfit_keeps_hair_and_beard(man):
    bearded = man.wearing({"wear/beard": "ginger", "wear/locs": []})
    assert names_of(bearded.wearing(["wear/scarf"])) == {"beard", "locs", "scarf"}
    assert names_of(bearded.wearing(["wear/bun", "wear/goatee"])) == {"bun", "goatee"}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"theme": "wintr"}, "Did you mean 'winter'"),
        ({"outfit": ["wear/tee", "wear/shirt"]}, "top_inner takes at most 1"),
        ({"outfit": ["wear/scarf", "wear/scarf"]}, "each once"),
        ({"outfit": {"wear/tee": "rad"}}, "Did you mean 'red'"),
        ({"outfit": {"wear/tee": ["red"] * 4}}, "at most 3 tints"),
        ({"outfit": {"wear/tee": {"pattern": "stripe"}}}, "Did you mean 'stripes'"),
        ({"outfit": {"wear/boots": {"pattern": "dots"}}}, "takes no pattern"),
        ({"outfit": {"wear/tee": {"wet": 2}}}, "wet must be from 0 to 1"),
        ({"outfit": {"wear/tee": {"dirty": 1}}}, "Did you mean 'dirt'"),
    ],
)
def test_a_bad_outfit_is_refused_before_any_bake(asked, message):
    with pytest.raises(pf.PratfallError, match=message):
        pf.person(**asked)


@pytest.mark.parametrize("name", ["rain", "cold"])
def test_the_weather_examples(name, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["example"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))
    summer, winter = capsys.readouterr().out.splitlines()
    if name == "cold":
        assert summer.endswith("shivers") and winter.endswith("is warm")
    else:
        wet = [int(line.split()[-2].rstrip("%")) for line in (summer, winter)]
        assert wet[0] > 1.5 * wet[1] > 0

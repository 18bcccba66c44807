"""No export grants more than its source, and none holds a mesh that its terms withhold."""

from urllib.parse import urlencode

import pytest
from avatars import OPEN, avatar, extension
from makers import edited, rigged
from piles import pile

import pratfall as pf

HUB = {
    "allowed_to_use_user": "everyone",
    "characterization_allowed_user": "everyone",
    "corporate_commercial_use": "allow",
    "credit": "necessary",
    "modification": "allow",
    "personal_commercial_use": "profit",
    "redistribution": "allow",
    "sexual_expression": "allow",
    "violent_expression": "allow",
}
OLD = {
    "title": "Old",
    "author": "Studio",
    "allowedUserName": "Everyone",
    "violentUssageName": "Allow",
    "sexualUssageName": "Allow",
    "commercialUssageName": "Allow",
    "licenseName": "Other",
}
WIDEST = {
    "avatarPermission": "everyone",
    "allowExcessivelyViolentUsage": True,
    "allowExcessivelySexualUsage": True,
    "commercialUsage": "personalProfit",
    "allowPoliticalOrReligiousUsage": False,
    "allowAntisocialOrHateUsage": False,
    "creditNotation": "required",
    "allowRedistribution": True,
    "modification": "allowModificationRedistribution",
}
NOTHING = {"allowRedistribution": False, "modification": "prohibited"}


def hub(**changes):
    return "https://hub.vroid.com/license?" + urlencode(HUB | changes)


def saved_meta(source):
    pf.load(source).save(out := source.with_name("out.vrm"))
    return extension(out)["meta"]


@pytest.mark.parametrize("field", ["otherLicenseUrl", "otherPermissionUrl"])
@pytest.mark.parametrize(
    ("link", "narrower"),
    [
        (hub(), {}),
        (hub(corporate_commercial_use="disallow"), {}),
        (hub(personal_commercial_use="nonprofit"), {"commercialUsage": "personalNonProfit"}),
        (hub(redistribution="disallow"), {"allowRedistribution": False, "modification": "allowModification"}),
        (hub(characterization_allowed_user="author"), {"avatarPermission": "onlyAuthor"}),
        (hub(violent_expression="disallow"), {"allowExcessivelyViolentUsage": False}),
        (hub(sexual_expression="default"), {"allowExcessivelySexualUsage": False}),
        ("https://creativecommons.org/licenses/by-nc/4.0/", {"commercialUsage": "personalNonProfit"}),
        (hub().replace("hub.vroid.com", "example.org"), NOTHING),
    ],
)
def test_a_link_of_version_0_is_read_and_kept(tmp_path, field, link, narrower):
    meta = saved_meta(avatar(tmp_path / "old.vrm", version=0, meta=OLD | {field: link}))
    assert meta.items() >= (WIDEST | narrower | {"otherLicenseUrl": link}).items()


def test_all_of_version_0_survives_round_trips(tmp_path, validate):
    links = {
        "otherLicenseUrl": "https://example.org/terms",
        "otherPermissionUrl": hub(sexual_expression="no"),
    }
    texts = {
        "licenseName": "CC_BY_SA",
        "reference": "A drawing",
        "version": "3",
        "contactInformation": "desk",
    }
    first = saved_meta(file := avatar(tmp_path / "old.vrm", version=0, meta=OLD | links | texts))
    assert first.items() >= (WIDEST | {"allowExcessivelySexualUsage": False}).items()
    assert (first["references"], first["version"], first["contactInformation"]) == (
        ["A drawing"],
        "3",
        "desk",
    )
    assert first["otherLicenseUrl"].split() == [
        *links.values(),
        "https://creativecommons.org/licenses/by-sa/4.0/",
    ]
    for name in ("a.glb", "b.vrm", "c.glb"):
        pf.load(file).save(file := tmp_path / name, clips=False)
    assert saved_meta(file) == first == extension(validate(tmp_path / "b.vrm"))["meta"]


@pytest.mark.parametrize(
    ("stated", "written"),
    [
        ({"commercialUsage": "personalProfit", "licenseUrl": ""}, {"commercialUsage": "personalProfit"}),
        ({"commercialUsage": "anything"}, {"commercialUsage": "personalNonProfit"}),
        ({"allowRedistribution": "false"}, {"allowRedistribution": False}),
        (
            {"commercialUsage": "corporation", "otherLicenseUrl": hub(corporate_commercial_use="disallow")},
            {"commercialUsage": "personalProfit"},
        ),
        (
            {"otherLicenseUrl": hub(credit="unnecessary")},
            {"creditNotation": "required", "avatarPermission": "onlyAuthor"},
        ),
        (own := WIDEST | {"allowPoliticalOrReligiousUsage": True, "creditNotation": "unnecessary"}, own),
    ],
)
def test_version_1_is_no_wider_than_it_says(tmp_path, stated, written):
    meta = {key: value for key, value in (OPEN | stated).items() if value != ""}
    assert saved_meta(avatar(tmp_path / "new.vrm", meta=meta)).items() >= written.items()


def test_terms_outlast_what_other_programs_do_to_our_files(tmp_path, man):
    pf.load(avatar(tmp_path / "a.vrm", meta=OPEN | {"allowRedistribution": False})).save(
        own := tmp_path / "b.glb", clips=False
    )
    moved = edited(own, tmp_path / "c.glb", lambda file: file["nodes"][3].update(translation=[0, 0.3, 0]))
    assert (pf.load(moved).terms.redistribution, pf.load(moved).terms.authors) == (False, ("Studio",))
    for character in (pf.load(own), man):
        character.save(file := tmp_path / "d.vrm", author="Second", lods=[2] if character.look else None)
        assert "Second" in saved_meta(file)["authors"]
        edited(file, file, lambda each: each["extensions"]["VRMC_vrm"]["meta"].update(NOTHING))
        with pytest.raises(pf.PratfallError, match="its own terms do not allow"):
            pf.load(file).save(tmp_path / "e.glb")


def test_a_model_that_states_no_terms_can_still_be_saved_after_it_was_a_vrm(tmp_path):
    pf.load(rigged(tmp_path / "plain.glb")).save(middle := tmp_path / "middle.vrm")
    assert saved_meta(middle).items() >= NOTHING.items()


@pytest.mark.parametrize(
    ("version", "meta"),
    [
        (1, OPEN | NOTHING),
        (0, OLD | {"licenseName": "CC0", "otherPermissionUrl": hub(modification="disallow")}),
    ],
)
def test_every_export_of_a_mesh_is_refused(tmp_path, world, version, meta):
    model, take = pf.load(source := avatar(tmp_path / "kept.vrm", version=version, meta=meta)), world.record()
    world.spawn(model, tier="mid")
    world.run(0.1)
    take.save(motion := tmp_path / "moves.vrma")
    take.save(tmp_path / "moves.npz")
    before, out = set(tmp_path.iterdir()), tmp_path / "out.glb"
    for export in (
        lambda: take.save(out),
        lambda: model.save(out, motion=pf.load_motion(motion)),
        lambda: pf.save_district([model], out),
        lambda: pf.convert_file(source, out),
        lambda: model.save(out.with_suffix(".xml")),
    ):
        with pytest.raises(pf.PratfallError, match=r"kept cannot be exported, as its own terms"):
            export()
    assert set(tmp_path.iterdir()) == before


def test_loose_parts_keep_their_terms(tmp_path):
    own = {"extensions": {"VRMC_vrm": {"meta": OPEN | NOTHING}}}
    parts = edited(pile(tmp_path / "pile.glb"), tmp_path / "pile.glb", lambda file: file.update(own))
    assert pf.load(parts).terms.modification is False
    with pytest.raises(pf.PratfallError, match="its own terms do not allow"):
        pf.assemble_doll(parts, "Doll", tmp_path / "project")

"""A stored character of each version opens whole."""

import pytest
from avatars import extension
from corpus import SAMPLES
from makers import document_of, edited

import pratfall as pf


def character_in(document):
    return document["skins"][0]["extras"]["pratfall"]["character"]


def test_version_1_keeps_its_range_of_the_eyes_and_gets_the_terms_that_its_source_stated(tmp_path):
    stated = {"licenseName": "CC0", "commercialUssageName": "Allow"}
    terms = {"commercialUse": True, "redistribution": True, "modification": True, "stated": stated}
    file = edited(
        SAMPLES / "1/dummy.glb",
        tmp_path / "a.glb",
        lambda each: character_in(each).update(eyeRange=0.3, terms=terms),
    )
    pf.load(file).save(out := tmp_path / "b.vrm")
    up = character_in(document_of(out))["lookAt"]["up"]
    assert up["output"] / up["inputDegrees"] == pytest.approx(0.3)
    assert extension(out)["meta"]["commercialUsage"] == "personalProfit"


def test_version_2_keeps_its_constraint_collider_and_look_at(tmp_path):
    stored = character_in(document_of(file := SAMPLES / "2/avatar.vrm"))
    (model := pf.load(file)).save(out := tmp_path / "again.vrm")
    again = character_in(document_of(out))
    assert stored["version"] == 2 and not model.warnings
    assert all(again[key] == stored[key] for key in ("dynamics", "lookAt", "terms", "ragdoll"))
    assert set(document_of(out)["extensionsUsed"]) >= {
        "VRMC_node_constraint",
        "VRMC_springBone_extended_collider",
    }

import pytest
from makers import document_of, mmd_bone, places, pmx, rigged, saved, strand, vrm

import pratfall as pf
from pratfall.formats.gltf.model import node_skeleton
from pratfall.formats.gltf.reader import read_gltf
from pratfall.formats.gltf.springs import vrm_springs
from pratfall.formats.gltf.vrm import vrm_extensions
from pratfall.model.poser import Poser

OPEN = {
    "name": "Hero",
    "authors": ["Studio"],
    "licenseUrl": "https://vrm.dev/licenses/1.0/",
    "modification": "allowModification",
}


def extension(file, name="VRMC_vrm"):
    return document_of(file)["extensions"][name]


def test_a_person_has_a_humanoid_expressions_eyes_springs_and_open_terms(tmp_path, validate):
    person = pf.person(7, outfit=["wear/long_hair", "wear/dress"])
    person.save(file := tmp_path / "ada.vrm", author="Studio")
    own, read = extension(validate(file)), read_gltf(file)
    assert len(own["humanoid"]["humanBones"]) == 55 and own["lookAt"]["type"] == "bone"
    assert (len(own["expressions"]["preset"]), len(own["expressions"]["custom"])) == (17, 52)
    assert (own["meta"]["authors"], own["meta"]["allowRedistribution"]) == (["Studio"], True)
    assert "MPFB2" in own["meta"]["thirdPartyLicenses"]
    # As another reader would find them, with our own extras left aside.
    world = Poser(read.stage).matrices(None)
    found = vrm_springs(
        vrm_extensions(read.document), node_skeleton(read.stage), {k: k for k in range(len(world))}, world
    )
    for spring, ours in zip(found.springs, person._figure.dynamics.springs, strict=True):
        assert (*spring.tail, *spring.gravity, spring.drag) == pytest.approx(
            (*ours.tail, *ours.gravity, ours.drag)
        )
        ends = [
            [*each[k].start, *each[k].end]
            for each, ks in ((found.colliders, spring), (person._figure.dynamics.colliders, ours))
            for k in ks.colliders
        ]
        assert ends[: len(ends) // 2] == [pytest.approx(each) for each in ends[len(ends) // 2 :]]
    assert pf.load(file).ragdoll == person.ragdoll


def test_the_terms_of_a_source_are_carried_on_and_unknown_ones_grant_nothing(tmp_path, validate):
    new = vrm(tmp_path / "new.vrm", 1, VRMC_vrm={"meta": OPEN})
    report = pf.convert_file(new, middle := tmp_path / "middle.glb")
    assert "keep the copy" in report["warnings"][-1]
    pf.convert_file(middle, out := tmp_path / "out.vrm")
    assert extension(validate(out))["meta"].items() >= (OPEN | {"allowRedistribution": False}).items()
    old = {"title": "Old", "author": "Studio", "licenseName": "CC_BY_NC", "commercialUssageName": "Allow"}
    pf.convert_file(vrm(tmp_path / "old.vrm", 0, VRM={"meta": old}), out)
    meta = extension(out)["meta"]
    assert (meta["commercialUsage"], meta["modification"]) == (
        "personalNonProfit",
        "allowModificationRedistribution",
    )
    pf.convert_file(rigged(tmp_path / "plain.glb"), out)
    meta = extension(validate(out))["meta"]
    assert (meta["allowRedistribution"], meta["modification"], meta["authors"]) == (
        False,
        "prohibited",
        ["Unknown"],
    )


@pytest.mark.parametrize("suffix", [".glb", ".vrm", ".xml"])
@pytest.mark.parametrize(
    ("version", "meta"),
    [
        (1, OPEN | {"modification": "prohibited"}),
        (1, {}),
        (0, {"licenseName": "CC_BY_ND"}),
        (0, {"licenseName": "Redistribution_Prohibited"}),
    ],
)
def test_a_source_that_forbids_changes_is_refused(tmp_path, version, meta, suffix):
    source = vrm(tmp_path / "kept.vrm", version, **{"VRMC_vrm" if version else "VRM": {"meta": meta}})
    with pytest.raises(pf.PratfallError, match="its own terms do not allow"):
        pf.convert_file(source, tmp_path / f"out{suffix}")
    assert [each.name for each in tmp_path.iterdir()] == ["kept.vrm"]


@pytest.mark.parametrize(
    ("comment", "allowed"),
    [
        ("改変禁止です", False),
        ("Do not edit.", False),
        ("禁止二改", False),
        ("改変OK、再配布禁止", None),
        ("No edits are needed", None),
    ],
)
def test_an_mmd_comment_may_forbid_changes(tmp_path, comment, allowed):
    assert (
        pf.load(
            saved(tmp_path / "m.pmx", pmx([mmd_bone("a", (0, 9, 0))], comment=comment))
        ).terms.modification
        is allowed
    )


def test_shared_humanoids_become_valid_vrms_and_mmd_hair_becomes_springs(shared, tmp_path, validate):
    swinging = 0
    for source in sorted((shared / "data/models").rglob("*")):
        if source.suffix in (".vrm", ".pmx", ".pmd") and (model := pf.load(source))._figure.walks:
            model.save(file := tmp_path / "out.vrm")
            own, dynamics = document_of(validate(file))["extensions"], model._figure.dynamics
            assert own["VRMC_vrm"]["meta"]["authors"] and len(own["VRMC_vrm"]["humanoid"]["humanBones"]) >= 22
            assert "VRMC_springBone" in own or not dynamics.springs
            swinging += bool(dynamics.bodies and "VRMC_springBone" in own)
    assert swinging


def test_a_vrma_holds_one_actor_from_the_origin_and_plays_back(cast, world, tmp_path, validate):
    take, actors = world.record(), [world.spawn(cast[k], (3 * k, 0, 5), name=f"n{k}") for k in range(2)]
    start = actors[1].position() * (1, 0, 1)
    actors[1].move((1, 0, 0))
    world.run(2)
    with pytest.raises(pf.PratfallError, match="Name one of: n0, n1"):
        take.save(file := tmp_path / "walk.vrma")
    take.save(file, actor=actors[1])
    own = extension(validate(file), "VRMC_vrm_animation")
    assert "leftEye" not in own["humanoid"]["humanBones"] and "blink" in own["expressions"]["preset"]
    ends = places(file, 2.0)
    for role in ("head", "leftHand", "rightFoot"):
        assert ends[role] == pytest.approx(actors[1].position(role) - start, abs=1e-4)
    assert pf.load_motion(file).duration == pytest.approx(2)


def test_a_take_converts_to_a_vrma_for_each_actor(take_file, tmp_path, validate):
    files = pf.convert_file(take_file, tmp_path / "walk.vrma")["files"]
    assert [pf.load_motion(validate(file)).duration for file in files] == pytest.approx([2, 2], rel=0.1)


def test_what_cannot_be_converted_says_why(tmp_path):
    worm = rigged(tmp_path / "worm.glb", strand(4))
    for out, options, words in [
        ("worm.vrm", {}, "only humanoids"),
        ("worm.glb", {}, "replace the input"),
        ("out.glb", {"author": "Studio"}, "only with a .vrm"),
        ("out.bvh", {"scale": 2}, "does not take scale"),
        ("out.fbx", {}, "Valid: .glb, .vrm, .xml, .bvh, .vrma"),
    ]:
        with pytest.raises(pf.PratfallError, match=words):
            pf.convert_file(worm, tmp_path / out, **options)

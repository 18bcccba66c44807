import json
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf


@pytest.fixture(scope="module")
def person_file(man, tmp_path_factory):
    path = tmp_path_factory.mktemp("person") / "man.glb"
    man.save(path)
    return path


def document_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def test_a_person_reads_back_whole(man, person_file):
    meshes = [mesh for (mesh,) in read_gltf(person_file).stage.shapes]
    (body, head), (middling,), (coarse,) = man._figure.lods()
    for mesh, original in zip(meshes, (body, middling, coarse, head), strict=True):
        for field in ("positions", "triangles", "normals", "uvs"):
            assert np.allclose(getattr(mesh, field), getattr(original, field), atol=1e-4), field
        for bone in np.unique(original.joints):
            shares = [(each.weights * (each.joints == bone)).sum(1) for each in (mesh, original)]
            assert np.allclose(*shares, atol=1e-4)
    facts = pf.inspect_file(person_file)
    assert (facts["rigid_bodies"], facts["joints"], facts["warnings"]) == (16, 15, [])
    assert facts["humanoid"]["leftEye"] == "leftEye" and facts["height"] == pytest.approx(1.78)


def test_a_take_is_plain_gltf_with_one_animation_and_an_anchor(take_file):
    document = document_of(take_file)
    assert not document.get("extensionsRequired") and not any(
        "sparse" in each for each in document["accessors"]
    )
    assert (len(document["animations"]), len(document["skins"])) == (1, 2)
    assert document["scenes"][0]["extras"]["anchor"] == [1e6, 0, 0]
    for skin in document["skins"]:
        assert "hips" in [
            document["nodes"][joint].get("extras", {}).get("humanBone") for joint in skin["joints"]
        ]


def test_khronos_finds_no_errors(person_file, take_file, has_validator, validate):
    if not has_validator:
        pytest.skip("needs `npm install gltf-validator`")
    validate(person_file)
    validate(take_file)


@given(share=st.floats(0, 0.999))
def test_a_file_cut_short_is_refused_by_name(person_file, share):
    data, cut = person_file.read_bytes(), person_file.with_name("cut.glb")
    cut.write_bytes(data[: int(len(data) * share**4)])
    with pytest.raises(pf.PratfallError, match=r"cut\.glb"):
        pf.inspect_file(cut)

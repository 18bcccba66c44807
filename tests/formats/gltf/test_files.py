import json
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf

VALIDATOR = Path(__file__).parents[3] / "node_modules" / "gltf-validator"
VALIDATE = """require(process.argv[1])
    .validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[2])))
    .then(report => console.log(JSON.stringify(report.issues)))"""


@pytest.fixture(scope="module")
def person_file(man, tmp_path_factory):
    path = tmp_path_factory.mktemp("person") / "man.glb"
    man.save(path)
    return path


def document_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def test_a_person_reads_back_whole(man, person_file):
    ((mesh,),), (original,) = read_gltf(person_file).stage.shapes, man._figure.meshes
    for field in ("positions", "triangles", "normals", "uvs", "weights"):
        assert np.allclose(getattr(mesh, field), getattr(original, field), atol=1e-4), field
    facts = pf.inspect_file(person_file)
    assert (facts["rigid_bodies"], facts["joints"], facts["warnings"]) == (16, 15, [])
    assert facts["humanoid"]["leftEye"] == "leftEye" and facts["height"] == pytest.approx(1.78, abs=0.01)


def test_a_take_is_plain_gltf_with_one_animation_and_an_anchor(take_file):
    document = document_of(take_file)
    assert not document.get("extensionsRequired") and not any(
        "sparse" in each for each in document["accessors"]
    )
    assert (len(document["animations"]), len(document["skins"])) == (1, 2)
    assert document["scenes"][0]["extras"]["anchor"] == [1e6, 0, 0]
    for skin in document["skins"]:
        assert "hips" in [document["nodes"][joint]["extras"]["humanBone"] for joint in skin["joints"]]


@pytest.mark.skipif(
    not (VALIDATOR.is_dir() and shutil.which("node")), reason="needs `npm install gltf-validator`"
)
def test_khronos_finds_no_errors(person_file, take_file):
    for path in (person_file, take_file):
        printed = subprocess.run(["node", "-e", VALIDATE, VALIDATOR, path], capture_output=True, check=True)
        issues = json.loads(printed.stdout)
        assert issues["numErrors"] == 0, issues["messages"]


@given(share=st.floats(0, 0.999))
def test_a_file_cut_short_is_refused_by_name(person_file, share):
    data, cut = person_file.read_bytes(), person_file.with_name("cut.glb")
    cut.write_bytes(data[: int(len(data) * share**4)])
    with pytest.raises(pf.PratfallError, match=r"cut\.glb"):
        pf.inspect_file(cut)

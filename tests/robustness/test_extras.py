"""A missing extra names the command that adds it."""

import sys

import pytest
from makers import edited

import pratfall as pf


def with_draco(folder):
    def pack(document):
        document["extensionsUsed"] = document["extensionsRequired"] = ["KHR_draco_mesh_compression"]
        packed = {"bufferView": 0, "attributes": {"POSITION": 0}}
        document["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packed}

    pf.load(edited(folder / "dummy.glb", folder / "packed.glb", pack))


USES = {
    ("av", "mp4"): lambda folder: pf.render_file(folder / "take.glb", folder / "a.mp4", size=(32, 32)),
    ("DracoPy", "draco"): with_draco,
    ("distributed", "dask"): lambda folder: pf.run_batch(
        folder / "batch.toml", folder / "out", scheduler="none"
    ),
    ("onnx", "learn"): lambda folder: pf.convert_file(folder / "policy.safetensors", folder / "a.onnx"),
    ("soundfile", "speech"): lambda folder: pf.lipsync(folder / "red.png"),
}


@pytest.mark.parametrize(("library", "extra"), USES)
def test_a_missing_library_names_its_extra(folder, monkeypatch, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(pf.PratfallError, match=rf"pip install .pratfall\[{extra}\]"):
        USES[library, extra](folder)

"""A quick, seeded part of what `benchmarks/fuzz.py` does at length."""

import ast
import io
import json
import os
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from absurdities import ABSURDITIES, TRIANGLE
from browsing import serving
from corpus import DOLL, USES, refusal, spoilt
from makers import mmd_bone, pmx, saved

import pratfall as pf
from pratfall.maths.compiler import kernel_cache

SEEDS = range(25)
ONLY_WARN = ("cap.mhmat", "cap.mtl", "red.png")
ONCE_FAULTY = {
    "dummy.glb": [165],
    "dummy.vrm": [89, 243],
    "new.vrm": [367],
    DOLL + "Characters/Base.jarvigcharacter": [236],
    "model.pmx": [173],
    "cap.obj": [168],
    "cap.mhclo": [98],
    "07.asf": [23],
    "clips.csv": [196],
    "mods/approvals.sqlite": [101],
    "walk.bvh": [64, 138],
    "walk.pfmotion": [67, 485, 699],
    "heavy.profile.toml": [1151],
}


@pytest.mark.parametrize("name", USES)
def test_a_damaged_file_works_or_is_refused_by_name(folder, name):
    assert refusal(folder, name) is None
    refused = 0
    for seed in (*SEEDS, *ONCE_FAULTY.get(name, ())):
        with spoilt(folder, name, seed):
            print("seed", seed)
            refused += bool(refusal(folder, name))
    assert refused or name in ONLY_WARN


@pytest.mark.parametrize("name", ABSURDITIES)
def test_an_absurd_file_is_refused_before_room_is_made_for_it(tmp_path, name):
    make, use = ABSURDITIES[name]
    file = saved(tmp_path / name, make())
    tracemalloc.start()
    try:
        with pytest.raises(pf.PratfallError, match=file.stem) as error:
            use(file)
        assert tracemalloc.get_traced_memory()[1] < 600e6 and len(str(error.value)) < 1000
    finally:
        tracemalloc.stop()


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="needs /dev/zero")
def test_a_file_with_no_end_is_refused(tmp_path):
    (tmp_path / "endless.glb").symlink_to("/dev/zero")
    with pytest.raises(pf.PratfallError, match=r"endless\.glb: .*larger than"):
        pf.load(tmp_path / "endless.glb")


@pytest.fixture(scope="module")
def heard():
    """What the interpreter opens. An audit hook cannot be removed, so it listens only while given a list."""
    lists = []

    def hear(event, arguments):
        if lists and event in ("open", "urllib.Request", "socket.connect", "socket.getaddrinfo"):
            lists[-1].append((event, str(arguments[0])))

    sys.addaudithook(hear)
    return lists


@pytest.mark.parametrize(
    "way", ["../{}", "..\\{}", "%2e%2e/{}", "ROOT/{}", "file://ROOT/{}", "link/{}", "ADDRESS{}"]
)
def test_a_model_cannot_make_us_read_outside_its_folder_or_fetch(folder, heard, way):
    for name in ("red.png", "parts.bin", "cap.mtl"):
        (folder / name).rename(folder.parent / f"secret-{name}")
    (folder / "link").symlink_to(folder.parent)
    with serving(folder.parent) as address:
        way = way.replace("ROOT", str(folder.parent)).replace("ADDRESS", address).replace("{}", "secret-")
        document = json.loads((folder / "parts.gltf").read_text())
        document["buffers"][0]["uri"], document["images"][0]["uri"] = way + "parts.bin", way + "red.png"
        saved(folder / "parts.gltf", json.dumps(document))
        saved(folder / "cap.obj", (folder / "cap.obj").read_text().replace("cap.mtl", way + "cap.mtl"))
        saved(folder / "m.pmx", pmx([mmd_bone("a", (0, 0, 0))], *TRIANGLE, texture=way + "red.png"))
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.write(folder / "m.pmx", "m.pmx")
        heard.append(events := [])
        try:
            with pytest.raises(pf.PratfallError, match="folder"):
                pf.load(folder / "parts.gltf")
            warned = [pf.inspect_file(folder / name)["warnings"] for name in ("cap.obj", "m.pmx")]
            warned.append(pf.load(saved(folder / "m.zip", packed.getvalue())).warnings)
        finally:
            heard.pop()
    assert all(any("not in its folder" in each for each in own) for own in warned)
    assert ("open", os.fspath(folder / "m.pmx")) in events
    assert not [each for each in events if each[0] != "open" or "secret" in each[1]]


def test_nothing_but_the_cache_of_compiled_kernels_can_load_a_pickle():
    for file in set(Path(pf.__file__).parent.rglob("*.py")) - {Path(kernel_cache.__file__)}:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) else []
            assert not {"pickle", "cloudpickle", "dill", "joblib", "marshal", "shelve"} & set(names), file
            if isinstance(node, ast.Call):
                assert ast.unparse(node.func) not in ("torch.load", "PPO.load", "eval", "exec"), file
                assert "allow_pickle=True" not in map(ast.unparse, node.keywords), file

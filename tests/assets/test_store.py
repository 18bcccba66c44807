import hashlib
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from pratfall import PratfallError
from pratfall.assets.mpfb import body_data
from pratfall.assets.pin import Pin, read_pin
from pratfall.assets.store import cached_arrays


@pytest.fixture
def pin(tmp_path, monkeypatch):
    """A small wheel that pip finds in a folder, with no index."""
    wheel = tmp_path / "wheels" / "sample-1.0-py3-none-any.whl"
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(
            "sample-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n"
        )
        archive.writestr("sample-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        for name in ("data/adult.txt", "data/child.txt", "data/code.py"):
            archive.writestr(f"sample/{name}", name)
    monkeypatch.setenv("PRATFALL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheel.parent))
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    return Pin(
        "sample data", "sample", "1.0", 1000, digest, "SAMPLE_WHEEL", "sample/data/", ("*.txt",), ("child",)
    )


@pytest.fixture
def offline(pin, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMPLE_WHEEL", str(next((tmp_path / "wheels").iterdir())))
    return pin


def names(files):
    return {"names": np.array(sorted(files))}


def test_only_allowed_files_are_fetched_and_only_once(pin, tmp_path):
    assert cached_arrays(pin, "a", names)["names"].tolist() == ["adult.txt"]
    next((tmp_path / "wheels").iterdir()).unlink()
    assert cached_arrays(pin, "b", names)["names"].tolist() == ["adult.txt"]


def test_a_failed_download_explains_the_offline_route(pin):
    with pytest.raises(PratfallError, match="SAMPLE_WHEEL"):
        cached_arrays(replace(pin, version="2.0"), "a", names)


def test_a_wheel_with_another_hash_is_refused(offline):
    with pytest.raises(PratfallError, match="SHA-256"):
        cached_arrays(replace(offline, sha256="0" * 64), "a", names)


def test_a_damaged_cache_is_made_again(offline, tmp_path):
    cached_arrays(offline, "a", names)
    for path in (tmp_path / "cache" / "assets").glob("*.*z*"):
        path.write_bytes(path.read_bytes()[:-30])
    assert cached_arrays(offline, "a", names)["names"].tolist() == ["adult.txt"]


def test_two_at_once_parse_once(offline):
    calls = []

    def parse(files):
        calls.append(1)
        return names(files)

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: cached_arrays(offline, "a", parse), range(2)))
    assert len(calls) == 1
    assert [result["names"].tolist() for result in results] == [["adult.txt"]] * 2


def test_a_process_that_dies_part_way_blocks_nobody(offline):
    script = "import os; from pratfall.assets.store import *; "
    script += f"cached_arrays({offline!r}, 'a', lambda files: os._exit(9))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert cached_arrays(offline, "a", names)["names"].tolist() == ["adult.txt"]


def test_no_child_target_is_kept():
    assert not [name for name in body_data().targets if "child" in name or "baby" in name]
    pin = replace(read_pin("mpfb.toml"), keep=("*",))
    assert pin.keeps(pin.root + "mpfb2/targets/macrodetails/asian-male-young.target.gz")
    assert not pin.keeps(pin.root + "mpfb2/targets/macrodetails/asian-male-child.target.gz")

import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pratfall import PratfallError
from pratfall.assets.mpfb import body_data
from pratfall.assets.store import cached_arrays


@pytest.fixture
def archive(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "sample.zip", "w") as opened:
        opened.writestr("adult.txt", "some text")
    monkeypatch.setenv("PRATFALL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "sample.zip"


def names(files):
    return {"names": np.array(sorted(files))}


def test_other_files_are_parsed_again(archive):
    cached_arrays(archive, "data", "a", names)
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr("more.txt", "")
    assert cached_arrays(archive, "data", "a", names)["names"].tolist() == ["adult.txt", "more.txt"]


def test_a_damaged_install_is_named(archive):
    archive.write_bytes(archive.read_bytes().replace(b"some", b"sore"))
    with pytest.raises(PratfallError, match=r"sample\.zip.*Install Pratfall again"):
        cached_arrays(archive, "data", "a", names)


def test_a_damaged_cache_is_made_again(archive, tmp_path):
    cached_arrays(archive, "data", "a", names)
    for path in (tmp_path / "cache" / "assets").glob("*.*z*"):
        path.write_bytes(path.read_bytes()[:-30])
    assert cached_arrays(archive, "data", "a", names)["names"].tolist() == ["adult.txt"]


def test_two_at_once_parse_once(archive):
    calls = []

    def parse(files):
        calls.append(1)
        return names(files)

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: cached_arrays(archive, "data", "a", parse), range(2)))
    assert len(calls) == 1
    assert [result["names"].tolist() for result in results] == [["adult.txt"]] * 2


def test_a_process_that_dies_part_way_blocks_nobody(archive):
    script = "import os; from pratfall.assets.store import *; "
    script += f"cached_arrays(Path({str(archive)!r}), 'data', 'a', lambda files: os._exit(9))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert cached_arrays(archive, "data", "a", names)["names"].tolist() == ["adult.txt"]


def test_no_child_target_is_kept():
    assert not [name for name in body_data().targets if "child" in name or "baby" in name]

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from web_trials import bundle

from pratfall.motion.database_file import open_database

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def script(packages, tmp_path_factory):
    return bundle(HERE / "motions.js", tmp_path_factory.mktemp("motions") / "motions.mjs", "--platform=node")


@pytest.mark.parametrize("version", ["1", "2", "default"])
def test_the_package_reads_the_same_frames_and_index_as_python(script, trials, version):
    file = trials.motions if version == "default" else HERE.parent / "samples" / version / "walk.pfmotion"
    line, data = subprocess.check_output(["node", script, file]).split(b"\n", 1)
    (first, *starts), motions = json.loads(line), open_database(file).motions
    blocks, branches, trunks = (each.copy() for each in motions.lookup)
    blocks["frames"] += first
    for start, array in zip(starts, (motions.frames, blocks, branches, trunks[["low", "high"]]), strict=True):
        read = np.frombuffer(data, array.dtype, len(array), start)
        assert all(np.array_equal(read[name], array[name]) for name in array.dtype.names)


def test_a_file_that_is_cut_short_is_refused(script, tmp_path):
    (file := tmp_path / "cut.pfmotion").write_bytes(
        (HERE.parent / "samples/2/walk.pfmotion").read_bytes()[:-99]
    )
    assert "cut short" in subprocess.run(["node", script, file], text=True, capture_output=True).stderr

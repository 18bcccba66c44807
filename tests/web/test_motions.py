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
def test_the_package_finds_the_nearest_frame_and_reads_it_as_python_does(script, trials, version):
    file = trials.motions if version == "default" else HERE.parent / "samples" / version / "walk.pfmotion"
    motions, random = open_database(file).motions, np.random.default_rng(0)
    frames = motions.frames[np.unique(motions.lookup.blocks["frames"])]
    queries = random.choice(frames["features"], 30) + random.normal(0, 0.3, (30, 27))
    printed = subprocess.check_output(["node", script, file], input=json.dumps(queries.tolist()), text=True)
    rest = [frames["rotations"][:, 21], frames["tags"], frames["remaining"], frames["contacts"]]
    rows = np.column_stack([frames["features"], *rest])
    for query, found in zip(queries, json.loads(printed), strict=True):
        costs = np.square(frames["features"] - query).sum(1)
        assert found in rows[costs < costs.min() + 1e-4].tolist()


def test_a_file_that_is_cut_short_is_refused(script, tmp_path):
    (file := tmp_path / "cut.pfmotion").write_bytes(
        (HERE.parent / "samples/2/walk.pfmotion").read_bytes()[:-99]
    )
    assert (
        "cut short"
        in subprocess.run(["node", script, file], input="[]", text=True, capture_output=True).stderr
    )

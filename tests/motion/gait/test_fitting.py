import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np

SCRIPT = Path(__file__).resolve().parents[3] / "tools" / "fit_gait.py"
SHIPPED = files("pratfall.motion.gait").joinpath("coefficients.json").read_text("utf-8")


def fit(folder, output):
    return subprocess.run(
        [sys.executable, SCRIPT, folder, output], capture_output=True, text=True, check=False
    )


def test_the_coefficients_are_a_small_credited_average():
    coefficients = json.loads(SHIPPED)
    assert len(SHIPPED) < 10_000
    assert coefficients["clips"] > 50
    assert "mocap.cs.cmu.edu" in coefficients["credit"]


def test_refitting_gives_the_shipped_coefficients(shared, tmp_path):
    assert fit(shared / "data" / "motion", tmp_path / "fit.json").returncode == 0
    refitted = json.loads((tmp_path / "fit.json").read_text("utf-8"))
    for row, shipped in zip(refitted["rows"], json.loads(SHIPPED)["rows"], strict=True):
        assert row.keys() == shipped.keys()
        assert all(np.allclose(row[name], shipped[name], atol=2e-3) for name in row)


def test_a_folder_without_clips_is_refused(tmp_path):
    (tmp_path / "index.csv").write_text("file,subject,tags,skeleton\n")
    result = fit(tmp_path, tmp_path / "fit.json")
    assert result.returncode == 1
    assert "too little" in result.stderr and "Traceback" not in result.stderr
    assert not (tmp_path / "fit.json").exists()

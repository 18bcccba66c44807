"""A tool that is missing skips a test, and says so."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_with_no_validator_a_test_makes_its_other_checks_and_is_then_skipped(tmp_path):
    (folder := tmp_path / "tests").mkdir()
    shutil.copy(ROOT / "tests/conftest.py", folder)
    (folder / "test_two.py").write_text(
        "def test_sound(validate): assert validate('a') == 'a'\n"
        "def test_faulty(validate): assert validate('a') == 'b'\n"
    )
    command = [sys.executable, "-m", "pytest", "-ra", "-p", "no:cacheprovider", folder]
    options = {"env": os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, "cwd": tmp_path}
    said = subprocess.run(command, capture_output=True, text=True, **options).stdout
    assert "1 failed, 1 skipped" in said and "validator is not installed" in said

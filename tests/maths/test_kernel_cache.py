import os
import subprocess
import sys

import pytest

CALLEE = """
from typing import NamedTuple
import numpy as np
from pratfall.maths.kernel import kernel
class Pair(NamedTuple):
    first: float
    second: float
GAIN, TABLE = 2.0, np.array([1.0, 5.0])
@kernel
def scaled(pair):
    return GAIN * pair.first + TABLE[1]
"""
CALLER = """
from callee import Pair, scaled
from pratfall.maths.kernel import kernel
@kernel
def outer(pair):
    return scaled(pair) + 1.0
print(outer(Pair(3.0, 4.0)), sum(outer.stats.cache_hits.values()))
"""


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("@kernel", "# A comment.\nOTHER = 3\n@kernel", "12.0 1"),
        ("2.0,", "3.0,", "15.0 0"),
        ("5.0]", "6.0]", "13.0 0"),
        ("+ TABLE", "- TABLE", "2.0 0"),
        ("first: float\n    second", "second: float\n    first", "14.0 0"),
    ],
)
def test_a_kernel_is_compiled_again_only_when_what_it_uses_has_changed(tmp_path, old, new, result):
    def run(callee):
        (tmp_path / "callee.py").write_text(callee)
        environment = os.environ | {"PRATFALL_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", CALLER]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    assert run(CALLEE) == "12.0 0"
    assert run(CALLEE.replace(old, new)) == result

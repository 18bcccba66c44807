import os
import subprocess
import sys

import pytest

from pratfall.maths.digests import without_prose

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


def test_comments_and_docstrings_do_not_key_the_garments_or_the_motion_but_strings_do():
    code = "def colour():\n    return \"#fff\", '\\'#'\n"
    explained = '"""A module."""\n\n# It\'s white.\n' + code.replace(":\n", ':\n    """Its "#"."""\n', 1)
    assert without_prose(explained) == without_prose(code) == code.strip()

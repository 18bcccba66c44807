"""Runs the commands that the manual gives."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from pratfall.cli import main

ROOT = Path(__file__).parents[1]


def blocks(page, language, heading=""):
    text = (ROOT / page).read_text("utf-8")
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def follow(heading="", page="docs/tutorial.md", filled=lambda word: word):
    """Those of Pratfall and Python, here. `filled` may stand in for a placeholder."""
    for line in "".join(blocks(page, "sh", heading)).splitlines():
        program, *words = map(filled, shlex.split(line, comments=True))
        if program == "python":
            subprocess.run([sys.executable, *words], check=True)
        elif program == "pratfall" and "fetch" not in words:  # which needs the internet
            with pytest.raises(SystemExit) as exit:
                main(words)
            assert exit.value.code == 0, line

"""Turns what is saved to a path into bytes for the page."""

import tempfile
from collections.abc import Callable
from pathlib import Path


def saved_glb(save: Callable[[Path], None]) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        save(file := Path(scratch) / "saved.glb")
        return file.read_bytes()

"""The process that `bake.warming` starts. It fills the cache, first with what its parent will want soonest.

Each line of its input is the ids of some items. It stops when that ends, as it does if its parent is killed.
"""

import os
import sys
import tempfile
import threading
from pathlib import Path
from queue import LifoQueue
from typing import Literal

from filelock import FileLock

from pratfall.storage import cache_folder

NICENESS = 10


def _listen(outfits: LifoQueue[list[str]]) -> None:
    for line in sys.stdin:
        outfits.put(line.split())
    os._exit(0)


def _fill_cache(outfits: LifoQueue[list[str]], simulating: bool) -> None:
    # Here, so that a process that does not get the lock costs nothing.
    from pratfall.bake.warming import finished_mark
    from pratfall.character import person
    from pratfall.tailoring.stock import sew_once
    from pratfall.wardrobe.catalogue import catalogue

    def sew_asked() -> None:
        while not outfits.empty():  # from the last, as the parent begins with the first
            for name in outfits.get():
                sew_once(catalogue()[name])

    person(outfit=(first := outfits.get()))._figure.lods()
    if simulating:
        compile_phases(first, "near")
    sew_asked()
    if simulating:
        compile_phases(first, "far")
        _compile_renderer()
    for item in catalogue().values():
        sew_asked()
        sew_once(item)
    finished_mark().touch()


def compile_phases(outfit: list[str], tier: Literal["near", "far"]) -> None:
    """Those that an actor in that tier needs, but for the half of the tick that the parent compiles first."""
    from unittest.mock import DEFAULT, patch

    from pratfall.character import person
    from pratfall.sim.world import World

    with (
        patch.multiple("pratfall.sim.tick", choose_gaits=DEFAULT, control_ragdolls=DEFAULT),
        World() as world,
    ):
        world.spawn(person(outfit=outfit), tier=tier)
        world.record()
        world.step()


def _compile_renderer() -> None:
    from pratfall.character import person
    from pratfall.export.picture import render_file

    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        person(outfit=[]).save(model := Path(scratch) / "person.glb", lods=[0], clips=False)
        render_file(model, model.with_suffix(".png"), frames=1, size=(32, 32))


if __name__ == "__main__":
    asked: LifoQueue[list[str]] = LifoQueue()
    threading.Thread(target=_listen, args=(asked,), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    with FileLock(cache_folder() / "warming.lock", timeout=0):
        _fill_cache(asked, "--tick" in sys.argv)
    os._exit(0)  # the listener holds standard input, which an orderly exit would wait for

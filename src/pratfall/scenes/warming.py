"""On a first run, a second process makes the clothes and compiles the renderer while this one simulates.

It only fills the cache, so nothing is lost if it fails.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pratfall.assets.mpfb import body_data
from pratfall.cores import usable_cores
from pratfall.export.picture import render_file
from pratfall.scenes.files import open_files
from pratfall.scenes.reader import read_scene
from pratfall.scenes.setup import characters_of
from pratfall.storage import cache_folder


@contextmanager
def warming(file: Path, seed: int) -> Iterator[None]:
    has_people = any(actor.model is None for actor in read_scene(file).actors)
    if not has_people or (cache_folder() / "wardrobe").exists() or usable_cores() < 2:
        yield
        return
    body_data()  # here, where its download can show progress
    command, quiet = [sys.executable, "-m", __name__, str(file), str(seed)], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as helper:
        try:
            yield
        finally:
            helper.terminate()


def _warm(file: Path, seed: int) -> None:
    scene = read_scene(file)
    with tempfile.TemporaryDirectory() as scratch:
        for character in characters_of(scene, open_files(scene, file), seed):
            character.save(model := Path(scratch) / "person.glb", lods=[0], clips=False)
        render_file(model, model.with_suffix(".png"), frames=1, size=(32, 32))


if __name__ == "__main__":
    _warm(Path(sys.argv[1]), int(sys.argv[2]))

"""A camera takes in the whole of an actor, of whatever size."""

from dataclasses import replace

import numpy as np
import pytest
from game_rigs import FAMILY, game_rig
from PIL import Image

import pratfall as pf
from pratfall.model.mesh import Material


def red(mesh):
    return replace(mesh, material=Material(colour=(1.0, 0.0, 0.0)))


def spans(path):
    """The shares of the picture between which the actor shows: from the top, and from the left."""
    pixels = np.asarray(Image.open(path).convert("RGB"), float)
    rows, columns = np.nonzero(pixels[..., 0] > 1.6 * pixels[..., 1:].max(axis=2) + 10)
    return np.array([[rows.min(), rows.max() + 1], [columns.min(), columns.max() + 1]]) / np.reshape(
        pixels.shape[:2], (2, 1)
    )


@pytest.mark.parametrize("name", ["mini", "brute", "wizard", "ball"])
def test_a_take_shows_the_whole_actor_standing_and_lying(tmp_path, world, name):
    actor = world.spawn(character := pf.load(game_rig(tmp_path / "m.glb", FAMILY[name], red)))
    take = world.record()
    world.run(0.2)
    actor.go_limp()
    actor.push((0, 0, character.ragdoll.mass))
    world.run(2.3)
    take.save(tmp_path / "take.glb")
    for picture, options in (
        ("strip.png", {"frames": 1, "size": (80, 90)}),
        ("film.gif", {"size": (128, 72)}),
    ):
        for start in (2.4, 0):
            times = {"start": start, "end": start + 0.04, "angle_degrees": 70}
            pf.render_file(tmp_path / "take.glb", tmp_path / picture, **times, **options)
            seen = spans(tmp_path / picture)
            assert seen.min() > 0 and seen.max() < 1
        assert np.ptp(seen[0]) > 0.38


def test_a_portrait_shows_the_whole_of_a_large_head(tmp_path):
    path = game_rig(
        tmp_path / "m.glb", FAMILY["bobble"], lambda mesh: red(mesh) if mesh.name == "head" else mesh
    )
    pf.render_file(path, tmp_path / "head.png", close_up="m:Head", angle_degrees=0, size=(80, 100))
    seen = spans(tmp_path / "head.png")
    assert seen.min() > 0 and seen.max() < 1 and np.ptp(seen[1]) > 0.5

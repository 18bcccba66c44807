import numpy as np
import pytest

import pratfall as pf
from pratfall.motion.database import build_database
from pratfall.motion.database_file import open_database, save_database
from pratfall.motion.gait.clips import perform


@pytest.fixture(scope="module")
def database():
    return build_database([perform("stroll", [[5, 0.8]], frozenset({"walk"}))])


@pytest.fixture
def path(database, tmp_path):
    save_database(database, tmp_path / "stroll.pfmotion")
    return tmp_path / "stroll.pfmotion"


def test_a_saved_database_opens_whole(database, path):
    opened = open_database(path)
    assert np.array_equal(opened.motions.frames, database.motions.frames)
    assert (opened.tags, opened.clips) == (database.tags, database.clips)
    assert [clip["name"] for clip in pf.inspect_file(path)["clips"]] == ["stroll"]


def test_a_world_moves_by_the_database_that_it_is_given(path, man):
    with pf.World(motion=path) as world:
        actor = world.spawn(man, tier="mid")
        actor.move((0, 0, 3))
        world.run(4)
        assert 1.5 < actor.position()[2] < 5


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-9], "cut short"),
        (lambda data: data[:-9000] + bytes([data[-9000] ^ 1]) + data[-8999:], "checksum"),
        (lambda data: data[:8] + b"\x63" + data[9:], "version 99"),
        (lambda data: b"something else entirely", "not a Pratfall motion database"),
    ],
)
def test_damage_is_named(path, damage, message):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(pf.PratfallError, match=message):
        open_database(path)

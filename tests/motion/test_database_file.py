import random
from pathlib import Path

import numpy as np
import pytest
from damaging import damaged

import pratfall as pf
from pratfall.motion.database import build_database
from pratfall.motion.database_file import open_database, save_database
from pratfall.motion.default_database import default_database
from pratfall.motion.frames import describe_clip
from pratfall.motion.gait.clips import perform

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def database():
    return build_database([perform("far_motion", [[5, 0.8]], frozenset({"walk"}))])


@pytest.fixture
def path(database, tmp_path):
    save_database(database, tmp_path / "far_motion.pfmotion")
    return tmp_path / "far_motion.pfmotion"


def content(database):
    frames, scales, index, rest_frame, prices = database.motions
    return [
        each.tolist() for array in (frames, *index) for each in map(array.__getitem__, array.dtype.names)
    ] + [
        scales.tolist(),
        rest_frame,
        prices.tolist(),
    ]


def test_a_saved_database_opens_whole(database, path):
    opened = open_database(path)
    assert content(opened) == content(database)
    assert (opened.tags, opened.clips) == (database.tags, database.clips)
    assert [clip["name"] for clip in pf.inspect_file(path)["clips"]] == ["far_motion"]


def test_the_default_database_is_small_and_is_saved_without_loss(tmp_path):
    pf.save_default_motion(file := tmp_path / "gait.pfmotion")
    assert file.stat().st_size < 4e6
    assert np.array_equal(open_database(file).motions.frames, default_database().motions.frames)


def test_rounding_moves_no_joint_by_a_hundredth_of_a_degree(database):
    exact = describe_clip(perform("far_motion", [[5, 0.8]], frozenset({"walk"})))
    rounded = database.motions.frames[: len(exact)]
    assert 2 * np.linalg.norm(rounded["rotations"] - exact["rotations"], axis=-1).max() < np.radians(0.01)
    assert rounded["hips"] == pytest.approx(exact["hips"], abs=1e-4)


def test_the_samples_of_both_versions_hold_the_same_motion():
    old, new = (open_database(SAMPLES / version / "walk.pfmotion") for version in "12")
    assert old.clips == new.clips and old.motions.rest_frame == new.motions.rest_frame
    for name in old.motions.frames.dtype.names:
        assert new.motions.frames[name] == pytest.approx(old.motions.frames[name], abs=1e-3)
    assert np.array_equal(new.motions.lookup.blocks["frames"], old.motions.lookup.blocks["frames"])


def test_a_damaged_file_with_a_right_checksum_opens_or_is_refused_by_name(tmp_path):
    data, refused = (SAMPLES / "2/walk.pfmotion").read_bytes(), 0
    for seed in range(300):
        (file := tmp_path / "walk.pfmotion").write_bytes(damaged(file.name, data, random.Random(seed)))
        try:
            open_database(file)
        except pf.PratfallError as error:
            refused += 1
            assert "walk.pfmotion" in str(error)
    assert refused > 100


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

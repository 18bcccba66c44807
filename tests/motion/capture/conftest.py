"""Captures of our own making: a generated walk, dressed up as other people's rigs and files."""

from dataclasses import replace

import numpy as np
import pytest

from pratfall.formats.bvh_writer import write_bvh
from pratfall.maths import quaternions as q
from pratfall.motion.gait.clips import perform


@pytest.fixture(scope="session")
def walk():
    clip = perform("walk", [[3, 1.2], [1.5, 1.2, 0, 60]], frozenset())
    return replace(
        clip, root_positions=clip.root_positions[:400], rotations=clip.rotations[:400], headings=None
    )


@pytest.fixture
def save(tmp_path):
    def saved(clip, name="walk.bvh"):
        write_bvh(clip, tmp_path / name)
        return tmp_path / name

    return saved


@pytest.fixture(scope="session")
def degrees_apart():
    """For each bone, the mean angle between two clips."""

    def measured(first, second):
        count = min(len(first.rotations), len(second.rotations))
        turns = q.multiply(first.rotations[:count], q.inverse(second.rotations[:count]))
        return np.degrees(np.linalg.norm(q.to_rotation_vector(turns), axis=-1)).mean(0)

    return measured

import numpy as np
import pytest

from pratfall.motion.default_database import default_database
from pratfall.motion.frames import FRAME
from pratfall.training.played_clips import in_reverse, some_clips


@pytest.mark.parametrize("seed", range(4))
def test_a_clip_in_reverse_retraces_its_steps(seed):
    frames = np.frombuffer(some_clips(default_database(), np.random.default_rng(seed), 1)[0], FRAME)
    back, inner = in_reverse(frames)[::-1], slice(2, -2)
    assert np.array_equal(back["contacts"], frames["contacts"])
    assert back["hips"] == pytest.approx(frames["hips"], abs=0.002)
    for name in ("velocity", "turn_rate"):
        assert np.abs(back[name] + frames[name])[inner].mean() < 0.01
    assert back["features"][:, :6] == pytest.approx(frames["features"][:, :6], abs=0.005)  # the feet

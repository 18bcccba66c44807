import numpy as np

from pratfall.model.tracking import ACTION_COUNT
from pratfall.motion.default_database import default_database
from pratfall.training.retries import LEAST_AGE, TRIES, Retries
from pratfall.training.tracking_episodes import TrackingEpisodes


def test_after_a_fall_a_body_goes_back_to_a_moment_that_it_has_lived_and_then_begins_anew(cast):
    random, lived, returns = np.random.default_rng(0), {}, []
    episodes = TrackingEpisodes(16, random, cast, default_database(), (1.5, 1.5))
    retries, rows = Retries(episodes, random), episodes.rows
    for _ in range(250):
        fell, serials, steps = (
            episodes.step(np.zeros((16, ACTION_COUNT))).fell,
            rows["serial"].copy(),
            rows["steps"].copy(),
        )
        cut = retries.after_step(fell, np.zeros(16, bool))
        assert not (cut & fell).any()
        for body, seen in enumerate(episodes.observations()[0]):
            moment = rows["serial"][body], rows["steps"][body]
            if moment[0] == serials[body] and (fell[body] or cut[body]):
                assert moment[1] < steps[body] and np.array_equal(seen, lived[moment])
                returns.append((moment[0], steps[body] - moment[1]))
            lived.setdefault(moment, seen)
    assert np.median([age for _, age in returns]) >= LEAST_AGE
    assert np.bincount([serial for serial, _ in returns]).max() >= TRIES and rows["serial"].max() > 20

import numpy as np

from pratfall.model.tracking import ACTION_COUNT
from pratfall.motion.default_database import default_database
from pratfall.training.retries import LEAST_AGE, TRIES, Retries
from pratfall.training.tracking_episodes import TrackingEpisodes
from pratfall.training.twins import SPAN, Twins


def test_after_a_fall_a_body_goes_back_to_a_moment_that_it_has_lived_and_then_begins_anew(cast):
    random, lived, returns = np.random.default_rng(0), {}, []
    episodes, leading = (
        TrackingEpisodes(32, random, cast, default_database(), (1.5, 1.5)),
        np.arange(32) % 2 == 0,
    )
    retries, rows = Retries(episodes, random), episodes.rows
    for _ in range(250):
        fell, serials, steps = (
            episodes.step(np.zeros((32, ACTION_COUNT))).fell & leading,
            rows["serial"].copy(),
            rows["steps"].copy(),
        )
        cut = retries.after_step(fell, np.zeros(32, bool))
        assert not (cut & fell).any()
        for body, seen in enumerate(episodes.observations()[0]):
            moment = rows["serial"][body], rows["steps"][body]
            if moment[0] == serials[body] and (fell[body] or cut[body]):
                assert moment[1] < steps[body] and np.array_equal(seen, lived[moment])
                returns.append((moment[0], steps[body] - moment[1]))
            lived.setdefault(moment, seen)
    assert np.median([age for _, age in returns]) >= LEAST_AGE
    assert np.bincount([serial for serial, _ in returns]).max() >= TRIES and rows["serial"].max() > 36


def test_twins_differ_only_by_their_actions_and_are_often_joined(cast):
    random, joined = np.random.default_rng(0), 0
    episodes = TrackingEpisodes(16, random, cast, default_database())
    twins, actions = Twins(episodes, random), np.zeros((16, ACTION_COUNT))
    actions[1::4] = 0.1
    for _ in range(3 * SPAN):
        fell = episodes.step(actions).fell
        episodes.restart(np.flatnonzero(fell))
        due, seen = twins.after_step(fell), np.hstack(episodes.observations())
        same, joined = (seen[::2] == seen[1::2]).all(1), joined + due
        assert same[1::2].all() and (same[::2] == due[::4]).all()
    assert joined.min() >= 3

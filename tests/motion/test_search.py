import numpy as np
import pytest

from pratfall.motion.frames import FEATURE_COUNT
from pratfall.motion.search import LABEL_SHIFT, build_index, nearest


@pytest.mark.parametrize("count", [1, 65, 5000])
def test_the_search_gives_brute_forces_answer(count):
    random = np.random.default_rng(count)
    features = np.cumsum(random.normal(size=(count, FEATURE_COUNT)), 0).astype(np.float32) / 8
    kinds = random.integers(0, 4, count) | random.integers(0, 2, count) << LABEL_SHIFT
    index, wishes = build_index(features, np.arange(count), kinds), np.zeros(LABEL_SHIFT, np.float32)
    wishes[:2], prices = (3, -2), np.array([0, 1.5], np.float32)
    for query in (random.choice(features, 20) + random.normal(size=(20, FEATURE_COUNT))).astype(np.float32):
        costs = ((features - query) ** 2).sum(1) + 3 * (kinds & 1 == 0) + 2 * (kinds & 2 > 0)
        costs += prices[kinds >> LABEL_SHIFT]
        assert nearest(index, query, wishes, prices, np.inf, (0, 0)) == (
            costs.argmin(),
            pytest.approx(costs.min(), rel=1e-4),
        )
        assert nearest(index, query, wishes, prices, 0.99 * float(costs.min()), (0, 0))[0] == -1
        assert nearest(index, query, wishes, prices, np.inf, (1, count))[0] == 0

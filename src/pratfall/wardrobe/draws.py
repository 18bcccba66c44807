"""Random draws by name, so that fixing or adding one leaves all the others as they were."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

# What shows most in a crowd steps round its range by an irrational stride from one person to the next, so
# even a few people cover the range. No two strides are related by small whole numbers.
STRIDES = {
    "feminine": 2**0.5,
    "tone": (5**0.5 - 1) / 2,
    "top_inner": 3**0.5,
    "style": 13**0.5,
    "hair": 7**0.5,
    "weight": 11**0.5,
}


@dataclass(frozen=True)
class Dice:
    seed: int
    place: int = 0  # in a crowd

    def share(self, name: str) -> float:
        """Uniform from 0 to 1."""
        if name in STRIDES:
            return (_uniform(self.seed, 0, name) + self.place * STRIDES[name]) % 1
        return _uniform(self.seed, self.place, name)

    def normal(self, name: str, mean: float, deviation: float) -> float:
        """Without the outer 1% of each tail."""
        return NormalDist(mean, deviation).inv_cdf(0.01 + 0.98 * self.share(name))

    def spread(self, name: str, quantiles: Sequence[float]) -> float:
        """From a distribution given by evenly spaced quantiles, least to greatest."""
        return _between(quantiles, self.share(name))

    def pick(self, name: str, choices: Sequence[str]) -> str:
        return choices[int(self.share(name) * len(choices))]

    def weighted(self, name: str, odds: Mapping[str, float]) -> str:
        totals = np.cumsum(list(odds.values()))
        return list(odds)[int(np.searchsorted(totals, self.share(name) * totals[-1], "right"))]


def odds_at(rows: Mapping[str, Sequence[float]], along: float) -> dict[str, float]:
    """Each row has odds at evenly spaced values of `along`, which runs from 0 to 1."""
    return {name: _between(row, along) for name, row in rows.items()}


def _between(values: Sequence[float], along: float) -> float:
    return float(np.interp(along, np.linspace(0, 1, len(values)), values))


def _uniform(seed: int, place: int, name: str) -> float:
    digest = hashlib.blake2b(f"{seed} {place} {name}".encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48

"""A learned policy: a small network from what a body observes to what it does."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pratfall.model.tracking import ACTION_COUNT, OBSERVATION_COUNT

Singles = NDArray[np.float32]

# How many inputs and outputs each version has. The first can be read and exported, but no world runs it.
ENDS = {1: (93, 15), 2: (OBSERVATION_COUNT, ACTION_COUNT)}


@dataclass(frozen=True, eq=False)
class Policy:
    """Each layer but the last is followed by a ReLU. The outputs are clipped to ±1."""

    weights: tuple[Singles, ...]  # (outputs, inputs)
    biases: tuple[Singles, ...]

    @property
    def widths(self) -> list[int]:
        return [self.weights[0].shape[-1], *map(len, self.biases)]

    @property
    def version(self) -> int:
        return next(version for version, ends in ENDS.items() if ends[0] == self.widths[0])

    def fits(self) -> bool:
        shapes = [((after, before), (after,)) for before, after in pairwise(self.widths)]
        given = [(weight.shape, bias.shape) for weight, bias in zip(self.weights, self.biases, strict=True)]
        return given == shapes and (self.widths[0], self.widths[-1]) in ENDS.values()

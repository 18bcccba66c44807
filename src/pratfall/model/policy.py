"""A learned policy: a small network from what a body observes to what it does."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pratfall.model.skills import SKILLS

Singles = NDArray[np.float32]

VERSION = 2
OLD_ENDS = 93, 15  # the inputs and outputs of version 1, which can be read and exported, but no world runs it


@dataclass(frozen=True, eq=False)
class Policy:
    """Each layer but the last is followed by a ReLU. The outputs are clipped to ±1."""

    weights: tuple[Singles, ...]  # (outputs, inputs)
    biases: tuple[Singles, ...]

    @property
    def widths(self) -> list[int]:
        return [self.weights[0].shape[-1], *map(len, self.biases)]

    @property
    def ends(self) -> tuple[int, int]:
        return self.widths[0], self.widths[-1]

    @property
    def skill(self) -> str | None:
        return next((name for name, skill in SKILLS.items() if skill.ends == self.ends), None)

    @property
    def version(self) -> int:
        return VERSION if self.skill else 1

    def fits(self) -> bool:
        shapes = [((after, before), (after,)) for before, after in pairwise(self.widths)]
        given = [(weight.shape, bias.shape) for weight, bias in zip(self.weights, self.biases, strict=True)]
        return given == shapes and bool(self.skill or self.ends == OLD_ENDS)

"""A learned policy: a small network from what a body senses to nudges for its balance controller."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pratfall.model.tracking import ACTION_COUNT, OBSERVATION_COUNT

Singles = NDArray[np.float32]

# What each does at ±1, on the reference body. "Out" is towards the side of the leg that is free to step.
ACTIONS = {
    "step_out": 0.25,  # m added to the next footfall
    "step_ahead": 0.3,
    "step_height": 0.1,  # m added to the top of the swing
    "hurry": 0.55,  # the logarithm of a factor for the step's speed
    "press_out": 0.15,  # m added to the wanted centre of pressure
    "press_ahead": 0.25,
    "lean_out": 0.25,  # rad, of the pelvis
    "lean_ahead": 0.35,
    "twist": 0.4,
    "bend_out": 0.4,  # rad, of the spine
    "bend_ahead": 0.5,
    "crouch": 0.1,  # m
    "thrust": 0.4,  # body weights added to the legs' push
    "patience": 0.2,  # m added to the upset at which catch steps take over from the clip
    "lead": 0.4,  # m taken off the cost of catching the body with the free leg
}
NUDGE_COUNT, SENSE_COUNT = len(ACTIONS), 93
LARGEST_SENSE = 5.0
NUDGE_TICKS = 4
# How many inputs and outputs each version of a policy has. The second is a tracking policy.
ENDS = {1: (SENSE_COUNT, NUDGE_COUNT), 2: (OBSERVATION_COUNT, ACTION_COUNT)}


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

    def outputs(self, senses: Singles) -> Singles:
        """For rows of senses, before the clipping."""
        values = senses @ self.weights[0].T + self.biases[0]
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            values = np.maximum(values, 0) @ weight.T + bias
        return np.asarray(values, np.float32)

    def fits(self) -> bool:
        shapes = [((after, before), (after,)) for before, after in pairwise(self.widths)]
        given = [(weight.shape, bias.shape) for weight, bias in zip(self.weights, self.biases, strict=True)]
        return given == shapes and (self.widths[0], self.widths[-1]) in ENDS.values()

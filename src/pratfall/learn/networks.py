"""The networks that are trained. Each treats a body and its mirror image alike, by construction.

That halves what there is to learn, at no cost in arithmetic, and what comes out is a plain network.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch

from pratfall.maths.arrays import Floats, Ints

Mirror = tuple[Ints, Floats]  # see mirror_of
LEAST_SPREAD = 0.03  # of an observation, so that one which is nearly constant is not blown up
MEMORY = 4e6  # steps over which the normaliser averages


class Normaliser(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._order, self._signs = mirror
        self.register_buffer("mean", torch.zeros(len(self._order)))
        self.register_buffer("square", torch.ones(len(self._order)))
        self.register_buffer("count", torch.zeros(1))

    @property
    def scale(self) -> torch.Tensor:
        return 1 / ((self.square - self.mean**2).clamp(min=0) + LEAST_SPREAD**2).sqrt()

    def update(self, rows: torch.Tensor) -> None:
        self.count += len(rows)
        share, mean, square = len(rows) / min(self.count.item(), MEMORY), rows.mean(0), rows.square().mean(0)
        self.mean.lerp_((mean + mean[self._order] * mean.new_tensor(self._signs)) / 2, share)
        self.square.lerp_((square + square[self._order]) / 2, share)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows - self.mean) * self.scale


class Symmetric(torch.nn.Module):  # type: ignore[misc]
    """Layers with ReLUs between them. Each hidden layer's second half mirrors its first."""

    def __init__(self, inputs: Mirror, hidden: Sequence[int], outputs: Mirror, gain: float) -> None:
        super().__init__()
        halves = [(np.roll(np.arange(width), width // 2), np.ones(width)) for width in hidden]
        self._mirrors, self._gain = [inputs, *halves, outputs], gain
        widths = [len(order) for order, _ in self._mirrors]
        self.layers = torch.nn.ModuleList(torch.nn.Linear(a, b // 2) for a, b in pairwise(widths[:-1]))
        self.last = torch.nn.Linear(*widths[-2:])
        for layer in (*self.layers, self.last):
            torch.nn.init.orthogonal_(layer.weight, 0.01 if layer is self.last else 1.2)
            torch.nn.init.zeros_(layer.bias)

    def whole(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """Each layer's weights and biases, with both halves."""
        found = []
        for layer, (order, signs) in zip(self.layers, self._mirrors, strict=False):
            twin = layer.weight[:, order] * layer.weight.new_tensor(signs)
            found.append((torch.cat([layer.weight, twin]), layer.bias.repeat(2)))
        (before, _), (order, signs), weight, bias = *self._mirrors[-2:], self.last.weight, self.last.bias
        flips = weight.new_tensor(signs)
        weight, bias = weight + weight[order][:, before] * flips[:, None], bias + bias[order] * flips
        return [*found, (weight * self._gain, bias * self._gain)]

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """The hidden layers are as precise as `rows`. The last is in float32, which likelihoods need."""
        *hidden, last = self.whole()
        for weight, bias in hidden:
            rows = torch.nn.functional.linear(rows, weight.to(rows.dtype), bias.to(rows.dtype)).relu_()
        return torch.nn.functional.linear(rows.float(), *last)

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
MEMORY = 1e6  # rows over which the normaliser averages
CHUNK = 1024  # rows that stay in the processor's cache
ONES = 2.0  # the value that pads a row of inputs, in place of biases
ALIGNMENT = 32  # a padded row's width is a multiple of this


def padded(mirror: Mirror) -> Mirror:
    order, signs = mirror
    width = len(order) // ALIGNMENT * ALIGNMENT + ALIGNMENT
    return np.append(order, np.arange(len(order), width)), np.append(signs, np.ones(width - len(order)))


class Normaliser(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._order, self._signs, self._width = *mirror, len(padded(mirror)[0])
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

    def forward(self, rows: torch.Tensor, precision: torch.dtype) -> torch.Tensor:
        found, scale = rows.new_empty((len(rows), self._width), dtype=precision), self.scale
        found[:, len(scale) :], offset = ONES, -self.mean * scale
        for given, part in zip(rows.split(CHUNK), found.split(CHUNK), strict=True):
            part[:, : len(scale)] = torch.addcmul(offset, given, scale)
        return found


class Symmetric(torch.nn.Module):  # type: ignore[misc]
    """Layers with ReLUs between them. Each hidden layer's second half mirrors its first.

    It reads only the inputs that are `heeded`, and its outputs are multiplied by `gains`.
    """

    def __init__(
        self, inputs: Mirror, heeded: Floats, hidden: Sequence[int], outputs: Mirror, gains: Floats
    ) -> None:
        super().__init__()
        sizes = [(after // 2, before) for before, after in pairwise([len(heeded), *hidden])]
        self.layers = torch.nn.ParameterList(torch.nn.init.orthogonal_(torch.empty(s), 1.2) for s in sizes)
        self.last = torch.nn.Parameter(torch.nn.init.orthogonal_(torch.empty(len(gains), hidden[-1]), 0.01))
        constants = {"heeded": heeded, "gains": gains[:, None]}
        constants |= {"inward": _as_matrix(inputs), "outward": _as_matrix(outputs)}
        for name, values in constants.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32), persistent=False)

    def whole(self, precision: torch.dtype = torch.float32) -> list[torch.Tensor]:
        """Each layer's weights, with both halves."""
        first, *rest = self.layers
        first = (first * self.heeded).to(precision)
        found = [torch.cat([first, first @ self.inward.to(precision)])]
        found += [torch.cat([half, _swapped(half)]) for half in (each.to(precision) for each in rest)]
        return [*found, ((self.last + self.outward @ _swapped(self.last)) * self.gains).to(precision)]

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """It works as precisely as `rows` are given."""
        *hidden, last = self.whole(rows.dtype)
        found = []
        for part in [rows] if torch.is_grad_enabled() else rows.split(CHUNK):
            for weight in hidden:
                part = torch.nn.functional.linear(part, weight).relu_()
            found.append(torch.nn.functional.linear(part, last))
        return torch.cat(found).float()


def _swapped(weight: torch.Tensor) -> torch.Tensor:
    return weight.roll(weight.shape[1] // 2, 1)


def _as_matrix(mirror: Mirror) -> Floats:
    order, signs = mirror
    return np.asarray(np.eye(len(order))[order] * signs)

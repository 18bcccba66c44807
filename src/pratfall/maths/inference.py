"""Runs a network of dense layers, with ReLUs between them, on a few rows at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.lanes import LANES, aligned, greater, load, store

ROWS = 8  # that share each load of the weights, which would else be what takes the time


class Network(NamedTuple):
    widths: Ints
    values: Floats  # for each layer and each `LANES` of its outputs: their biases, then each input's weights


def network_of(weights: Sequence[Floats], biases: Sequence[Floats]) -> Network:
    blocks = []
    for weight, bias in zip(weights, biases, strict=True):
        layer = np.pad(np.vstack([bias, weight.T]), ((0, 0), (0, -len(bias) % LANES)))
        blocks.append(layer.reshape(len(layer), -1, LANES).swapaxes(0, 1).ravel())
    values = np.concatenate(blocks, out=aligned(sum(map(len, blocks)), np.dtype(np.float32)))
    return Network(np.array([weights[0].shape[1], *map(len, biases)], np.int64), values)


@allocating
def room_for(network: Network) -> Floats:
    return np.zeros((2, ROWS, network.widths.max() // LANES * LANES + LANES), np.float32)


@kernel
def infer(network: Network, room: Floats) -> int:
    """From the rows of `room[0]`. Each layer writes to the other half, and it returns which the last did."""
    at, layers = 0, len(network.widths) - 1
    for layer in range(layers):
        x, out, floor = room[layer % 2], room[1 - layer % 2], 0.0 if layer < layers - 1 else -np.inf
        for block in range((network.widths[layer + 1] + LANES - 1) // LANES):
            a = b = c = d = e = f = g = h = load(network.values, at)
            for k in range(network.widths[layer]):
                w = load(network.values, at + 1 + k)
                a, b, c, d = a + w * x[0, k], b + w * x[1, k], c + w * x[2, k], d + w * x[3, k]
                e, f, g, h = e + w * x[4, k], f + w * x[5, k], g + w * x[6, k], h + w * x[7, k]
            at, sums = at + 1 + network.widths[layer], (a, b, c, d, e, f, g, h)
            for row in range(ROWS):
                store(out[row], block, greater(sums[row], floor))
    return layers % 2


@allocating
def infer_all(network: Network, inputs: Floats, found: Floats) -> None:
    room = room_for(network)
    for first in range(0, len(inputs), ROWS):
        count = min(ROWS, len(inputs) - first)
        _copy(inputs[first:], room[0], count, network.widths[0])
        _copy(room[infer(network, room)], found[first:], count, network.widths[-1])


@kernel
def _copy(source: Floats, copy: Floats, rows: int, columns: int) -> None:
    for row in range(rows):
        for column in range(columns):
            copy[row, column] = source[row, column]

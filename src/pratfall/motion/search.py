"""The exact nearest frame to a query, found through two levels of boxes over k-d sorted blocks.

Blocks and boxes are stored feature by feature, so that the inner loops run in vector registers.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.records import Int32, Row, UInt32
from pratfall.motion.frames import FEATURE_COUNT

BLOCK_FRAMES = 64
FAN = 32  # blocks in a branch, and branches in a trunk, at most
FAR = 1e18  # the corner of an empty box: its square still fits a float32
LABEL_SHIFT = 8  # a kind is this many bits that a query can wish for, under the number of a label


class BlockRow(Row):
    features: Annotated[Floats, "f4", (FEATURE_COUNT, BLOCK_FRAMES)]
    frames: Annotated[Ints, "i4", BLOCK_FRAMES]


BLOCK = BlockRow.dtype


class BoxesRow(Row):
    low: Annotated[Floats, "f4", (FEATURE_COUNT, FAN)]
    high: Annotated[Floats, "f4", (FEATURE_COUNT, FAN)]
    first: Int32
    count: Int32
    kind: UInt32


BOXES = BoxesRow.dtype


class Index(NamedTuple):
    blocks: Records
    branches: Records  # each holds the boxes of up to FAN blocks, all of one kind
    trunks: Records  # each holds the boxes of up to FAN branches


def build_index(features: Floats, frames: Ints, kinds: Ints) -> Index:
    """Index the rows `frames` of `features`. A query can put a price on each frame's kind."""
    members: list[Ints] = []
    branches = []
    for kind in np.unique(kinds):
        for branch in _split(features, frames[kinds == kind], BLOCK_FRAMES * FAN):
            leaves = _split(features, branch, BLOCK_FRAMES)
            branches.append((len(members), len(leaves), kind))
            members += [np.resize(leaf, BLOCK_FRAMES) for leaf in leaves]
    return filled_index(features, np.array(members), branches)


def filled_index(features: Floats, members: Ints, branches: Sequence[Sequence[int]]) -> Index:
    """From the frames of each block, and each branch's first block, count of blocks and kind."""
    blocks = np.zeros(len(members), BLOCK)
    blocks["frames"] = members
    blocks["features"] = features[blocks["frames"]].swapaxes(1, 2)
    lows, highs = blocks["features"].min(2), blocks["features"].max(2)
    firsts = [first for first, _, _ in branches]
    trunks = [(first, min(FAN, len(branches) - first), 0) for first in range(0, len(branches), FAN)]
    outer = np.minimum.reduceat(lows, firsts), np.maximum.reduceat(highs, firsts)
    return Index(blocks, _boxes(branches, lows, highs), _boxes(trunks, *outer))


def _split(features: Floats, frames: Ints, most: int) -> list[Ints]:
    """Halves along the widest feature until each part has at most `most` frames. All but one are full."""
    if len(frames) <= most:
        return [frames]
    axis = features[frames[:: len(frames) // 512 + 1]].var(0).argmax()
    half = (len(frames) + most - 1) // most // 2 * most
    ordered = frames[np.argpartition(features[frames, axis], half)]
    return _split(features, ordered[:half], most) + _split(features, ordered[half:], most)


def _boxes(spans: Sequence[Sequence[int]], lows: Floats, highs: Floats) -> Records:
    nodes = np.zeros(len(spans), BOXES)
    nodes["low"] = nodes["high"] = FAR
    for node, (first, count, kind) in zip(nodes, spans, strict=True):
        node["first"], node["count"], node["kind"] = first, count, kind
        node["low"][:, :count], node["high"][:, :count] = lows[first:][:count].T, highs[first:][:count].T
    return nodes


@kernel
def price(kind: int, wishes: Floats, label_prices: Floats) -> float:
    """A positive wish is the cost of lacking that bit, and a negative one the cost of having it."""
    total = float(label_prices[kind >> LABEL_SHIFT])
    for bit in range(LABEL_SHIFT):
        total += max(-wishes[bit] if kind >> bit & 1 else wishes[bit], 0.0)
    return total


@allocating
def nearest(
    index: Index,
    query: Floats,
    wishes: Floats,
    label_prices: Floats,
    best_cost: float,
    barred: tuple[int, int],
) -> tuple[int, float]:
    """The frame with the least squared distance plus price, if that is under `best_cost`; otherwise -1.

    The frames in the range `barred` are passed over.
    """
    count, best = len(index.branches), -1
    outer, inner = np.empty(len(index.trunks) * FAN, np.float32), np.empty(FAN, np.float32)
    costs, prices = np.empty(BLOCK_FRAMES, np.float32), np.empty(count)
    for trunk in range(len(index.trunks)):
        _bound(index.trunks[trunk], query, outer[trunk * FAN :])
    for branch in range(count):
        same = branch > 0 and index.branches[branch].kind == index.branches[branch - 1].kind
        prices[branch] = (
            prices[branch - 1] if same else price(index.branches[branch].kind, wishes, label_prices)
        )
        outer[branch] += prices[branch]
    for _ in range(count):
        branch = _take_least(outer, count, best_cost)
        if branch < 0:
            break
        node = index.branches[branch]
        _bound(node, query, inner)
        for _ in range(node.count):
            leaf = _take_least(inner, node.count, best_cost - prices[branch])
            if leaf < 0:
                break
            block = index.blocks[node.first + leaf]
            _measure(block, query, costs)
            for lane in range(BLOCK_FRAMES):
                costs[lane] = np.inf if barred[0] <= block.frames[lane] < barred[1] else costs[lane]
            lane = _least(costs, BLOCK_FRAMES, best_cost - prices[branch])
            if lane >= 0:
                best, best_cost = block.frames[lane], costs[lane] + prices[branch]
    return best, best_cost


@kernel
def _bound(node: BoxesRow, query: Floats, out: Floats) -> None:
    for lane in range(FAN):
        total = np.float32(0)
        for feature in range(FEATURE_COUNT):
            value = query[feature]
            gap = max(max(node.low[feature, lane] - value, value - node.high[feature, lane]), np.float32(0))
            total += gap * gap
        out[lane] = total


@kernel
def _measure(block: BlockRow, query: Floats, out: Floats) -> None:
    for lane in range(BLOCK_FRAMES):
        total = np.float32(0)
        for feature in range(FEATURE_COUNT):
            gap = block.features[feature, lane] - query[feature]
            total += gap * gap
        out[lane] = total


@kernel
def _least(values: Floats, count: int, limit: float) -> int:
    found = -1
    for place in range(count):
        if values[place] < limit:
            found, limit = place, values[place]
    return found


@kernel
def _take_least(values: Floats, count: int, limit: float) -> int:
    found = _least(values, count, limit)
    if found >= 0:
        values[found] = np.inf
    return found

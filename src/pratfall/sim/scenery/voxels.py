"""A world of blocks that the host answers for. Only the chunks around the actors are asked about and kept."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from pratfall.errors import PratfallError, checked_integer
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.ragdoll import as_vector
from pratfall.model.scenery import Prop
from pratfall.sim.core.input_log import InputLog, logged
from pratfall.sim.core.scenery_handle import Scenery
from pratfall.sim.scenery.store import SceneryStore

CHUNK = 8  # blocks along a side
SIGHT = np.array([3.0, 2.5, 3.0])  # m from the hips along each axis, within which a walker may look at blocks
TOUCH = 1.3  # m from the hips, within which an actor may lie on blocks
POLL_TICKS = 6  # between polls of the blocks within TOUCH, at least
ASKED_A_TICK = 24  # blocks polled for each actor, at most, averaged over the ticks

Cell = tuple[int, int, int]


class Voxels(Scenery):
    """Scenery of blocks, made by `World.add_voxels`."""

    def __init__(
        self,
        store: SceneryStore,
        is_solid: Callable[[int, int, int], object],
        block: Prop,
        input_log: InputLog | None,
    ) -> None:
        """Every block is like `block`, whose `at` is the low corner of block (0, 0, 0)."""
        self._store, self._is_solid, self._block = store, is_solid, block
        self._size, self._at = block.size[0], np.array(block.at)
        self._chunks: dict[Cell, Bools] = {}
        self._spans: Ints = np.zeros((0, 2, 3), int)
        self._poll_in, self._input_log = 0, input_log

    @logged
    def changed(self, block: tuple[int, int, int] | None = None) -> None:
        """Ask again now about this block, or about all. Those that an actor may touch are also polled."""
        if self not in self._store.voxels:
            raise PratfallError("these voxels were removed, or their world is closed")
        if block is None:
            for cell in list(self._chunks):
                self._load(cell)
        elif not isinstance(block, tuple | list | np.ndarray) or len(block) != 3:
            raise PratfallError(f"a block is three whole numbers, not {block!r}")
        else:
            x, y, z = (checked_integer("a block's place", each, -(2**62)) for each in block)
            self._poll([(x, y, z)])

    def _follow(self, places: Floats, poll: bool) -> None:
        """`places` are the actors', in the world."""
        spans = self._blocks(places, SIGHT) // CHUNK
        if not np.array_equal(spans, self._spans):
            for cell in sorted(_cells(spans) - self._chunks.keys()):
                self._load(cell)
            for cell in sorted(self._chunks.keys() - _cells(spans + np.array([[-1], [1]]))):
                del self._chunks[cell]
                self._store.unload((self, cell))
            self._spans = spans
        self._poll_in -= poll
        if self._poll_in < 0:
            self._poll_in = max(POLL_TICKS, int((2 * TOUCH / self._size + 1) ** 3 / ASKED_A_TICK)) - 1
            self._poll(sorted(_cells(self._blocks(places, TOUCH))))

    def _blocks(self, places: Floats, reach: Floats | float) -> Ints:
        """(place, low and high, 3)."""
        return np.asarray((np.stack([places - reach, places + reach], 1) - self._at) // self._size, np.int64)

    def _poll(self, blocks: list[Cell]) -> None:
        stale = set()
        for x, y, z in blocks:
            known = self._chunks.get(cell := (x // CHUNK, y // CHUNK, z // CHUNK))
            if known is not None and known[x % CHUNK, y % CHUNK, z % CHUNK] != bool(self._is_solid(x, y, z)):
                stale.add(cell)
        for cell in sorted(stale):
            self._load(cell)

    def _load(self, cell: Cell) -> None:
        blocks = itertools.product(*(range(first * CHUNK, (first + 1) * CHUNK) for first in cell))
        solid = np.array([bool(self._is_solid(*block)) for block in blocks]).reshape(CHUNK, CHUNK, CHUNK)
        if cell in self._chunks and np.array_equal(solid, self._chunks[cell]):
            return
        self._chunks[cell], props = solid, []
        for low, size in merged_boxes(solid):
            at = self._at + (np.multiply(cell, CHUNK) + low + size * (0.5, 0, 0.5)) * self._size
            props.append(replace(self._block, at=as_vector(at), size=as_vector(size * self._size)))
        self._store.put((self, cell), props)


def _cells(spans: Ints) -> set[Cell]:
    ranges = {tuple(zip(low, high, strict=True)) for low, high in spans.tolist()}
    return {
        (x, y, z) for each in ranges for x, y, z in itertools.product(*(range(a, b + 1) for a, b in each))
    }


def merged_boxes(solid: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Each one's low corner and size. They grow upwards first, so that no top is buried under a box."""
    left = solid.copy()
    while left.any():
        low, size = np.array(np.unravel_index(left.argmax(), left.shape)), np.ones(3, int)
        for axis in (1, 2, 0):
            while low[axis] + size[axis] < left.shape[axis]:
                size[axis] += 1
                if not left[tuple(map(slice, low, low + size))].all():
                    size[axis] -= 1
                    break
        left[tuple(map(slice, low, low + size))] = False
        yield low, size

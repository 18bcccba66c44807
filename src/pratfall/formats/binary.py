"""Reads a binary file from front to back. No count is trusted beyond the bytes that are there."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Records


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.offset = data, 0
        self.part = "the header"  # for messages

    @property
    def left(self) -> int:
        return len(self.data) - self.offset

    def skip(self, size: int) -> int:
        """Returns where those bytes begin."""
        if not 0 <= size <= self.left:
            raise PratfallError(
                f"it is damaged or cut short in {self.part}: {size} bytes are wanted, of {self.left} left"
            )
        self.offset += size
        return self.offset - size

    def take(self, size: int) -> bytes:
        return self.data[self.skip(size) : self.offset]

    def values(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack_from("<" + layout, self.data, self.skip(struct.calcsize("<" + layout)))

    def value(self, code: str) -> Any:
        return self.values(code)[0]

    def count(self, part: str, least_size: int, code: str = "I") -> int:
        """Begins a table whose rows take at least this many bytes."""
        self.part = part
        count = int(self.value(code))
        self.offset = self.skip(count * least_size)
        return count

    def rows(self, kind: DTypeLike, count: int) -> Records:
        return np.frombuffer(self.data, kind, count, self.skip(count * np.dtype(kind).itemsize))

    def table(self, part: str, kind: DTypeLike, code: str = "I") -> Records:
        return self.rows(kind, self.count(part, np.dtype(kind).itemsize, code))

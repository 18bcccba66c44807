"""EXT_meshopt_compression, from the appendices of its specification."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.gltf.schema import Meshopt
from pratfall.maths.arrays import Ints

HEADERS = {"ATTRIBUTES": 0xA0, "TRIANGLES": 0xE1, "INDICES": 0xD1}
BEST_RATIO = 64  # bytes out for each in: a group of 16 takes two bits at least
GROUP = 16
# The deltas in each byte, when they take two bits and when they take four.
_SPREAD = [
    [bytes(byte >> shift & (1 << bits) - 1 for shift in range(8 - bits, -1, -bits)) for byte in range(256)]
    for bits in (2, 4)
]


def unpacked(data: bytes, how: Meshopt) -> bytes:
    strides = range(4, 257, 4) if how.mode == "ATTRIBUTES" else (2, 4)
    if data[:1] != bytes([HEADERS[how.mode]]) or how.byte_stride not in strides:
        raise PratfallError(f"it is not EXT_meshopt_compression data of the mode {how.mode}")
    try:
        if how.count * how.byte_stride > BEST_RATIO * len(data):
            raise IndexError
        if how.mode == "ATTRIBUTES":
            return _filtered(_attributes(data, how.count, how.byte_stride), how.filter)
        indices = _triangles(data, how.count // 3) if how.mode == "TRIANGLES" else _sequence(data, how.count)
        return np.array(indices, np.int64).astype(f"<u{how.byte_stride}").tobytes()
    except (IndexError, ValueError, StopIteration, OverflowError):
        raise PratfallError("its meshopt data is damaged") from None


def _attributes(data: bytes, count: int, stride: int) -> Ints:
    deltas, at, most = np.zeros((count, stride), np.uint8), 1, min(8192 // stride & ~15, 256)
    for first in range(0, count, most):
        size, block = min(count - first, most), bytearray()
        groups = -(-size // GROUP)
        for _ in range(stride):
            header, at = at, at - (-groups // 4)
            for group in range(groups):
                values, at = _group(data, at, data[header + group // 4] >> group % 4 * 2 & 3)
                block += values
        deltas[first : first + size] = np.frombuffer(block, np.uint8).reshape(stride, groups * GROUP).T[:size]
    steps = (deltas >> 1) ^ ((deltas & 1) * np.uint8(255))
    return np.asarray(steps.cumsum(axis=0, dtype=np.uint8) + np.frombuffer(data[-stride:], np.uint8))


def _group(data: bytes, at: int, mode: int) -> tuple[bytes, int]:
    if mode in (0, 3):
        return (data[at : at + GROUP], at + GROUP) if mode else (bytes(GROUP), at)
    small = b"".join(_SPREAD[mode - 1][byte] for byte in data[at : at + 4 * mode])
    # The largest small value stands for a whole byte, which comes after the group.
    *runs, last = small.split(bytes([4**mode - 1]))
    at += 4 * mode
    return b"".join(run + data[at + k : at + k + 1] for k, run in enumerate(runs)) + last, at + len(runs)


def _varint(stream: Iterator[int]) -> int:
    value = 0
    for shift in range(0, 35, 7):
        value |= ((byte := next(stream)) & 127) << shift
        if byte < 128:
            break
    return value


def _signed(value: int) -> int:
    return ~(value >> 1) if value & 1 else value >> 1


def _sequence(data: bytes, count: int) -> list[int]:
    stream, lasts, indices = iter(data[1:]), [0, 0], []
    for _ in range(count):
        value = _varint(stream)
        lasts[value & 1] += _signed(value >> 1)
        indices.append(lasts[value & 1])
    return indices


def _triangles(data: bytes, count: int) -> list[int]:
    stream, lookup, indices = iter(data[1 + count :]), data[-16:], list[int]()
    edges, vertices, fresh, last = deque[tuple[int, int]](maxlen=16), deque[int](maxlen=16), 0, 0

    def corner(code: int, recent: int, new: list[int]) -> int:
        nonlocal fresh, last
        if 0 < code < 15:
            return vertices[recent]
        fresh, last = (fresh + 1, last) if code == 0 else (fresh, last + _signed(_varint(stream)))
        new.append(last if code else fresh - 1)
        return new[-1]

    for position in range(count):
        (high, low), new = divmod(data[1 + position], 16), list[int]()
        if high < 15:
            a, b = edges[high]
            if low in (13, 14):
                new.append(c := (last := last + 2 * low - 27))
            else:
                c = corner(low, low, new)
        else:
            second, third = divmod(lookup[low] if low < 14 else next(stream), 16)
            fresh *= low < 14 or second + third > 0
            a, b, c = (corner(code, code - 1, new) for code in (15 * (low == 15), second, third))
            edges.appendleft((b, a))
        edges.extendleft([(c, b), (a, c)])
        vertices.extendleft(new)
        indices += a, b, c
    return indices


def _filtered(elements: Ints, kind: str) -> bytes:
    if kind == "NONE":
        return elements.tobytes()
    if kind == "EXPONENTIAL":
        words = elements.view("<i4")
        return bytes(np.ldexp((words << 8 >> 8).astype("<f4"), (words >> 24).clip(-100, 100)).data)
    stored = elements.view("i1" if elements.shape[1] == 4 else "<i2").reshape(len(elements), 4)
    values = stored.astype(float)
    if kind == "OCTAHEDRAL":
        flat = values[:, :2] / values[:, 2:3].clip(1)
        depth = 1 - np.abs(flat).sum(axis=1, keepdims=True)
        vectors = np.hstack([flat - np.copysign(depth.clip(max=0), flat), depth])
        values[:, :3] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * np.iinfo(stored.dtype).max
    else:
        three = (values[:, :3] / (stored[:, 3:] | 3) / np.sqrt(2)).clip(-1, 1)
        four = np.hstack([np.sqrt((1 - (three**2).sum(axis=1, keepdims=True)).clip(0)), three])
        np.put_along_axis(values, (stored[:, 3:] + np.arange(4)) % 4, four * np.iinfo(stored.dtype).max, 1)
    return bytes(np.rint(values).astype(stored.dtype).data)

"""Frames as 16-bit integers, arranged so that zlib packs them well.

Each field of floats is counted in steps of a power of two, so that every reader gets the same floats.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.motion.frames import FRAME

FIELDS = tuple(name for name in FRAME.names or () if FRAME[name].base.kind == "f")  # they come first
WIDTHS = [FRAME[name].itemsize // 4 for name in FIELDS]
FLOATS = sum(WIDTHS)
COLUMNS = FRAME.itemsize // 2 - FLOATS  # the words after the floats are kept as they are, in two halves each
FINEST = -14  # the least exponent of a step, as a power of 2
MOST = 2**15 - 1  # steps on either side of zero that a 16-bit integer holds
RUN = 1024  # frames that are arranged together, few enough to stay in the processor's cache
BIAS = 128  # keeps the high byte of a small negative number at zero


def exponents_of(frames: Records) -> tuple[int, ...]:
    """Of each field's step. Rounding the frames does not change them."""
    return tuple(max(math.frexp(np.abs(frames[name]).max() or 1)[1] - 15, FINEST) for name in FIELDS)


def round_frames(frames: Records) -> None:
    """To the numbers that a file can hold."""
    steps = _steps(exponents_of(frames))
    for start in range(0, len(frames), RUN):
        floats = _floats(frames[start : start + RUN])
        floats[:] = _counted(floats, steps) * steps


def encode_frames(frames: Records, exponents: Sequence[int]) -> Iterator[bytes]:
    """Run by run, the second differences of each column: all their low bytes, then all their high bytes."""
    steps = _steps(exponents)
    for start in range(0, len(frames), RUN):
        run = frames[start : start + RUN]
        table = np.concatenate([_counted(_floats(run), steps), _halves(run)], 1)
        changes = np.diff(np.pad(table, ((2, 0), (0, 0))), 2, axis=0) + np.int16(BIAS)
        yield changes.view(np.uint8).reshape(len(run), COLUMNS, 2).T.tobytes()


def decode_frames(data: Records, exponents: Sequence[int]) -> Records:
    """`data` is bytes, two for each column of each frame."""
    frames, steps = np.empty(len(data) // (2 * COLUMNS), FRAME), _steps(exponents)
    for start in range(0, len(frames), RUN):
        run = frames[start : start + RUN]
        low, high = data[2 * COLUMNS * start :][: 2 * COLUMNS * len(run)].reshape(2, COLUMNS, -1)
        changes = (high.astype(np.int16) << 8 | low) - np.int16(BIAS)
        table = changes.cumsum(1, np.int16).cumsum(1, np.int16).T.copy()
        _floats(run)[:], _halves(run)[:] = table[:, :FLOATS] * steps, table[:, FLOATS:]
    return frames


def _steps(exponents: Sequence[int]) -> Floats:
    return np.repeat(np.ldexp(1.0, exponents), WIDTHS).astype(np.float32)


def _counted(floats: Floats, steps: Floats) -> Records:
    return np.asarray(np.rint(floats / steps).clip(-MOST, MOST), np.int16)


def _floats(frames: Records) -> Floats:
    return frames.view(np.float32).reshape(len(frames), -1)[:, :FLOATS]


def _halves(frames: Records) -> Records:
    return frames.view(np.int16).reshape(len(frames), -1)[:, 2 * FLOATS :]

"""A snapshot's bytes. docs/networking.md has the layout."""

import math
import struct
import zlib
from typing import NamedTuple

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Ints, Records
from pratfall.model.ragdoll import Vector

MAGIC = b"PFSN"
VERSION = 1
QUANTISED, DELTA = 1, 2  # bits of the header's flags
HEADER = struct.Struct("<4sHHIdd3d4I")
FIRST_PROP_ID = 2**30  # loose props are the rows of the last table from this id on
MOST_BYTES = 2**27  # unpacked
EFFORT = 1  # of zlib's 9; more takes several times as long to save a tenth

_TRANSFORM = "transform", "<f4", 7
ACTOR = np.dtype(
    [*((name, "<i4") for name in ("id", "tier", "state", "bones", "weights")), _TRANSFORM, ("loop", "<f4", 3)]
)
BONE = np.dtype([("bone", "<i4"), _TRANSFORM])
WEIGHT = np.dtype([("weight", "<f4")])
VEHICLE = np.dtype([("id", "<i4"), _TRANSFORM])
KINDS = ACTOR, BONE, WEIGHT, VEHICLE

# For each table's last columns, which are floats: the quantised steps in 1.
_PLACED = (1024,) * 3 + (2048,) * 4
_STEPS = (*_PLACED, 256, 1024, 1024), (8192,) * 3 + (2048,) * 4, (255,), (1024,) * 3 + (32768,) * 4
_OWNED = {1: 3, 2: 4}  # the column of an actor that counts its rows in each of those tables


class Tables(NamedTuple):
    actors: Records
    bones: Records  # each actor's in turn
    weights: Records  # likewise
    vehicles: Records  # and then the loose props


class Codes(NamedTuple):
    time: float
    anchor: Vector
    quantised: bool
    tables: list[Ints]  # (row, column) int32: a float is its bits, or its count of steps

    @property
    def checksum(self) -> int:
        return zlib.crc32(b"".join(table.astype("<i4").tobytes() for table in self.tables))


class Header(NamedTuple):
    quantised: bool
    is_delta: bool
    base_checksum: int
    base_time: float
    time: float
    anchor: Vector
    rows: list[int]


def coded(time: float, anchor: Vector, tables: Tables, quantised: bool) -> Codes:
    columns = []
    for table, steps in zip(tables, _STEPS, strict=True):
        words = table.copy()
        if quantised and "transform" in (words.dtype.names or ()):
            words["transform"][words["transform"][:, 6] < 0, 3:] *= -1
        words = words.view("<i4").reshape(len(table), table.itemsize // 4)
        if quantised:
            floats = words[:, -len(steps) :]
            floats[:] = np.rint(floats.view("<f4") * np.array(steps, float)).clip(-(2**31), 2**31 - 1)
        columns.append(words)
    return Codes(time, anchor, quantised, columns)


def restored(codes: Codes) -> Tables:
    tables = []
    for words, steps, kind in zip(map(np.array, codes.tables), _STEPS, KINDS, strict=True):
        floats = words[:, -len(steps) :]
        if codes.quantised:
            floats.view("<f4")[:] = floats / steps
        if not (np.abs(floats.view("<f4")) < 1e12).all():
            raise PratfallError("not a snapshot: it has a number that is not finite")
        tables.append(table := np.ascontiguousarray(words).view(kind)[:, 0])
        if kind != WEIGHT:
            turns = table["transform"][:, 3:]
            if (np.abs(np.linalg.norm(turns, axis=1) - 1) > 0.01).any():
                raise PratfallError("not a snapshot: it has a rotation that is no unit quaternion")
            turns[:] = quaternions.normalised(turns) if codes.quantised else turns
    return Tables(*tables)


def packed(codes: Codes, base: Codes | None) -> bytes:
    tables = [table.copy() for table in codes.tables]
    for index, table in enumerate(tables):
        if base:
            table -= _expected(index, codes.tables, base.tables)
        if index not in _OWNED:
            table[:, 0] = np.diff(codes.tables[index][:, 0], prepend=0)
    words = np.concatenate([table.T.ravel() for table in tables])
    zigzag = (words << 1 ^ words >> 31).astype("<i4")
    flags, since = (
        QUANTISED * codes.quantised | DELTA * bool(base),
        (base.checksum, base.time) if base else (0, 0),
    )
    header = HEADER.pack(MAGIC, VERSION, flags, *since, codes.time, *codes.anchor, *map(len, tables))
    data = header + zlib.compress(zigzag.view("u1").reshape(-1, 4).T.tobytes(), EFFORT, -15)
    return data + struct.pack("<I", zlib.crc32(data))


def header_of(data: bytes) -> Header:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise PratfallError(f"a snapshot is read from bytes, not from {type(data).__name__}")
    if len(data) < HEADER.size + 4 or data[:4] != MAGIC:
        raise PratfallError("not a snapshot: it does not start as one does")
    _, version, flags, checksum, base_time, time, x, y, z, *rows = HEADER.unpack_from(data)
    if version != VERSION:
        raise PratfallError(f"the snapshot is version {version}, and this release reads {VERSION}")
    if zlib.crc32(data[:-4]) != int.from_bytes(data[-4:], "little"):
        raise PratfallError("the snapshot is damaged or cut short")
    if flags > QUANTISED | DELTA or not math.hypot(base_time, time, x, y, z) < 1e15:
        raise PratfallError("not a snapshot: its header is out of range")
    return Header(bool(flags & QUANTISED), bool(flags & DELTA), checksum, base_time, time, (x, y, z), rows)


def unpacked(data: bytes, base: Codes | None) -> Codes:
    header = header_of(data)
    if header.is_delta and (base is None or base.checksum != header.base_checksum):
        form = "quantised" if header.quantised else "exact"
        raise PratfallError(
            f"this is a delta, and its base must be the {form} snapshot of {header.base_time:g} s"
        )
    sizes = [rows * kind.itemsize // 4 for rows, kind in zip(header.rows, KINDS, strict=True)]
    words = np.split(_inflated(data[HEADER.size : -4], sum(sizes)), np.cumsum(sizes)[:-1])
    tables = [each.reshape(kind.itemsize // 4, -1).T.copy() for each, kind in zip(words, KINDS, strict=True)]
    for index, table in enumerate(tables):
        if index in _OWNED:
            counts = tables[0][:, _OWNED[index]]
            if counts.sum() != len(table) or (counts < 0).any():
                raise PratfallError("not a snapshot: its actors' counts do not add up")
        else:
            if (table[:, 0] <= 0).any() or table[:, 0].sum() >= 2**31:
                raise PratfallError("not a snapshot: its ids do not rise")
            table[:, 0] = table[:, 0].cumsum()
        if base:
            table += _expected(index, tables, base.tables)
    return Codes(header.time, header.anchor, header.quantised, tables)


def same_ids(ids: Ints, others: Ints) -> tuple[Ints, Ints]:
    """The rows of each that have an id in common."""
    _, own, theirs = np.intersect1d(ids, others, assume_unique=True, return_indices=True)
    return own, theirs


def same_rows(pairs: tuple[Ints, Ints], counts: Ints, other_counts: Ints) -> tuple[Ints, Ints]:
    """In a table that they own: the rows of those pairs of actors who have equally many."""
    own, theirs = (each[counts[pairs[0]] == other_counts[pairs[1]]] for each in pairs)
    sizes = counts[own]
    within = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    return (
        np.repeat((counts.cumsum() - counts)[own], sizes) + within,
        np.repeat((other_counts.cumsum() - other_counts)[theirs], sizes) + within,
    )


def _expected(index: int, tables: list[Ints], base: list[Ints]) -> Ints:
    """The base's rows in the places of their matches, without their ids. The rest is zero."""
    expected, keyed = np.zeros_like(tables[index]), 0 if index in _OWNED else index
    own, theirs = same_ids(tables[keyed][:, 0], base[keyed][:, 0])
    if index in _OWNED:
        own, theirs = same_rows((own, theirs), tables[0][:, _OWNED[index]], base[0][:, _OWNED[index]])
    expected[own] = base[index][theirs]
    expected[:, 0] *= index in _OWNED
    return expected


def _inflated(data: bytes, count: int) -> Ints:
    if 4 * count > MOST_BYTES:
        raise PratfallError(f"the snapshot unpacks to more than {MOST_BYTES:,} bytes")
    try:
        planes = zlib.decompressobj(-15).decompress(data, 4 * count + 1)
    except zlib.error as error:
        raise PratfallError(f"not a snapshot: {error}") from None
    if len(planes) != 4 * count:
        raise PratfallError("not a snapshot: its tables are not as long as its header says")
    zigzag = np.frombuffer(planes, "u1").reshape(4, -1).T.copy().view("<u4")[:, 0]
    return np.asarray((zigzag >> 1).astype("<i4") ^ -(zigzag & 1).astype("<i4"))

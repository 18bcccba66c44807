"""A motion database as one file: a signature, a JSON header, then a zlib stream of its arrays."""

import struct
import zlib
from itertools import accumulate, chain
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Records
from pratfall.motion.compression import COLUMNS, FIELDS, FINEST, decode_frames, encode_frames, exponents_of
from pratfall.motion.database import ClipEntry, Database, Motions, label_prices
from pratfall.motion.frames import FEATURE_COUNT, FRAME
from pratfall.motion.search import BLOCK, BLOCK_FRAMES, BOXES, FAN, LABEL_SHIFT, Index, filled_index
from pratfall.storage import PathLike, note_input, replacing

SIGNATURE = b"PRATMODB"
VERSION = 2
ALIGNMENT = 64  # bytes: in a version 1 file, each array starts at a multiple of this
PREFIX = struct.Struct("<8sII")  # signature, version, length of the header
LARGEST = 1e6
LAYOUTS = (FRAME, np.dtype("f4"), BLOCK, BOXES, BOXES)
PACKED_ROWS = (2 * COLUMNS, 4, 4 * BLOCK_FRAMES, 12)  # bytes of a frame, a scale, a block and a branch
MOST_GROWTH = 200  # bytes in memory for each in the file; real motion needs under 20
Count = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]


class Header(msgspec.Struct):
    clips: tuple[ClipEntry, ...]
    rest_frame: Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
    counts: tuple[Count, Count, Count, Count, Count]  # rows in each array
    checksum: int  # CRC-32 of the arrays as they are stored
    exponents: tuple[Annotated[int, msgspec.Meta(ge=FINEST, le=100)], ...] = ()  # of each field's step


def save_database(database: Database, path: PathLike) -> None:
    frames, scales, (blocks, branches, trunks), rest_frame, _ = database.motions
    exponents, packer = exponents_of(frames), zlib.compressobj()
    spans = np.column_stack([branches[name] for name in ("first", "count", "kind")]).astype(np.int32)
    parts = chain(encode_frames(frames, exponents), (a.tobytes() for a in (scales, blocks["frames"], spans)))
    packed = b"".join(map(packer.compress, parts)) + packer.flush()
    counts = len(frames), len(scales), len(blocks), len(branches), len(trunks)
    header = msgspec.json.encode(Header(database.clips, rest_frame, counts, zlib.crc32(packed), exponents))
    with replacing(path) as scratch:
        scratch.write_bytes(PREFIX.pack(SIGNATURE, VERSION, len(header)) + header + packed)


def is_database(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(SIGNATURE)) == SIGNATURE
    except OSError:
        return False


def open_database(path: PathLike) -> Database:
    note_input(Path(path))
    try:
        with Path(path).open("rb") as file:
            prefix = file.read(PREFIX.size)
            if len(prefix) < PREFIX.size or not prefix.startswith(SIGNATURE):
                raise PratfallError(f"{path}: not a Pratfall motion database")
            data = np.fromfile(file, np.uint8)
    except (OSError, ValueError) as error:
        raise PratfallError(f"{path}: cannot read: {getattr(error, 'strerror', None) or error}") from error
    _, version, length = PREFIX.unpack(prefix)
    if not 1 <= version <= VERSION:
        raise PratfallError(
            f"{path}: a version {version} motion database; this release reads up to {VERSION}"
        )
    try:
        header = msgspec.json.decode(data[:length].tobytes(), type=Header)
        arrays = _plain(data, length, header) if version == 1 else _unpacked(data[length:], header)
        return _checked(arrays, header)
    except (msgspec.DecodeError, ValueError, zlib.error) as error:
        raise PratfallError(f"{path}: the motion database is damaged: {error}") from error


def _plain(data: Records, end: int, header: Header) -> list[Records]:
    """Version 1 holds the arrays as they are in memory, each aligned in the file."""
    arrays = []
    for layout, count in zip(LAYOUTS, header.counts, strict=True):
        start = end + -(PREFIX.size + end) % ALIGNMENT
        end = start + count * layout.itemsize
        if end > len(data):
            raise ValueError("it is cut short")
        arrays.append(data[start:end].view(layout))
    if _checksum(arrays) != header.checksum:
        raise ValueError("its checksum is wrong")
    return arrays


def _unpacked(packed: Records, header: Header) -> list[Records]:
    needed = sum(count * layout.itemsize for layout, count in zip(LAYOUTS, header.counts, strict=True))
    if _checksum([packed]) != header.checksum:
        raise ValueError("it is cut short, or its checksum is wrong")
    if needed > 2**27 + MOST_GROWTH * len(packed) or len(header.exponents) != len(FIELDS):
        raise ValueError("its header does not fit its content")
    ends = list(accumulate(count * size for count, size in zip(header.counts, PACKED_ROWS, strict=False)))
    data = np.frombuffer(zlib.decompressobj().decompress(packed.data, ends[-1] + 1), np.uint8)
    if len(data) != ends[-1]:
        raise ValueError("its header does not fit its content")
    table, scales, blocks, branches = np.split(data, ends[:-1])
    frames = decode_frames(table, header.exponents)
    members, spans = blocks.view(np.int32).reshape(-1, BLOCK_FRAMES), branches.view(np.int32).reshape(-1, 3)
    firsts, counts = spans[:, 0], spans[:, 1].astype(np.int64)
    if not (
        min(members.min(), spans.min(), counts.min() - 1) >= 0
        and members.max() < len(frames)
        and counts.max() <= FAN
        and np.array_equal(np.append(firsts, len(members)), np.append(0, counts.cumsum()))
    ):
        raise ValueError("it refers to frames that it does not hold")
    index = filled_index(np.ascontiguousarray(frames["features"]), members, spans.tolist())
    return [frames, scales.view(np.float32).copy(), *index]


def _checked(arrays: list[Records], header: Header) -> Database:
    prices = label_prices(header.clips, {})[None]
    motions = Motions(arrays[0], arrays[1], Index(*arrays[2:]), header.rest_frame, prices)
    if not (_in_range(motions) and _tiles(header.clips, motions.frames)):
        raise ValueError("it refers to frames that it does not hold")
    if not _sensible(motions):
        raise ValueError("it holds a number that is absurd, or a rotation that is no unit quaternion")
    return Database(motions, header.clips)


def _checksum(arrays: list[Records]) -> int:
    checksum = 0
    for array in arrays:
        checksum = zlib.crc32(array.view(np.uint8).data, checksum)
    return checksum


def _tiles(clips: tuple[ClipEntry, ...], frames: Records) -> bool:
    """Whether the clips are the frames' own runs, in order."""
    ends = (np.flatnonzero(frames["remaining"] == 0) + 1).tolist()
    spans = [(clip.first, clip.first + clip.count) for clip in clips if clip.count > 2]
    return spans == list(zip([0, *ends], ends, strict=False))


def _sensible(motions: Motions) -> bool:
    """A checksum does not vouch for what another program wrote."""
    frames, turns = motions.frames, motions.frames["rotations"]
    numbers = [frames[name] for name in FIELDS] + [motions.scales]
    if not (motions.scales > 1 / LARGEST).all():  # features are divided by them
        return False
    return all(each.min() > -LARGEST and each.max() < LARGEST for each in numbers) and bool(
        (np.abs(np.einsum("fbi,fbi->fb", turns, turns) - 1) < 0.01).all()
    )


def _in_range(motions: Motions) -> bool:
    """Kernels do not check their indices."""
    remaining, (blocks, branches, trunks) = motions.frames["remaining"].astype(int), motions.lookup
    playable = np.append(remaining > 0, False)
    starts = np.append(blocks["frames"], motions.rest_frame)
    firsts, counts = branches["first"].astype(int), branches["count"]
    return bool(
        len(motions.scales) == FEATURE_COUNT
        and (remaining[1:] == remaining[:-1] - 1)[playable[:-2]].all()
        and remaining[-1] == remaining.min() == 0
        and playable[np.where(starts < 0, -1, np.minimum(starts, len(remaining)))].all()
        and ((firsts >= 0) & (counts <= FAN) & (firsts + counts <= len(blocks))).all()
        and max(motions.frames["tags"].max(), branches["kind"].max()) >> LABEL_SHIFT < motions.prices.shape[1]
        and len(trunks) * FAN >= len(branches)
    )

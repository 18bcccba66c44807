"""A motion database as one memory-mapped file: a signature, a JSON header, then aligned arrays."""

import struct
import zlib
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Records
from pratfall.motion.database import ClipEntry, Database, Motions, label_prices
from pratfall.motion.frames import FEATURE_COUNT, FRAME
from pratfall.motion.search import BLOCK, BOXES, FAN, LABEL_SHIFT, Index
from pratfall.storage import PathLike, note_input, replacing

SIGNATURE, VERSION, ALIGNMENT = b"PRATMODB", 1, 64
PREFIX = struct.Struct("<8sII")  # signature, version, length of the header
LARGEST = 1e6
LAYOUTS = (FRAME, np.dtype("f4"), BLOCK, BOXES, BOXES)


class Header(msgspec.Struct):
    clips: tuple[ClipEntry, ...]
    rest_frame: Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
    counts: tuple[int, int, int, int, int]  # rows in each array
    checksum: int  # CRC-32 of the arrays


def save_database(database: Database, path: PathLike) -> None:
    motions = database.motions
    frames, scales, blocks, branches, trunks = arrays = (motions.frames, motions.scales, *motions.lookup)
    counts = len(frames), len(scales), len(blocks), len(branches), len(trunks)
    header = msgspec.json.encode(Header(database.clips, motions.rest_frame, counts, _checksum(list(arrays))))
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(PREFIX.pack(SIGNATURE, VERSION, len(header)) + header)
        for array in arrays:
            file.write(bytes(-file.tell() % ALIGNMENT))
            file.write(array.view(np.uint8).data)


def is_database(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(SIGNATURE)) == SIGNATURE
    except OSError:
        return False


def open_database(path: PathLike) -> Database:
    note_input(Path(path))
    try:
        # Copy on write, so that kernels see the same array type as for a database built in memory.
        data = np.asarray(np.memmap(Path(path), np.uint8, "c"))
    except (OSError, ValueError) as error:
        raise PratfallError(f"{path}: cannot read: {getattr(error, 'strerror', None) or error}") from error
    if len(data) < PREFIX.size or data[:8].tobytes() != SIGNATURE:
        raise PratfallError(f"{path}: not a Pratfall motion database")
    _, version, length = PREFIX.unpack_from(data.data)
    if version != VERSION:
        raise PratfallError(
            f"{path}: a version {version} motion database; this release reads version {VERSION}"
        )
    try:
        return _parsed(data, length)
    except (msgspec.DecodeError, ValueError) as error:
        raise PratfallError(f"{path}: the motion database is damaged: {error}") from error


def _parsed(data: Records, length: int) -> Database:
    end, arrays = PREFIX.size + length, []
    header = msgspec.json.decode(data[PREFIX.size : end].tobytes(), type=Header)
    for layout, count in zip(LAYOUTS, header.counts, strict=True):
        start = end + -end % ALIGNMENT
        end = start + count * layout.itemsize
        if count < 1 or end > len(data):
            raise ValueError("it is cut short")
        arrays.append(data[start:end].view(layout))
    if _checksum(arrays) != header.checksum:
        raise ValueError("its checksum is wrong")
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
    numbers = [frames[name] for name in FRAME.names or () if FRAME[name].base.kind == "f"] + [motions.scales]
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

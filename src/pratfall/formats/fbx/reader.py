"""An FBX file as the GLB that holds the same scene."""

import codecs
import os
import re
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from pratfall.errors import PratfallError
from pratfall.formats.fbx.draft import REFUSED, Draft
from pratfall.formats.fbx.materials import Materials
from pratfall.formats.folders import Folder
from pratfall.storage import most_unpacked

# What the translator may use.
FREE_BYTES = 2**29  # of memory, for any file
BYTES_PER_BYTE = 200  # of memory, for each byte of the file
MOST_BYTES = 2**33  # of memory, however large the file
FREE_SECONDS = 10.0  # of processor time, so that a busy machine changes nothing
SECONDS_PER_BYTE = 5e-6  # of processor time, for each byte of the file
WATCHED_EVERY = 0.02  # s
_BINARY = b"Kaydara FBX Binary"
_WIDTHS = {b"b": 1, b"c": 1, b"i": 4, b"f": 4, b"l": 8, b"d": 8}  # bytes, by the type of an array
_TEXT = re.compile(rb"^; FBX \d|^[ \t]*FBXHeaderExtension[ \t]*:", re.MULTILINE)


def is_fbx(data: bytes) -> bool:
    start = data[:4096].removeprefix(codecs.BOM_UTF8)
    return start.startswith(_BINARY) or (b"\0" not in start[:64] and bool(_TEXT.search(start)))


def translated_fbx(data: bytes, folder: Folder) -> Draft:
    """With its materials and textures in it."""
    if data.startswith(_BINARY):
        if _array_bytes(data) > (most := most_unpacked(len(data))):
            raise PratfallError(f"it unpacks to more than {most >> 20} MiB")
    elif not _ends_whole(data):
        raise PratfallError("it is an FBX file that is cut short")
    draft = Draft.from_bytes(_run_translator(data.removeprefix(codecs.BOM_UTF8)))
    materials = Materials(draft, folder)
    for surface in draft.surfaces:
        draft.add("materials", materials.definition(surface))
    return draft


def _array_bytes(data: bytes) -> int:
    """What a binary file says that its arrays hold. Its records follow each other, whatever their nesting."""
    record = struct.Struct("<3QB" if int.from_bytes(data[23:27], "little") >= 7500 else "<3IB")
    at, total = 27, 0
    while at + record.size <= len(data):
        end, count, length, name_length = record.unpack_from(data, at)
        if end > len(data):  # the footer, or damage
            break
        at += record.size + name_length
        if count and (width := _WIDTHS.get(data[at : at + 1])):
            total += width * int.from_bytes(data[at + 1 : at + 5], "little")
        at += length
    return total


def _ends_whole(text: bytes) -> bool:
    """ufbx takes the end of a text file as closing whatever is open, and so would lose the rest unnoticed."""
    lines = (line.strip(b" \t\0\x1a") for line in reversed(text[-(2**16) :].splitlines()))
    return next((line for line in lines if line and not line.startswith(b";")), b"").endswith(b"}")


def _run_translator(data: bytes) -> bytes:
    """ufbx's binding can crash and takes no limit on memory, so it is never imported into this process."""
    if not Path(sys.executable or "").name.lower().startswith("python"):
        raise PratfallError(f"reading FBX starts another Python, but sys.executable is {sys.executable!r}")
    environment = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    with TemporaryFile() as given, TemporaryFile() as made, TemporaryFile() as errors:
        given.write(data)
        given.seek(0)
        with psutil.Popen(
            [sys.executable, "-P", "-m", "pratfall.formats.fbx.translator"],
            stdin=given,
            stdout=made,
            stderr=errors,
            env=os.environ | environment,
        ) as worker:
            try:
                status = _watched(worker, len(data))
            finally:
                for each in _family(worker):
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
        made.seek(0)
        errors.seek(0)
        answer, last_words = made.read(), errors.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
    if status == REFUSED:
        raise PratfallError(answer.decode("utf-8", "replace"))
    if status != 0:
        raise PratfallError(f"the FBX reader stopped on it, with status {status}. {last_words:.200}".strip())
    return answer


def _watched(worker: psutil.Popen, size: int) -> int:
    """Waits for its exit status."""
    most_bytes = min(FREE_BYTES + BYTES_PER_BYTE * size, MOST_BYTES)
    most_seconds = FREE_SECONDS + SECONDS_PER_BYTE * size
    while (status := worker.poll()) is None:
        with suppress(psutil.Error):
            family = _family(worker)
            if sum(each.memory_info().rss for each in family) > most_bytes:
                raise PratfallError(
                    f"it takes over {most_bytes >> 20:,} MiB to read, far more than its size needs"
                )
            if sum(sum(each.cpu_times()[:2]) for each in family) > most_seconds:
                raise PratfallError(
                    f"it takes over {most_seconds:.0f} s to read, far more than its size needs"
                )
        time.sleep(WATCHED_EVERY)
    return int(status)


def _family(worker: psutil.Popen) -> list[psutil.Process]:
    """On Windows, a virtual environment's Python only starts the real one."""
    with suppress(psutil.NoSuchProcess):
        return [*(worker.children() if psutil.WINDOWS else ()), worker]
    return []

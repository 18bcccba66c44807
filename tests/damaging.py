"""Damages a file at random. It goes inside containers and mends checksums, to reach the parser behind."""

import copy
import gzip
import io
import json
import re
import struct
import tomllib
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import tomlkit

from pratfall.formats import snapshot
from pratfall.formats.gltf import container
from pratfall.motion import database_file

NUMBERS = [
    0,
    -1,
    1,
    2,
    3,
    7,
    255,
    65536,
    10**7,
    2**31 - 1,
    2**32,
    2**63,
    10**30,
    0.5,
    -1e-9,
    1e-30,
    1e8,
    1e38,
    1e300,
]
WORDS = [
    "",
    " ",
    "..",
    "../../outside",
    "/",
    "a\0b",
    "名前",
    "x" * 5000,
    "hips",
    "{0}%s\\",
    "\n",
    "file:///x",
]
OTHERS = [
    True,
    None,
    [],
    {},
    [[]],
    [0],
    [0, 0, 0],
    [0, 0, 0, 0],
    {"a": 1},
    [None],
    float("nan"),
    float("inf"),
]
WORDS_OF_BYTES = [struct.pack("<i", each) for each in (0, -1, 1, 2, 1000, 10**6, 2**31 - 1, -(2**31))]
WORDS_OF_BYTES += [
    struct.pack("<f", float(each)) for each in ("nan", "inf", "3e38", "-1e12", "1e6", "1e-40", "-1")
]
WORDS_OF_BYTES += [b"\xff\x7f", b"\xff\xff", b"\1\0", b"\0", b"\xff", b"\4"]


def damaged(name, data, random):
    """`random` is a `random.Random`."""
    if random.random() < 0.85:
        with suppress(TypeError, ValueError):  # such as a null in TOML
            return _within(name, data, random)
    return _bytes(data, random)


def _within(name, data, random):
    if data.startswith(b"glTF"):
        text, binary = (bytes(each or b"") for each in container.unpack(data))
        if random.random() < 0.2:
            return container.pack(text, _bytes(binary, random, cutting=False))
        return container.pack(_json(text, random), binary)
    if data.startswith(b"PK"):
        return _zip(data, random)
    if data.startswith(b"\x1f\x8b"):
        return damaged(name, gzip.decompress(data), random)
    if data.startswith(snapshot.MAGIC):
        head, tables = data[: snapshot.HEADER.size], zlib.decompress(data[snapshot.HEADER.size : -4], -15)
        head, tables = (
            _bytes(each, random, False) if random.random() < 0.5 else each for each in (head, tables)
        )
        return (whole := head + zlib.compress(tables, 1, -15)) + struct.pack("<I", zlib.crc32(whole))
    if data.startswith(database_file.SIGNATURE):
        return _database(data, random)
    if name.endswith(".safetensors"):
        end = 8 + int.from_bytes(data[:8], "little")
        header = json.loads(data[8:end])
        if random.random() < 0.5:
            header["__metadata__"]["pratfall"] = _json(header["__metadata__"]["pratfall"], random).decode()
        else:
            header = _changed(header, random)
        return struct.pack("<Q", len(text := json.dumps(header).encode())) + text + data[end:]
    if random.random() < 0.8 and name.endswith(".toml"):
        return tomlkit.dumps(_changed(tomllib.loads(data.decode()), random)).encode()
    if random.random() < 0.8 and data.startswith(b"{"):
        return _json(data, random)
    return (
        _bytes(data, random)
        if b"\0" in data or name.endswith(".look")
        else _text(data.decode(), random).encode()
    )


def _zip(data, random):
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(file := io.BytesIO(), "w") as made:
        chosen = random.choice(given.namelist())
        for name in given.namelist():
            if name != chosen:
                made.writestr(name, given.read(name))
            elif random.random() < 0.9:
                made.writestr(name, damaged(name, given.read(name), random))
            else:
                made.writestr(random.choice(WORDS[1:]) + Path(name).suffix, given.read(name))
    return file.getvalue()


def _database(data, random):
    signature, version, length = database_file.PREFIX.unpack_from(data)
    header, arrays, end = json.loads(data[16 : 16 + length]), [], 16 + length
    if version > 1:
        content, in_header = zlib.decompress(data[end:]), random.random() < 0.4
        packed = zlib.compress(content if in_header else _bytes(content, random, cutting=False))
        header["checksum"] = zlib.crc32(packed)
        text = json.dumps(_changed(header, random) if in_header else header).encode()
        return database_file.PREFIX.pack(signature, version, len(text)) + text + packed
    for layout, count in zip(database_file.LAYOUTS, header["counts"], strict=True):
        end = (start := end + -end % database_file.ALIGNMENT) + count * layout.itemsize
        arrays.append(data[start:end])
    if (chosen := random.randrange(-3, len(arrays))) >= 0:
        arrays[chosen] = _bytes(arrays[chosen], random, cutting=False)
    header["checksum"] = zlib.crc32(b"".join(arrays))
    text = json.dumps(header if chosen >= 0 else _changed(header, random)).encode()
    whole = database_file.PREFIX.pack(signature, version, len(text)) + text
    for array in arrays:
        whole += bytes(-len(whole) % database_file.ALIGNMENT) + array
    return whole


def _bytes(data, random, cutting=True):
    if not data or (cutting and random.random() < 0.15):
        return data[: random.randrange(len(data) + 1)]
    changed = bytearray(data)
    for _ in range(random.choice([1, 1, 1, 2, 8])):
        word = random.choice(WORDS_OF_BYTES) if random.random() < 0.8 else random.randbytes(1)
        at = int(len(data) * random.random() ** random.choice([1, 1, 3]))
        at -= at % 4 * (not cutting)
        changed[at : at + len(word)] = word[: len(data) - at]
    return bytes(changed)


def _text(text, random):
    lines = text.splitlines(keepends=True) or [""]
    at, kind = int(len(lines) * random.random() ** 2), random.random()
    if kind < 0.3:
        lines[at] *= random.choice([0, 0, 2, 3000])
    elif kind < 0.4:
        lines.insert(at, lines.pop(random.randrange(len(lines))))
    else:
        parts = re.split(r'([\s,;/"]+)', lines[at])
        choices = [
            *NUMBERS,
            *WORDS,
            "nan",
            "inf",
            "1e999",
            "²",
            "9" * 5000,
            "[" * 5000,
            *random.choice(lines).split(),
        ]
        parts[random.randrange(0, len(parts), 2)] = str(random.choice(choices))
        lines[at] = "".join(parts)
    return "".join(lines)


def _json(data, random):
    text = json.dumps(_changed(json.loads(data), random), ensure_ascii=False)
    return text.replace('"hips"', "[" * 5000 + "]" * 5000, random.random() < 0.02).encode()


def _changed(document, random):
    """Each kind of place, with its lists' indices left out, is as likely as another."""
    kinds = {}
    for kind, *place in _places(document, ()):
        kinds.setdefault(kind, []).append(place)
    for _ in range(random.choice([1, 1, 1, 2])):
        owner, key = random.choice(places := random.choice(list(kinds.values())))
        with suppress(LookupError):
            value, how = owner[key], random.random()
            if how < 0.12:
                del owner[key]
            elif how < 0.3:  # an index from elsewhere makes a loop or a clash
                other, its_key = random.choice(places)
                owner[key] = copy.deepcopy(other[its_key])
            elif how < 0.8 and isinstance(value, list):
                owner[key] = random.choice([value[::-1], value[:1], value[1:], value * 2, value * 30])
            elif how < 0.85 and isinstance(value, str | int | float):
                owner[key] = random.choice(WORDS if isinstance(value, str) else [*NUMBERS, value + 1, -value])
            else:
                owner[key] = copy.deepcopy(random.choice([*OTHERS, 1, "a"]))
    return document


def _places(value, kind):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        own = (*kind, key if isinstance(value, dict) else 0)
        yield own, value, key
        yield from _places(value[key], own)

"""The GLB wrapper: a header, a JSON chunk and a binary chunk."""

import struct

from pratfall.errors import PratfallError
from pratfall.storage import decoded_text

MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
HEADER, CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
LONGEST = 2**32 - 1  # bytes


def pack(json: bytes, binary: bytes | bytearray) -> bytes:
    pieces: list[bytes | bytearray] = []
    if len(json) + len(binary) > LONGEST - 64:
        raise PratfallError("a GLB file holds at most 4 GiB; record less time or fewer actors")
    for kind, content, filler in ((JSON_CHUNK, json, b" "), (BINARY_CHUNK, binary, b"\0")):
        if content:
            padding = filler * (-len(content) % 4)
            pieces += [CHUNK_HEADER.pack(len(content) + len(padding), kind), content, padding]
    return b"".join([HEADER.pack(MAGIC, 2, HEADER.size + sum(map(len, pieces))), *pieces])


def unpack(data: bytes) -> tuple[memoryview, memoryview | None]:
    """The JSON and the binary chunk of a GLB. A `.gltf` file is all JSON."""
    if not data.startswith(MAGIC):
        return memoryview(decoded_text(data).encode()), None
    if len(data) < HEADER.size:
        raise PratfallError("the file is cut short inside its header")
    _, version, length = HEADER.unpack_from(data)
    if version != 2:
        raise PratfallError(f"GLB version {version} is not supported. Valid: 2.")
    if length > len(data):
        raise PratfallError(f"the file is cut short: it has {len(data)} of its {length} bytes")
    chunks: dict[bytes, memoryview] = {}
    offset = HEADER.size
    while offset + CHUNK_HEADER.size <= length:
        size, kind = CHUNK_HEADER.unpack_from(data, offset)
        offset += CHUNK_HEADER.size + size
        if offset > length:
            raise PratfallError(f"a chunk of {size} bytes runs past the end of the file")
        chunks.setdefault(kind, memoryview(data)[offset - size : offset])
    if JSON_CHUNK not in chunks:
        raise PratfallError("the file has no JSON chunk")
    return chunks[JSON_CHUNK], chunks.get(BINARY_CHUNK)

"""An opened glTF file: its document, and checked access to the bytes that it points at."""

import base64
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TypeVar
from urllib.parse import unquote

import msgspec

from pratfall.errors import PratfallError
from pratfall.formats.folders import Folder
from pratfall.formats.gltf import container, meshopt, schema
from pratfall.formats.toml import blaming

Item = TypeVar("Item")

# Those that a file may require. Materials are kept whole, whatever their extensions.
EXTENSIONS = (
    *(
        "EXT_meshopt_compression",
        "KHR_draco_mesh_compression",
        "KHR_mesh_quantization",
        "KHR_lights_punctual",
    ),
    *("*_materials_*", "EXT_texture_avif", "EXT_texture_webp", "KHR_texture_basisu", "KHR_texture_transform"),
    *(
        "KHR_animation_pointer",
        "VRM",
        "VRMC_node_constraint",
        "VRMC_springBone*",
        "VRMC_vrm",
        "VRMC_vrm_animation",
    ),
)
FREE_VERTICES = 1_000_000  # that any file may ask for
VERTICES_PER_BYTE = 4  # more that it may ask for, for each of its bytes
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


class Source:
    def __init__(self, data: bytes, folder: Folder) -> None:
        text, self._binary = container.unpack(data)
        self.document = _document(text)
        self.size = len(data)  # bytes read so far, with external files
        self.warnings: list[str] = []
        self._folder = folder
        self._buffers: dict[int, memoryview] = {}
        self._files: dict[str, bytes] = {}
        self._unpacked: dict[int, memoryview] = {}

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def check_vertices(self, count: int, what: str) -> None:
        """Meshes may repeat or store nothing, so a small file could ask for any number."""
        if count > FREE_VERTICES + VERTICES_PER_BYTE * self.size:
            raise PratfallError(
                f"{what} {count:,} vertices, which is far more than a file of this size holds"
            )

    def view(self, index: int, where: str) -> memoryview:
        view = item(self.document.buffer_views, index, f"{where}.bufferView")
        if not (packed := view.extensions and view.extensions.meshopt):
            return self._part(view, index)
        if index not in self._unpacked:
            with blaming(f"bufferViews[{index}]"):
                self._unpacked[index] = memoryview(meshopt.unpacked(bytes(self._part(packed, index)), packed))
            self.size += len(self._unpacked[index]) // 4
        return self._unpacked[index]

    def fetch(self, uri: str, where: str) -> bytes:
        """Embedded data, or a file in the model's folder or below it. Nothing else is ever opened."""
        if uri.startswith("data:"):
            return _embedded(uri, where)
        name = posixpath.normpath(unquote(uri).replace("\\", "/"))
        if _SCHEME.match(uri):
            raise PratfallError(f"{where}.uri {uri!r} is outside the model's folder")
        if name not in self._files:
            with blaming(f"{where}.uri"):
                self._files[name] = self._folder.read(name)
            self.size += len(self._files[name])
        return self._files[name]

    def _part(self, view: schema.BufferView | schema.Meshopt, index: int) -> memoryview:
        buffer = self._buffer(view.buffer, f"bufferViews[{index}].buffer")
        if view.byte_offset + view.byte_length > len(buffer):
            raise PratfallError(
                f"bufferViews[{index}] runs past the end of its buffer of {len(buffer)} bytes"
            )
        return buffer[view.byte_offset : view.byte_offset + view.byte_length]

    def _buffer(self, index: int, where: str) -> memoryview:
        if index not in self._buffers:
            buffer, name = item(self.document.buffers, index, where), f"buffers[{index}]"
            content = self._binary if buffer.uri is None else self.fetch(buffer.uri, name)
            if content is None or (buffer.uri is None and index > 0):
                raise PratfallError(f"{name} has no uri, and the file has no binary chunk for it")
            if len(content) < buffer.byte_length:
                raise PratfallError(
                    f"{name} is cut short: it has {len(content)} of its {buffer.byte_length} bytes"
                )
            self._buffers[index] = memoryview(content)[: buffer.byte_length]
        return self._buffers[index]


def item(items: Sequence[Item], index: int, where: str) -> Item:
    """What the index in field `where` refers to."""
    if not 0 <= index < len(items):
        valid = f"Valid: 0 to {len(items) - 1}." if items else "The file has none."
        raise PratfallError(f"{where} is {index}, which does not exist. {valid}")
    return items[index]


def is_known(extension: str) -> bool:
    return any(fnmatchcase(extension, pattern) for pattern in EXTENSIONS)


def _document(text: memoryview) -> schema.Document:
    try:
        document = msgspec.json.decode(text, type=schema.Document)
    except msgspec.ValidationError as error:
        raise PratfallError(f"not valid glTF 2.0: {error}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise PratfallError(f"not a glTF, GLB or FBX file, or a damaged one: {error}") from None
    if document.asset.version.split(".")[0] != "2":
        raise PratfallError(f"glTF version {document.asset.version!r} is not supported. Valid: 2.0.")
    if lacking := [name for name in document.extensions_required if not is_known(name)]:
        raise PratfallError(
            f"it requires {', '.join(lacking)}, which Pratfall cannot read; export it again without. "
            f"Valid: {', '.join(EXTENSIONS)}."
        )
    return document


def _embedded(uri: str, where: str) -> bytes:
    header, _, content = uri.partition(",")
    try:
        if header.endswith(";base64"):
            return base64.b64decode(content + "==")
    except ValueError:
        pass
    raise PratfallError(f"{where}.uri is not valid base64 data")

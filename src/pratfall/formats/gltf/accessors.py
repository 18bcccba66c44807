"""Arrays from a file's accessors: packed, interleaved, normalised or sparse."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pratfall.errors import PratfallError
from pratfall.formats.gltf import schema
from pratfall.formats.gltf.draco import unpacked
from pratfall.formats.gltf.source import Source, item
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Floats, Ints

# Accessors may overlap, repeat or store nothing, so a small file could ask for any amount of memory.
FREE_VALUES = 50_000_000  # that any file may ask for
VALUES_PER_BYTE = 8  # more that it may ask for, for each of its bytes


class Accessors:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._spent = self._vertices = 0
        self._decoded: dict[int, NDArray[Any]] = {}

    def decode(self, primitive: schema.Primitive, where: str) -> None:
        """Gives a Draco primitive's accessors their values, in place of the last one's."""
        packed, self._decoded = primitive.extensions and primitive.extensions.draco, {}
        if packed:
            with blaming(where):
                faces, columns = unpacked(
                    bytes(self._source.view(packed.buffer_view, where)), packed.attributes
                )
            self._decoded = {
                primitive.attributes[key]: columns[key] for key in columns if key in primitive.attributes
            }
            self._decoded |= {} if primitive.indices is None else {primitive.indices: faces.reshape(-1, 1)}

    def floats(self, index: int, where: str, *types: str) -> Floats:
        """Finite values, shaped (element, part). `types` are the valid ones, such as "VEC3"."""
        stored = self._stored(index, where, types)
        if stored.dtype.kind == "f" and not np.isfinite(stored).all():
            raise PratfallError(f"{where} (accessors[{index}]) holds NaN or infinity")
        values = stored.astype(np.float32)
        if stored.dtype.kind != "f" and self._source.document.accessors[index].normalized:
            return np.asarray(np.maximum(values / np.float32(np.iinfo(stored.dtype).max), -1))
        return values

    def positions(self, index: int, where: str) -> Floats:
        self.count_vertices(len(values := self.floats(index, where, "VEC3")))
        return values

    def count_vertices(self, count: int) -> None:
        self._vertices += count
        self._source.check_vertices(self._vertices, "its meshes have")

    def indices(self, index: int, where: str, kind: str) -> Ints:
        stored = self._stored(index, where, [kind])
        if stored.dtype.kind != "u":
            raise PratfallError(f"{where} (accessors[{index}]) must hold unsigned whole numbers")
        return stored.astype(np.int64)

    def _stored(self, index: int, where: str, types: Collection[str]) -> NDArray[Any]:
        accessor, name = item(self._source.document.accessors, index, where), f"accessors[{index}]"
        if accessor.type not in types:
            raise PratfallError(f"{where} ({name}) has type {accessor.type!r}. Valid: {', '.join(types)}.")
        if accessor.component_type not in schema.COMPONENTS:
            valid = ", ".join(map(str, schema.COMPONENTS))
            raise PratfallError(f"{name}.componentType is {accessor.component_type}. Valid: {valid}.")
        kind, shape = accessor.component_type, (accessor.count, schema.WIDTHS[accessor.type])
        if (values := self._decoded.get(index)) is not None:
            if values.shape[1:] != shape[1:]:
                raise PratfallError(f"{where} ({name}) is not a {accessor.type} in its Draco data")
            return (
                values
                if kind == schema.FLOAT or values.dtype.kind == "f" or where.endswith("indices")
                else values.astype(schema.COMPONENTS[kind])
            )
        if accessor.buffer_view is not None:
            values = self._rows(accessor.buffer_view, accessor.byte_offset, kind, shape, name)
        self._spent += shape[0] * shape[1]
        if self._spent > FREE_VALUES + VALUES_PER_BYTE * self._source.size:
            raise PratfallError(f"{name} unpacks to far more data than a file of this size can hold")
        if values is None:
            values = np.zeros(shape, schema.COMPONENTS[kind])
        return self._patched(values, accessor.sparse, kind, f"{name}.sparse") if accessor.sparse else values

    def _patched(self, values: NDArray[Any], sparse: schema.Sparse, kind: int, name: str) -> NDArray[Any]:
        places, changes = sparse.indices, sparse.values
        rows = self._rows(
            places.buffer_view, places.byte_offset, places.component_type, (sparse.count, 1), name
        )
        if rows.size and rows.max() >= len(values):
            raise PratfallError(f"{name} changes element {rows.max()}, but there are {len(values)}")
        patched, shape = values.copy(), (sparse.count, values.shape[1])
        patched[rows[:, 0]] = self._rows(changes.buffer_view, changes.byte_offset, kind, shape, name)
        return patched

    def _rows(self, view: int, offset: int, kind: int, shape: tuple[int, int], name: str) -> NDArray[Any]:
        content, dtype = self._source.view(view, name), np.dtype(schema.COMPONENTS[kind])
        size = shape[1] * dtype.itemsize
        stride = self._source.document.buffer_views[view].byte_stride or size
        if stride < size:
            raise PratfallError(f"bufferViews[{view}].byteStride is {stride}, but {name} needs {size}")
        if shape[0] == 0:
            return np.zeros(shape, dtype)
        if offset + stride * (shape[0] - 1) + size > len(content):
            raise PratfallError(f"{name} runs past the end of bufferViews[{view}]")
        return np.ndarray(shape, dtype, content, offset, (stride, dtype.itemsize))

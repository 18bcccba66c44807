"""Structured rows. A kernel is handed one by pointer and reads its fields as attributes.

A subclass of `Row` declares the fields once, for numpy's layout and for the type checker.
"""

import inspect
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, TypeVar, get_args, overload

import numpy as np

from pratfall.maths.arrays import Floats, Record

# A plain float or int has 64 bits.
# An array is `Annotated[Floats, type, shape]`, or `Annotated[Rows[...], count]`.
Float32 = Annotated[float, "f4"]
Int32 = Annotated[int, "i4"]
UInt32 = Annotated[int, "u4"]
Int8 = Annotated[int, "i1"]
UInt8 = Annotated[int, "u1"]
Vector64 = Annotated[Floats, "f8", 3]
Rotation64 = Annotated[Floats, "f8", 4]
# For what every actor has many of. The engine's own numbers are no finer.
Vector32 = Annotated[Floats, "f4", 3]
Rotation32 = Annotated[Floats, "f4", 4]

_PLAIN = {float: "f8", int: "i8", bool: "?"}


class Row:
    """A row is an item of an array of its `dtype`, not an instance. Outside kernels, use `row["field"]`."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        cls.dtype = record(**{name: _field(hint) for name, hint in inspect.get_annotations(cls).items()})

    if TYPE_CHECKING:

        def __getitem__(self, field: str) -> Any: ...
        def __setitem__(self, field: str, value: object) -> None: ...


Item = TypeVar("Item", bound=Row, covariant=True)


class Rows(Protocol[Item]):
    """An array of rows, as a kernel uses it."""

    @overload
    def __getitem__(self, index: int | tuple[int, int], /) -> Item: ...
    @overload
    def __getitem__(self, index: slice, /) -> "Rows[Item]": ...
    @overload
    def __getitem__(self, index: str, /) -> Any: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...


def _field(hint: Any) -> Any:
    if not hasattr(hint, "__metadata__"):
        return _PLAIN.get(hint) or hint.dtype
    kind, *layout = get_args(hint)
    if isinstance(layout[0], int):
        return get_args(kind)[0].dtype, (layout[0],)
    return tuple(layout) if len(layout) > 1 else layout[0]


def record(**fields: Any) -> np.dtype[Any]:
    """A row type. A field is a type, or a type and a shape."""
    return np.dtype(list(fields.items()), align=True)


def filled(values: Mapping[str, Any]) -> Record:
    """One row that holds these numbers, with a nested row for each nested table."""
    rows = np.zeros(1, _layout(values))
    rows[0] = _flattened(values)
    return rows[0]


def _layout(values: Mapping[str, Any]) -> np.dtype[Any]:
    return record(**{key: _layout(v) if isinstance(v, Mapping) else "f8" for key, v in values.items()})


def _flattened(values: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple(_flattened(v) if isinstance(v, Mapping) else v for v in values.values())

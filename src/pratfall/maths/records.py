"""Structured rows. A kernel is handed one by pointer and reads its fields as attributes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pratfall.maths.arrays import Record

VECTOR = ("f8", 3)
ROTATION = ("f8", 4)
# For what every actor has many of. The engine's own numbers are no finer.
SMALL_VECTOR, SMALL_ROTATION = ("f4", 3), ("f4", 4)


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

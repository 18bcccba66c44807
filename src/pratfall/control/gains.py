"""The tuned gains, as the row that kernels read."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np

from pratfall.assets.tables import table
from pratfall.control.state import GAITS
from pratfall.maths.records import filled, record

Gains: TypeAlias = Any  # a row, or a part of it, whose fields are the keys of gains.toml


@cache
def default_gains() -> Gains:
    return gains_from(table("control", "gains"))


def gains_from(document: dict[str, Any]) -> Gains:
    """Its `follow` has a row for each gait."""
    tables = {name: filled(values) for name, values in document.items() if name != "follow"}
    gaits = np.array([filled(_column(document["follow"], gait)) for gait in range(len(GAITS))])
    layout = record(follow=(gaits.dtype, gaits.shape), **{name: row.dtype for name, row in tables.items()})
    return np.array([(gaits, *tables.values())], layout)[0]


def _column(values: dict[str, Any], gait: int) -> dict[str, Any]:
    return {key: _column(v, gait) if isinstance(v, dict) else v[gait] for key, v in values.items()}

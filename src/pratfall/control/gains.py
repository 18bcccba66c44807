"""The gains of the reflexes and of falling, as the row that kernels read."""

from functools import cache
from typing import Any, TypeAlias

from pratfall.assets.tables import table
from pratfall.maths.records import filled

Gains: TypeAlias = Any  # a row, or a part of it, whose fields are the keys of gains.toml


@cache
def default_gains() -> Gains:
    return filled(table("control", "gains"))

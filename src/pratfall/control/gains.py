"""The tuned gains, as the row that kernels read."""

from functools import cache

from pratfall.assets.tables import table
from pratfall.maths.arrays import Record
from pratfall.maths.records import filled


@cache
def default_gains() -> Record:
    return filled(table("control", "gains"))

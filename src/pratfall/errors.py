"""The errors raised for bad input, and the checks made at the public boundary."""

import difflib
import math
import numbers
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

LONGEST_NAME = 100  # characters of a name in a message
MOST_LISTED = 200  # choices in a message


class PratfallError(Exception):
    """The base of everything raised for bad input."""


def unknown_name(what: str, given: object, valid: Iterable[str]) -> str:
    """A message that names the nearest valid choice, then lists them."""
    choices = list(valid)
    given = given[:LONGEST_NAME] + "..." if isinstance(given, str) and len(given) > LONGEST_NAME else given
    listed = ", ".join(choices[:MOST_LISTED]) + f" and {len(choices) - MOST_LISTED} more" * (
        len(choices) > MOST_LISTED
    )
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(given).lower(), by_lower_case, n=1, cutoff=0.4)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    return f"unknown {what} {given!r}.{hint} Valid: {listed}."


def checked_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float within [low, high]."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise PratfallError(f"{name} must be a number, not {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise PratfallError(f"{name} must be finite, not {number}")
    if not low <= number <= high:
        raise PratfallError(f"{name} must be from {low:g} to {high:g}, not {number:g}")
    return number


def checked_integer(name: str, value: object, low: int = 0, high: int = 2**63 - 1) -> int:
    """`value` as an int within [low, high]."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise PratfallError(f"{name} must be a whole number, not {value!r}")
    if not low <= int(value) <= high:
        raise PratfallError(f"{name} must be from {low} to {high}, not {value}")
    return int(value)


def checked_vector(name: str, value: Any, longest: float = math.inf) -> tuple[float, float, float]:
    """`value` as three finite floats whose length is at most `longest`."""
    try:
        x, y, z = value
    except (TypeError, ValueError):
        raise PratfallError(f"{name} must be three numbers (x, y, z), not {value!r}") from None
    vector = checked_number(f"{name}.x", x), checked_number(f"{name}.y", y), checked_number(f"{name}.z", z)
    if math.hypot(*vector) > longest:
        raise PratfallError(f"{name} must have a length of at most {longest:g}, not {math.hypot(*vector):g}")
    return vector


def checked_rotation(name: str, value: Any) -> tuple[float, ...]:
    """`value` as a unit quaternion."""
    try:
        x, y, z, w = value
    except (TypeError, ValueError):
        raise PratfallError(f"{name} must be a quaternion (x, y, z, w), not {value!r}") from None
    parts = [checked_number(name, part, -1.01, 1.01) for part in (x, y, z, w)]
    if abs(math.hypot(*parts) - 1) > 0.01:
        raise PratfallError(f"{name} must have a length of 1, not {math.hypot(*parts):g}")
    return tuple(part / math.hypot(*parts) for part in parts)


def checked_flag(name: str, value: object) -> bool:
    if type(value).__name__ != "bool":  # Python's or numpy's
        raise PratfallError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def checked_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or value == "" or "\0" in str(value):
        raise PratfallError(f"{name} must be a path, not {value!r}")
    return Path(value)

"""Telling apart things that a file gives one name."""

from collections import Counter
from collections.abc import Sequence


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    """The second `Bone` is `Bone#2`, or gets the next number that no other name has."""
    given, uses, found = set(names), Counter[str](), []
    for name in names:
        uses[name] += 1
        while uses[name] > 1 and f"{name}#{uses[name]}" in given:
            uses[name] += 1
        found.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return tuple(found)

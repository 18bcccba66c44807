"""The terms on which a model may be used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Terms:
    """What its file says about its use. None is for what the file does not say."""

    title: str = ""
    authors: tuple[str, ...] = ()
    licence: str = ""
    commercial_use: bool | None = None
    redistribution: bool | None = None
    modification: bool | None = None
    stated: Mapping[str, Any] = field(default_factory=dict)  # all of it, in the file's own words

"""The tables that ship beside the code."""

import tomllib
from functools import cache
from importlib import resources
from typing import Any


@cache
def table(package: str, name: str) -> dict[str, Any]:
    """The file `name`.toml in one of our subpackages. It is shared, so leave it unchanged."""
    return tomllib.loads(resources.files(f"pratfall.{package}").joinpath(f"{name}.toml").read_text("utf-8"))

"""The tuned numbers behind every picture."""

from typing import Any

from pratfall.assets.tables import table


def style(section: str) -> dict[str, Any]:
    return dict(table("render", "style")[section])

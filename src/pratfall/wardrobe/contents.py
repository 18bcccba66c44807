"""What there is to wear, as plain values."""

from typing import Any

import msgspec

from pratfall.assets.tables import table
from pratfall.wardrobe.catalogue import catalogue
from pratfall.wardrobe.entry import Entry
from pratfall.wardrobe.lettering import DECALS
from pratfall.wardrobe.prints import PRINTS


def wardrobe_contents() -> dict[str, Any]:
    """The `items`' entries, and the names of the `tints`, `patterns`, `decals` and `themes`."""
    return {
        "items": [describe_entry(item.entry) for item in catalogue().values()],
        "tints": list(table("wardrobe", "palette")["colours"]),
        "patterns": list(PRINTS),
        "decals": list(DECALS),
        "themes": list(table("wardrobe", "themes")["themes"]),
    }


def describe_entry(entry: Entry) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(entry), type=dict)

"""The colours that all items share."""

from pratfall.assets.tables import table
from pratfall.errors import PratfallError, unknown_name


def find_colour(name: str, what: str = "tint") -> str:
    """As sRGB in hex."""
    colours: dict[str, str] = table("wardrobe", "palette")["colours"]
    if name not in colours:
        raise PratfallError(unknown_name(what, name, colours))
    return colours[name]


def colour_range(name: str) -> list[str]:
    """A colour is a range of one."""
    palette = table("wardrobe", "palette")
    if name not in palette["ranges"] and name not in palette["colours"]:
        raise PratfallError(unknown_name("range or colour", name, palette["ranges"] | palette["colours"]))
    return list(palette["ranges"].get(name, [name]))

"""Where a motion, a body or an item came from, and on what terms."""

from dataclasses import dataclass

NON_COMMERCIAL = "NON-COMMERCIAL USE ONLY."


@dataclass(frozen=True, order=True)
class Credit:
    source: str = "unknown"
    licence: str = "unknown"
    credit: str = ""  # the words that its makers ask for
    non_commercial: bool = False
    kind: str = "motion"  # or "body", "item" or "model"


def notice(credits: tuple[Credit, ...]) -> str:
    """The credits as one text, with any non-commercial mark first."""
    mark = [NON_COMMERCIAL] if any(each.non_commercial for each in credits) else []
    known = [each for each in credits if each != Credit()]
    lines = (f"{each.kind.title()}: {each.source} ({each.licence}). {each.credit}".strip() for each in known)
    return " ".join([*mark, *lines])

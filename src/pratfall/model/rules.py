"""What kind of place a world is, and what its age rating allows."""

from dataclasses import dataclass
from typing import Literal, get_args

from pratfall.errors import PratfallError, checked_integer, unknown_name

Kind = Literal["personal", "shared", "canonical"]

ADULT = 18  # years


@dataclass(frozen=True)
class WorldRules:
    """A world's `kind`, and its `rating`: the least age, in years, for which it is meant."""

    kind: Kind = "shared"
    rating: int = 12  # the least age for which it is meant

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise PratfallError(unknown_name("kind of world", self.kind, get_args(Kind)))
        checked_integer("rating", self.rating, 0, ADULT)

    @property
    def detach_limbs(self) -> bool:
        """Whether its rating lets limbs come off."""
        return self.rating >= ADULT

    def shows_unapproved(self, age: int | None) -> bool:
        """On other people, to a viewer of this age. One whose age is not known counts as a minor."""
        return self.kind == "personal" and age is not None and age >= ADULT

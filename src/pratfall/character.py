"""The public `Character`, and the functions that make people."""

from dataclasses import dataclass

from pratfall import progress
from pratfall.bake.figure import bake
from pratfall.errors import PratfallError, checked_integer
from pratfall.export.character import save_figure
from pratfall.model.figure import Figure
from pratfall.model.look import Look
from pratfall.model.ragdoll import RagdollSpec
from pratfall.storage import PathLike
from pratfall.wardrobe.casting import Outfit, draw_look
from pratfall.wardrobe.dice import Dice

MOST_PEOPLE = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Character:
    """A skinned body and its ragdoll. It never changes, so any number of actors and worlds may share it."""

    _figure: Figure
    look: Look | None = None  # what `from_look` rebuilds it from; only people have one

    @property
    def name(self) -> str:
        return self._figure.name

    @property
    def height(self) -> float:
        """In metres."""
        return self._figure.height

    @property
    def ragdoll(self) -> RagdollSpec:
        return self._figure.ragdoll

    def save(self, path: PathLike) -> None:
        """Write the character in its rest pose. The suffix picks the format."""
        save_figure(self._figure, path)

    def __repr__(self) -> str:
        return f"<Character {self.name!r}: {self.height:.2f} m, {self.ragdoll.mass:.0f} kg>"


def person(
    seed: int = 0,
    *,
    height: float | None = None,
    feminine: float | None = None,
    weight: float | None = None,
    muscle: float | None = None,
    proportions: float | None = None,
    outfit: Outfit | None = None,
) -> Character:
    """One adult. Whatever is left unset is drawn from the seed.

    `height` runs from 1.4 to 2.1 m and the other traits from 0 to 1. `outfit` lists item ids, such as
    `["wear/tee", "wear/jeans"]`, or maps them to tints, such as `{"wear/tee": "red"}`. An empty one leaves
    the base layer and the hair.
    """
    dice = Dice(checked_integer("seed", seed))
    asked = {
        "height": height,
        "feminine": feminine,
        "weight": weight,
        "muscle": muscle,
        "proportions": proportions,
    }
    traits = {name: value for name, value in asked.items() if value is not None}
    return _baked(draw_look(dice, traits, outfit), f"person-{dice.seed}")


def people(count: int, seed: int = 0) -> list[Character]:
    """Varied, dressed adults. A longer list starts with the people of a shorter one."""
    count, seed = checked_integer("count", count, 0, MOST_PEOPLE), checked_integer("seed", seed)
    made = []
    with progress.task("Making people", count) as advance:
        for place in range(count):
            made.append(_baked(draw_look(Dice(seed, place), {}), f"person-{seed}-{place}"))
            advance(1)
    return made


def from_look(look: Look) -> Character:
    """The person whose `look` this is."""
    if not isinstance(look, Look):
        raise PratfallError(f"look must be a Look, such as a person's `.look`, not {look!r}")
    return _baked(look, "person")


def _baked(look: Look, name: str) -> Character:
    return Character(bake(look, name), look)

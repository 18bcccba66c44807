"""One of a model's own expressions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pratfall.model.ragdoll import Rotation, Vector


@dataclass(frozen=True)
class Expression:
    """A named mix of a model's own morphs."""

    morphs: Mapping[str, float] = field(default_factory=dict)
    moves: tuple[tuple[int, Vector, Rotation], ...] = ()  # of bones, in a motion that is made for the model
    binary: bool = False  # it is either off or full
    overrides: Mapping[str, str] = field(
        default_factory=dict
    )  # "blink", "look" or "mouth": "block" or "blend"

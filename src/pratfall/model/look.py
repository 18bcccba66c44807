"""The small record from which a person is rebuilt: body, colouring and outfit."""

from dataclasses import dataclass, field
from itertools import groupby

from pratfall.errors import PratfallError, checked_number, unknown_name

HEIGHTS = (1.40, 2.10)  # m
SHAPE_TRAITS = ("feminine", "weight", "muscle", "proportions")
SLOTS = ("hair", "hat", "face", "top_inner", "top_outer", "hands", "legs", "feet", "back", "accessory")
MOST_ACCESSORIES = 4
SURFACE_STATES = ("wet", "dirt", "burnt")


@dataclass(frozen=True)
class BodyTraits:
    """An adult's shape. Everything but `height` and `face` runs from 0 to 1."""

    height: float = 1.72  # m
    feminine: float = 0.5
    weight: float = 0.5
    muscle: float = 0.5
    proportions: float = 0.5
    # The rest shape the head only.
    age: float = 0.0  # 0 is 25 years and 1 about 70
    ancestry: tuple[float, ...] = (1.0, 1.0, 1.0)  # relative shares: African, Asian, European
    face: tuple[float, ...] = ()  # -1 to 1, in the order of body/shape.toml; those left out are 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "height", checked_number("height", self.height, *HEIGHTS))
        _check_shares(self, *SHAPE_TRAITS, "age")
        for name, low in (("ancestry", 0), ("face", -1)):
            values = _checked_tuple(name, getattr(self, name))
            object.__setattr__(self, name, tuple(checked_number(name, value, low, 1) for value in values))
        if len(self.ancestry) != 3 or not any(self.ancestry):
            raise PratfallError(f"ancestry must be three shares, not all zero, not {self.ancestry}")


@dataclass(frozen=True)
class Colouring:
    tone: float = 0.5  # of the skin, from 0 (lightest) to 1 (darkest)
    undertone: float = 0.5  # from 0 (rosy) to 1 (golden)
    eyes: str = "brown"
    hair: str = "dark_brown"  # the natural colour, which the eyebrows have
    stubble: float = 0.0  # from 0 to 1
    brows: float = 0.5  # from 0 (fine and arched) to 1 (heavy and level)

    def __post_init__(self) -> None:
        _check_shares(self, "tone", "undertone", "stubble", "brows")
        _check_kinds(self, eyes=str, hair=str)


@dataclass(frozen=True)
class Worn:
    slot: str
    item: str  # such as "wear/tee"
    tints: tuple[str, ...]  # palette names, the main colour first
    pattern: str = "plain"
    # From 0 to 1.
    wet: float = 0.0
    dirt: float = 0.0
    burnt: float = 0.0

    def __post_init__(self) -> None:
        _check_kinds(self, slot=str, item=str, pattern=str)
        _check_shares(self, *SURFACE_STATES)
        if self.slot not in SLOTS:
            raise PratfallError(unknown_name("slot", self.slot, SLOTS))
        object.__setattr__(self, "tints", _checked_tuple("tints", self.tints, str))


@dataclass(frozen=True)
class Look:
    """Equal looks bake equal people. The base layer is not part of the outfit, so nothing here removes it."""

    body: BodyTraits = field(default_factory=BodyTraits)
    colouring: Colouring = field(default_factory=Colouring)
    outfit: tuple[Worn, ...] = ()

    def __post_init__(self) -> None:
        _check_kinds(self, body=BodyTraits, colouring=Colouring)
        object.__setattr__(self, "outfit", _checked_tuple("outfit", self.outfit, Worn))
        outfit = sorted(self.outfit, key=lambda worn: (SLOTS.index(worn.slot), worn.item))
        for slot, group in groupby(outfit, lambda worn: worn.slot):
            items, most = [worn.item for worn in group], MOST_ACCESSORIES if slot == "accessory" else 1
            if len(items) > most or len(set(items)) < len(items):
                raise PratfallError(
                    f"the slot {slot} takes at most {most}, each once, not {', '.join(items)}"
                )
        object.__setattr__(self, "outfit", tuple(outfit))


def _check_shares(record: object, *names: str) -> None:
    for name in names:
        object.__setattr__(record, name, checked_number(name, getattr(record, name), 0, 1))


def _check_kinds(record: object, **kinds: type) -> None:
    for name, kind in kinds.items():
        if not isinstance(getattr(record, name), kind):
            raise PratfallError(f"{name} must be a {kind.__name__}, not {getattr(record, name)!r}")


def _checked_tuple(name: str, values: object, kind: type = object) -> tuple[object, ...]:
    if not isinstance(values, tuple | list) or not all(isinstance(value, kind) for value in values):
        of_kind = "" if kind is object else f" of {kind.__name__}"
        raise PratfallError(f"{name} must be a tuple{of_kind}, not {values!r}")
    return tuple(values)

"""The small record from which a person is rebuilt: body, colouring and outfit.

Each value is rounded, when it is made, to what the wire carries. So a look and its decoded copy are equal.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from pratfall.errors import PratfallError, checked_number, unknown_name
from pratfall.model import wire
from pratfall.model.wire import Bits, Field, name_of, number_of

HEIGHTS = (1.40, 2.10)  # m
SHAPE_TRAITS = ("feminine", "weight", "muscle", "proportions")
SLOTS = ("hair", "hat", "face", "top_inner", "top_outer", "hands", "legs", "feet", "back", "accessory")
LETTERED_SLOTS = ("top_inner", "top_outer")
MOST_ACCESSORIES = 4
FACE_SLIDERS = 20
LONGEST_TEXT = 16  # characters
SURFACE_STATES = ("wet", "dirt", "burnt")
FINE = 1000  # steps in 1, to which a height, a body's shape and its tones are rounded
FACE_STEPS = 100  # steps in 1, to which a face's sliders are rounded
SURFACE_STEPS = 20  # steps in 1, to which SURFACE_STATES are rounded
_TONES = ("tone", "undertone", "stubble", "brows")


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
        object.__setattr__(self, "height", _rounded("height", self.height, FINE, *HEIGHTS))
        _round_shares(self, FINE, *SHAPE_TRAITS, "age")
        for name, steps, low in (("ancestry", FINE, 0), ("face", FACE_STEPS, -1)):
            values = _checked_tuple(name, getattr(self, name))
            object.__setattr__(self, name, tuple(_rounded(name, value, steps, low) for value in values))
        if len(self.ancestry) != 3 or not any(self.ancestry):
            raise PratfallError(f"ancestry must be three shares, not all zero, not {self.ancestry}")
        if len(self.face) > FACE_SLIDERS:
            raise PratfallError(f"face has at most {FACE_SLIDERS} values, not {len(self.face)}")
        object.__setattr__(self, "face", self.face + (0.0,) * (FACE_SLIDERS - len(self.face)))

    def _fields(self) -> Iterator[Field]:
        shares = (
            self.height - HEIGHTS[0],
            *(getattr(self, name) for name in SHAPE_TRAITS),
            self.age,
            *self.ancestry,
        )
        yield from ((round(share * FINE), 10) for share in shares)
        yield from ((round((value + 1) * FACE_STEPS), 8) for value in self.face)

    @classmethod
    def _read(cls, bits: Bits) -> "BodyTraits":
        height, feminine, weight, muscle, proportions, age, *ancestry = (
            bits.take(10) / FINE for _ in range(9)
        )
        face = tuple(bits.take(8) / FACE_STEPS - 1 for _ in range(FACE_SLIDERS))
        return cls(
            round(HEIGHTS[0] + height, 3), feminine, weight, muscle, proportions, age, tuple(ancestry), face
        )


@dataclass(frozen=True)
class Colouring:
    tone: float = 0.5  # of the skin, from 0 (lightest) to 1 (darkest)
    undertone: float = 0.5  # from 0 (rosy) to 1 (golden)
    eyes: str = "brown"
    hair: str = "dark_brown"  # the natural colour, which the eyebrows have
    stubble: float = 0.0  # from 0 to 1
    brows: float = 0.5  # from 0 (fine and arched) to 1 (heavy and level)

    def __post_init__(self) -> None:
        _round_shares(self, FINE, *_TONES)
        _check_kinds(self, eyes=str, hair=str)

    def _fields(self) -> Iterator[Field]:
        yield from ((round(getattr(self, name) * FINE), 10) for name in _TONES)
        yield from ((number_of("eyes", self.eyes), 4), (number_of("colours", self.hair), 7))

    @classmethod
    def _read(cls, bits: Bits) -> "Colouring":
        tone, undertone, stubble, brows = (bits.take(10) / FINE for _ in _TONES)
        return cls(
            tone, undertone, name_of("eyes", bits.take(4)), name_of("colours", bits.take(7)), stubble, brows
        )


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
    # On a top.
    decal: str = "none"
    text: str = ""

    def __post_init__(self) -> None:
        _check_kinds(self, slot=str, item=str, pattern=str, decal=str, text=str)
        _round_shares(self, SURFACE_STEPS, *SURFACE_STATES)
        if self.slot not in SLOTS:
            raise PratfallError(unknown_name("slot", self.slot, SLOTS))
        object.__setattr__(self, "tints", _checked_tuple("tints", self.tints, str))
        if len(self.tints) > 3:
            raise PratfallError(f"{self.item} takes at most 3 tints, not {len(self.tints)}")
        if len(self.text) > LONGEST_TEXT or not (self.text.isascii() and self.text.isprintable()):
            raise PratfallError(
                f"text must be at most {LONGEST_TEXT} printable ASCII characters, not {self.text!r}"
            )
        if self.is_lettered and self.slot not in LETTERED_SLOTS:
            raise PratfallError(f"only a top takes text or a decal, and {self.item} is none")

    @property
    def is_stained(self) -> bool:
        return bool(self.wet or self.dirt or self.burnt)

    @property
    def is_lettered(self) -> bool:
        return bool(self.text) or self.decal != "none"

    def _fields(self) -> Iterator[Field]:
        item, states = (
            wire.item_field(self.item),
            [round(getattr(self, s) * SURFACE_STEPS) for s in SURFACE_STATES],
        )
        yield from ((SLOTS.index(self.slot), 4), (item[1] == wire.MOD_BITS, 1), item, (len(self.tints), 2))
        yield from ((number_of("colours", tint), 7) for tint in self.tints)
        yield from ((number_of("patterns", self.pattern), 6), (any(states), 1))
        yield from ((state, 5) for state in states if any(states))
        if self.slot in LETTERED_SLOTS:
            yield self.is_lettered, 1
        if self.is_lettered:
            yield from ((number_of("decals", self.decal), 6), (len(self.text), 5))
            yield from ((ord(letter), 7) for letter in self.text)

    @classmethod
    def _read(cls, bits: Bits) -> "Worn":
        if (place := bits.take(4)) >= len(SLOTS):
            raise PratfallError(f"there is no slot {place}")
        width = wire.MOD_BITS if bits.take(1) else wire.OWN_BITS
        item = wire.item_id(bits.take(width), width)
        tints = tuple(name_of("colours", bits.take(7)) for _ in range(bits.take(2)))
        pattern, is_marked = name_of("patterns", bits.take(6)), bits.take(1)
        wet, dirt, burnt = (bits.take(5 * is_marked) / SURFACE_STEPS for _ in SURFACE_STATES)
        is_lettered = bits.take(SLOTS[place] in LETTERED_SLOTS)
        decal = name_of("decals", bits.take(6 * is_lettered))
        text = "".join(chr(bits.take(7)) for _ in range(bits.take(5 * is_lettered)))
        return cls(SLOTS[place], item, tints, pattern, wet, dirt, burnt, decal, text)


@dataclass(frozen=True)
class Look:
    """Equal looks bake equal people. The base layer is not part of the outfit, so nothing here removes it."""

    body: BodyTraits = field(default_factory=BodyTraits)
    colouring: Colouring = field(default_factory=Colouring)
    outfit: tuple[Worn, ...] = ()

    def __post_init__(self) -> None:
        _check_kinds(self, body=BodyTraits, colouring=Colouring)
        object.__setattr__(self, "outfit", _checked_tuple("outfit", self.outfit, Worn))
        outfit = sorted(
            self.outfit, key=lambda worn: (SLOTS.index(worn.slot), wire.item_field(worn.item)[::-1])
        )
        for slot, group in groupby(outfit, lambda worn: worn.slot):
            items, most = [worn.item for worn in group], MOST_ACCESSORIES if slot == "accessory" else 1
            if len(items) > most or len(set(map(wire.item_field, items))) < len(items):
                raise PratfallError(
                    f"the slot {slot} takes at most {most}, each once, not {', '.join(items)}"
                )
        object.__setattr__(self, "outfit", tuple(outfit))
        if (size := len(bytes(self))) > wire.MOST_BYTES:
            raise PratfallError(
                f"this look takes {size} bytes, of {wire.MOST_BYTES} at most: wear fewer items, or less text"
            )

    def __bytes__(self) -> bytes:
        worn = (each for item in self.outfit for each in item._fields())
        return wire.packed(
            [(wire.VERSION, 8), *self.body._fields(), *self.colouring._fields(), (len(self.outfit), 4), *worn]
        )

    @property
    def hash(self) -> str:
        """32 hex digits, the same on every machine and in every release."""
        return hashlib.sha256(bytes(self)).hexdigest()[:32]

    @classmethod
    def from_bytes(cls, data: bytes) -> "Look":
        """Any bytes give a look or a `PratfallError`. An unknown item is kept as its number."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise PratfallError(f"a look is read from bytes, not from {type(data).__name__}")
        try:
            if len(data) > wire.MOST_BYTES:
                raise PratfallError(f"it has over {wire.MOST_BYTES} bytes")
            if (version := (bits := Bits(bytes(data))).take(8)) != wire.VERSION:
                raise PratfallError(f"it is version {version}, and this release reads {wire.VERSION}")
            look = cls(
                BodyTraits._read(bits),
                Colouring._read(bits),
                tuple(Worn._read(bits) for _ in range(bits.take(4))),
            )
            bits.finish()
        except PratfallError as error:
            raise PratfallError(f"not a look: {error}") from None
        return look


def _rounded(name: str, value: object, steps: int, low: float = 0, high: float = 1) -> float:
    return round(checked_number(name, value, low, high) * steps) / steps


def _round_shares(record: object, steps: int, *names: str) -> None:
    for name in names:
        object.__setattr__(record, name, _rounded(name, getattr(record, name), steps))


def _check_kinds(record: object, **kinds: type) -> None:
    for name, kind in kinds.items():
        if not isinstance(getattr(record, name), kind):
            raise PratfallError(f"{name} must be a {kind.__name__}, not {getattr(record, name)!r}")


def _checked_tuple(name: str, values: object, kind: type = object) -> tuple[object, ...]:
    if not isinstance(values, tuple | list) or not all(isinstance(value, kind) for value in values):
        of_kind = "" if kind is object else f" of {kind.__name__}"
        raise PratfallError(f"{name} must be a tuple{of_kind}, not {values!r}")
    return tuple(values)

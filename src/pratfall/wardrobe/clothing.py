"""An outfit's summed numbers, for systems that know nothing of clothes."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pratfall.assets.tables import table
from pratfall.model.ragdoll import RagdollSpec
from pratfall.rigging.loads import loaded
from pratfall.wardrobe.entry import Entry, sided, slot_rules


@dataclass(frozen=True)
class Clothing:
    """What an outfit adds up to. `mass` is in kg, `warmth` in clo, and the rest from 0 to 1."""

    mass: float = 0.0  # kg
    warmth: float = 0.0  # clo: 1 is a business suit
    waterproofing: float = 0.0  # the share of the rain that is kept off
    flammability: float = 0.0  # from 0 to 1, averaged by mass
    visibility: float = 0.0  # from 0 to 1, of the most conspicuous item
    face_covered: float = 0.0  # from 0 to 1
    armour: Mapping[str, float] = field(default_factory=dict)  # damage taken off each hit, by hit group


def summed(entries: Sequence[Entry]) -> Clothing:
    mass, rain = sum(entry.mass for entry in entries), table("wardrobe", "slots")["rain"]
    leaks = {
        zone: math.prod(1 - each.waterproof for each in entries if slot_rules(each.slot).get("zone") == zone)
        for zone in rain
    }
    groups = {group: None for entry in entries for group in entry.armour}
    return Clothing(
        mass=mass,
        warmth=sum(entry.insulation for entry in entries),
        waterproofing=sum(rain[zone] * (1 - leak) for zone, leak in leaks.items()),
        flammability=sum(entry.flammability * entry.mass for entry in entries) / (mass or 1),
        visibility=max((entry.hi_vis for entry in entries), default=0.0),
        face_covered=min(sum(entry.face_cover for entry in entries), 1.0),
        armour={group: sum(entry.armour.get(group, 0) for entry in entries) for group in groups},
    )


def dressed_ragdoll(bare: RagdollSpec, entries: Sequence[Entry]) -> RagdollSpec:
    masses: dict[str, float] = defaultdict(float)
    padding: dict[str, float] = defaultdict(float)
    for entry in entries:
        for part, share in slot_rules(entry.slot)["carried_on"].items():
            for body in sided(part):
                masses[body] += share * entry.mass
        for group in entry.armour:
            padding[group] = max(padding[group], entry.armour_thickness)
    return loaded(bare, masses, padding)

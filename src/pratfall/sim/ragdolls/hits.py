"""Pushes, hits and collisions: the forces that they apply, and the harm that they do."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pratfall.control.reflexes.trip import snag
from pratfall.control.state import DOWN, FALL, LIMP
from pratfall.control.wounds import wound
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.rotations import Quat, unrotate
from pratfall.maths.vectors import ZERO, Vec
from pratfall.model.humanoid import ARM_GROUP, FEET, HANDS, HEAD, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.model.recording import TICK
from pratfall.physics.collisions import Collision
from pratfall.physics.engine import Physics
from pratfall.physics.step_splitter import LOWER_LEGS
from pratfall.sim.core.state import NO_ACTOR, NO_VEHICLE
from pratfall.sim.core.table import ActorTable
from pratfall.sim.ragdolls.colliders import onto_body
from pratfall.sim.ragdolls.pool import RagdollPool
from pratfall.sim.scenery.vehicles import VehicleTable

PUSH_TICKS, HIT_TICKS = 6, 3
DETACHING = 2.0  # damage in one hit, after armour
HARMLESS = 4.0  # m/s below which a collision does no damage
DAMAGE_SPEED = 9.0  # m/s beyond HARMLESS for each 1 of damage
HARMLESS_TO_HEAD = 3.0  # m/s below which a collision does no damage to the head
HEAD_DAMAGE_SPEED = 6.0  # m/s beyond HARMLESS_TO_HEAD for each 1 of damage
HARMLESS_TO_SOLES = 6.0  # m/s: a drop of 1.8 m
THUD_SPEED = 1.5  # m/s that a harmless collision in a fall needs, to raise a hit
THUD_IMPULSE = 5.0  # N·s that a harmless collision in a fall needs, to raise a hit
USUAL_MASS = 69.0  # kg of the body for which these impulses are given
TALLEST_USUAL = 2.0  # m: the tallest body for which these speeds hold unscaled
LEAST_IMPULSE = 0.5  # N·s for a collision to count
SOLID_IMPULSE = 25.0  # N·s for a collision to do its full damage
# A hand or a foot that is flung at the floor is fast, but has little of the body behind it.
SLAP_IMPULSE = 70.0  # N·s under which such a blow is only a slap
SLAP_SHARE = 0.3  # of the damage that a slap does
MOST_FLUNG_DAMAGE = 0.35  # to a foot that a tumble swings into the floor, so that it lames but cannot cripple
TRIPPING_IMPULSE = 3.0  # N·s from a loose prop: a football is kicked, and a crate trips
FLOOR = 0.6  # what pushes this nearly upwards is a floor


class SlotEvent(NamedTuple):
    slot: int
    kind: str
    segment: int | None = None
    impulse: Vec | None = None
    damage: float = 0.0
    other_actor: int = NO_ACTOR
    other_vehicle: int = NO_VEHICLE
    other_tag: int = -1  # the engine's, by which a loose prop is known


@dataclass
class Push:
    slot: int
    segment: int
    force: Floats
    ticks: int
    arm: Floats | None = None  # from the body's centre, in its frame


class Hits:
    def __init__(
        self,
        table: ActorTable,
        physics: Physics,
        pool: RagdollPool,
        vehicles: VehicleTable,
        make_physical: Callable[[int], bool],
        detach_limbs: bool,
    ) -> None:
        self._table, self._physics, self._pool, self._vehicles = table, physics, pool, vehicles
        self._make_physical, self._detach_limbs = make_physical, detach_limbs
        self._pushes: list[Push] = []
        self._events: list[SlotEvent] = []
        self.pushed: set[int] = set()  # the slots of those who have been since the last tick, for takes

    def forget(self, slot: int) -> None:
        self._pushes = [push for push in self._pushes if push.slot != slot]
        self._events = [each for each in self._events if each.slot != slot]
        self.pushed.discard(slot)

    def push(self, slot: int, segment: int, impulse: Vec) -> None:
        if self._make_physical(slot):
            self.pushed.add(slot)
            self._pushes.append(Push(slot, segment, np.divide(impulse, PUSH_TICKS * TICK), PUSH_TICKS))

    def hit(self, slot: int, segment: int, point: Vec, impulse: Vec, damage: float) -> float:
        """Returns the damage that got through."""
        row = self._table.rows[slot]
        if not row["live"]:  # a creature, which takes no harm
            self._pushes += [Push(slot, segment, np.divide(impulse, HIT_TICKS * TICK), HIT_TICKS)] * int(
                row["limp_creature"]
            )
            self._events.append(SlotEvent(slot, "hit", segment, impulse, damage))
            return damage
        if self._make_physical(slot):
            arm = np.subtract(onto_body(row, segment, point), row["rig"]["segments"][segment]["centre"])
            self._pushes.append(Push(slot, segment, np.divide(impulse, HIT_TICKS * TICK), HIT_TICKS, arm))
        return self._harm(SlotEvent(slot, "hit", segment, impulse, damage), point)

    def apply(self) -> None:
        """Before the engine's step."""
        physics = self._physics
        for push in self._pushes:
            body = self._pool.bodies_of(push.slot).first_body + push.segment
            physics.loads[body, :3] += push.force
            if push.arm is not None:
                physics.loads[body, 3:] += np.cross(
                    quaternions.rotate(physics.poses[body, 3:], push.arm), push.force
                )
            push.ticks -= 1
        self._pushes = [push for push in self._pushes if push.ticks]

    def collect(self) -> list[SlotEvent]:
        """Deal out the last step's collisions, and return all that has happened since the last call."""
        if blows := [each for each in self._physics.collisions if not _is_footstep(each)]:
            actors = {ragdoll.tag: slot for slot, ragdoll in self._pool.humanoids.items()}
            vehicles = {each.solid.tag: slot for slot, each in self._vehicles.chassis.items()}
            anyone = actors | {creature.tag: slot for slot, creature in self._pool.creatures.items()}
            for blow in (each for each in blows if each.tag in actors):
                others = anyone.get(blow.other, NO_ACTOR), vehicles.get(blow.other, NO_VEHICLE)
                self._collide(actors[blow.tag], blow, *others)
        events, self._events, self.pushed = self._events, [], set()
        return events

    def _collide(self, slot: int, blow: Collision, actor: int, vehicle: int) -> None:
        row = self._table.rows[slot]
        impulse = blow.impulse * USUAL_MASS / float(row["rig"]["mass"])
        if impulse < LEAST_IMPULSE:
            return
        # A giant's parts land faster in the same fall, as a longer pendulum's end does.
        slowness = math.sqrt(max(self._table.figures[slot].height / TALLEST_USUAL, 1.0))
        damage, control = _damage(blow, impulse, slowness), row["control"]
        descent = impulse / USUAL_MASS - control["velocity"][1]  # m/s of the whole body, before the blow
        if _is_on_sole(blow) and control["mode"] == FALL and descent < HARMLESS_TO_SOLES * slowness:
            damage = min(damage, MOST_FLUNG_DAMAGE)
        hit = SlotEvent(
            slot, "hit", blow.part, blow.normal * blow.impulse, damage, actor, vehicle, blow.other
        )
        loose = self._physics.is_loose(blow.other)
        if loose and impulse >= TRIPPING_IMPULSE and blow.normal.y <= FLOOR and blow.part in LOWER_LEGS:
            snag(
                row["control"],
                row["animation"],
                int(blow.part >= THIGH + SEGMENTS_A_LIMB),
                self._table.gains["trip"],
            )
        if hit.damage or blow.normal.y <= FLOOR or actor != NO_ACTOR or loose:
            self._make_physical(slot)
            self._harm(hit, blow.point)
        # A floor is also walked on and risen from, so a harmless touch counts only in a fall.
        elif (
            row["control"]["mode"] in (FALL, DOWN, LIMP)
            and blow.speed >= THUD_SPEED
            and impulse >= THUD_IMPULSE
        ):
            self._events.append(hit)

    def _harm(self, hit: SlotEvent, point: Vec) -> float:
        row, segment = self._table.rows[hit.slot], hit.segment or 0
        limb = int(row["rig"]["segments"][segment]["group"]) - ARM_GROUP
        if limb >= 0 and row["control"]["injuries"]["lost"][limb]:
            return 0.0
        impulse = unrotate(Quat(*row["outlook"]["in_world"]["rotation"].tolist()), hit.impulse or ZERO)
        taken = wound(
            row["control"], row["rig"], segment, onto_body(row, segment, point), impulse, hit.damage
        )
        self._events.append(hit._replace(damage=taken))
        if self._detach_limbs and limb >= 0 and taken >= DETACHING and row["physical"]:
            self._pool.detach(hit.slot, limb)
            first = UPPER_ARM + limb * SEGMENTS_A_LIMB
            self._events.append(hit._replace(kind="detached", segment=first, damage=taken))
        return taken


def _is_footstep(collision: Collision) -> bool:
    return _is_on_sole(collision) and collision.speed <= HARMLESS_TO_SOLES


def _is_on_sole(collision: Collision) -> bool:
    return collision.part in FEET and collision.normal.y > FLOOR


def _damage(blow: Collision, impulse: float, slowness: float) -> float:
    harmless, harm = (HARMLESS_TO_HEAD, HEAD_DAMAGE_SPEED) if blow.part == HEAD else (HARMLESS, DAMAGE_SPEED)
    harmless = HARMLESS_TO_SOLES if _is_on_sole(blow) else harmless
    slap = blow.part in HANDS + FEET and blow.normal.y > FLOOR and impulse < SLAP_IMPULSE
    share = min(impulse / SOLID_IMPULSE, 1) * (SLAP_SHARE if slap else 1)
    return max(blow.speed / slowness - harmless, 0) / harm * share

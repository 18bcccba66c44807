"""Moves actors between the tiers, and shares out the ragdolls."""

import math

import numpy as np

from pratfall.control.state import UPRIGHT
from pratfall.maths.arrays import Bools, Floats, Ints, Records
from pratfall.sim.core.neighbours import link
from pratfall.sim.core.state import FAR, MID, MOST_NEARBY, NEAR, ActorRow
from pratfall.sim.core.table import ActorTable
from pratfall.sim.ragdolls.pool import RagdollPool
from pratfall.sim.scenery.vehicles import VehicleTable
from pratfall.sim.tiers.far_crowd import bring_closer, pose_all, pose_far, send_far
from pratfall.sim.tiers.priority import KEPT, THREATENED, Ranges, choose_tier, choose_tiers

NEAR_RANGE, MID_RANGE = 12.0, 40.0  # m
MOST_RAGDOLLS = 40
# Changes in a tick that are only for distance. More would make some ticks much longer than others.
NEAR_CHANGES_A_TICK, FAR_CHANGES_A_TICK = 1, 32
SHAKEN_TIME = 1.0  # s for which someone who is pushed stays physical
FOOTFALL_TIME = 0.1  # s on either side of a footfall, in which a walker's move to a lower tier waits
FASTEST_WALK = 1.8  # m/s above which that move does not wait for a footfall


class TierScheduler:
    def __init__(self, table: ActorTable, pool: RagdollPool, vehicles: VehicleTable, loops: Records) -> None:
        self._table, self._pool, self._vehicles, self.loops = table, pool, vehicles, loops
        self._nearby = np.zeros(MOST_NEARBY, np.int32)
        self.points: Floats = np.zeros((0, 3))  # the viewers that are not actors
        self.slots: Ints = np.zeros(0, np.int64)  # and those that are
        self.ranges, self.cap = Ranges(NEAR_RANGE, MID_RANGE), MOST_RAGDOLLS

    def viewers(self) -> Floats:
        return np.concatenate([self.points, self._table.neighbours.spots["place"][self.slots]])

    def update(self, at_once: bool = False) -> None:
        table, viewers = self._table, self.viewers()
        spots, given = table.neighbours.spots, (viewers, self.ranges, self._vehicles.rows)
        link(table.neighbours)
        slots = table.scratch[: choose_tiers(table.neighbours, *given, self._nearby, table.scratch)].copy()
        priorities, tiers = spots["priority"][slots], spots["tier"][slots]
        if ((priorities == KEPT) & (tiers == NEAR)).all():
            return
        order = priorities.argsort(kind="stable")
        slots, priorities, tiers = slots[order], priorities[order], tiers[order]
        chosen = ((np.arange(len(slots)) < self.cap) | (priorities == KEPT)) & (priorities < math.inf)
        rising, falling = slots[chosen & (tiers != NEAR)], slots[~chosen & (tiers == NEAR)][::-1]
        urgent = int((spots["priority"][rising] <= THREATENED).sum())
        rising = rising[: None if at_once else max(urgent, NEAR_CHANGES_A_TICK)]
        excess = int((tiers == NEAR).sum()) + len(rising) - self.cap
        falling = falling if at_once or excess > 0 else falling[~self._in_footfall(falling)]
        for slot in falling[: None if at_once else max(excess, NEAR_CHANGES_A_TICK)].tolist():
            self._demote(slot)
            table.rows[slot]["fading"] *= not at_once  # or it could not go on to the far tier
            table.mark(slot)
        changing = slots[(tiers != NEAR) & (tiers != spots["wanted"][slots])]
        if not at_once:
            changing = changing[: 2 * FAR_CHANGES_A_TICK]
            waiting = (spots["tier"][changing] == MID) & self._in_footfall(changing)
            changing = changing[~waiting][:FAR_CHANGES_A_TICK]
        for slot in changing.tolist():
            self.set_mid_or_far(slot, spots["wanted"][slot])
        for slot in rising.tolist():
            self._promote(slot)

    def admit(self, slot: int) -> None:
        """Give a newcomer, who stands in the mid tier, its own. It takes no ragdoll from anyone."""
        self._table.mark(slot)
        spot = self._table.neighbours.spots[slot]
        spot["tier"] = FAR  # so that it gets no grace
        choose_tier(spot, self.viewers(), self.ranges, self._vehicles.rows)
        if spot["priority"] == KEPT or (spot["priority"] < math.inf and len(self._near()) < self.cap):
            self._promote(slot)
        else:
            self.set_mid_or_far(slot, spot["wanted"])

    def forget(self, slot: int) -> None:
        self.slots = self.slots[self.slots != slot]

    def posed(self, slot: int) -> ActorRow:
        """Its row, with the whole pose up to date."""
        row: ActorRow = self._table.rows[slot]
        if row["tier"] == FAR:
            pose_far(row, self.loops)
        return row

    def all_posed(self) -> Records:
        pose_all(self._table.rows, self.loops)
        return self._table.rows

    def make_physical(self, slot: int) -> bool:
        """For at least a moment. Returns False if it is pinned as kinematic."""
        if slot not in self._pool.creatures and not self._demand(slot):
            return False
        self._table.rows[slot]["shaken"] = SHAKEN_TIME
        self._table.mark(slot)
        return True

    def _demand(self, slot: int) -> bool:
        """Make it near unless it is pinned, in place of whoever is last in line, or else beyond the cap."""
        row, spots = self._table.rows[slot], self._table.neighbours.spots
        if row["tier"] != NEAR and not row["kinematic"]:
            near = self._near()
            if len(near) >= max(self.cap, 1) and len(self.viewers()):
                weakest = int(near[spots["priority"][near].argmax()])
                if spots["priority"][weakest] != KEPT:
                    self._demote(weakest)
            self._promote(slot)
        spots["priority"][slot] = KEPT
        return not row["kinematic"]

    def set_mid_or_far(self, slot: int, tier: int) -> None:
        table, row = self._table, self._table.rows[slot]
        if tier == FAR and row["tier"] == MID:
            send_far(row, self.loops)
        elif tier == MID and row["tier"] == FAR:
            bring_closer(row, table.surroundings, self.loops)
        table.mark(slot)

    def _in_footfall(self, slots: Ints) -> Bools:
        """Which are walkers with a foot landing or lifting, whose jolt would make a change of tier pop."""
        animation, upright = (
            self._table.rows["animation"],
            self._table.rows["control"]["mode"][slots] == UPRIGHT,
        )
        feet, speeds = animation["feet"][slots], np.linalg.norm(animation["velocity"][slots], axis=1)
        landing = np.minimum(feet["clock"], feet["until"]) < FOOTFALL_TIME
        return np.asarray(landing.any(1) & upright & (speeds < FASTEST_WALK))

    def _near(self) -> Ints:
        spots = self._table.neighbours.spots
        return np.flatnonzero(spots["live"] & (spots["tier"] == NEAR))

    def _promote(self, slot: int) -> None:
        self.set_mid_or_far(slot, MID)
        self._table.rows[slot]["tier"] = NEAR
        self._pool.attach(slot)
        self._table.mark(slot)

    def _demote(self, slot: int) -> None:
        self._table.rows[slot]["tier"] = MID
        self._pool.release(slot)
        self._table.mark(slot)

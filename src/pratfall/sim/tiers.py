"""Moves actors between the tiers, and shares out the ragdolls."""

import math
from typing import TYPE_CHECKING

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.sim.claims import KEPT, THREATENED, Ranges, judge, review
from pratfall.sim.looping import bring_closer, send_far
from pratfall.sim.neighbours import LYING_STILL, link
from pratfall.sim.state import FAR, MID, MOST_NEARBY, NEAR

if TYPE_CHECKING:
    from pratfall.sim.troupe import Troupe

NEAR_RANGE, MID_RANGE, MOST_RAGDOLLS = 12.0, 40.0, 40  # m; m
# Changes in a tick that are only for distance. More would make some ticks much longer than others.
UNHURRIED, UNHURRIED_FAR = 1, 32


class Tiers:
    def __init__(self, troupe: "Troupe") -> None:
        self._troupe, self._nearby = troupe, np.zeros(MOST_NEARBY, np.int32)
        self.points: Floats = np.zeros((0, 3))  # the viewers that are not actors
        self.slots: Ints = np.zeros(0, np.int64)  # and those that are
        self.ranges, self.cap = Ranges(NEAR_RANGE, MID_RANGE), MOST_RAGDOLLS

    def viewers(self) -> Floats:
        return np.concatenate([self.points, self._troupe.neighbours.spots["place"][self.slots]])

    def update(self, at_once: bool = False) -> None:
        troupe, viewers = self._troupe, self.viewers()
        spots, given = troupe.neighbours.spots, (viewers, self.ranges, troupe.fleet.rows)
        link(troupe.neighbours)
        slots = troupe.scratch[: review(troupe.neighbours, *given, self._nearby, troupe.scratch)].copy()
        claims, tiers = spots["claim"][slots], spots["tier"][slots]
        if ((claims == KEPT) & (tiers == NEAR)).all():
            return
        order = claims.argsort(kind="stable")
        slots, claims, tiers = slots[order], claims[order], tiers[order]
        chosen = ((np.arange(len(slots)) < self.cap) | (claims == KEPT)) & (claims < math.inf)
        rising, falling = slots[chosen & (tiers != NEAR)], slots[~chosen & (tiers == NEAR)][::-1]
        urgent = int((spots["claim"][rising] <= THREATENED).sum())
        rising = rising[: None if at_once else max(urgent, UNHURRIED)]
        excess = int((tiers == NEAR).sum()) + len(rising) - self.cap
        for slot in falling[: None if at_once else max(excess, UNHURRIED)].tolist():
            self._demote(slot)
            troupe.rows[slot]["fading"] *= not at_once  # or it could not go on to the far tier
            troupe.mark(slot)
        for slot in slots[(tiers != NEAR) & (tiers != spots["wanted"][slots])].tolist()[
            : None if at_once else UNHURRIED_FAR
        ]:
            self.set_kinematic(slot, spots["wanted"][slot])
        for slot in rising.tolist():
            self._promote(slot, spots["claim"][slot] <= THREATENED and len(viewers) > 0)

    def admit(self, slot: int) -> None:
        """Give a newcomer, who stands in the mid tier, its own. It takes no ragdoll from anyone."""
        self._troupe.mark(slot)
        spot = self._troupe.neighbours.spots[slot]
        spot["tier"] = FAR  # so that it gets no grace
        judge(spot, self.viewers(), self.ranges, self._troupe.fleet.rows)
        if spot["claim"] == KEPT or (spot["claim"] < math.inf and len(self._near()) < self.cap):
            self._promote(slot, True)
        else:
            self.set_kinematic(slot, spot["wanted"])

    def demand(self, slot: int) -> bool:
        """Make it near unless it is pinned, at the cost of the weakest claim or else beyond the cap."""
        row, spots = self._troupe.rows[slot], self._troupe.neighbours.spots
        if row["tier"] != NEAR and not row["kinematic"]:
            near = self._near()
            if len(near) >= max(self.cap, 1) and len(self.viewers()):
                weakest = int(near[spots["claim"][near].argmax()])
                if spots["claim"][weakest] != KEPT:
                    self._demote(weakest)
            self._promote(slot, True)
        spots["claim"][slot] = KEPT
        return not row["kinematic"]

    def set_kinematic(self, slot: int, tier: int) -> None:
        troupe, row = self._troupe, self._troupe.rows[slot]
        if tier == FAR and row["tier"] == MID:
            send_far(row, troupe.loops)
        elif tier == MID and row["tier"] == FAR:
            bring_closer(row, troupe.surroundings, troupe.loops)
        troupe.mark(slot)

    def _near(self) -> Ints:
        spots = self._troupe.neighbours.spots
        return np.flatnonzero(spots["live"] & (spots["tier"] == NEAR))

    def _promote(self, slot: int, urgent: bool) -> None:
        """With no urgency it takes its ragdoll when its gait allows, as a runner does."""
        troupe, row = self._troupe, self._troupe.rows[slot]
        self.set_kinematic(slot, MID)
        row["tier"] = NEAR
        if urgent or troupe.neighbours.spots["business"][slot] == LYING_STILL:
            troupe.embody(slot)
        troupe.mark(slot)

    def _demote(self, slot: int) -> None:
        self._troupe.rows[slot]["tier"] = MID
        self._troupe.disembody(slot)
        self._troupe.mark(slot)

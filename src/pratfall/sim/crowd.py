"""The array of actors and their ragdolls. It trusts its arguments: `World` and `Actor` check them."""

from dataclasses import dataclass

import numpy as np

from pratfall.control.controller import Surroundings
from pratfall.control.gains import default_gains
from pratfall.control.state import EVENT_KINDS
from pratfall.maths.arrays import Floats, Record
from pratfall.maths.vectors import Vec
from pratfall.model.figure import Figure
from pratfall.model.humanoid import SEGMENT_COUNT, THIGH
from pratfall.model.recording import TICK
from pratfall.model.scenery import Ground
from pratfall.motion.matching import SEARCH_TICKS
from pratfall.physics.engine import Physics
from pratfall.physics.ragdoll import Ragdoll
from pratfall.rigging.rig import measure_rig
from pratfall.sim.embodiment import embody
from pratfall.sim.state import ACTOR
from pratfall.sim.tick import observe, place, release, think
from pratfall.sim.waypoints import Waypoints

PUSH_TICKS = 6
SHAKEN_TIME = 1.0  # s for which a pushed runner stays physical


@dataclass
class Push:
    slot: int
    segment: int
    force: Floats
    ticks: int = PUSH_TICKS


class Crowd:
    def __init__(self, surroundings: Surroundings, ground: Ground) -> None:
        self.surroundings = surroundings
        self.gains = default_gains()
        self.physics = Physics(ground)
        self.rows = np.zeros(0, ACTOR)
        self.figures: dict[int, Figure] = {}  # by slot
        self.ragdolls: dict[int, Ragdoll] = {}
        self.pushes: list[Push] = []
        self.waypoints = Waypoints()
        self._free: list[int] = []
        self._changed = np.zeros(0, np.int64)

    def add(self, figure: Figure, at: Vec, facing: float, frame: int, kinematic: bool) -> int:
        rig, slot = measure_rig(figure), self._free_slot()
        self.rows[slot] = np.zeros(1, ACTOR)[0]
        row = self.rows[slot]
        row["rig"], row["kinematic"], row["animation"]["search_in"] = rig, kinematic, 1 + slot % SEARCH_TICKS
        place(row, self.surroundings, at, facing, frame)
        if not kinematic:
            self._embody(slot, figure)
        row["live"], self.figures[slot] = True, figure
        self._free.remove(slot)
        return slot

    def remove(self, slot: int) -> None:
        if slot in self.ragdolls:
            self.physics.remove(self.ragdolls.pop(slot))
        self.pushes = [push for push in self.pushes if push.slot != slot]
        self.rows[slot]["live"], self.rows[slot]["route"]["count"] = False, 0
        del self.figures[slot]
        self._free.append(slot)

    def shake(self, slot: int) -> None:
        """Make sure that a near actor is physical, and stays so for a moment."""
        self.rows[slot]["shaken"] = SHAKEN_TIME
        if slot not in self.ragdolls:
            self._embody(slot, self.figures[slot])

    def push(self, slot: int, segment: int, impulse: Floats) -> None:
        self.shake(slot)
        self.pushes.append(Push(slot, segment, impulse / (PUSH_TICKS * TICK)))

    def set_route(self, slot: int, points: Floats, speed: float, loop: bool) -> None:
        first, row = self.waypoints.add(points, self.rows["route"]), self.rows[slot]
        row["route"] = first, len(points), 0, row["animation"]["position"], speed, loop

    def assist_sizes(self) -> Floats:
        """(slot, 2): the helper's force and torque in the last tick."""
        control = self.rows["control"]
        return np.asarray(np.linalg.norm([control["assist_force"], control["assist_torque"]], axis=-1).T)

    def step(self) -> list[tuple[int, str]]:
        """One tick. Returns its events, each as a slot and a kind."""
        self.prepare()
        self.physics.step()
        return self.conclude()

    def prepare(self) -> None:
        physics = self.physics
        if not physics.laid_out:
            physics.lay_out()
            for slot, ragdoll in self.ragdolls.items():
                self.rows[slot]["first_body"], self.rows[slot]["first_joint"] = (
                    ragdoll.first_body,
                    ragdoll.first_joint,
                )
        think(self.rows, self.surroundings, self.gains, self.waypoints.points, physics.targets, physics.loads)
        for push in self.pushes:
            physics.loads[self.ragdolls[push.slot].first_body + push.segment, :3] += push.force
            push.ticks -= 1
        self.pushes = [push for push in self.pushes if push.ticks]

    def conclude(self) -> list[tuple[int, str]]:
        count = observe(
            self.rows, self.surroundings, self.physics.poses, self.physics.velocities, self._changed
        )
        events = []
        for slot in self._changed[:count].tolist():
            control = self.rows[slot]["control"]
            if bits := int(control["events"]):
                events += [(slot, kind) for bit, kind in enumerate(EVENT_KINDS) if bits >> bit & 1]
                control["events"] = 0
            self._update_body(slot, self.rows[slot])
        return events

    def update_muscles(self, slot: int) -> None:
        row, ragdoll = self.rows[slot], self.ragdolls[slot]
        row["tone"], row["legs_passing"] = row["control"]["tone"], row["legs_should_pass"]
        if row["tone"] != ragdoll.tone:
            ragdoll.set_tone(float(row["tone"]))
        ragdoll.let_pass(range(THIGH, SEGMENT_COUNT) if row["legs_passing"] else ())

    def _update_body(self, slot: int, row: Record) -> None:
        if row["needs_body"] and not row["physical"]:
            self._embody(slot, self.figures[slot])
        elif row["needs_body"]:
            self.update_muscles(slot)
        elif row["physical"]:
            self.physics.remove(self.ragdolls.pop(slot))
            row["physical"] = False
            release(row, self.surroundings)

    def _embody(self, slot: int, figure: Figure) -> None:
        row, poses, velocities = self.rows[slot], *(np.zeros((SEGMENT_COUNT, n), np.float32) for n in (7, 6))
        embody(row, self.surroundings.terrain, poses, velocities)
        self.ragdolls[slot] = self.physics.add(figure.ragdoll, poses, velocities)
        row["physical"] = row["legs_should_pass"] = True
        self.update_muscles(slot)

    def _free_slot(self) -> int:
        if not self._free:
            count = len(self.rows)
            grown = np.zeros(max(2 * count, 4), ACTOR)
            grown[:count] = self.rows
            self.rows, self._changed = grown, np.zeros(len(grown), np.int64)
            self._free = list(range(count, len(grown)))
        return min(self._free)

"""Makes and frees the actors' ragdolls, and keeps the engine up to date with their controllers."""

from itertools import product

import numpy as np

from pratfall.control.modes import enter
from pratfall.control.reflexes.grab import GRIP_SHARE
from pratfall.control.state import LIMP, UPRIGHT
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.vectors import Vec
from pratfall.model.humanoid import CHEST, HANDS, PELVIS, SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.physics.bodies import Bodies
from pratfall.physics.engine import Physics
from pratfall.physics.passive import Passive
from pratfall.physics.ragdoll import Ragdoll
from pratfall.sim.core.state import MID, NEAR, NO_VEHICLE
from pratfall.sim.core.table import ActorTable
from pratfall.sim.ragdolls.handover import to_animation, to_ragdoll
from pratfall.sim.ragdolls.overlaps import Overlaps
from pratfall.sim.scenery.vehicles import VehicleTable

# On its feet, a body's thighs give as flesh does. The rest of one leg collides with the other.
PASSING = ((THIGH, THIGH + SEGMENTS_A_LIMB),)
# Folded arms, pocketed hands and arms that reach down lie closer than their colliders would let them.
_LEFT, _RIGHT = ((arm + 1, arm + 2) for arm in (UPPER_ARM, UPPER_ARM + SEGMENTS_A_LIMB))
_AGAINST = (PELVIS, PELVIS + 1, CHEST, THIGH, THIGH + SEGMENTS_A_LIMB)
TUCKING = (
    *product(_AGAINST, _LEFT + _RIGHT),
    *product((UPPER_ARM, *_LEFT), _RIGHT),
    *product(_LEFT, [UPPER_ARM + SEGMENTS_A_LIMB]),
)


class RagdollPool:
    def __init__(self, table: ActorTable, physics: Physics, vehicles: VehicleTable) -> None:
        self._table, self._physics, self._vehicles = table, physics, vehicles
        self.humanoids: dict[int, Ragdoll] = {}  # by slot
        self.slots: Ints = np.zeros(0, np.int64)  # of those, as of the last `lay_out`
        self.creatures: dict[int, Passive] = {}
        self.overlaps = Overlaps(table, physics)

    def forget(self, slot: int) -> None:
        self.overlaps.forget(slot)
        if bodies := self.humanoids.pop(slot, None) or self.creatures.pop(slot, None):
            self._physics.remove(bodies)

    def poses_of(self, slot: int) -> Floats:
        """Its rows of the engine's poses."""
        self.lay_out()
        bodies = self.bodies_of(slot)
        return self._physics.poses[bodies.first_body :][: len(bodies.bodies)]

    def rebuild(self, slot: int) -> None:
        """For a figure with other masses or colliders, who carries on moving as they were."""
        poses, first = self.poses_of(slot).copy(), self.humanoids[slot].first_body
        velocities = self._physics.velocities[first : first + SEGMENT_COUNT].copy()
        self._physics.remove(self.humanoids[slot])
        self._make_ragdoll(slot, poses, velocities)

    def shift_grip(self, slot: int, by: Floats) -> None:
        grip = self._table.rows[slot]["control"]["grip"]
        if not grip["carried"]:
            grip["point"] += by
            grip["further"] += by
            if slot in self.humanoids:
                self.humanoids[slot].let_go()
                self.tell_engine(slot)

    def bodies_of(self, slot: int) -> Bodies:
        return self.humanoids[slot] if slot in self.humanoids else self.creatures[slot]

    def enter(self, slot: int, mode: int) -> None:
        """Put its controller in a mode."""
        control = self._table.rows[slot]["control"]
        enter(control, mode)
        control["reflexes"]["weight"], control["grip"]["holding"] = 0, False
        if slot in self.humanoids:
            self.tell_engine(slot)
        self._table.mark(slot)

    def detach(self, slot: int, limb: int) -> None:
        row, first = self._table.rows[slot], UPPER_ARM + limb * SEGMENTS_A_LIMB
        self._physics.cut(self.humanoids[slot], first - 1)
        row["control"]["injuries"]["lost"][limb] = True
        # Balance counts only what is still attached.
        masses = row["rig"]["segments"]["mass"]
        masses[first : first + SEGMENTS_A_LIMB] = 0
        row["rig"]["mass"] = masses.sum()

    def tell_engine(self, slot: int) -> None:
        row, ragdoll = self._table.rows[slot], self.humanoids[slot]
        control, grip = row["control"], row["control"]["grip"]
        limp, upright = bool(control["tone"] == 0), control["mode"] == UPRIGHT
        tucked = row["animation"]["idle"]["weight"] > 0 or row["animation"]["verb"]["reach"] > 0
        row["told"] = limp, upright, control["stumbling"], grip["holding"], tucked
        if limp != ragdoll.limp:
            ragdoll.set_limp(limp)
        ragdoll.upright, ragdoll.stumbling = bool(upright), bool(control["stumbling"])
        ragdoll.let_pass((*PASSING, *TUCKING * bool(tucked)) if upright else ())
        if not grip["holding"]:
            ragdoll.let_go()
        elif ragdoll.held is None:
            hand = HANDS[int(grip["side"])]
            vehicle = self._vehicles.solid(int(row["ride"]["nearest"]) if grip["carried"] else NO_VEHICLE)
            force = GRIP_SHARE * row["rig"]["segments"][hand - 1]["strength"]
            force *= row["control"]["temperament"]["strength"]
            self._physics.hold(ragdoll, hand, grip["hollow"], vehicle, grip["point"], force)

    def lay_out(self) -> None:
        if not self._physics.laid_out:
            self._physics.lay_out()
            self.slots = np.fromiter(self.humanoids, np.int64)
            for slot, ragdoll in (self.humanoids | self.creatures).items():
                row = self._table.rows[slot]
                row["first_body"], row["first_joint"] = ragdoll.first_body, ragdoll.first_joint

    def attach(self, slot: int) -> None:
        """Give it its ragdoll, if it has none."""
        if slot not in self.humanoids:
            self._make_ragdoll(slot, *self._handed_over(slot))

    def reset(self, slot: int) -> None:
        """Put the ragdoll that it has where its animation is, which is quicker than making another."""
        self._physics.move(self.humanoids[slot], *self._handed_over(slot))
        self.tell_engine(slot)

    def _handed_over(self, slot: int) -> tuple[Floats, Floats]:
        poses, velocities = (np.zeros((SEGMENT_COUNT, width), np.float32) for width in (7, 6))
        to_ragdoll(self._table.rows[slot], self._table.surroundings, poses, velocities)
        return poses, velocities

    def release(self, slot: int) -> None:
        """One that is on its feet goes back to its animation, and any other lies as it is."""
        if ragdoll := self.humanoids.pop(slot, None):
            self._physics.remove(ragdoll)
            self.overlaps.forget(slot)
            row = self._table.rows[slot]
            row["physical"] = False
            if row["control"]["mode"] == UPRIGHT:
                to_animation(row, self._table.surroundings)

    def _make_ragdoll(self, slot: int, poses: Floats, velocities: Floats) -> None:
        self.humanoids[slot] = self._physics.add(self._table.figures[slot].ragdoll, poses, velocities)
        self._table.rows[slot]["physical"] = True
        for limb in np.flatnonzero(self._table.rows[slot]["control"]["injuries"]["lost"]).tolist():
            self.detach(slot, limb)
        self.overlaps.admit(slot, self.bodies_of(slot), poses)
        self.tell_engine(slot)

    def add_creature(self, slot: int, at: Vec, facing: float) -> None:
        """As it was made. One that is kinematic has no bodies, and stays so."""
        row, figure, turn = (
            self._table.rows[slot],
            self._table.figures[slot],
            quaternions.about((0, 1, 0), facing),
        )
        places = quaternions.rotate(turn, [body.origin for body in figure.ragdoll.bodies]) + at
        row["outlook"]["in_world"]["rotation"] = row["pose"]["rotations"] = quaternions.identity()
        row["tier"] = MID if row["kinematic"] else NEAR
        row["pose"]["hips"], row["pose"]["rotations"][0], row["control"]["mode"] = places[0], turn, LIMP
        row["shown"], row["ride"]["vehicle"], row["limp_creature"] = (
            row["pose"],
            NO_VEHICLE,
            not row["kinematic"],
        )
        if row["limp_creature"]:
            poses = np.hstack([places, np.tile(turn, (len(places), 1))])
            self.creatures[slot] = self._physics.add_passive(figure.ragdoll, poses, np.zeros((len(poses), 6)))
            self.overlaps.admit(slot, self.bodies_of(slot), poses)

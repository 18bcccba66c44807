"""The array of actors and their ragdolls. It trusts its arguments: `World` and `Actor` check them."""

import heapq
import itertools

import numpy as np

from pratfall.control.gains import default_gains
from pratfall.control.modes import enter
from pratfall.control.reflexes.reacting import draw_temperament
from pratfall.control.state import EVENT_KINDS, LIMP, STEP
from pratfall.control.surroundings import Surroundings
from pratfall.errors import PratfallError
from pratfall.face.shapes import VISEMES
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints, Record, Records
from pratfall.maths.vectors import Vec
from pratfall.model.figure import Figure
from pratfall.model.humanoid import SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.model.scenery import Ground
from pratfall.motion.matching import SEARCH_TICKS
from pratfall.physics.bodies import Bodies
from pratfall.physics.engine import Physics
from pratfall.physics.passive import Passive
from pratfall.physics.ragdoll import Ragdoll
from pratfall.rigging.rig import measure_rig
from pratfall.sim.advising import Network, advise
from pratfall.sim.armatures import Armatures
from pratfall.sim.blows import Blows, Happening
from pratfall.sim.dragging import Drags
from pratfall.sim.facing import begin_face, forget
from pratfall.sim.fleet import Fleet
from pratfall.sim.journeys import Journeys
from pratfall.sim.looping import pose_all, pose_far
from pratfall.sim.neighbours import SPOT, mark, room_for
from pratfall.sim.overlapping import Overlaps
from pratfall.sim.performing import Performers
from pratfall.sim.placing import embody, look_around, place, release
from pratfall.sim.runs import Runs
from pratfall.sim.setting import Setting
from pratfall.sim.state import ACTOR, FAR, MID, NEAR, NO_VEHICLE
from pratfall.sim.status import STATUS, read_status
from pratfall.sim.threads import Threads
from pratfall.sim.tick import observe, relate, think
from pratfall.sim.tiers import Tiers

SHAKEN_TIME = 1.0  # s for which a pushed runner stays physical
# On its feet, a body's thighs give as flesh does and its feet do not snag. Its shins still collide.
_LEG_PARTS = ((0, 0), (0, 1), (1, 0), (1, 2), (2, 1), (2, 2))  # of the left leg and of the right
PASSING = tuple((THIGH + left, THIGH + SEGMENTS_A_LIMB + right) for left, right in _LEG_PARTS)
GRIP_SHARE = 7.5  # 1/m: the force that a hand can hold, over the elbow's greatest torque
_NOBODY = np.zeros(1, ACTOR)[0]


class Troupe:
    def __init__(
        self,
        surroundings: Surroundings,
        loops: Records,
        ground: Ground | None,
        anchor: Floats,
        detach_limbs: bool,
        threads: int,
    ) -> None:
        self.surroundings, self.loops = surroundings, loops
        self.gains = default_gains()
        self.network: Network | None = None
        self.physics, self.threads = Physics(ground, threads), Threads(threads)
        self.fleet = Fleet(self.physics)
        self.setting = Setting(ground, anchor, self.physics, self.fleet)
        self.blows = Blows(self, detach_limbs)
        self.rows, self.neighbours = np.zeros(0, ACTOR), room_for(np.zeros(0, SPOT), 0)
        self.figures: dict[int, Figure] = {}  # by slot
        self.ragdolls: dict[int, Ragdoll] = {}
        self.creatures: dict[int, Passive] = {}
        self.armatures, self.performers, self.drags = Armatures(self), Performers(self), Drags(self)
        self.tiers, self.journeys, self.lines = Tiers(self), Journeys(self), Runs(len(VISEMES))
        self.overlaps = Overlaps(self)
        self.players = np.zeros(0, np.int64)  # slots
        self.scratch = np.zeros(0, np.int64)  # room for a kernel's list of slots
        self.ticks, self.ids = 0, itertools.count(1)
        self._free: list[int] = []  # a heap

    def add(
        self, figure: Figure, at: Vec, facing: float, frame: int, pin: int, random: np.random.Generator
    ) -> int:
        self.survey(at)
        self.reserve(1)
        slot = heapq.heappop(self._free)
        self.rows[slot], self.neighbours.spots[slot] = _NOBODY, np.zeros(1, SPOT)[0]
        row, self.figures[slot] = self.rows[slot], figure
        row["id"] = next(self.ids)
        row["pin"], row["kinematic"], row["animation"]["search_in"] = pin, pin > NEAR, 1 + slot % SEARCH_TICKS
        draw_temperament(row["control"], random)
        begin_face(row["face"], figure, int(row["control"]["dice"]))
        try:
            if figure.walks:
                row["rig"], row["live"], row["tier"] = measure_rig(figure), True, MID
                row["stroll"]["phase"] = row["control"]["dice"] % 1000 / 1000
                place(row, self.surroundings, self.fleet.rows, at, facing, frame)
                self.tiers.admit(slot)
            else:
                self._lay_creature(slot, at, facing)
            self.armatures.fit(slot, figure)
            self.mark(slot)
        except PratfallError:
            self.remove(slot)
            raise
        return slot

    def reserve(self, count: int) -> None:
        """Room for so many more."""
        if (lack := count - len(self._free)) > 0:
            before = len(self.rows)
            grown = np.zeros(before + max(lack, before // 8, 4), ACTOR)
            grown[:before] = self.rows
            self.rows, self.scratch = grown, np.zeros(len(grown), np.int64)
            self.neighbours = room_for(self.neighbours.spots, len(grown))
            self._free += range(before, len(grown))

    def mark(self, slot: int) -> None:
        """Let the others know of a change between ticks."""
        mark(self.rows[slot], self.neighbours.spots[slot])

    def posed(self, slot: int) -> Record:
        """Its row, with the whole pose up to date."""
        if (row := self.rows[slot])["tier"] == FAR:
            pose_far(row, self.loops)
        return row

    def statuses(self, slots: Ints) -> Records:
        found = np.empty(len(slots), STATUS)
        read_status(self.rows, self.neighbours.spots, np.ascontiguousarray(slots), found)
        return found

    def all_posed(self) -> Records:
        pose_all(self.rows, self.loops)
        return self.rows

    def close(self) -> None:
        self.physics.close()
        self.threads.close()
        self.armatures.close()
        self.setting.voxels.clear()

    def remove(self, slot: int) -> None:
        self.drags.release(slot)
        self.overlaps.forget(slot)
        if bodies := self.ragdolls.pop(slot, None) or self.creatures.pop(slot, None):
            self.physics.remove(bodies)
        self.armatures.remove(slot)
        self.performers.forget(slot)
        self.blows.forget(slot)
        self.rows[slot]["id"] = self.rows[slot]["live"] = self.rows[slot]["route"]["count"] = 0
        self.rows[slot]["face"]["speech"]["count"], self.players = 0, self.players[self.players != slot]
        forget(self.rows["face"], slot)
        del self.figures[slot]
        self.tiers.slots = self.tiers.slots[self.tiers.slots != slot]
        self.mark(slot)
        heapq.heappush(self._free, slot)

    def bodies_of(self, slot: int) -> Bodies:
        return self.ragdolls[slot] if slot in self.ragdolls else self.creatures[slot]

    def remove_vehicle(self, slot: int) -> None:
        self.fleet.remove(slot)
        routes = self.rows["route"]
        ended = (routes["vehicle"] == slot) & (routes["count"] > 0)
        routes["count"][ended], self.rows["command"][ended] = 0, 0
        self.setting.change()
        self.survey()

    def survey(self, newcomer: Vec | None = None, poll: bool = False) -> None:
        """Bring the voxels, and the kernels' picture of the scenery, up to date."""
        for voxels in list(self.setting.voxels):
            places = self.rows["shown"]["hips"][list(self.figures)]
            places = places if newcomer is None else np.vstack([places, newcomer])
            voxels._follow(places + self.setting.anchor, poll)
        if self.setting.stale:
            self.surroundings = self.setting.laid_into(self.surroundings)
            look_around(self.rows, self.surroundings, self.fleet.rows)

    def shake(self, slot: int) -> bool:
        """Make an actor physical for at least a moment. Returns False if it cannot have a ragdoll."""
        if slot not in self.creatures:
            if not self.tiers.demand(slot):
                return False
            self.embody(slot)
        self.rows[slot]["shaken"] = SHAKEN_TIME
        self.mark(slot)
        return True

    def enter(self, slot: int, mode: int) -> None:
        """Put its controller in a mode."""
        control = self.rows[slot]["control"]
        enter(control, mode)
        control["reflexes"]["weight"], control["grip"]["holding"] = 0, False
        if slot in self.ragdolls:
            self.tell_engine(slot)
        self.mark(slot)

    def detach(self, slot: int, limb: int) -> None:
        row, first = self.rows[slot], UPPER_ARM + limb * SEGMENTS_A_LIMB
        self.physics.cut(self.ragdolls[slot], first - 1)
        row["control"]["injuries"]["lost"][limb] = True
        # Balance counts only what is still attached.
        masses = row["rig"]["segments"]["mass"]
        masses[first : first + SEGMENTS_A_LIMB] = 0
        row["rig"]["mass"] = masses.sum()

    def refit(self, slot: int, figure: Figure) -> None:
        """The same person with other masses or colliders, who carries on moving as they were."""
        row, before, self.figures[slot] = self.rows[slot], self.figures[slot], figure
        self.armatures.fit(slot, figure)
        if figure.ragdoll == before.ragdoll:
            return
        row["rig"] = measure_rig(figure)
        if slot in self.ragdolls:
            self.lay_out()
            own = slice(row["first_body"], row["first_body"] + SEGMENT_COUNT)
            poses, velocities = self.physics.poses[own].copy(), self.physics.velocities[own].copy()
            self.physics.remove(self.ragdolls[slot])
            self._make_ragdoll(slot, poses, velocities)
            self.drags.renew(slot)

    def assist_sizes(self, count: int) -> Floats:
        """The helper's force and torque in the last tick, for each of the first slots."""
        control = self.rows["control"][:count]
        return np.asarray(np.linalg.norm([control["assist_force"], control["assist_torque"]], axis=-1).T)

    def step(self) -> list[Happening]:
        """One tick."""
        self._prepare()
        self.physics.step()
        return self._conclude()

    def tell_engine(self, slot: int) -> None:
        row, ragdoll = self.rows[slot], self.ragdolls[slot]
        control, grip = row["control"], row["control"]["grip"]
        limp, upright = bool(control["tone"] == 0), control["mode"] <= STEP
        row["told"] = limp, upright, grip["holding"]
        if limp != ragdoll.limp:
            ragdoll.set_limp(limp)
        ragdoll.upright = bool(upright)
        ragdoll.let_pass(PASSING if upright else ())
        if not grip["holding"]:
            ragdoll.let_go()
        elif ragdoll.held is None:
            hand = UPPER_ARM + int(grip["side"]) * SEGMENTS_A_LIMB + 2
            vehicle = self.fleet.solid(int(row["ride"]["nearest"]) if grip["carried"] else NO_VEHICLE)
            force = GRIP_SHARE * row["rig"]["segments"][hand - 1]["strength"]
            self.physics.hold(ragdoll, hand, vehicle, grip["point"], force)

    def lay_out(self) -> None:
        if not self.physics.laid_out:
            self.physics.lay_out()
            for slot, ragdoll in (self.ragdolls | self.creatures).items():
                row = self.rows[slot]
                row["first_body"], row["first_joint"] = ragdoll.first_body, ragdoll.first_joint

    def embody(self, slot: int) -> None:
        """Give it its ragdoll, if it has none."""
        if slot not in self.ragdolls:
            row, poses, velocities = (
                self.rows[slot],
                *(np.zeros((SEGMENT_COUNT, n), np.float32) for n in (7, 6)),
            )
            embody(row, self.surroundings, poses, velocities)
            self._make_ragdoll(slot, poses, velocities)

    def disembody(self, slot: int) -> None:
        """One that is on its feet goes back to its animation, and any other lies as it is."""
        if ragdoll := self.ragdolls.pop(slot, None):
            self.physics.remove(ragdoll)
            self.overlaps.forget(slot)
            row = self.rows[slot]
            row["physical"] = False
            if row["control"]["mode"] <= STEP:
                release(row, self.surroundings)

    def _make_ragdoll(self, slot: int, poses: Floats, velocities: Floats) -> None:
        self.ragdolls[slot] = self.physics.add(self.figures[slot].ragdoll, poses, velocities)
        self.rows[slot]["physical"] = True
        for limb in np.flatnonzero(self.rows[slot]["control"]["injuries"]["lost"]).tolist():
            self.detach(slot, limb)
        self.overlaps.admit(slot, poses)
        self.tell_engine(slot)

    def _prepare(self) -> None:
        physics = self.physics
        self.survey(poll=True)
        self.drags.step()
        self.tiers.update()
        self.journeys.step()
        self.lay_out()
        self.overlaps.step()
        if self.network:
            self.threads.share(
                advise, len(self.ragdolls), self.ticks, self.rows, self.neighbours.spots, self.network
            )
        world = self.rows, self.neighbours, self.surroundings, self.fleet.rows, self.gains
        orders = self.journeys.waypoints.rows, physics.targets, physics.strengths, physics.loads
        self.threads.share(think, len(self.figures), self.ticks, *world, *orders)
        self.armatures.reach()
        self.blows.apply()
        self.fleet.steer()

    def _conclude(self) -> list[Happening]:
        self.fleet.read()
        world = self.neighbours.spots, self.surroundings.terrain, self.loops, self.fleet.rows, self.gains
        self.threads.share(
            observe, len(self.figures), self.rows, *world, self.physics.poses, self.physics.velocities
        )
        count = relate(
            self.rows, self.neighbours, self.surroundings, self.lines.rows, self.players, self.scratch
        )
        self.performers.step()
        self.armatures.step()
        happenings = self.blows.collect()
        for slot in self.scratch[:count].tolist():
            row, control = self.rows[slot], self.rows[slot]["control"]
            if bits := int(control["events"]):
                happenings += [
                    Happening(slot, kind) for bit, kind in enumerate(EVENT_KINDS) if bits >> bit & 1
                ]
                control["events"] = 0
            if row["steering"]["lost"]:
                self.journeys.note_lost(slot)
            if row["tier"] == NEAR:
                self._update_body(slot, row)
        self.ticks += 1
        return happenings

    def _update_body(self, slot: int, row: Record) -> None:
        if row["needs_body"] and not row["physical"]:
            self.embody(slot)
        elif row["physical"] and (row["needs_body"] or row["shaken"] > 0):
            self.tell_engine(slot)
        else:
            self.disembody(slot)

    def _lay_creature(self, slot: int, at: Vec, facing: float) -> None:
        """As it was made. One that is kinematic has no bodies, and stays so."""
        row, figure, turn = self.rows[slot], self.figures[slot], quaternions.about((0, 1, 0), facing)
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
            self.creatures[slot] = self.physics.add_passive(
                figure.ragdoll, poses, np.zeros((len(poses), 6)), False
            )
            self.overlaps.admit(slot, poses)

"""Puts the subjects together, and does what concerns several. The handles check its arguments."""

import numpy as np

from pratfall.control.get_ups import get_up_clips
from pratfall.control.reflexes.reacting import draw_temperament
from pratfall.control.surroundings import Surroundings
from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec
from pratfall.model.figure import Figure
from pratfall.model.gait import Gait
from pratfall.model.ragdoll import Vector, as_vector
from pratfall.model.scenery import Ground
from pratfall.motion.database import Database
from pratfall.motion.loops import far_loops
from pratfall.motion.matching import SEARCH_TICKS
from pratfall.motion.terrain_grid import lay_terrain
from pratfall.physics.engine import Physics
from pratfall.rigging.rig import measure_rig
from pratfall.sim.animation.armatures import Armatures
from pratfall.sim.animation.clip_library import ClipLibrary
from pratfall.sim.animation.faces import Faces
from pratfall.sim.animation.gaits import begin_gait, set_habits
from pratfall.sim.animation.outfit_baker import OutfitBaker
from pratfall.sim.animation.placement import place
from pratfall.sim.animation.playback import MotionPlayback
from pratfall.sim.core.input_log import InputLog
from pratfall.sim.core.state import MID, NEAR, ActorRow
from pratfall.sim.core.table import ActorTable
from pratfall.sim.core.threads import Threads
from pratfall.sim.navigation.routes import Routes
from pratfall.sim.props.pools import Pools
from pratfall.sim.props.table import PropTable
from pratfall.sim.ragdolls.drags import Drags
from pratfall.sim.ragdolls.hits import Hits
from pratfall.sim.ragdolls.policy import Networks
from pratfall.sim.ragdolls.pool import RagdollPool
from pratfall.sim.scenery.reference_frames import look_around
from pratfall.sim.scenery.store import SceneryStore
from pratfall.sim.scenery.vehicles import VehicleTable
from pratfall.sim.tiers.scheduler import TierScheduler
from pratfall.sim.verbs.performer import Subjects
from pratfall.sim.verbs.runner import Verbs


class Simulation:
    def __init__(
        self,
        database: Database,
        ground: Ground | None,
        anchor: Floats,
        *,
        assist: float,
        networks: Networks,
        detach_limbs: bool,
        threads: int,
    ) -> None:
        bare = lay_terrain(ground, ()), np.zeros((0, 2, 3)), 0
        self.table = table = ActorTable(Surroundings(database.motions, get_up_clips(), *bare, assist))
        self.physics = physics = Physics(ground, threads)
        self.threads, self.networks, self.closed = Threads(threads), networks, False
        self.input_log: InputLog | None = None
        self.measured = False  # whether anyone has been measured outside a take

        self.vehicles = VehicleTable(physics)
        self.scenery = SceneryStore(ground, anchor, physics, self.vehicles)
        self.routes = Routes(table, self.vehicles)
        self.ragdolls = RagdollPool(table, physics, self.vehicles)
        self.props, self.water = PropTable(table, physics, self.ragdolls), Pools(table, physics)
        self.tiers = TierScheduler(table, self.ragdolls, self.vehicles, far_loops(database))
        self.hits = Hits(table, physics, self.ragdolls, self.vehicles, self.tiers.make_physical, detach_limbs)
        self.drags = Drags(physics, self.ragdolls, self.tiers.make_physical)
        self.verbs = Verbs(
            Subjects(
                table,
                physics,
                self.ragdolls,
                self.props,
                self.routes,
                self.hits,
                self.drags,
                self.vehicles,
                self.scenery,
                self.tiers.make_physical,
            )
        )
        self.clips, self.faces, self.baker = ClipLibrary(database), Faces(table), OutfitBaker()
        self.armatures = Armatures(table, physics, self.ragdolls, self.threads)
        self.playback = MotionPlayback(table, self.armatures, self.clips)

    @property
    def anchor(self) -> Vector:
        return as_vector(self.scenery.anchor)

    def check_open(self) -> None:
        if self.closed:
            raise PratfallError("the world is closed")

    def close(self) -> None:
        self.closed = True
        for part in (self.baker, self.physics, self.threads):
            part.close()
        self.scenery.voxels.clear()

    def add_actor(
        self,
        figure: Figure,
        gait: Gait,
        at: Vec,
        facing: float,
        frame: int,
        pin: int,
        random: np.random.Generator,
    ) -> int:
        """Returns its slot."""
        self.update_scenery(at)
        slot = self.table.add(figure)
        row = self.table.rows[slot]
        row["pin"], row["kinematic"], row["animation"]["search_in"] = pin, pin > NEAR, 1 + slot % SEARCH_TICKS
        draw_temperament(row["control"], random)
        begin_gait(row, figure, gait)
        self.faces.admit(slot)
        try:
            if figure.walks:
                row["rig"], row["live"], row["tier"] = measure_rig(figure), True, MID
                row["far_motion"]["phase"] = row["control"]["dice"] % 1000 / 1000
                place(row, self.table.surroundings, self.vehicles.rows, at, facing, frame)
                self.tiers.admit(slot)
            else:
                self.ragdolls.add_creature(slot, at, facing)
            self.armatures.fit(slot, figure)
            self.table.mark(slot)
        except PratfallError:
            self.remove_actor(slot)
            raise
        row["top_speeds"] = self.clips.top_speeds[0]
        return slot

    def remove_actor(self, slot: int) -> None:
        self.drags.release(slot)
        self.verbs.forget(slot)
        self.armatures.remove(slot)
        for subject in (self.ragdolls, self.playback, self.hits, self.routes, self.faces, self.tiers):
            subject.forget(slot)
        self.table.remove(slot)

    def change_figure(self, slot: int, figure: Figure) -> None:
        """The same person in another outfit."""
        before, self.table.figures[slot] = self.table.figures[slot], figure
        self.armatures.fit(slot, figure)
        set_habits(self.table.rows[slot], figure)
        if figure.ragdoll != before.ragdoll:
            self.table.rows[slot]["rig"] = measure_rig(figure)
            if slot in self.ragdolls.humanoids:
                self.ragdolls.rebuild(slot)
                self.drags.renew(slot)

    def remove_prop(self, number: int) -> None:
        self.verbs.forget_prop(number)
        self.props.remove(number)

    def remove_vehicle(self, slot: int) -> None:
        self.vehicles.remove(slot)
        self.routes.end_aboard(slot)
        self.scenery.change()
        self.update_scenery()

    def update_scenery(self, newcomer: Vec | None = None, poll: bool = False) -> None:
        """Bring the voxels, and the kernels' picture of the scenery, up to date."""
        table = self.table
        for voxels in list(self.scenery.voxels):
            places = table.rows["shown"]["hips"][list(table.figures)]
            places = places if newcomer is None else np.vstack([places, newcomer])
            voxels._follow(places + self.scenery.anchor, poll)
        if self.scenery.stale:
            table.surroundings = self.scenery.laid_into(table.surroundings)
            look_around(table.rows, table.surroundings, self.vehicles.rows)

    # What the subjects' methods on `Actor` ask of the tiers, which are above them.

    def make_physical(self, slot: int) -> bool:
        return self.tiers.make_physical(slot)

    def leave_far_tier(self, slot: int) -> None:
        self.tiers.set_mid_or_far(slot, MID)

    def posed(self, slot: int) -> ActorRow:
        return self.tiers.posed(slot)

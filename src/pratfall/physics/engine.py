"""A physics world: scenery, ragdolls, and flat arrays for reading and driving them all at once."""

import itertools
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec
from pratfall.model.convex import Convex
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.recording import GRAVITY, TICK
from pratfall.model.scenery import Fixture, Ground, Prop
from pratfall.physics.binding import BODY, FIRST_TAG, SCENERY, Handle, definition, ffi, finite, lib, shim
from pratfall.physics.bodies import Bodies
from pratfall.physics.casts import Touch, cast
from pratfall.physics.collisions import LEAST_SPEED, Collisions
from pratfall.physics.contacts import Contact, contacts, summed, with_mean_friction
from pratfall.physics.grips import Grip
from pratfall.physics.ground import Tiles
from pratfall.physics.loose import LooseBody
from pratfall.physics.overlaps import owners_overlapping
from pratfall.physics.passive import Passive
from pratfall.physics.ragdoll import NO_TORQUE, Ragdoll
from pratfall.physics.solids import Solid
from pratfall.physics.step_splitter import Splitter

Member = TypeVar("Member", bound=Bodies)

# Contacts and joints can be only as stiff as the substep is short, and an impact needs them stiffer.
SUBSTEPS, IMPACT_SUBSTEPS = 8, 16  # in a tick
LEAST_SUBSTEPS = 4  # in a step: with fewer, a landing at 14 m/s opens a shoulder by 4 cm
CONTACT_HERTZ = 30.0  # the stiffness of contacts in an ordinary tick
IMPACT_HERTZ = 120.0  # the stiffness of contacts in a tick that is split for an impact
CONTACT_DAMPING = 10.0  # a damping ratio
CONTACT_SPEED = 3.0  # m/s at which overlapping shapes are pushed apart, at most
# The engine keeps a pair's contact points until it has moved this far, so a corner that comes down is missed.
RECYCLING = 0.05  # m; its own default, and none in an impact
TOP_SPEED = 120.0  # m/s
TILE_TICKS = 10  # between checks that there is ground under everyone
TILE_MARGIN = TOP_SPEED * TILE_TICKS * TICK + 10
WAKING_MARGIN = 3.0  # m


class Physics:
    """Write `targets`, `strengths` and `loads`, call `step`, then read `poses` and `velocities`.

    A ragdoll's rows start at its `first_body` and `first_joint`. After adding, removing or cutting one,
    call `lay_out`, which replaces the arrays.
    """

    poses: Floats  # (body, 7): position, rotation
    velocities: Floats  # (body, 6): of the centre of mass, spin
    targets: Floats  # (joint, 4): the child's rotation in its parent's frame that the motor pulls towards
    strengths: Floats  # (joint,): the share of its greatest torque that each motor may give
    loads: Floats  # (body, 6): force at the centre of mass, torque; cleared by each step
    collisions: Collisions  # of the last step
    measuring = False  # whether `contacts` will be read, which costs time in a tick that is split

    def __init__(self, ground: Ground | None, threads: int = 1) -> None:
        spec = definition("World")
        spec.gravity, spec.workerCount, spec.maximumLinearSpeed = (0, -GRAVITY, 0), threads, TOP_SPEED
        spec.enableContinuous, spec.hitEventThreshold = True, LEAST_SPEED
        self._world = lib.b3CreateWorld(spec)
        if self._world.index1 == 0:
            raise PratfallError("a process holds at most 128 open worlds: close the ones that are done")
        self._meshes: set[Handle] = set()  # the engine does not own these
        self._release = weakref.finalize(self, _destroy, self._world, self._meshes)
        self._tiles = None if ground is None else Tiles(self._world, ground)
        self.ragdolls: list[Bodies] = []
        self._tags = itertools.count(FIRST_TAG)
        self._scenery = self._solid(SCENERY, (0, 0, 0), quaternions.identity(), False)
        self._vehicles: list[Solid] = []
        self._steps, self._splits, self.collisions = 0, 1, Collisions()
        self._contacts: dict[int, list[Contact]] = {}  # by tag, from the steps of a tick that was split
        self._borne: dict[int, Vec | None] = {}  # by tag: the mean force that is neither a load nor gravity
        self.lay_out()

    def close(self) -> None:
        for ragdoll in self.ragdolls:
            ragdoll.destroy()
        self.ragdolls = []
        self.lay_out()
        self._release()

    def add_fixture(self, fixture: Fixture, vehicle: Solid | None = None) -> Solid:
        """One that is fixed gets a body of its own, which keeps its float32 corners small."""
        if vehicle is None:
            turn = quaternions.about((0, 1, 0), fixture.facing if isinstance(fixture, Prop) else 0.0)
            solid, own = (
                self._solid(SCENERY, fixture.at, turn, False),
                fixture.shifted(np.negative(fixture.at)),
            )
            try:
                solid.add(replace(own, facing=0) if isinstance(own, Prop) else own)
            except PratfallError:
                solid.destroy()
                raise
        else:
            (solid := vehicle).add(fixture)
        self.wake(None if vehicle else fixture.corners())
        return solid

    def wake(self, near: Floats | None = None) -> None:
        """Those near the bounds of these points, or all. A change of scenery wakes nobody by itself."""
        low, high = (
            (-np.inf, np.inf) if near is None else (near.min(0) - WAKING_MARGIN, near.max(0) + WAKING_MARGIN)
        )
        for each in self.ragdolls:
            if each.asleep and np.all(np.clip(point := each.root(), low, high) == point):
                each.wake()

    def cast(self, start: Vec, direction: Vec, reach: float, radius: float) -> Touch | None:
        """At meshes and loose props."""
        return cast(self._open(), start, direction, reach, radius)

    def shift(self, by: Floats) -> None:
        """Move the ragdolls, and the ground with them. Solids are moved by their owners."""
        for ragdoll in self.ragdolls:
            ragdoll.shift(by)
        self.lay_out()
        if self._tiles:
            self._tiles.lift_all_but(np.zeros((0, 3)))
            self._lay_ground()

    def drag(self, ragdoll: Bodies, body: int, point: Floats, target: Floats) -> None:
        ragdoll.drag(body, point, self._scenery.body, target)

    def add_vehicle(self, at: Floats, rotation: Floats) -> Solid:
        self._vehicles.append(self._solid(next(self._tags), at, rotation, True))
        return self._vehicles[-1]

    def remove_vehicle(self, vehicle: Solid) -> None:
        for ragdoll in self.ragdolls:
            if isinstance(ragdoll, Ragdoll) and ragdoll.held is vehicle:
                ragdoll.let_go()
        vehicle.destroy()
        self._vehicles.remove(vehicle)
        self.wake()

    def hold(
        self, ragdoll: Ragdoll, body: int, offset: Floats, vehicle: Solid | None, point: Floats, force: float
    ) -> None:
        """Draw a body's centre plus `offset` to a point of a vehicle or the scenery, with at most `force`."""
        ragdoll.hold(body, offset, vehicle or self._scenery, point, force)

    def grip(self, holder: Bodies, hand: int, other: Bodies, body: int, points: Floats, force: float) -> Grip:
        grip = Grip(self._open(), holder.bodies[hand], other.bodies[body], points, force)
        for each in (holder, other):
            each.grips = [*(older for older in each.grips if older.holds), grip]
        return grip

    def contacts(self, ragdoll: Bodies) -> Iterator[Contact]:
        """What bore on it in the last tick."""
        self._open()
        if ragdoll.tag in self._contacts:
            sampled = summed(self._contacts[ragdoll.tag])
        else:
            sampled = (
                each._replace(force=each.force * self._splits) for each in self._step_contacts(ragdoll)
            )
        found, borne = list(sampled), self._borne.get(ragdoll.tag)
        # Forces between two people stay as sampled, so that they are equal and opposite.
        if borne is None or any(each.other in self._borne for each in found):
            return iter(found)
        return with_mean_friction(found, borne)

    def is_loose(self, tag: int) -> bool:
        return any(each.tag == tag and isinstance(each, LooseBody) for each in self.ragdolls)

    def ragdolls_within(self, points: Floats, radius: float) -> set[int]:
        """The tags of those that are within `radius` of the convex hull of `points`."""
        return owners_overlapping(self._open(), points, radius, BODY)

    def add(self, spec: RagdollSpec, poses: Floats, velocities: Floats) -> Ragdoll:
        return self._joined(Ragdoll(self._open(), spec, poses, velocities, next(self._tags)), poses)

    def add_passive(self, spec: RagdollSpec, poses: Floats, velocities: Floats) -> Passive:
        return self._joined(Passive(self._open(), spec, poses, velocities, next(self._tags)), poses)

    def add_loose(self, shape: Convex, mass: float, finish: tuple[float, float], pose: Floats) -> LooseBody:
        return self._joined(LooseBody(self._open(), shape, mass, finish, pose, next(self._tags)), pose[None])

    def move(self, ragdoll: Bodies, poses: Floats, velocities: Floats) -> None:
        """At once, to these poses and velocities."""
        ragdoll.move(poses, velocities)
        rows = slice(ragdoll.first_body, ragdoll.first_body + len(poses))
        self.poses[rows], self.velocities[rows] = poses, velocities
        if self._tiles:
            self._tiles.lay(poses[:1, :3], TILE_MARGIN)

    def cut(self, ragdoll: Ragdoll, joint: int) -> None:
        """Take a joint out, so that what hung from it goes free."""
        ragdoll.cut(joint)
        self.laid_out = False

    def remove(self, ragdoll: Bodies) -> None:
        self.ragdolls.remove(ragdoll)
        ragdoll.destroy()
        self.laid_out = False

    def lay_out(self) -> None:
        self._bodies: list[Handle] = []
        self._motors: list[Handle] = []
        self._torques: list[float] = []
        given = [np.zeros(0, np.float32)]
        for each in self.ragdolls:
            is_new, count = each.first_joint < 0, len(each.motors)
            given.append(np.ones(count, np.float32) if is_new else self._given[each.first_joint :][:count])
            each.first_body, each.first_joint = len(self._bodies), len(self._motors)
            self._bodies += each.bodies
            self._motors += each.motors
            self._torques += each.torques
        self._given: Floats = np.concatenate(given)  # the strengths that the engine has
        self._body_ids = ffi.new("b3BodyId[]", self._bodies)
        self.poses = np.zeros((len(self._bodies), 7), np.float32)
        self.velocities, self.loads = np.zeros((2, len(self._bodies), 6), np.float32)
        self._frames = np.zeros((len(self._motors), 7), np.float32)
        self._frames[:, :3] = np.concatenate([np.zeros((0, 3)), *(each.anchors for each in self.ragdolls)])
        self.targets, self.strengths = self._frames[:, 3:], np.ones(len(self._motors), np.float32)
        self.targets[:, 3] = 1
        # Views into the arrays, made once: a call then costs a quarter of one with tuples.
        whole = [motor is not None for motor in self._motors]
        self._driven = list(itertools.compress(self._motors, whole))
        self._frame_views = list(itertools.compress(ffi.from_buffer("b3Transform[]", self._frames), whole))
        self._load_views = ffi.from_buffer("b3Vec3[]", self.loads)
        self._splitter, self.laid_out = Splitter(self._world, self.ragdolls), True
        if self._bodies:
            self.read()

    def step(self) -> None:
        """One tick."""
        self.drive()
        motion = self.poses, self.velocities, self.loads
        self._splits = self._splitter.splits(*motion, self._vehicles)
        loaded, self._contacts = np.unique(np.flatnonzero(self.loads) // 3).tolist(), {}
        self.collisions.begin_tick()
        for _ in range(self._splits):
            for row in loaded:
                apply = lib.b3Body_ApplyTorque if row % 2 else lib.b3Body_ApplyForceToCenter
                apply(self._bodies[row // 2], self._load_views[row], True)
            self.advance(self._splits)
            self.collisions.gather(self._world, 1 / self._splits)
            for each in self.ragdolls if self.measuring and self._splits > 1 else ():
                self._contacts.setdefault(each.tag, []).extend(self._step_contacts(each))
        before = self.velocities[:, :3].copy() if self.measuring else None
        self.read()
        self._borne = {} if before is None else self._forces_borne(before)
        self.loads[:] = 0
        self._steps += 1
        if self._steps % TILE_TICKS == 0:
            self._lay_ground()

    def drive(self) -> None:
        """Check the arrays, and hand `targets` and `strengths` to the engine."""
        self._open()
        if not self.laid_out:
            raise RuntimeError("ragdolls were added or removed since lay_out()")
        finite("a force", self.loads)
        if not (np.abs(np.einsum("ij,ij->i", self.targets, self.targets) - 1) < 0.01).all():
            raise PratfallError(
                "a motor target is not a unit quaternion, so it was kept from the physics engine"
            )
        _exhaust(map(lib.b3Joint_SetLocalFrameA, self._driven, self._frame_views))
        finite("a motor's strength", self.strengths)
        changed = np.flatnonzero(self.strengths != self._given)
        for row, share in zip(changed.tolist(), self.strengths[changed].tolist(), strict=True):
            if self._motors[row] is not None:
                lib.b3MotorJoint_SetMaxSpringTorque(
                    self._motors[row], max(self._torques[row] * share, NO_TORQUE)
                )
        self._given[changed] = self.strengths[changed]

    def advance(self, splits: int = 1) -> None:
        """The bare engine step, for this share of a tick."""
        hertz = CONTACT_HERTZ if splits == 1 else IMPACT_HERTZ
        lib.b3World_SetContactTuning(self._open(), hertz, CONTACT_DAMPING, CONTACT_SPEED)
        lib.b3World_SetContactRecycleDistance(self._world, RECYCLING if splits == 1 else 0.0)
        lib.b3World_Step(self._world, TICK / splits, self._substeps(splits))

    def read(self) -> None:
        self._open()
        if self._bodies:
            shim.rxBodyGetPoses(self._body_ids, len(self._bodies), ffi.from_buffer("float[]", self.poses))
            shim.rxBodyGetVelocities(
                self._body_ids, len(self._bodies), ffi.from_buffer("float[]", self.velocities)
            )

    def _forces_borne(self, before: Floats) -> dict[int, Vec | None]:
        """By each humanoid. None where more than contacts may bear on it."""
        accelerations = (self.velocities[:, :3] - before) / TICK + (0, GRAVITY, 0)
        borne: dict[int, Vec | None] = {}
        for each in self.ragdolls:
            if isinstance(each, Ragdoll):
                rows = slice(each.first_body, each.first_body + len(each.bodies))
                total = each.masses @ accelerations[rows] - self.loads[rows, :3].sum(axis=0)
                borne[each.tag] = None if each.tethered or each.asleep else Vec(*total.tolist())
        return borne

    def _step_contacts(self, ragdoll: Bodies) -> Iterator[Contact]:
        return contacts(ragdoll.bodies, ragdoll.tag, self._substeps(self._splits))

    def _substeps(self, splits: int) -> int:
        return SUBSTEPS if splits == 1 else max(IMPACT_SUBSTEPS // splits, LEAST_SUBSTEPS)

    def _open(self) -> Handle:
        if not self._release.alive:
            raise PratfallError("the world is closed")
        return self._world

    def _solid(self, tag: int, at: ArrayLike, rotation: ArrayLike, moving: bool) -> Solid:
        return Solid(self._open(), tag, at, rotation, moving, self._meshes)

    def _joined(self, ragdoll: Member, poses: Floats) -> Member:
        self.ragdolls.append(ragdoll)
        if self._tiles:
            self._tiles.lay(poses[:1, :3], TILE_MARGIN)
        self.laid_out = False
        return ragdoll

    def _lay_ground(self) -> None:
        if self._tiles:
            places = self.poses[[ragdoll.first_body for ragdoll in self.ragdolls], :3]
            self._tiles.lay(places, TILE_MARGIN)
            if self._steps % (100 * TILE_TICKS) == 0:
                self._tiles.lift_all_but(self.poses[:, :3])


def _destroy(world: Handle, meshes: set[Handle]) -> None:
    lib.b3DestroyWorld(world)
    _exhaust(map(lib.b3DestroyMesh, meshes))
    meshes.clear()


def _exhaust(calls: Iterator[object]) -> None:
    """Runs the calls in a C loop."""
    deque(calls, maxlen=0)

"""A physics world: scenery, ragdolls, and flat arrays for reading and driving them all at once."""

import itertools
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.recording import GRAVITY, TICK
from pratfall.model.scenery import Fixture, Ground, Prop
from pratfall.physics.binding import (
    FIRST_TAG,
    GROUND,
    SCENERY,
    Handle,
    definition,
    ffi,
    finite,
    lib,
    plain,
    shape_definition,
    shim,
)
from pratfall.physics.collisions import LEAST_SPEED, Collision, collisions
from pratfall.physics.ragdoll import NO_TORQUE, Ragdoll, joint_anchor
from pratfall.physics.solids import Solid

SUBSTEPS = 8
TOP_SPEED = 120.0  # m/s
# The ground is laid in tiles around the bodies, because float32 contacts with one vast box are coarse.
TILE_WIDTH, TILE_DEPTH = 256.0, 4.0  # m
TILE_TICKS = 10  # between checks
TILE_MARGIN = TOP_SPEED * TILE_TICKS * TICK + 10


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

    def __init__(self, ground: Ground | None) -> None:
        spec = definition("World")
        spec.gravity, spec.workerCount, spec.maximumLinearSpeed = (0, -GRAVITY, 0), 1, TOP_SPEED
        spec.enableContinuous, spec.hitEventThreshold = True, LEAST_SPEED
        self._world = lib.b3CreateWorld(spec)
        if self._world.index1 == 0:
            raise PratfallError("a process holds at most 128 open worlds: close the ones that are done")
        self._release = weakref.finalize(self, lib.b3DestroyWorld, self._world)
        self._ground = ground
        self._tiles: set[tuple[int, int]] = set()
        self._ragdolls: list[Ragdoll] = []
        self._tags = itertools.count(FIRST_TAG)
        self._scenery = Solid(self._world, SCENERY, (0, 0, 0), quaternions.identity(), False)
        self._steps = 0
        self.lay_out()

    def close(self) -> None:
        for ragdoll in self._ragdolls:
            ragdoll.destroy()
        self._ragdolls = []
        self._release()

    def add_fixture(self, fixture: Fixture, vehicle: Solid | None = None) -> None:
        if vehicle is None and isinstance(fixture, Prop):
            # A body of its own keeps the hull's float32 corners small.
            turn = quaternions.about((0, 1, 0), fixture.facing)
            Solid(self._open(), SCENERY, fixture.at, turn, False).add(
                replace(fixture, at=(0, 0, 0), facing=0)
            )
        else:
            (vehicle or self._scenery).add(fixture)
        self._wake_all()

    def add_vehicle(self, at: Floats, rotation: Floats) -> Solid:
        return Solid(self._open(), next(self._tags), at, rotation, True)

    def remove_vehicle(self, vehicle: Solid) -> None:
        for ragdoll in self._ragdolls:
            if ragdoll.held is vehicle:
                ragdoll.let_go()
        vehicle.destroy()
        self._wake_all()

    def hold(self, ragdoll: Ragdoll, body: int, vehicle: Solid | None, point: Floats, force: float) -> None:
        """Draw a body's centre to a point of a vehicle or of the scenery, with at most `force`."""
        ragdoll.hold(body, vehicle or self._scenery, point, force)

    def collisions(self, with_ground: bool = False) -> Iterator[Collision]:
        """Those of the last step. Read them before anything is added or removed."""
        return collisions(self._open(), with_ground)

    def add(self, spec: RagdollSpec, poses: Floats, velocities: Floats) -> Ragdoll:
        ragdoll = Ragdoll(self._open(), spec, poses, velocities, next(self._tags))
        self._ragdolls.append(ragdoll)
        self._lay_ground(poses[:1])
        self.laid_out = False
        return ragdoll

    def cut(self, ragdoll: Ragdoll, joint: int) -> None:
        """Take a joint out, so that what hung from it goes free."""
        ragdoll.cut(joint)
        self.laid_out = False

    def remove(self, ragdoll: Ragdoll) -> None:
        self._ragdolls.remove(ragdoll)
        ragdoll.destroy()
        self.laid_out = False

    def lay_out(self) -> None:
        self._bodies: list[Handle] = []
        self._motors: list[Handle] = []
        for ragdoll in self._ragdolls:
            ragdoll.first_body, ragdoll.first_joint = len(self._bodies), len(self._motors)
            self._bodies += ragdoll.bodies
            self._motors += ragdoll.motors
        self._body_ids = ffi.new("b3BodyId[]", self._bodies)
        self.poses = np.zeros((len(self._bodies), 7), np.float32)
        self.velocities = np.zeros((len(self._bodies), 6), np.float32)
        self.loads = np.zeros((len(self._bodies), 6), np.float32)
        self._frames = np.zeros((len(self._motors), 7), np.float32)
        anchors = [joint_anchor(each.spec, joint) for each in self._ragdolls for joint in each.spec.joints]
        self._frames[:, :3], self._frames[:, 6] = np.reshape(anchors, (-1, 3)), 1
        self.targets = self._frames[:, 3:]
        self.strengths, self._given = np.ones(len(anchors), np.float32), np.full(len(anchors), -1, np.float32)
        self._torques = [joint.strength for each in self._ragdolls for joint in each.spec.joints]
        # Views into the arrays, made once: a call then costs a quarter of one with tuples.
        whole = [motor is not None for motor in self._motors]
        self._driven = list(itertools.compress(self._motors, whole))
        self._frame_views = list(itertools.compress(ffi.from_buffer("b3Transform[]", self._frames), whole))
        self._load_views = list(ffi.from_buffer("b3Vec3[]", self.loads))
        self.laid_out = True
        self.read()

    def step(self) -> None:
        self.drive()
        self.advance()
        self.read()
        self._steps += 1
        if self._steps % TILE_TICKS == 0:
            self._lay_ground(self.poses[[ragdoll.first_body for ragdoll in self._ragdolls]])

    def drive(self) -> None:
        """Hand `targets`, `strengths` and `loads` to the engine."""
        self._open()
        if not self.laid_out:
            raise RuntimeError("ragdolls were added or removed since lay_out()")
        finite("a force", self.loads)
        if not (np.abs(np.einsum("ij,ij->i", self.targets, self.targets) - 1) < 0.01).all():
            raise PratfallError(
                "a motor target is not a unit quaternion, so it was kept from the physics engine"
            )
        _exhaust(map(lib.b3Joint_SetLocalFrameA, self._driven, self._frame_views))
        for row in np.flatnonzero(self.strengths != self._given).tolist():
            finite("a motor's strength", share := float(self.strengths[row]))
            if self._motors[row] is not None:
                lib.b3MotorJoint_SetMaxSpringTorque(
                    self._motors[row], max(self._torques[row] * share, NO_TORQUE)
                )
            self._given[row] = share
        for row in np.unique(np.flatnonzero(self.loads) // 3).tolist():
            apply = lib.b3Body_ApplyTorque if row % 2 else lib.b3Body_ApplyForceToCenter
            apply(self._bodies[row // 2], self._load_views[row], True)
        self.loads[:] = 0

    def advance(self) -> None:
        """The bare engine step."""
        lib.b3World_Step(self._open(), TICK, SUBSTEPS)

    def read(self) -> None:
        self._open()
        if self._bodies:
            shim.rxBodyGetPoses(self._body_ids, len(self._bodies), ffi.from_buffer("float[]", self.poses))
            shim.rxBodyGetVelocities(
                self._body_ids, len(self._bodies), ffi.from_buffer("float[]", self.velocities)
            )

    def _open(self) -> Handle:
        if not self._release.alive:
            raise PratfallError("the world is closed")
        return self._world

    def _wake_all(self) -> None:
        """A change of scenery wakes nobody by itself."""
        for ragdoll in self._ragdolls:
            lib.b3Body_SetAwake(ragdoll.bodies[0], True)

    def _lay_ground(self, poses: Floats) -> None:
        if self._ground is None:
            return
        around = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * TILE_MARGIN
        needed = np.rint((poses[:, None, [0, 2]] + around) / TILE_WIDTH).astype(int).reshape(-1, 2)
        for column, row in sorted(set(map(tuple, needed.tolist())) - self._tiles):
            self._tiles.add((column, row))
            spec = definition("Body")
            spec.position = plain(
                (column * TILE_WIDTH, self._ground.height - TILE_DEPTH / 2, row * TILE_WIDTH)
            )
            tile = ffi.new("b3BoxHull*", lib.b3MakeBoxHull(TILE_WIDTH / 2, TILE_DEPTH / 2, TILE_WIDTH / 2))
            lib.b3CreateHullShape(
                lib.b3CreateBody(self._world, spec), shape_definition(GROUND), ffi.addressof(tile.base)
            )


def _exhaust(calls: Iterator[object]) -> None:
    """Runs the calls in a C loop."""
    deque(calls, maxlen=0)

"""A physics world: scenery, ragdolls, and flat arrays for reading and driving them all at once."""

import itertools
import weakref
from collections import deque
from collections.abc import Iterator

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.recording import GRAVITY, TICK
from pratfall.model.scenery import Ground, Prop
from pratfall.physics.binding import (
    Handle,
    add_hull,
    definition,
    ffi,
    finite,
    lib,
    native_rotation,
    plain,
    shim,
)
from pratfall.physics.ragdoll import Ragdoll, joint_anchor

SUBSTEPS = 8
TOP_SPEED = 120.0  # m/s
# The ground is laid in tiles around the bodies, because float32 contacts with one vast box are coarse.
TILE_WIDTH, TILE_DEPTH = 256.0, 4.0  # m
TILE_TICKS = 10  # between checks
TILE_MARGIN = TOP_SPEED * TILE_TICKS * TICK + 10


class Physics:
    """Write `targets` and `loads`, call `step`, then read `poses` and `velocities`.

    A ragdoll's rows start at its `first_body` and `first_joint`. After adding or removing one, call
    `lay_out`, which replaces the arrays.
    """

    poses: Floats  # (body, 7): position, rotation
    velocities: Floats  # (body, 6): of the centre of mass, spin
    targets: Floats  # (joint, 4): the child's rotation in its parent's frame that the motor pulls towards
    loads: Floats  # (body, 6): force at the centre of mass, torque; cleared by each step

    def __init__(self, ground: Ground | None) -> None:
        spec = definition("World")
        spec.gravity, spec.workerCount, spec.maximumLinearSpeed = (0, -GRAVITY, 0), 1, TOP_SPEED
        spec.enableContinuous = True
        self._world = lib.b3CreateWorld(spec)
        if self._world.index1 == 0:
            raise PratfallError("a process holds at most 128 open worlds: close the ones that are done")
        self._release = weakref.finalize(self, lib.b3DestroyWorld, self._world)
        self._ground = ground
        self._tiles: set[tuple[int, int]] = set()
        self._ragdolls: list[Ragdoll] = []
        self._groups = itertools.count(1)
        self._steps = 0
        self.lay_out()

    def close(self) -> None:
        for ragdoll in self._ragdolls:
            ragdoll.destroy()
        self._ragdolls = []
        self._release()

    def add_prop(self, prop: Prop) -> None:
        spec = definition("Body")
        spec.position, spec.rotation = (
            plain(prop.at),
            native_rotation(quaternions.about((0, 1, 0), prop.facing)),
        )
        add_hull(lib.b3CreateBody(self._open(), spec), prop.local_corners())
        for ragdoll in self._ragdolls:  # a new static shape wakes nobody by itself
            lib.b3Body_SetAwake(ragdoll.bodies[0], True)

    def add(self, spec: RagdollSpec, poses: Floats, velocities: Floats) -> Ragdoll:
        ragdoll = Ragdoll(self._open(), spec, poses, velocities, next(self._groups))
        self._ragdolls.append(ragdoll)
        self._lay_ground(poses[:1])
        self.laid_out = False
        return ragdoll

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
        # Views into the arrays, made once: a call then costs a quarter of one with tuples.
        self._frame_views = list(ffi.from_buffer("b3Transform[]", self._frames))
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
        """Hand `targets` and `loads` to the engine."""
        self._open()
        if not self.laid_out:
            raise RuntimeError("ragdolls were added or removed since lay_out()")
        finite("a force", self.loads)
        if not (np.abs(np.einsum("ij,ij->i", self.targets, self.targets) - 1) < 0.01).all():
            raise PratfallError(
                "a motor target is not a unit quaternion, so it was kept from the physics engine"
            )
        _exhaust(map(lib.b3Joint_SetLocalFrameA, self._motors, self._frame_views))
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
                lib.b3CreateBody(self._world, spec), definition("Shape"), ffi.addressof(tile.base)
            )


def _exhaust(calls: Iterator[object]) -> None:
    """Runs the calls in a C loop."""
    deque(calls, maxlen=0)

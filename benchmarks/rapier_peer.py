"""Pratfall's ragdolls standing on their motors in Rapier, as a peer for crowd.py."""

import itertools
from time import perf_counter
from typing import NamedTuple

import numpy as np
import rapier3d as rapier

import pratfall as pf
from pratfall.model.ragdoll import Box, Joint, RagdollSpec, RigidBody
from pratfall.sim.ragdolls.pool import PASSING

AXES = rapier.JointAxis.ANG_X, rapier.JointAxis.ANG_Y, rapier.JointAxis.ANG_Z
STANDING_TICKS, SAG = 600, 0.93  # for which the hips must keep this share of their height
FEW, ENOUGH = 4, 0.95  # on whom settings are tried first; share of all who must stand


class Settings(NamedTuple):
    iterations: int
    inner_iterations: int
    least_inertia: float  # kg·m²
    stiffening: float  # of the motors, which have no controller to help them here


class RapierCrowd:
    def __init__(self, cast: list[pf.Character], settings: Settings) -> None:
        self._settings, self._world = settings, rapier.PhysicsWorld(gravity=(0, -9.81, 0))
        self._world.set_num_threads(1)
        solver = self._world.integration_parameters
        solver.num_solver_iterations, solver.num_internal_pgs_iterations = settings[:2]
        floor = rapier.Collider.cuboid(200, 1, 200).friction(0.9)
        self._world.add_body(rapier.RigidBody.fixed().translation((0, -1, 0)), [floor])
        self._bodies, self._motors, self._hips = [], [], []
        for place, person in enumerate(cast):
            self._add(person.ragdoll, np.array([place % 10, 0, place // 10]) * 3.0)

    def step(self) -> list[tuple[object, ...]]:
        """Writes every motor's target, and reads every body's pose and velocity."""
        for aim, *motor in self._motors:
            aim(*motor)
        self._world.step()
        return [(body.position, body.linvel, body.angvel) for body in self._bodies]

    def standing(self) -> int:
        return sum(body.translation.y > SAG * height for body, height in self._hips)

    def _add(self, spec: RagdollSpec, at: np.ndarray) -> None:
        handles = [self._add_body(part, at) for part in spec.bodies]
        self._hips.append((self._bodies[-len(handles)], spec.bodies[0].origin[1]))
        for joint in spec.joints:
            anchor = np.subtract(spec.bodies[joint.child].origin, spec.bodies[joint.parent].origin)
            self._join(joint, handles[joint.parent], handles[joint.child], anchor)
        for first, second in (*spec.overlapping, *PASSING):
            apart = rapier.GenericJointBuilder(rapier.JointAxesMask.empty()).contacts_enabled(False)
            self._world.impulse_joints.insert(handles[first], handles[second], apart)

    def _add_body(self, part: RigidBody, at: np.ndarray) -> object:
        shape, origin = part.shape, np.array(part.origin)
        if isinstance(shape, Box):
            collider = rapier.Collider.cuboid(*shape.half_size).translation(tuple(shape.centre - origin))
        else:
            ends = tuple(shape.start - origin), tuple(shape.end - origin)
            collider = rapier.Collider.capsule_from_endpoints(*ends, shape.radius)
        inertia = tuple(np.maximum(part.inertia, self._settings.least_inertia))
        mass = rapier.MassProperties(tuple(part.centre - origin), part.mass, inertia)
        body = rapier.RigidBody.dynamic().translation(tuple(origin + at)).can_sleep(False)
        collider = collider.density(0).friction(part.friction)
        handle = self._world.add_body(body.additional_mass_properties(mass), [collider])
        self._bodies.append(self._world.rigid_bodies.get(handle))
        return handle

    def _join(self, joint: Joint, parent: object, child: object, anchor: np.ndarray) -> None:
        masks, along = rapier.JointAxesMask, int(np.abs(joint.axis).argmax())
        free, locked = [AXES[along]] if joint.kind == "hinge" else AXES, masks.LIN_AXES
        for axis, mask in zip(AXES, (masks.ANG_X, masks.ANG_Y, masks.ANG_Z), strict=True):
            locked = locked if axis in free else locked | mask
        made = rapier.GenericJointBuilder(locked).local_anchor1(tuple(anchor)).contacts_enabled(False)
        for axis in free:
            made = made.motor_model(axis, rapier.MotorModel.FORCE_BASED).motor_max_force(axis, joint.strength)
            # Its cones switch the motors off, so each axis has a range of its own.
            low, high = joint.limits if axis == AXES[along] else (-joint.cone, joint.cone)
            low, high = (low, high) if joint.axis[along] > 0 else (-high, -low)
            made = made.limits(axis, min(low, 0.0), max(high, 0.0))
        joints, factor = self._world.impulse_joints, self._settings.stiffening
        aim = joints.get(joints.insert(parent, child, made)).data.set_motor_position
        self._motors += [(aim, axis, 0.0, joint.stiffness * factor, joint.damping * factor) for axis in free]


def cheapest_standing(cast: list[pf.Character]) -> Settings:
    """Of a grid of settings, the quickest at which enough of these stand for ten seconds."""
    timed = []
    for counts in itertools.product((1, 2, 3, 4, 6, 8, 12, 16), (1, 2, 4, 8, 16)):
        crowd = RapierCrowd(cast[:FEW], Settings(*counts, 0.05, 1))
        timed.append((min(_seconds(crowd) for _ in range(10)), counts))
    for (_, counts), *others in itertools.product(sorted(timed), (0.0, 0.05), (2, 4, 8)):
        settings = Settings(*counts, *others)
        if _stand(cast[:FEW], settings, FEW) and _stand(cast, settings, ENOUGH * len(cast)):
            return settings
    raise SystemExit("the ragdolls stand in Rapier at none of the settings")


def _stand(cast: list[pf.Character], settings: Settings, least: float) -> bool:
    crowd = RapierCrowd(cast, settings)
    return all(crowd.step() and crowd.standing() >= least for _ in range(STANDING_TICKS))


def _seconds(crowd: RapierCrowd) -> float:
    began = perf_counter()
    crowd.step()
    return perf_counter() - began

// A capped spring that takes a pelvis to where an animation has it. It stands in for balance.
import type RAPIER from "@dimforge/rapier3d-compat";
import { GRAVITY } from "../humanoid.js";
import type { Quat, Vec } from "../maths.js";
import type { Engine } from "./engine.js";
import { axesOf, FIRST_ANGULAR, FORCE_BASED, freeJoint } from "./ragdoll.js";

const [SIDEWAYS, UPWARDS, LEVER] = [0.4, 1.5, 0.5]; // its caps, in body weights; and m, at which one gives its torque
const [STIFFNESS, DAMPING, GYRATION] = [400, 40, 0.3]; // 1/s², 1/s, m

export class Hold {
  private readonly anchor: RAPIER.RigidBody;
  private readonly joints: RAPIER.ImpulseJoint[];

  /** `strength` scales the caps. */
  constructor(
    private readonly engine: Engine,
    pelvis: RAPIER.RigidBody,
    private readonly mass: number,
    strength: number,
  ) {
    const { rapier, world } = engine;
    this.anchor = world.createRigidBody(rapier.RigidBodyDesc.fixed());
    // One for the place, in the world's axes, and one for the rotation.
    this.joints = [0, 1].map(() => world.createImpulseJoint(freeJoint(rapier), this.anchor, pelvis, true));
    for (const [axis, cap] of [SIDEWAYS, UPWARDS, SIDEWAYS, LEVER, LEVER, LEVER].entries()) {
      const { handle } = this.joints[Number(axis >= FIRST_ANGULAR)];
      world.impulseJoints.raw.jointConfigureMotorModel(handle, axis, FORCE_BASED);
      world.impulseJoints.raw.jointSetMotorMaxForce(handle, axis, cap * strength * mass * GRAVITY);
    }
  }

  aim(position: Vec, velocity: Vec, rotation: Quat, spin: Vec): void {
    for (const joint of this.joints) joint.setAnchor1(position);
    this.joints[1].setFrameX1(rotation);
    for (const [axis, rate] of [velocity, rotation.unrotate(spin)].flatMap(axesOf).entries()) {
      const [{ handle }, heft] =
        axis < FIRST_ANGULAR ? [this.joints[0], this.mass] : [this.joints[1], this.mass * GYRATION ** 2];
      this.engine.world.impulseJoints.raw.jointConfigureMotor(
        handle,
        axis,
        0,
        rate,
        STIFFNESS * heft,
        DAMPING * heft,
      );
    }
  }

  remove(): void {
    this.engine.world.removeRigidBody(this.anchor);
  }
}

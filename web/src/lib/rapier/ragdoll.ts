// One live ragdoll: its bodies, its limits and its motors.
import type RAPIER from "@dimforge/rapier3d-compat";
import constants from "../constants.json" with { type: "json" };
import type { ControlRow } from "../core/bindings.js";
import { TICK } from "../humanoid.js";
import type { BodySpec, JointSpec, RagdollSpec } from "../makeup.js";
import { arc, clamp, IDENTITY, LEFT, Quat, Vec, ZERO } from "../maths.js";
import type { Rig } from "../rig.js";
import { colliderOf, type Engine, FORCE_BASED, quat, vec } from "./engine.js";

/** Rapier cannot hold a chain of light bodies up at its usual four iterations. Only ragdolls' islands get these. */
export const SOLVER = { iterations: 4, innerIterations: 5, leastInertia: 0.06 }; // the last in kg·m², for 69 kg
const CONTACT_REACH = 0.2; // m: Rapier looks only 2 cm ahead, and a foot that lands fast would sink in
const [LIMP_FRICTION, LIMP_BEND] = [0.015, 0.1]; // share of a joint's strength; rad that a limp hinge keeps
// With friction alone, a body that crumples forwards stays propped on its folded legs. So limp legs are a little
// elastic, as stretched muscle is, and a limp body slides as clothes do and not as soles do.
const [LEG_SPRING, LEG_DAMPING, LEG_CAP] = [0.07, 0.01, 0.08]; // shares of its strength: for a rad, a rad/s, and at most
const CLOTH_FRICTION = 0.5;
// With all of the file's damping, fewer stay up after a hard shove. With much less, a hop pitches forwards.
const DAMPING_SHARE = 0.7;
const { HEADROOM, SLACKENING, STRENGTH_STEPS } = constants.muscles;
const MORE_HEADROOM = 1.35; // or a leg would not swing as fast as in Python. The cap on its torque is the same.
const FIRST_ANGULAR = 3;
const LEAST_SHARE = 0.3; // of its strength that a strained joint keeps about every axis, since the pull turns in a step

/** A rigid body's frame, and the velocity of its centre of mass. */
export interface BodyState {
  position: Vec;
  rotation: Quat;
  velocity: Vec;
  spin: Vec;
}

/** A force in the world's axes. `arm` is where it acts, in its body's frame, if not at the centre of mass. */
export interface Load {
  segment: number;
  force: Vec;
  arm?: Vec;
}

interface Motor {
  spec: JointSpec;
  handle: number;
  /** The joint's frame in its parent and in its child. X is its axis. */
  frames: [Quat, Quat];
  /** How many of its axes turn. */
  free: number;
  /** The share of its strength that it was last given. */
  vigour: number;
  /** Whether that strength is shared out among its axes. */
  strained: boolean;
}

export class Ragdoll {
  /** In the order of the character's. Each one's frame is its bone's. */
  readonly bodies: RAPIER.RigidBody[];
  /** @internal */ readonly colliders: RAPIER.Collider[];
  private readonly motors: Motor[];
  private passing: RAPIER.ImpulseJoint[] = [];
  private limp = false;
  private loaded: RAPIER.RigidBody[] = [];

  /** @internal */
  constructor(
    private readonly engine: Engine,
    readonly spec: RagdollSpec,
    states: BodyState[],
  ) {
    const least = (SOLVER.leastInertia * spec.bodies.reduce((sum, body) => sum + body.mass, 0)) / 69;
    this.bodies = spec.bodies.map((body, index) => addBody(engine, body, states[index], least));
    this.colliders = this.bodies.map((body) => body.collider(0));
    this.motors = spec.joints.map((joint) => this.addJoint(joint));
    for (const pair of spec.overlapping ?? []) this.neverCollide(pair);
  }

  /** Whether Rapier has put it to sleep, as it does a limp one at rest. */
  get asleep(): boolean {
    return this.bodies[0].isSleeping();
  }

  /** @internal */
  read(): BodyState[] {
    return this.bodies.map((body) => ({
      rotation: quat(body.rotation(scratch)),
      position: vec(body.translation(scratch)),
      velocity: vec(body.linvel(scratch)),
      spin: vec(body.angvel(scratch)),
    }));
  }

  /** @internal Each motor is a damped spring to its part's goal, with a torque added. */
  drive({ parts, tone, injuries, temperament }: ControlRow, { segments }: Rig): void {
    if (tone > 0) this.bodies[0].wakeUp();
    this.setLimp(tone === 0);
    const [joints, headroom] = [this.joints, MORE_HEADROOM * HEADROOM * Math.max(temperament.strength, 1)];
    for (const motor of this.motors) {
      const { spec, handle, frames, free } = motor;
      const { weakness } = injuries.wounds[segments[spec.child].group];
      this.invigorate(
        motor,
        Math.ceil(tone * (1 - weakness) * temperament.strength * STRENGTH_STEPS) / STRENGTH_STEPS,
      );
      if (motor.vigour === 0) continue;
      const part = parts[spec.child];
      const { local, localSpin } = part;
      const back = frames[0].inverse();
      const now = back.times(local).times(frames[1]);
      const slack = 1 - weakness * SLACKENING;
      const [firmness, time] = [part.firmness * slack, (spec.damping * DAMPING_SHARE) / spec.stiffness];
      // As in Python, the spring keeps its gains, and all that is asked of the joint is folded into its target.
      const error = local.turnTo(part.goal).plus(part.goalSpin.minus(localSpin).times(time));
      const asked = error
        .times(firmness)
        .plus(part.correction.times(slack))
        .plus(part.torque.over(spec.stiffness));
      const pull = back.rotate(asked.capped((headroom * spec.strength) / spec.stiffness));
      if (free === 3) this.shareStrength(motor, pull.times(spec.stiffness));
      const spin = back.rotate(localSpin).times(1 + ((1 - firmness) * TICK) / (2 * time + 1e-9));
      for (let axis = 0; axis < free; axis++) {
        const target = angleOf(now, axis) + along(pull, axis);
        joints.jointConfigureMotor(
          handle,
          FIRST_ANGULAR + axis,
          target,
          along(spin, axis),
          spec.stiffness,
          spec.stiffness * time,
        );
      }
    }
  }

  /** @internal For one that nothing will drive. */
  slacken(): void {
    this.setLimp(true);
    for (const motor of this.motors) this.invigorate(motor, 0);
  }

  /** @internal For the next step alone. The torque is on the first body. An impulse would outrun the motors. */
  load(loads: Load[], torque: Vec): void {
    for (const body of this.loaded.splice(0)) {
      body.resetForces(false);
      body.resetTorques(false);
    }
    for (const { segment, force, arm } of loads) {
      const body = this.bodies[segment];
      if (force.length() === 0) continue;
      if (arm)
        body.addForceAtPoint(force, vec(body.translation()).plus(quat(body.rotation()).rotate(arm)), true);
      else body.addForce(force, true);
      this.loaded.push(body);
    }
    if (torque.length() === 0) return;
    this.bodies[0].addTorque(torque, true);
    this.loaded.push(this.bodies[0]);
  }

  /** @internal Makes just these pairs of bodies pass through each other, beside those that always do. */
  letPass(pairs: number[][]): void {
    if (pairs.length === this.passing.length) return;
    for (const joint of this.passing) this.engine.world.removeImpulseJoint(joint, false);
    this.passing = pairs.map((pair) => this.neverCollide(pair));
  }

  /** @internal */
  remove(): void {
    for (const body of this.bodies) this.engine.world.removeRigidBody(body);
  }

  /** Rapier's spherical joints come without their motor and limit methods. */
  private get joints() {
    return this.engine.world.impulseJoints.raw;
  }

  private setLimp(limp: boolean): void {
    if (limp === this.limp) return;
    this.limp = limp;
    for (const [index, { friction }] of this.spec.bodies.entries())
      this.colliders[index].setFriction(limp ? Math.min(friction, CLOTH_FRICTION) : friction);
  }

  /** Rapier caps each axis by itself, so a ball joint that pulled on a slant would exceed its strength. */
  private shareStrength(motor: Motor, torque: Vec): void {
    const [strength, size] = [motor.spec.strength * motor.vigour, torque.length()];
    const strained = size > strength;
    if (!strained && !motor.strained) return;
    motor.strained = strained;
    for (let axis = 0; axis < 3; axis++) {
      const share = strained ? Math.max(Math.abs(along(torque, axis)) / size, LEAST_SHARE) : 1;
      this.joints.jointSetMotorMaxForce(motor.handle, FIRST_ANGULAR + axis, strength * share);
    }
  }

  /** At 0 a joint has only a little friction, without which many bodies never settle. */
  private invigorate(motor: Motor, vigour: number): void {
    if (vigour === motor.vigour) return;
    const { spec, handle, frames, free } = Object.assign(motor, { vigour, strained: false });
    const [[low, high], { passive, bodies }] = [spec.limits, this.spec];
    const elastic = !passive && bodies[spec.child].hitGroup.endsWith("Leg");
    const [cap, spring, damping] = elastic
      ? [LEG_CAP, LEG_SPRING, LEG_DAMPING]
      : [passive ? 1 : LIMP_FRICTION, 0, 1e3];
    const straight = frames[0].inverse().times(frames[1]);
    for (let axis = 0; axis < free; axis++) {
      const at = FIRST_ANGULAR + axis;
      this.joints.jointSetMotorMaxForce(handle, at, spec.strength * (vigour || cap));
      if (vigour === 0)
        this.joints.jointConfigureMotor(
          handle,
          at,
          angleOf(straight, axis),
          0,
          spring * spec.strength,
          damping * spec.strength + 1e-6,
        );
    }
    if (spec.kind === "hinge")
      this.joints.jointSetLimits(handle, FIRST_ANGULAR, Math.min(low + (vigour ? 0 : LIMP_BEND), high), high);
    this.bodies[0].wakeUp();
  }

  private addJoint(spec: JointSpec): Motor {
    const [{ JointData }, ends] = [
      this.engine.rapier,
      [spec.parent, spec.child].map((end) => this.spec.bodies[end]),
    ];
    const anchor = Vec.from(ends[1].origin).minus(Vec.from(ends[0].origin));
    const inChild = arc(LEFT, Vec.from(spec.axis));
    const frames: [Quat, Quat] = [Quat.from(spec.centre).times(inChild), inChild];
    const free = spec.kind === "ball" ? 3 : spec.kind === "hinge" ? 1 : 0;
    const data =
      free === 3
        ? JointData.spherical(anchor, ZERO)
        : free
          ? JointData.revolute(anchor, ZERO, LEFT)
          : JointData.fixed(anchor, IDENTITY, ZERO, IDENTITY);
    const joint = this.join(data, [spec.parent, spec.child]);
    joint.setFrameX1(frames[0]);
    joint.setFrameX2(frames[1]);
    // A cone would turn the motors off, so each axis has a range of its own.
    for (let axis = 0; axis < free; axis++) {
      const [low, high] = axis ? [-spec.cone, spec.cone] : spec.limits;
      if (high - low < 1.9 * Math.PI)
        this.joints.jointSetLimits(joint.handle, FIRST_ANGULAR + axis, low, high);
      this.joints.jointConfigureMotorModel(joint.handle, FIRST_ANGULAR + axis, FORCE_BASED);
    }
    return { spec, handle: joint.handle, frames, free, vigour: -1, strained: false };
  }

  private neverCollide(pair: number[]): RAPIER.ImpulseJoint {
    const locked = 0 as RAPIER.JointAxesMask;
    return this.join(this.engine.rapier.JointData.generic(ZERO, ZERO, LEFT, locked), pair);
  }

  private join(data: RAPIER.JointData, [first, second]: number[]): RAPIER.ImpulseJoint {
    const joint = this.engine.world.createImpulseJoint(data, this.bodies[first], this.bodies[second], false);
    joint.setContactsEnabled(false);
    return joint;
  }
}

const along = ({ x, y, z }: RAPIER.Vector, axis: number) => (axis === 0 ? x : axis === 1 ? y : z);
/** Rapier measures each axis's angle by that part of the quaternion. */
const angleOf = (turn: Quat, axis: number) =>
  2 * Math.asin(clamp(along(turn, axis) * (turn.w < 0 ? -1 : 1), -1, 1));
const scratch = { x: 0, y: 0, z: 0, w: 1 };

function addBody(
  { rapier, world }: Engine,
  spec: BodySpec,
  state: BodyState,
  leastInertia: number,
): RAPIER.RigidBody {
  const [{ position, velocity }, origin] = [state, Vec.from(spec.origin)];
  const inertia = Vec.from(spec.inertia.map((each) => Math.max(each, leastInertia)));
  const body = world.createRigidBody(
    rapier.RigidBodyDesc.dynamic()
      .setTranslation(position.x, position.y, position.z)
      .setRotation(state.rotation)
      .setLinvel(velocity.x, velocity.y, velocity.z)
      .setAngvel(state.spin)
      .setAdditionalMassProperties(spec.mass, Vec.from(spec.centre).minus(origin), inertia, IDENTITY)
      .setSoftCcdPrediction(CONTACT_REACH)
      .setAdditionalSolverIterations(SOLVER.iterations)
      .setAdditionalPgsIterations(SOLVER.innerIterations),
  );
  world.createCollider(colliderOf(rapier, spec), body);
  body.recomputeMassPropertiesFromColliders();
  return body;
}

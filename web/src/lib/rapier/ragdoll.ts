// One live ragdoll: its bodies, its limits and its motors.
import type RAPIER from "@dimforge/rapier3d-compat";
import type { Part } from "../control/state.js";
import type { BodySpec, JointSpec, RagdollSpec } from "../makeup.js";
import { arc, clamp, IDENTITY, LEFT, Quat, UP, Vec, ZERO } from "../maths.js";
import type { BodyState } from "../rig.js";
import type { Engine, Rapier } from "./engine.js";

/** Rapier cannot hold a chain of light bodies up at its usual four iterations. Only ragdolls' islands get these. */
export const SOLVER = { iterations: 4, innerIterations: 4, leastInertia: 0.05 }; // the last in kg·m², for 69 kg
const [LIMP_FRICTION, LIMP_BEND] = [0.015, 0.1]; // share of a joint's strength; rad that a limp hinge keeps
// With all of the file's damping, hips lag in a turn and the body stumbles.
const DAMPING_SHARE = 0.7;
const HEADROOM = 1.5; // a motor may be asked for this many times its strength, and gives no more than 1
export const [FIRST_ANGULAR, FORCE_BASED] = [3, 1];

interface Motor {
  spec: JointSpec;
  handle: number;
  /** The joint's frame in its parent and in its child. X is its axis. */
  frames: [Quat, Quat];
  /** How many of its axes turn. */
  free: number;
}

export class Ragdoll {
  /** In the order of the character's. Each one's frame is its bone's. */
  readonly bodies: RAPIER.RigidBody[];
  private readonly motors: Motor[];
  private passing: RAPIER.ImpulseJoint[] = [];
  private loaded: RAPIER.RigidBody[] = [];
  private tone = -1;

  /** @internal */
  constructor(
    private readonly engine: Engine,
    readonly spec: RagdollSpec,
    states: BodyState[],
  ) {
    const least = (SOLVER.leastInertia * spec.bodies.reduce((sum, body) => sum + body.mass, 0)) / 69;
    this.bodies = spec.bodies.map((body, index) => addBody(engine, body, states[index], least));
    this.motors = spec.joints.map((joint) => this.addJoint(joint));
    for (const pair of spec.overlapping ?? []) this.neverCollide(pair);
    this.setTone(spec.passive ? 0 : 1);
  }

  /** Whether Rapier has put it to sleep, as it does a limp one at rest. */
  get asleep(): boolean {
    return this.bodies[0].isSleeping();
  }

  /** @internal */
  read(): BodyState[] {
    return this.bodies.map((body) => {
      const { x, y, z, w } = body.rotation(scratch);
      return {
        rotation: new Quat(x, y, z, w),
        position: vec(body.translation(scratch)),
        velocity: vec(body.linvel(scratch)),
        spin: vec(body.angvel(scratch)),
      };
    });
  }

  /** @internal Each motor is a damped spring to its part's goal, with a torque added, and `tone` of its strength. */
  drive(parts: Part[], tone: number): void {
    this.setTone(tone);
    if (tone === 0) return;
    this.bodies[0].wakeUp();
    for (const { spec, handle, frames, free } of this.motors) {
      const part = parts[spec.child];
      const back = frames[0].inverse();
      const now = back.times(part.local).times(frames[1]);
      // Rapier measures each axis's angle by that part of the quaternion.
      const sines = axesOf(new Vec(now.x, now.y, now.z).times(now.w < 0 ? -1 : 1));
      const turn = axesOf(back.rotate(part.local.turnTo(part.goal)));
      const spin = axesOf(back.rotate(part.goalSpin));
      const torque = axesOf(back.rotate(part.torque.plus(part.correction.times(spec.stiffness))));
      const firm = spec.stiffness * part.firmness;
      const damping = spec.damping * part.firmness * DAMPING_SHARE;
      const most = Math.min((HEADROOM * spec.strength) / firm, 2);
      for (let axis = 0; axis < free; axis++) {
        const target =
          2 * Math.asin(clamp(sines[axis], -1, 1)) + clamp(turn[axis] + torque[axis] / firm, -most, most);
        this.joints.jointConfigureMotor(handle, FIRST_ANGULAR + axis, target, spin[axis], firm, damping);
      }
    }
  }

  /** @internal For the next step alone. The torque is on the first body. An impulse would outrun the motors. */
  load(forces: { segment: number; force: Vec }[], torque: Vec): void {
    for (const body of this.loaded) body.resetForces(false);
    this.loaded = [];
    for (const { segment, force } of forces.filter((each) => each.force.length() > 0)) {
      this.bodies[segment].addForce(force, true);
      this.loaded.push(this.bodies[segment]);
    }
    this.bodies[0].resetTorques(false);
    if (torque.length() > 0) this.bodies[0].addTorque(torque, true);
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

  /** At 0 its joints have only a little friction, without which many bodies never settle. */
  private setTone(tone: number): void {
    if (tone === this.tone) return;
    this.tone = tone;
    for (const { spec, handle, free } of this.motors) {
      const [[low, high], friction] = [spec.limits, this.spec.passive ? 1 : LIMP_FRICTION];
      for (let axis = 0; axis < free; axis++) {
        this.joints.jointSetMotorMaxForce(handle, FIRST_ANGULAR + axis, spec.strength * (tone || friction));
        if (tone === 0)
          this.joints.jointConfigureMotor(handle, FIRST_ANGULAR + axis, 0, 0, 0, 1e3 * spec.strength + 1e-6);
      }
      if (spec.kind === "hinge")
        this.joints.jointSetLimits(handle, FIRST_ANGULAR, Math.min(low + (tone ? 0 : LIMP_BEND), high), high);
    }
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
    return { spec, handle: joint.handle, frames, free };
  }

  private neverCollide(pair: number[]): RAPIER.ImpulseJoint {
    return this.join(freeJoint(this.engine.rapier), pair);
  }

  private join(data: RAPIER.JointData, [first, second]: number[]): RAPIER.ImpulseJoint {
    const joint = this.engine.world.createImpulseJoint(data, this.bodies[first], this.bodies[second], false);
    joint.setContactsEnabled(false);
    return joint;
  }
}

/** One that locks no axis. */
export const freeJoint = (rapier: Rapier) =>
  rapier.JointData.generic(ZERO, ZERO, LEFT, 0 as RAPIER.JointAxesMask);
export const axesOf = ({ x, y, z }: Vec) => [x, y, z];
const vec = ({ x, y, z }: RAPIER.Vector) => new Vec(x, y, z);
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
      .setAdditionalSolverIterations(SOLVER.iterations)
      .setAdditionalPgsIterations(SOLVER.innerIterations),
  );
  const { shape } = spec;
  const [start, end] = shape.type === "box" ? [shape.centre, shape.centre] : [shape.start, shape.end];
  const [run, { x, y, z }] = [
    Vec.from(end).minus(Vec.from(start)),
    Vec.from(start).mix(Vec.from(end), 0.5).minus(origin),
  ];
  const collider =
    shape.type === "box"
      ? rapier.ColliderDesc.cuboid(...shape.halfSize).setRotation(
          shape.rotation ? Quat.from(shape.rotation) : IDENTITY,
        )
      : rapier.ColliderDesc.capsule(run.length() / 2, shape.radius).setRotation(arc(UP, run));
  // The greater of the two frictions, since Rapier's default of 0.5 is too little to walk on.
  collider
    .setTranslation(x, y, z)
    .setDensity(0)
    .setFriction(spec.friction)
    .setFrictionCombineRule(rapier.CoefficientCombineRule.Max);
  world.createCollider(collider, body);
  body.recomputeMassPropertiesFromColliders();
  return body;
}

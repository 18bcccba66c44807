// The user's colliders that people may hold, and the joint by which a hand holds one.
import type RAPIER from "@dimforge/rapier3d-compat";
import type { Body } from "../body.js";
import constants from "../constants.json" with { type: "json" };
import { allocate, viewOf } from "../core/memory.js";
import { armSegment } from "../humanoid.js";
import { LEFT, UP, type Vec } from "../maths.js";
import { type Engine, FORCE_BASED, quat, vec } from "./engine.js";
import type { Ragdoll } from "./ragdoll.js";

const [STIFFNESS, DAMPING] = [3e4, 300]; // N/m and N·s/m, at which a hand gives about a centimetre
const [REACH, MOST_RAILS] = [2.5, 16]; // m from the hips of the reference body; the nearest that are noticed

interface Hold {
  joint: RAPIER.ImpulseJoint;
  rail: RAPIER.Collider;
  /** The grip's two points, in the rail's frame. */
  points: Vec[];
  /** A joint needs a body, which a fixed collider may lack. */
  post?: RAPIER.RigidBody;
}

export class Handhold {
  private readonly ends = allocate(this, 48 * MOST_RAILS);
  private near: RAPIER.Collider[] = [];
  private hold?: Hold;

  constructor(
    private readonly engine: Engine,
    private readonly body: Body,
  ) {}

  /** Before the core's tick. It takes all rails to be fixed, so a held one's grip is moved along with it. */
  notice(rails: Set<RAPIER.Collider>): void {
    if (!rails.size && !this.near.length) return;
    const { actor, control, rig, core } = this.body;
    for (const rail of rails) if (!rail.isValid()) rails.delete(rail);
    this.near = nearest([...rails], actor.shown.hips, REACH * rig.size).slice(0, MOST_RAILS);
    const ends = viewOf("f64", this.ends, 6 * MOST_RAILS);
    for (const [index, rail] of this.near.entries())
      for (const way of [0, 1])
        onRail(rail, UP.times((2 * way - 1) * rail.halfHeight())).put(ends, 6 * index + 3 * way);
    Object.assign(core.rails, { address: this.ends, count: this.near.length });
    const { rail, points } = this.hold ?? {};
    if (rail && !rails.has(rail)) this.letGo();
    else if (rail && points)
      [control.grip.point, control.grip.further] = points.map((each) => onRail(rail, each));
  }

  /** After it. The hand is drawn to the rail, with a limited force along each axis. */
  keep({ bodies }: Ragdoll): void {
    const [{ control, rig }, { rapier, world }] = [this.body, this.engine];
    if (this.hold && !control.grip.holding) this.letGo();
    if (this.hold || !control.grip.holding) return;
    const { side, point, further, hollow } = control.grip;
    const [[rail], hand] = [nearest(this.near, point, Infinity), armSegment(side) + 2];
    const post = rail.parent() ? undefined : world.createRigidBody(rapier.RigidBodyDesc.fixed());
    const owner = post ?? (rail.parent() as RAPIER.RigidBody);
    const [anchor, inHand] = [within(owner, point), rig.segments[hand].centre.plus(hollow)];
    const free = rapier.JointData.generic(anchor, inHand, LEFT, 0 as RAPIER.JointAxesMask);
    const joint = world.createImpulseJoint(free, owner, bodies[hand], true);
    const force = constants.grab.GRIP_SHARE * rig.segments[hand - 1].strength * control.temperament.strength;
    const joints = world.impulseJoints.raw;
    for (const axis of [0, 1, 2]) {
      joints.jointConfigureMotorModel(joint.handle, axis, FORCE_BASED);
      joints.jointConfigureMotor(joint.handle, axis, 0, 0, STIFFNESS, DAMPING);
      joints.jointSetMotorMaxForce(joint.handle, axis, force);
    }
    this.hold = { joint, rail, post, points: [point, further].map((each) => within(rail, each)) };
  }

  letGo(): void {
    const [{ world }, { joint, post }] = [this.engine, this.hold ?? {}];
    if (joint?.isValid()) world.removeImpulseJoint(joint, true);
    if (post) world.removeRigidBody(post);
    [this.hold, this.body.control.grip.holding] = [undefined, false];
  }
}

const onRail = (rail: RAPIER.Collider, point: Vec) =>
  vec(rail.translation()).plus(quat(rail.rotation()).rotate(point));
const within = (frame: RAPIER.Collider | RAPIER.RigidBody, point: Vec) =>
  quat(frame.rotation()).unrotate(point.minus(vec(frame.translation())));

/** Those that are within reach of a point, from the nearest. */
function nearest(rails: RAPIER.Collider[], point: Vec, reach: number): RAPIER.Collider[] {
  const gaps = rails.map((rail) => {
    const own = within(rail, point);
    return { rail, gap: own.atHeight(Math.max(Math.abs(own.y) - rail.halfHeight(), 0)).length() };
  });
  return gaps
    .filter(({ gap }) => gap < reach)
    .sort((a, b) => a.gap - b.gap)
    .map(({ rail }) => rail);
}

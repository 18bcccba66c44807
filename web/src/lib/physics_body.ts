// An actor's presence in Rapier: its ragdoll or its hitboxes, what it stands on, and the forces and blows on it.
import type RAPIER from "@dimforge/rapier3d-compat";
import { type Body, FALL, poseOf, RISE, UPRIGHT } from "./body.js";
import type { Character } from "./character.js";
import constants from "./constants.json" with { type: "json" };
import { snag, toRagdoll, wound } from "./core/bindings.js";
import { legSegment, PELVIS, TICK } from "./humanoid.js";
import { Quat, Vec } from "./maths.js";
import { type Blow, blowsTo, damageOf, lowerLegOf } from "./rapier/collisions.js";
import type { Engine } from "./rapier/engine.js";
import { Hitboxes } from "./rapier/hitboxes.js";
import { type BodyState, type Load, Ragdoll } from "./rapier/ragdoll.js";
import { Handhold } from "./rapier/rails.js";
import type { Ride } from "./rapier/ride.js";

const { USUAL_MASS, TALLEST_USUAL, LEAST_IMPULSE, THUD_SPEED, THUD_IMPULSE, TRIPPING_IMPULSE, FLOOR } =
  constants.hits;
// On its feet, a body's thighs give as flesh does. The rest of one leg collides with the other.
const PASSING = [[legSegment(0), legSegment(1)]];

export class PhysicsBody {
  ragdoll?: Ragdoll;
  readonly handhold: Handhold;
  private hitboxes?: Hitboxes;
  private pushes: (Load & { ticks: number })[] = [];
  /** In the world, after the last step and before it. */
  private states: BodyState[] = [];
  private before: BodyState[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly character: Character,
    private readonly body: Body,
    private readonly ride: Ride,
  ) {
    this.handhold = new Handhold(engine, body);
  }

  get colliders(): RAPIER.Collider[] {
    return (this.ragdoll ?? this.hitboxes)?.colliders ?? [];
  }

  /** Gives it a ragdoll that carries on its pose and its motion, if it has none. */
  makeRagdoll(): void {
    if (this.ragdoll) return;
    this.remove();
    toRagdoll(this.body.core);
    const { poses, velocities } = this.body.core;
    this.states = this.body.rig.segments.map((_, index) => ({
      position: Vec.from(poses, 7 * index),
      rotation: Quat.from(poses, 7 * index + 3),
      velocity: Vec.from(velocities, 6 * index),
      spin: Vec.from(velocities, 6 * index + 3),
    }));
    this.ragdoll = new Ragdoll(this.engine, this.character.makeup.ragdoll, this.states);
  }

  /** An impulse in the world's axes, spread over some ticks. `arm` is where, in that body's frame. */
  push(segment: number, impulse: Vec, ticks: number, arm?: Vec): void {
    this.pushes.push({ segment, force: impulse.over(ticks * TICK), arm, ticks });
  }

  /** Before the world's step. */
  drive(): void {
    const [{ control, animation, rig }, { ragdoll, ride }] = [this.body, this];
    if (!ragdoll) {
      const pose = poseOf(animation.pose);
      [pose.hips, pose.rotations[0]] = [ride.outwards(pose.hips), ride.rotation.times(pose.rotations[0])];
      const frames = rig.frames(pose);
      const carried = ride.velocityAt(frames[PELVIS][0]).times(TICK);
      if (ride.riding) for (const frame of frames) frame[0] = frame[0].plus(carried);
      this.hitboxes ??= new Hitboxes(this.engine, this.character.makeup.ragdoll, frames);
      this.hitboxes.pose(frames);
      return;
    }
    const helper = { segment: PELVIS, force: ride.rotation.rotate(control.assistForce) };
    ragdoll.letPass(control.mode === UPRIGHT ? PASSING : []);
    ragdoll.drive(control, rig);
    this.handhold.keep(ragdoll);
    ragdoll.load([helper, ...this.pushes], ride.rotation.rotate(control.assistTorque));
    this.pushes = this.pushes.filter((push) => --push.ticks > 0);
  }

  /** After it, for the core to sense. */
  read(): void {
    if (!this.ragdoll) return;
    [this.before, this.states] = [this.states, this.ragdoll.read()];
    const { poses, velocities } = this.body.core;
    this.states.forEach(({ position, rotation, velocity, spin }, index) => {
      position.put(poses, 7 * index);
      rotation.put(poses, 7 * index + 3);
      velocity.put(velocities, 6 * index);
      spin.put(velocities, 6 * index + 3);
    });
  }

  /** Those of that step. */
  takeBlows(): void {
    if (!this.ragdoll) return;
    for (const blow of blowsTo(this.engine, this.ragdoll, this.before, this.states)) this.collide(blow);
  }

  /** Wounds a body at a point in its frame, and raises the event. Returns the damage that got through. */
  harm(segment: number, point: Vec, impulse: Vec, given: number, other?: RAPIER.Collider): number {
    const damage = wound(this.body.core, segment, point, this.ride.rotation.unrotate(impulse), given);
    this.body.tell({ kind: "hit", segment, impulse, damage, other: other?.handle });
    return damage;
  }

  /** Takes away its ragdoll or its hitboxes. */
  remove(): void {
    this.handhold.letGo();
    (this.ragdoll ?? this.hitboxes)?.remove();
    this.ragdoll = this.hitboxes = undefined;
  }

  private collide(blow: Blow): void {
    const [{ control, rig }, { segment, normal, other }] = [this.body, blow];
    const [usual, impulse] = [(blow.impulse * USUAL_MASS) / rig.mass, normal.times(blow.impulse)];
    if (usual < LEAST_IMPULSE) return;
    const damage = damageOf(
      blow,
      usual,
      Math.sqrt(Math.max(this.character.makeup.height / TALLEST_USUAL, 1)),
      control.mode === FALL ? usual / USUAL_MASS - control.velocity.y : Infinity,
    );
    const [loose, leg] = [other.parent()?.isDynamic(), lowerLegOf(segment)];
    if (loose && usual >= TRIPPING_IMPULSE && normal.y <= FLOOR && leg >= 0) snag(this.body.core, leg);
    const { position, rotation } = this.states[segment];
    if (damage > 0 || normal.y <= FLOOR || loose)
      this.harm(segment, rotation.unrotate(blow.point.minus(position)), impulse, damage, other);
    // A floor is also walked on and risen from, so a harmless touch counts only in a fall.
    else if (
      control.mode !== UPRIGHT &&
      control.mode !== RISE &&
      blow.speed >= THUD_SPEED &&
      usual >= THUD_IMPULSE
    )
      this.body.tell({ kind: "hit", segment, impulse, damage, other: other.handle });
  }
}

// One humanoid in a simulation: what its user may ask of it. It checks the arguments, and its mover does the work.
import type RAPIER from "@dimforge/rapier3d-compat";
import type { AnimationAction, AnimationClip, AnimationMixer, Object3D, Vector3Like } from "three";
import { Vector3 } from "three";
import { type Body, DOWN, FALL, LIMP, REFLEXES, RISE, UPRIGHT } from "./body.js";
import type { Character } from "./character.js";
import { checkedEntries, checkedNumber, checkedVector } from "./checks.js";
import constants from "./constants.json" with { type: "json" };
import { type ControlRow, enter } from "./core/bindings.js";
import type { Figure } from "./figure.js";
import { CHEST, POSE_BONES, SEGMENT_BONES } from "./humanoid.js";
import { FORWARD, wrapped } from "./maths.js";
import type { Mover } from "./mover.js";
import type { Ragdoll } from "./rapier/ragdoll.js";
import { nearestOn } from "./rig.js";
import { STATES } from "./snapshot.js";
import tables from "./tables.json" with { type: "json" };
import { jump } from "./verbs/jumping.js";

const { PUSH_TICKS, HIT_TICKS } = constants.hits;
const [MOVING_SPEED, FASTEST_COMMAND, HARDEST_PUSH, WORST_DAMAGE, FURTHEST] = [0.15, 100, 1e5, 1e6, 1e6];
const { DYING_TIMES } = constants.api;
const TEMPERAMENTS = { strength: [0.5, 1.5], alertness: [0.1, 2], will: [0, 1], dizziness: [0, 1] };

export type Temperament = Record<keyof typeof TEMPERAMENTS, number>;

export interface PlayOptions {
  loop?: boolean;
  /** Only above the hips, so that the legs go on walking as they are told. */
  upperBody?: boolean;
}

export interface HitOptions {
  /** 1 is all that a part can take. */
  damage?: number;
  /** Where it lands, in the world. */
  point?: Vector3Like;
}

export class Actor {
  /** A `near` one is physical. A `mid` one is only animated, until something pushes it or is about to. */
  tier: "near" | "mid" = "near";
  /** @internal */ readonly body: Body;

  /** @internal */
  constructor(
    readonly character: Character,
    /** @internal */ readonly mover: Mover,
  ) {
    this.body = mover.body;
  }

  get figure(): Figure {
    return this.mover.display.figure;
  }

  /** Add it to the scene. It stays at the origin, and its bones move. */
  get object(): Object3D {
    return this.figure.object;
  }

  /** While it is physical. */
  get ragdoll(): Ragdoll | undefined {
    return this.mover.physics.ragdoll;
  }

  /** One for each of the character's bodies, in either tier. They are replaced when the tier changes. */
  get colliders(): readonly RAPIER.Collider[] {
    return this.mover.physics.colliders;
  }

  /** What `play` plays on. Other actions may be blended in above the hips. */
  get mixer(): AnimationMixer {
    return this.mover.player.sampler.mixer;
  }

  get state(): (typeof STATES)[number] {
    const [{ mode, stumbling }, { verb, velocity, feet }] = [this.control, this.body.animation];
    if (mode === RISE && this.control.crawling) return "crawling";
    if (mode >= FALL) return STATES[STATES.indexOf("falling") + mode - FALL];
    if (verb.state) return "jumping";
    if (stumbling) return "stumbling";
    return velocity.length() > MOVING_SPEED || feet.some((foot) => !foot.planted) ? "moving" : "standing";
  }

  /** Of the hips. */
  get position(): Vector3 {
    return new Vector3().copy(this.mover.display.shown.hips);
  }

  /** In radians about +Y, from +Z. */
  get facing(): number {
    return wrapped(this.mover.display.shown.rotations[0].yaw());
  }

  /** The helper on the pelvis in the last tick, in N and N·m. No other force holds a body up. */
  get assist(): { force: Vector3; torque: Vector3 } {
    const [force, torque] = [this.control.assistForce, this.control.assistTorque].map((own) =>
      new Vector3().copy(this.mover.ride.rotation.rotate(own)),
    );
    return { force, torque };
  }

  /** The damage, up to 1, of each hit group that has any. */
  get wounds(): Record<string, number> {
    const { wounds } = this.control.injuries;
    return Object.fromEntries(
      wounds.flatMap(({ damage }, group) => (damage ? [[tables.hitGroups[group], damage]] : [])),
    );
  }

  get stunned(): boolean {
    return this.control.injuries.stun > 0;
  }

  /** Whether each reflex is on, from the lowest priority to the highest. */
  get reflexes(): Record<string, boolean> {
    return Object.fromEntries(REFLEXES.map((name, at) => [name, !this.control.reflexes[at].off]));
  }

  /** The weight, up to 1, of each reflex that is at work. */
  get reacting(): Record<string, number> {
    return Object.fromEntries(
      this.control.reflexes.flatMap(({ weight }, at) => (weight ? [[REFLEXES[at], weight]] : [])),
    );
  }

  get temperament(): Temperament {
    const { strength, alertness, will, dizziness } = this.control.temperament;
    return { strength, alertness, will, dizziness };
  }

  /** Keeps going at this level velocity in m/s, over what it stands on, facing along it or as given. */
  move(velocity: Vector3Like, facing?: number): void {
    if (facing !== undefined) checkedNumber("facing", facing);
    const { yaw } = this.mover.ride;
    const level = checkedVector("velocity", velocity, FASTEST_COMMAND).flat();
    this.body.actor.command = level.yawed(-yaw);
    if (facing !== undefined || level.length() > 0.01)
      this.body.animation.intent.wantedHeading = wrapped((facing ?? Math.atan2(level.x, level.z)) - yaw);
  }

  /** On the spot or, on the move, in a leap. It does nothing for one who is down, or has yet to land. */
  jump(): void {
    if (this.control.mode === UPRIGHT && !this.mover.performer.committed) this.mover.performer.begin(jump);
  }

  /** Applies an impulse in N·s over 0.1 s, to the body that carries a bone of that VRM name. */
  push(impulse: Vector3Like, at = "chest"): void {
    this.mover.physics.push(segmentOf(at), checkedVector("impulse", impulse, HARDEST_PUSH), PUSH_TICKS);
    this.mover.shake();
  }

  /** Strikes a bone with an impulse in N·s over 0.05 s. Returns the damage less the armour. */
  hit(impulse: Vector3Like, at = "chest", { damage = 0, point }: HitOptions = {}): number {
    const [segment, blow] = [segmentOf(at), checkedVector("impulse", impulse, HARDEST_PUSH)];
    checkedNumber("damage", damage, 0, WORST_DAMAGE);
    const [{ mover }, { rig }] = [this, this.body];
    const [joint, rotation] = rig.frames(mover.display.shown)[segment];
    const { middle } = rig.segments[segment];
    // With no point, it comes at the middle of that body. With no impulse either, it comes from in front.
    const from = point
      ? rotation.unrotate(checkedVector("point", point, FURTHEST).minus(joint))
      : middle.plus((blow.length() > 0 ? rotation.unrotate(blow.unit().times(-1)) : FORWARD).times(rig.size));
    const arm = nearestOn(rig.segments[segment], from);
    mover.physics.push(segment, blow, HIT_TICKS, arm);
    mover.shake();
    return mover.physics.harm(segment, arm, blow, damage);
  }

  /** Ends every wound and any stun. */
  heal(): void {
    this.control.injuries.stun = 0;
    for (const hurt of this.control.injuries.wounds) hurt.damage = hurt.shock = hurt.ache = 0;
  }

  /** Sets the damage that is taken off each hit, by hit group. A group that is left out has none. */
  setArmour(armour: Record<string, number>): void {
    for (const [group, amount] of checkedEntries("hit group", armour, tables.hitGroups))
      checkedNumber(`the armour on ${group}`, amount, 0, WORST_DAMAGE);
    for (const [group, hurt] of this.control.injuries.wounds.entries())
      hurt.armour = armour[tables.hitGroups[group]] ?? 0;
  }

  /** Turns reflexes on or off by name, as in `setReflexes({ windmill: false })`. */
  setReflexes(switches: Record<string, boolean>): void {
    for (const [name, on] of checkedEntries("reflex", switches, REFLEXES))
      this.control.reflexes[REFLEXES.indexOf(name)].off = !on;
  }

  setTemperament(values: Partial<Temperament>): void {
    for (const [name, value] of checkedEntries("temperament", values, Object.keys(TEMPERAMENTS)))
      checkedNumber(name, value, ...TEMPERAMENTS[name as keyof Temperament]);
    Object.assign(this.control.temperament, values);
  }

  /** How hard it shivers while it is physical, from 0 to 1. */
  setChill(chill: number): void {
    this.control.chill = checkedNumber("chill", chill, 0, 1);
  }

  /** Until `getUp`. */
  goLimp(): void {
    this.enter(LIMP);
  }

  /** Lets the muscles' tone drain over so long, with no reflexes. It is then limp, until `getUp`. */
  die(seconds = 1.5): void {
    checkedNumber("seconds", seconds, ...DYING_TIMES);
    if (this.control.mode !== LIMP) this.control.draining = Math.max(this.control.tone, 0.01) / seconds;
  }

  /** Goes on hands and knees from now on, as `move` tells it. With `false`, it gets up again. */
  crawl(crawling = true): void {
    this.control.crawling = crawling;
  }

  /** Ends `goLimp` or `die`: it gets up once it has come to rest. One who has fallen does so unasked. */
  getUp(): void {
    if (this.control.mode !== LIMP && !this.control.draining) return;
    this.control.draining = 0;
    this.enter(this.ragdoll ? DOWN : UPRIGHT);
    this.control.calm = 0.4; // it has lain long enough
  }

  /** Plays a clip for this character's bones, or one of its own by name. A physical actor tracks it. */
  play(clip: AnimationClip | string, { loop = false, upperBody = false }: PlayOptions = {}): AnimationAction {
    return this.mover.player.play(
      typeof clip === "string" ? this.character.named(clip) : clip,
      loop,
      upperBody,
    );
  }

  /** Ends what `play` began. */
  stop(): void {
    this.mover.player.stop();
  }

  private enter(mode: number): void {
    enter(this.body.core, mode);
    for (const reflex of this.control.reflexes) reflex.weight = 0;
  }

  private get control(): ControlRow {
    return this.body.control;
  }
}

function segmentOf(name: string): number {
  const bone = POSE_BONES.indexOf(name);
  if (bone < 0) throw new Error(`unknown bone "${name}". Valid: ${POSE_BONES.join(", ")}.`);
  return name === "chest" || name.endsWith("Shoulder")
    ? CHEST
    : SEGMENT_BONES.findLastIndex((each) => each <= bone);
}

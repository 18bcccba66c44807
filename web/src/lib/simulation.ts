// Runs actors in the user's own Rapier world, at 60 ticks a second.
import type RAPIER from "@dimforge/rapier3d-compat";
import { Vector3, type Vector3Like } from "three";
import { Actor } from "./actor.js";
import type { Happening } from "./body.js";
import type { Character } from "./character.js";
import { checkedNumber, checkedVector } from "./checks.js";
import { Creature } from "./creature.js";
import { type EventKind, HEAD, POSE_BONES, SEGMENT_BONES, TICK } from "./humanoid.js";
import { type Vec, ZERO } from "./maths.js";
import type { Motions } from "./motion/database.js";
import { Mover } from "./mover.js";
import { DECISION_TICKS, Policies, type Policy } from "./policy.js";
import type { Rapier } from "./rapier/engine.js";
import tables from "./tables.json" with { type: "json" };

const [MOST_TICKS, FURTHEST] = [4, 1e5]; // in one update, beyond which time slows; m

export interface SimulationOptions {
  /** With none, actors only stand and follow the clips that they are told to play. */
  motions?: Motions;
  /** A learned policy, in place of the built-in one for its skill. */
  policy?: Policy;
  /** From 0 to 1. It scales the helper, which is off unless this is given. */
  assist?: number;
  /** The height of a level floor. With none, feet feel for the world's fixed and kinematic colliders. */
  floor?: number;
}

export interface Placing {
  /** The point between its feet. */
  at?: Vector3Like;
  facing?: number;
}

export interface ActorEvent {
  kind: EventKind;
  actor: Actor;
  time: number;
  /** The rest are a `hit`'s. */
  bone?: string;
  group?: string;
  impulse?: Vector3;
  damage?: number;
  /** The actor or the collider that it met, unless the hit came from `actor.hit`. */
  other?: Actor | RAPIER.Collider;
}

/** A part of an actor, by its bone's VRM name and its hit group. */
export interface BodyPart {
  actor: Actor;
  bone: string;
  group: string;
}

export class Simulation {
  readonly actors = new Set<Actor>();
  readonly motions?: Motions;
  readonly assist: number;
  /** Those of the last `step` or `update`. */
  events: ActorEvent[] = [];
  /** @internal */ readonly floor?: number;
  /** @internal */ readonly policies: Policies;
  /** @internal */ readonly rails = new Set<RAPIER.Collider>();
  private readonly creatures = new Set<Creature>();
  private ticks = 0;
  private spawned = 0;
  private owed = 0;

  /** `rapier` is the module, after its `init`. It sets the world's time step to a tick. */
  constructor(
    readonly rapier: Rapier,
    readonly world: RAPIER.World,
    { motions, policy, assist = 0, floor }: SimulationOptions = {},
  ) {
    this.assist = checkedNumber("assist", assist, 0, 1);
    this.floor = floor === undefined ? floor : checkedNumber("floor", floor);
    [this.motions, this.policies, world.timestep] = [motions, new Policies(policy ? [policy] : []), TICK];
  }

  get time(): number {
    return this.ticks * TICK;
  }

  spawn(character: Character, options: Placing & { tier?: Actor["tier"] } = {}): Actor {
    const { tier = "near" } = options;
    if (!character.rig) throw new Error("this character is no humanoid, so it can only be dropped");
    if (tier !== "near" && tier !== "mid") throw new Error(`unknown tier "${tier}". Valid: near, mid.`);
    const mover = new Mover(this, character, character.rig, ...placed(options), this.spawned++);
    const actor = Object.assign(new Actor(character, mover), { tier });
    this.actors.add(actor);
    return actor;
  }

  /** Adds any character as a limp ragdoll, in its rest pose. */
  drop(character: Character, options: Placing = {}): Creature {
    const creature = new Creature(this, character, ...placed(options));
    this.creatures.add(creature);
    return creature;
  }

  /** Lets riders and stumblers take hold of a capsule or a cylinder, until it is taken out of the world. */
  addRail(collider: RAPIER.Collider): void {
    const { Capsule, Cylinder } = this.rapier.ShapeType;
    if (![Capsule, Cylinder].includes(collider?.shapeType?.()) || !(collider.halfHeight() > 0))
      throw new Error("a rail must be a collider that is a capsule or a cylinder, of some length");
    this.rails.add(collider);
  }

  remove(member: Actor | Creature): void {
    if (member instanceof Creature) {
      if (this.creatures.delete(member)) member.remove();
    } else if (this.actors.delete(member)) {
      member.mover.physics.remove();
      member.figure.release();
    }
  }

  /** Whose collider this is, such as one that a ray has struck. */
  partOf(collider: RAPIER.Collider): BodyPart | undefined {
    for (const actor of this.actors) {
      const segment = actor.colliders.indexOf(collider);
      if (segment >= 0) return partOf(actor, segment);
    }
  }

  /** One tick, which steps the world, with nothing posed for drawing. It is for a server or a test. */
  step(queue?: RAPIER.EventQueue, hooks?: RAPIER.PhysicsHooks): void {
    let turn = this.ticks;
    for (const actor of this.actors) actor.mover.think(actor.tier === "near", turn++ % DECISION_TICKS === 0);
    this.world.step(queue, hooks);
    this.ticks++;
    this.events = [];
    for (const actor of this.actors) {
      actor.mover.observe();
      for (const happening of actor.body.news()) this.events.push(this.eventOf(actor, happening));
    }
  }

  /** Call it for each frame, in place of `world.step`. It runs the ticks that are due, and poses everyone between them. */
  update(seconds: number, queue?: RAPIER.EventQueue, hooks?: RAPIER.PhysicsHooks): void {
    if (!(seconds >= 0)) throw new Error(`seconds must be 0 or more, not ${seconds}`);
    this.owed = Math.min(this.owed + seconds / TICK, MOST_TICKS);
    const [ticks, events] = [Math.floor(this.owed + 1e-6), [] as ActorEvent[]];
    for (let tick = 0; tick < ticks; tick++) {
      this.step(queue, hooks);
      events.push(...this.events);
    }
    [this.owed, this.events] = [this.owed - ticks, events];
    for (const actor of this.actors) actor.mover.display.show(this.owed, ticks);
    for (const creature of this.creatures) creature.show();
  }

  private eventOf(actor: Actor, { kind, segment, impulse = ZERO, damage, other }: Happening): ActorEvent {
    const event = { kind, actor, time: this.time };
    if (segment === undefined) return event;
    const collider = other === undefined ? undefined : this.world.getCollider(other);
    const met = collider && (this.partOf(collider)?.actor ?? collider);
    return { ...event, ...partOf(actor, segment), impulse: new Vector3().copy(impulse), damage, other: met };
  }
}

function partOf(actor: Actor, segment: number): BodyPart {
  const { group } = actor.body.rig.segments[segment];
  // The neck's body is mostly the head.
  return {
    actor,
    bone: segment === HEAD ? "head" : POSE_BONES[SEGMENT_BONES[segment]],
    group: tables.hitGroups[group],
  };
}

function placed({ at = ZERO, facing = 0 }: Placing): [Vec, number] {
  return [checkedVector("at", at, FURTHEST), checkedNumber("facing", facing)];
}

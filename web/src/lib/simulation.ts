// Runs actors in the user's own Rapier world, at 60 ticks a second.
import type RAPIER from "@dimforge/rapier3d-compat";
import type { Vector3Like } from "three";
import { Actor } from "./actor.js";
import type { Character } from "./character.js";
import { checkedVector } from "./checks.js";
import { Creature } from "./creature.js";
import { type EventKind, TICK } from "./humanoid.js";
import { type Vec, ZERO } from "./maths.js";
import type { Motions } from "./motion/database.js";
import { type Ground, levelGround } from "./motion/state.js";
import { DECISION_TICKS, ourPolicy, type Policy } from "./policy.js";
import { colliderGround, type Rapier } from "./rapier/engine.js";

const [MOST_TICKS, FURTHEST] = [4, 1e5]; // in one update, beyond which time slows; m

export interface SimulationOptions {
  /** With none, actors cannot balance: they follow clips with their pelvis held. */
  motions?: Motions;
  /** A learned policy, in place of the built-in one. */
  policy?: Policy;
  /** From 0 to 1. It scales the helper, and at 0 nobody gets up unasked. With none, only getting up is helped. */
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
}

export class Simulation {
  readonly actors = new Set<Actor>();
  readonly motions?: Motions;
  readonly policy: Policy;
  readonly assist?: number;
  /** Those of the last `step` or `update`. */
  events: ActorEvent[] = [];
  /** @internal */ readonly ground: Ground;
  private readonly creatures = new Set<Creature>();
  private ticks = 0;
  private spawned = 0;
  private owed = 0;

  /** `rapier` is the module, after its `init`. It sets the world's time step to a tick. */
  constructor(
    readonly rapier: Rapier,
    readonly world: RAPIER.World,
    { motions, policy = ourPolicy(), assist, floor }: SimulationOptions = {},
  ) {
    if (assist !== undefined && !(assist >= 0 && assist <= 1))
      throw new Error(`assist must be from 0 to 1, not ${assist}`);
    if (floor !== undefined && !Number.isFinite(floor))
      throw new Error(`floor must be a finite number, not ${floor}`);
    [this.motions, this.policy, this.assist, world.timestep] = [motions, policy, assist, TICK];
    this.ground = floor === undefined ? colliderGround(this) : levelGround(floor);
  }

  get time(): number {
    return this.ticks * TICK;
  }

  spawn(character: Character, options: Placing & { tier?: Actor["tier"] } = {}): Actor {
    const { tier = "near" } = options;
    if (!character.rig) throw new Error("this character is no humanoid, so it can only be dropped");
    if (tier !== "near" && tier !== "mid") throw new Error(`unknown tier "${tier}". Valid: near, mid.`);
    const actor = Object.assign(
      new Actor(this, character, character.rig, ...placed(options), this.spawned++),
      { tier },
    );
    this.actors.add(actor);
    return actor;
  }

  /** Adds any character as a limp ragdoll, in its rest pose. */
  drop(character: Character, options: Placing = {}): Creature {
    const creature = new Creature(this, character, ...placed(options));
    this.creatures.add(creature);
    return creature;
  }

  remove(member: Actor | Creature): void {
    if (member instanceof Actor ? this.actors.delete(member) : this.creatures.delete(member)) member.remove();
  }

  /** One tick, which steps the world, with nothing posed for drawing. It is for a server or a test. */
  step(queue?: RAPIER.EventQueue, hooks?: RAPIER.PhysicsHooks): void {
    let turn = this.ticks;
    for (const actor of this.actors) actor.think(turn++ % DECISION_TICKS ? undefined : this.policy);
    this.world.step(queue, hooks);
    this.ticks++;
    this.events = [];
    for (const actor of this.actors) {
      actor.observe();
      for (const kind of actor.body.control.events.splice(0))
        this.events.push({ kind, actor, time: this.time });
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
    for (const actor of this.actors) actor.show(this.owed, ticks);
    for (const creature of this.creatures) creature.show();
  }
}

function placed({ at = ZERO, facing = 0 }: Placing): [Vec, number] {
  if (!Number.isFinite(facing)) throw new Error(`facing must be a finite number, not ${facing}`);
  return [checkedVector("at", at, FURTHEST), facing];
}

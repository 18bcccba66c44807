// Runs an actor's script: a generator that sets the fields of its verb, and yields once in a tick.
import { type Body, UPRIGHT } from "../body.js";
import { VerbRow } from "../core/bindings.js";
import { heap } from "../core/memory.js";
import { type EventKind, TICK } from "../humanoid.js";
import { between, FORWARD, smoothstep, type Vec, ZERO } from "../maths.js";

export type Script = Generator<void, void>;
type Goals = Partial<Record<"squat" | "bow" | "swing" | "feetAhead" | "rooted", number>>;

const STILL = 0.08; // m/s

/** Ends a script that cannot go on. */
export class GaveUp extends Error {}

export class Performer {
  /** From the start of a script until it has landed or given up. */
  committed = false;
  private script?: Script;

  constructor(readonly body: Body) {}

  get physical(): boolean {
    return this.body.actor.physical;
  }

  get verb(): VerbRow {
    return this.body.animation.verb;
  }

  /** Over what it stands on. */
  get velocity(): Vec {
    return (this.physical ? this.body.control : this.body.animation).velocity;
  }

  /** In place of the one that it is running. */
  begin(script: (actor: Performer) => Script): void {
    Object.assign(this.verb, { active: true, thrust: 0, hurry: 0, air: 0 });
    this.verb.aims.fill(0);
    [this.script, this.body.actor.outlook.bridged] = [script(this), false];
    this.committed = true;
  }

  step(): void {
    if (!this.script) return;
    const { mode, stumbling } = this.body.control;
    if (mode !== UPRIGHT) this.tell("gave_up");
    try {
      if (mode !== UPRIGHT || this.script.next().done) {
        [this.script, this.body.actor.outlook.bridged] = [undefined, false];
        heap.u8.fill(0, this.verb.at, this.verb.at + VerbRow.bytes);
      }
    } catch (error) {
      if (!(error instanceof GaveUp)) throw error;
      this.begin(() => this.straighten());
      this.tell("gave_up");
    }
    if (stumbling) this.verb.rooted = 0; // so that it can step
  }

  tell(kind: EventKind): void {
    this.body.tell({ kind });
    this.committed &&= kind === "jumped";
  }

  /** Takes these fields of the verb smoothly to their goals. Larger bodies are slower. */
  *ease(seconds: number, goals: Goals = {}): Script {
    const [{ verb }, { animation, rig }] = [this, this.body];
    const ticks = Math.max(Math.round((seconds * rig.slowness) / TICK), 1);
    const eased = (Object.entries(goals) as [keyof Goals, number][]).map(([name, goal]) => ({
      name,
      goal,
      start: verb[name],
    }));
    for (let tick = 1; tick <= ticks; tick++) {
      const before = verb.feetAhead;
      for (const { name, start, goal } of eased) verb[name] = between(start, goal, smoothstep(tick / ticks));
      const moved = FORWARD.yawed(animation.heading).times(before - verb.feetAhead);
      animation.position = animation.position.plus(moved);
      animation.intent.position = animation.intent.position.plus(moved);
      yield;
    }
  }

  /** For that long at most. */
  *until(done: () => boolean, seconds: number): Script {
    for (const _ of this.ease(seconds)) {
      if (done()) return;
      yield;
    }
  }

  *halt(): Script {
    const { feet, heading } = this.body.animation;
    Object.assign(this.verb, { steering: true, velocity: ZERO, heading });
    yield* this.until(
      () => feet.every((foot) => foot.planted && foot.until > 0.3) && this.velocity.length() < STILL,
      3,
    );
  }

  /** It takes no time for someone who is upright. */
  *straighten(): Script {
    const { verb } = this;
    verb.state = 0;
    if (verb.squat || verb.bow || verb.feetAhead)
      yield* this.ease(0.5 + 1.6 * verb.squat, { squat: 0, bow: 0, swing: 0, feetAhead: 0 });
    if (verb.rooted) yield* this.ease(0.2, { rooted: 0 });
    verb.steering = false;
  }
}

// What the controller knows and decides about one actor. The Python package's control/state.py explains the fields.
import { type EventKind, SEGMENT_BONES } from "../humanoid.js";
import { IDENTITY, ZERO } from "../maths.js";
import type { Walker } from "../motion/state.js";
import tables from "../tables.json" with { type: "json" };
import type { Gains } from "./gains.js";

export const [FOLLOW, STEP, FALL, LYING, RISE, LIMP] = [0, 1, 2, 3, 4, 5];
export const [STRAIGHT, TURNING, CLIMBING, DESCENDING, SIDLING, RUNNING] = [0, 1, 2, 3, 4, 5];

export class Part {
  position = ZERO;
  rotation = IDENTITY;
  centre = ZERO;
  spin = ZERO;
  // The rest are in its parent's frame; the pelvis's parent is the world.
  local = IDENTITY;
  localSpin = ZERO;
  posed = IDENTITY;
  posedSpin = ZERO;
  goal = IDENTITY;
  goalSpin = ZERO;
  torque = ZERO;
  firmness = 1;
}

export class Stepping {
  swinging = -1;
  clock = 0;
  liftOff = ZERO;
  liftRotation = IDENTITY;
  urgency = 0;
  share = 0;
  load = 0;
  way = 0;
  tidyings = 0;
  settled = 0;
}

export class Control {
  mode = FOLLOW;
  clock = 0;
  readonly parts = SEGMENT_BONES.map(() => new Part());
  centre = ZERO;
  velocity = ZERO;
  floor = 0;
  readonly touching = [false, false];
  readonly footing = [0, 0];
  load = 0;
  upset = 0;
  stray = ZERO;
  toppling = ZERO;
  gait = STRAIGHT;
  turning = 0;
  sidling = 0;
  burden = [0, 0];
  trim = 1;
  alarm = 0;
  stumbling = false;
  calm = 0;
  waited = 0;
  shift = ZERO;
  readonly decided = new Float64Array(Object.keys(tables.actions).length);
  readonly nudges = this.decided.slice();
  readonly stepping = new Stepping();
  readonly stagger = { clock: 0, weight: 0 };
  /** From -1 to 1: which leg it leads with in a fall. */
  habit = 0;
  /** Whether another animation has its trunk. */
  bowing = false;
  landed = 0;
  tone = 1;
  assistForce = ZERO;
  assistTorque = ZERO;
  events: EventKind[] = [];
}

export interface Balancer extends Walker {
  readonly control: Control;
  readonly gains: Gains;
}

/** The part of a balancer that needs no motion database. */
export type Body = Pick<Balancer, "control" | "rig" | "ground" | "gains">;

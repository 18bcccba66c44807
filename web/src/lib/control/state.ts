// What the controller knows and decides about one actor. The Python package's control/state.py explains the fields.
import { type EventKind, SEGMENT_BONES } from "../humanoid.js";
import { IDENTITY, ZERO } from "../maths.js";
import type { Walker } from "../motion/state.js";
import tables from "../tables.json" with { type: "json" };

export const [UPRIGHT, FALL, LYING, RISE, LIMP] = [0, 1, 2, 3, 4];

export class Part {
  position = ZERO;
  rotation = IDENTITY;
  centre = ZERO;
  velocity = ZERO;
  spin = ZERO;
  // The rest are in its parent's frame; the pelvis's parent is the world.
  local = IDENTITY;
  localSpin = ZERO;
  posed = IDENTITY;
  posedSpin = ZERO;
  goal = IDENTITY;
  goalSpin = ZERO;
  correction = ZERO;
  torque = ZERO;
  firmness = 1;
}

export class Tracking {
  readonly decided = new Float32Array(tables.actions.ranges.length);
  readonly actions = this.decided.slice();
  readonly urges = [0, 0];
  readonly shifts = [ZERO, ZERO];
  readonly rolling = [
    [ZERO, ZERO],
    [ZERO, ZERO],
  ];
  readonly bends = [0, 0];
  readonly folding = [0, 0];
  riseRate = 0;
  expectedVelocity = ZERO;
}

export class Control {
  mode = UPRIGHT;
  clock = 0;
  readonly parts = SEGMENT_BONES.map(() => new Part());
  centre = ZERO;
  velocity = ZERO;
  floor = 0;
  readonly touching = [false, false];
  readonly gaps = [
    [0, 0],
    [0, 0],
  ];
  readonly slips = [0, 0];
  readonly footing = [0, 0];
  load = 0;
  upset = 0;
  stray = ZERO;
  toppling = ZERO;
  alarm = 0;
  stumbling = false;
  calm = 0;
  tracking = new Tracking();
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
}

/** The part of a balancer that needs no motion database. */
export type Body = Pick<Balancer, "control" | "rig" | "ground">;

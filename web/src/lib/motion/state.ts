// What the motion matcher remembers about one actor. The Python package's motion/state.py explains the fields.
import { POSE_BONES, Pose } from "../humanoid.js";
import { IDENTITY, type Vec, ZERO } from "../maths.js";
import type { Rig } from "../rig.js";
import type { Motions } from "./database.js";

/** What a foot would stand on. */
export interface Ground {
  /** Whether it is known to have no steps. */
  readonly level: boolean;
  /** The highest surface at or below a point: its height as y, and its gradient as x and z. */
  surface(point: Vec): Vec;
  /** The top of the highest thing that starts below a point, even if the point is inside it. */
  obstacleHeight(point: Vec): number;
}

export function levelGround(height: number): Ground {
  const plane = ZERO.atHeight(height);
  return { level: true, surface: () => plane, obstacleHeight: () => height };
}

/** An ideal walker that follows the commands through springs. */
export class Intent {
  wantedVelocity = ZERO;
  wantedHeading = 0;
  eagerness = 0;
  position = ZERO;
  velocity = ZERO;
  acceleration = ZERO;
  heading = 0;
  turnRate = 0;
}

export class Foot {
  // As the clip has it, over level ground at height 0.
  animatedAnkle = ZERO;
  animatedRotation = IDENTITY;
  animatedReach = 0;
  kneeAxis = ZERO;
  landing = ZERO;
  contact = false;
  until = 0;
  // As it is being placed.
  planted = false;
  clock = 0;
  progress = 0;
  support = 0;
  offset = ZERO;
  liftOffset = ZERO;
  twist = 0;
  foothold = ZERO;
  floor = ZERO;
  liftFloor = ZERO;
  landingFloor = 0;
  ankle = ZERO;
  rotation = IDENTITY;
  velocity = ZERO;
  misplaced = ZERO;
}

/** What is left of past jumps between clips. */
export class Gap {
  gap = ZERO;
  rate = ZERO;
}

export class Animation {
  readonly intent = new Intent();
  runCost = 0;
  shove = ZERO;
  grade = 0;
  frame = 0;
  searchIn = 1;
  resting = false;
  pace = 1;
  hurry = 1;
  position = ZERO;
  heading = 0;
  velocity = ZERO;
  acceleration = ZERO;
  rise: [number, number] = [0, 0];
  readonly turnGaps = POSE_BONES.map(() => new Gap());
  readonly hipsGap = new Gap();
  velocityGap = new Gap();
  turnRateGap: [number, number] = [0, 0];
  readonly feet = [new Foot(), new Foot()];
  readonly pose = new Pose();
}

export interface Walker {
  readonly animation: Animation;
  readonly rig: Rig;
  readonly motions: Motions;
  readonly ground: Ground;
}

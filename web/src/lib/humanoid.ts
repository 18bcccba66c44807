// The bones that motion drives and the bodies of a ragdoll, in the orders that files and databases use.
import { IDENTITY, type Quat, type Vec, ZERO } from "./maths.js";

export const TICK = 1 / 60;
export const GRAVITY = 9.81;

export type EventKind =
  | ("tripped" | "stunned" | "stumbled" | "recovered" | "fell" | "got_up")
  | ("hit" | "jumped" | "landed" | "gave_up" | "grabbed" | "lost_grip");

const both = (...parts: string[]) => ["left", "right"].flatMap((side) => parts.map((part) => side + part));

export const POSE_BONES = [
  ...["hips", "spine", "chest", "upperChest", "neck", "head"],
  ...both("Shoulder", "UpperArm", "LowerArm", "Hand"),
  ...both("UpperLeg", "LowerLeg", "Foot", "Toes"),
];
export const POSE_PARENTS = [-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20];
export const SEGMENT_BONES = [0, 1, 3, 4, 7, 8, 9, 11, 12, 13, 14, 15, 16, 18, 19, 20];
export const SEGMENT_PARENTS = [-1, 0, 1, 2, 2, 4, 5, 2, 7, 8, 0, 10, 11, 0, 13, 14];
export const [PELVIS, SPINE, CHEST, HEAD] = [0, 1, 2, 3];

/** Side 0 is the left. */
export const SIDES = [0, 1];
// The first of a limb's bones, and of its bodies.
export const armBone = (side: number) => 7 + 4 * side;
export const legBone = (side: number) => 14 + 4 * side;
export const armSegment = (side: number) => 4 + 3 * side;
export const legSegment = (side: number) => 10 + 3 * side;

const UNTURNED = POSE_BONES.map(() => IDENTITY);

export class Pose {
  hips: Vec = ZERO;
  /** Each in its parent's frame, and the hips in the world. */
  rotations: Quat[] = UNTURNED.slice();

  copy(other: Pose): this {
    this.hips = other.hips;
    this.rotations = other.rotations.slice();
    return this;
  }

  blend(other: Pose, share: number): this {
    this.hips = this.hips.mix(other.hips, share);
    this.rotations = this.rotations.map((own, bone) => own.blend(other.rotations[bone], share));
    return this;
  }

  /** A body's rotation in its parent body's frame. */
  local(segment: number): Quat {
    const own = this.rotations[SEGMENT_BONES[segment]];
    return LOOSE_ABOVE[segment] < 0 ? own : this.rotations[LOOSE_ABOVE[segment]].times(own);
  }
}

/** The bone with no body that lies between each body and its parent, or -1. */
const LOOSE_ABOVE = SEGMENT_BONES.map((bone) =>
  SEGMENT_BONES.includes(POSE_PARENTS[bone]) ? -1 : POSE_PARENTS[bone],
);

// From a pose to each joint's goal, and the few movements that bend those goals.
import { armSegment, CHEST, outwardsOf, type Pose, TICK } from "../humanoid.js";
import { aboutY, arc, between, exp, FORWARD, LEFT, type Quat, Vec, ZERO } from "../maths.js";
import type { Control, Part } from "./state.js";

export const FASTEST_SPIN = 14; // rad/s: anything faster is a jump in the pose
const [HASTE, FASTEST_THROW] = [12, 10]; // 1/s and rad/s, of an arm

/** Makes `pose` every joint's goal. If `continuing`, its change since the last tick is the goal's spin. */
export function takePose({ parts }: Control, pose: Pose, continuing: boolean): void {
  parts.forEach((part, index) => {
    const rotation = pose.local(index);
    part.posedSpin = part.goalSpin = continuing
      ? part.posed.turnTo(rotation).over(TICK).capped(FASTEST_SPIN)
      : ZERO;
    part.posed = part.goal = rotation;
    part.torque = ZERO;
    part.firmness = 1;
  });
}

/** `share` is how far this replaces the present goal. */
export function ease(part: Part, goal: Quat, share: number, firmness: number): void {
  part.goal = part.goal.blend(goal, share);
  part.goalSpin = part.goalSpin.times(1 - share);
  part.firmness = between(part.firmness, firmness, share);
}

export const inChest = (control: Control, direction: Vec) =>
  control.parts[CHEST].rotation.unrotate(direction);

/** `direction` is the upper arm's, in the chest's frame. */
export function aimArm(
  control: Control,
  side: number,
  direction: Vec,
  elbow: number,
  share: number,
  firmness: number,
): void {
  const [outwards, [upper, lower, hand]] = [outwardsOf(side), control.parts.slice(armSegment(side))];
  // By way of the middle of the shoulder's range, from where no direction needs much twist.
  const halfWay = new Vec(0.6 * outwards, -0.7, 0.3).unit();
  ease(upper, arc(halfWay, direction).times(arc(LEFT.times(outwards), halfWay)), share, firmness);
  ease(lower, aboutY(-elbow * outwards), share, firmness);
  ease(hand, exp(FORWARD.times(0.3 * outwards)), share, firmness);
  for (const part of [upper, lower]) {
    const haste = part.local
      .turnTo(part.goal)
      .times(HASTE * Math.min(firmness, 1))
      .capped(FASTEST_THROW);
    part.goalSpin = part.goalSpin.plus(haste.times(share));
  }
}

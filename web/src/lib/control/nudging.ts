// A policy's corrections to the balance controller. They act only on a body that is off balance.
import { CHEST, outwardsOf, SPINE } from "../humanoid.js";
import { clamp, exp, smoothstep, Vec } from "../maths.js";
import tables from "../tables.json" with { type: "json" };
import { type Balancer, type Control, SIDLING, STEP, STRAIGHT, TURNING } from "./state.js";

export const [STEP_OUT, STEP_HEIGHT, HURRY, PRESS_OUT] = [0, 2, 3, 4];
const [LEAN_OUT, LEAN_AHEAD, TWIST, BEND_OUT, BEND_AHEAD] = [6, 7, 8, 9, 10];
export const [CROUCH, THRUST, PATIENCE, LEAD] = [11, 12, 13, 14];
const [RANGES, HANDED] = [
  Object.values(tables.actions),
  [STEP_OUT, PRESS_OUT, LEAN_OUT, TWIST, BEND_OUT, LEAD],
];
const [EASING, LEAST_ALARM, FULL_ALARM] = [0.35, 0.05, 0.12]; // share of the way in a tick; m; m

/** From 0 to 1. It is 0 in what no policy is trained on: grades, running and played clips. */
export function authority({ mode, gait, bowing, alarm }: Control): number {
  if (mode > STEP || bowing || ![STRAIGHT, TURNING, SIDLING].includes(gait)) return 0;
  return smoothstep((alarm - LEAST_ALARM) / (FULL_ALARM - LEAST_ALARM));
}

/** The leg that swings, or is likely to next. A policy sees and acts as if it were always the left. */
export function freeSide({ control, animation }: Balancer): number {
  if (control.mode === STEP && control.stepping.swinging >= 0) return control.stepping.swinging;
  if (control.mode === STEP) return control.toppling.yawed(-animation.heading).x >= 0 ? 0 : 1;
  const [left, right] = animation.feet;
  return !left.planted || (right.planted && left.until < right.until) ? 0 : 1;
}

/** The nudge that each action gives at 1. */
export function fullNudges(side: number): number[] {
  return RANGES.map((range, index) => range * (HANDED.includes(index) ? outwardsOf(side) : 1));
}

export function decide(body: Balancer, actions: ArrayLike<number>): void {
  const share = authority(body.control);
  body.control.decided.set(
    fullNudges(freeSide(body)).map((full, index) => clamp(actions[index] || 0, -1, 1) * share * full),
  );
}

export function easeNudges({ control: { decided, nudges }, rig }: Balancer): void {
  for (let index = 0; index < nudges.length; index++) {
    const gap = decided[index] * rig.likeness - nudges[index];
    nudges[index] += gap * (Math.abs(gap) > 1e-6 ? EASING : 1);
  }
}

export function forgetNudges({ decided, nudges }: Control): void {
  decided.fill(0);
  nudges.fill(0);
}

/** That one and the one after it, in the heading's frame. */
export const levelNudge = ({ nudges }: Control, out: number) => new Vec(nudges[out], 0, nudges[out + 1]);

/** A turn in the heading's frame. */
export const pelvisNudge = ({ nudges }: Control) =>
  new Vec(nudges[LEAN_AHEAD], nudges[TWIST], -nudges[LEAN_OUT]);

export function bendSpine({ nudges, parts }: Control): void {
  const half = exp(new Vec(nudges[BEND_AHEAD], 0, -nudges[BEND_OUT]).over(2));
  for (const part of [parts[SPINE], parts[CHEST]]) part.goal = half.times(part.goal);
}

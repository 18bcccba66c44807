// Which kind of walking this is, and how high to carry the hips over ground that is not level.
import { SIDES, TICK } from "../humanoid.js";
import { between, smoothstep, wrapped } from "../maths.js";
import { RUN } from "../motion/database.js";
import type { Animation, Walker } from "../motion/state.js";
import type { GaitGains } from "./gains.js";
import { type Balancer, CLIMBING, DESCENDING, RUNNING, SIDLING, STRAIGHT, TURNING } from "./state.js";

const [LEAST_RISE, LEAST_TURN, STRAIGHT_SHARE, SLOWEST_JOG] = [0.04, 0.3, 0.85, 1.7]; // m, rad, of the speed, m/s
const [TURNING_TIME, SIDLING_TIME, STANDING_WAIT] = [0.7, 1.2, 0.7]; // s

/** A grade is judged from the step under way, or else the one before it. */
export function judgeGait(body: Balancer): number {
  if (isRunning(body)) return RUNNING;
  const { control, animation, rig } = body;
  const { intent, feet } = animation;
  const wanted = intent.wantedVelocity.yawed(-intent.wantedHeading);
  const turning = Math.abs(wrapped(intent.wantedHeading - animation.heading)) > LEAST_TURN;
  control.turning = turning ? TURNING_TIME : control.turning - TICK;
  control.sidling = wanted.z < STRAIGHT_SHARE * wanted.length() ? SIDLING_TIME : control.sidling - TICK;
  const onGrade = control.gait === CLIMBING || control.gait === DESCENDING;
  for (const side of SIDES) {
    const [foot, other] = [feet[side], feet[1 - side]];
    if (foot.planted && other.planted && onGrade && stillness(animation) < 1) return control.gait;
    for (const rise of foot.planted
      ? []
      : [foot.landingFloor - other.floor.y, other.floor.y - foot.liftFloor.y]) {
      if (Math.abs(rise) > LEAST_RISE * rig.size) return rise > 0 ? CLIMBING : DESCENDING;
    }
  }
  return control.sidling > 0 ? SIDLING : control.turning > 0 ? TURNING : STRAIGHT;
}

export function isRunning({ animation, motions }: Walker): boolean {
  return animation.velocity.length() > SLOWEST_JOG && motions.frame(animation.frame).has(RUN);
}

/** 1 while no step is under way or near, falling to 0 as one is. */
export function stillness({ feet: [left, right] }: Animation): number {
  return left.planted && right.planted
    ? smoothstep((Math.min(left.until, right.until) / STANDING_WAIT) * 2 - 1)
    : 0;
}

/** The highest floor for the hips to ride over. It moves through the swing, ahead of the feet's need. */
export function carriage({ feet }: Animation, gains: GaitGains): number {
  const level = (a: number, b: number) => between(Math.min(a, b), Math.max(a, b), gains.carry_high);
  const side = feet.findIndex((foot) => !foot.planted);
  if (side < 0) return level(feet[0].floor.y, feet[1].floor.y);
  const [foot, standing] = [feet[side], feet[1 - side].floor.y];
  const share = smoothstep((foot.progress - gains.carry_from) / gains.carry_over);
  return between(level(foot.liftFloor.y, standing), level(standing, foot.landingFloor), share);
}

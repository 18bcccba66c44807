// While the feet catch the body, the arms go out and the trunk bends and gives.
import { CHEST, HEAD, outwardsOf, SIDES, SPINE, TICK } from "../humanoid.js";
import { between, clamp, exp, smoothstep, Vec } from "../maths.js";
import tables from "../tables.json" with { type: "json" };
import { aimArm, inChest } from "./muscles.js";
import { type Body, UPRIGHT } from "./state.js";

const [LEAST_ALARM, FULL_ALARM, LOOSE_NECK] = [0.06, 0.3, 0.4]; // m, m, firmness
const [DROPPING_SPEED, STRAIGHT_DOWN] = [1.5, 0.9]; // m/s downwards, and across
const [ATTACK_TIME, RELEASE_TIME] = [0.07, 0.35]; // s

export function stagger({ control }: Body): void {
  const [{ stagger: reflex, parts }, gains] = [control, tables.gains.stagger];
  // One who drops straight down would else land on the heels, and topple back.
  const dropping =
    smoothstep(-control.velocity.y / DROPPING_SPEED - 1) *
    (1 - smoothstep(control.velocity.flat().length() / STRAIGHT_DOWN));
  if (dropping > 0 && control.mode === UPRIGHT)
    for (const part of [parts[SPINE], parts[CHEST]])
      part.goal = exp(new Vec((gains.landing_bow * dropping) / 2, 0, 0)).times(part.goal);
  const urge =
    control.mode === UPRIGHT ? smoothstep((control.alarm - LEAST_ALARM) / (FULL_ALARM - LEAST_ALARM)) : 0;
  reflex.clock = urge || reflex.weight ? reflex.clock + TICK : 0;
  const wanted = reflex.clock > tables.delays.stagger ? urge : 0;
  reflex.weight += clamp(wanted - reflex.weight, -TICK / RELEASE_TIME, TICK / ATTACK_TIME);
  const { weight } = reflex;
  if (weight === 0) return;
  const { x, z } = inChest(control, control.toppling).capped(0.5);
  parts[HEAD].firmness = between(1, LOOSE_NECK, weight);
  for (const part of [parts[SPINE], parts[CHEST]]) {
    part.firmness = between(1, gains.spine_firmness, weight);
    part.goal = exp(new Vec(z * gains.bend_ahead, 0, -x * gains.bend_aside).times(weight / 2)).times(
      part.goal,
    );
  }
  for (const side of SIDES) {
    // The arm away from the fall rises further, and both come forward.
    const height = clamp(gains.arm_height - gains.arm_rise * x * outwardsOf(side), -1, 0.4);
    const direction = new Vec(
      0.75 * outwardsOf(side),
      height,
      Math.max(gains.arm_ahead + gains.arm_throw * z, -0.1),
    );
    aimArm(control, side, direction, 0.75, weight, gains.arm_firmness);
  }
}

// Each leg's goals: a free leg carries its foot to its place, and a standing leg holds the pelvis.
import { legSegment, PELVIS, TICK } from "../humanoid.js";
import { aboutX, between, exp, FORWARD, LEFT, smoothstep, Vec } from "../maths.js";
import { LONGEST_LEG, legAngles } from "../motion/legs.js";
import type { LegGains } from "./gains.js";
import type { Balancer, Control } from "./state.js";

const [FASTEST_SWING, HEEL_UP] = [16, 0.03]; // rad/s, m

const legOf = (control: Control, side: number) => control.parts.slice(legSegment(side), legSegment(side) + 3);

export function driveLegs(body: Balancer, gains: LegGains): void {
  const {
    control,
    animation: { feet },
  } = body;
  feet.forEach((foot, side) => {
    const support = foot.support * (1 - gains.footing * (1 - control.footing[side]));
    if (support > 0) {
      const shared = feet[1 - side].support * control.footing[1 - side];
      holdPelvis(body, side, shared * (1 - smoothstep(control.alarm / gains.shared_alarm)), gains);
      standOn(body, side, shared, gains);
    }
    if (support < 1) carryFoot(body, side, support, gains);
  });
}

/** The hip keeps the pelvis as posed in the world. `shared` is how far the other leg stands too. */
function holdPelvis({ control, rig }: Balancer, side: number, shared: number, gains: LegGains): void {
  const [pelvis, [hip, , ankle]] = [control.parts[PELVIS], legOf(control, side)];
  const tilt = pelvis.rotation.unrotate(pelvis.posed.turnTo(pelvis.rotation));
  const roll = between(gains.hip_roll, gains.shared_roll, shared);
  const yaw = tilt.y * gains.hip_yaw + hip.local.turnTo(hip.posed).y * gains.hip_twist;
  // A hip that pulls harder than the foot can grip only flings the leg.
  const grip = gains.hip_grip * (1 - gains.hip_grip_load * (1 - control.load));
  hip.goal = exp(new Vec(tilt.x * gains.hip_pitch, 0, tilt.z * roll).capped(grip).atHeight(yaw)).times(
    hip.local,
  );
  // The thigh is damped towards the spin of a leg that vaults over a fixed foot.
  const leg = hip.position.minus(ankle.position);
  const vault = leg.cross(control.velocity).over(Math.max(leg.dot(leg), 0.1 * rig.size ** 2));
  const steady = pelvis.rotation.unrotate(hip.spin.mix(vault, gains.hip_vault).minus(pelvis.posedSpin));
  const spin = hip.posedSpin.mix(steady, gains.hip_damping);
  hip.goalSpin = spin.plus(FORWARD.times((hip.localSpin.z - spin.z) * shared * gains.shared_ease));
}

/** The knee plays the pose. The ankle mostly yields, until it is time to lift the heel. */
function standOn({ control, rig, animation }: Balancer, side: number, shared: number, gains: LegGains): void {
  const [foot, [, knee, ankle]] = [animation.feet[side], legOf(control, side)];
  let low = foot.ankle.y - ankle.position.y;
  low *= low > 0 ? gains.knee_make_up : gains.knee_give * control.footing[side];
  low += gains.knee_burden * (2 * control.burden[side] - 1) * shared * rig.size;
  const bend = 2 * Math.acos(Math.min(Math.abs(knee.posed.w) + low / (rig.thigh + rig.shin), LONGEST_LEG));
  knee.goal = aboutX(Math.max(bend, gains.least_bend));
  knee.goalSpin = knee.posedSpin.times(between(gains.knee_feed, gains.shared_knee_feed, shared));
  knee.firmness = gains.knee_firmness * between(1, gains.shared_knee, shared);
  const heel = (foot.ankle.y - foot.floor.y - rig.sole.depth) / (HEEL_UP * rig.size);
  const raised = smoothstep(heel) * (1 - shared * gains.shared_heel);
  const level = knee.rotation.unrotate(ankle.rotation.turnTo(foot.rotation));
  const turn = level
    .times(gains.ankle_level)
    .plus(LEFT.times(Math.max(level.x, 0) * gains.heel_lift * raised));
  ankle.goal = exp(ankle.local.turnTo(ankle.posed).times(gains.ankle_track).plus(turn)).times(ankle.local);
  const yielding = knee.rotation.unrotate(knee.spin).times(-gains.ankle_damping);
  ankle.goalSpin = ankle.localSpin
    .times(gains.ankle_free)
    .plus(ankle.posedSpin.times(gains.ankle_feed))
    .plus(yielding);
}

/** Solved from where the hip really is, for the start and the end of the tick; the change is the spin. */
function carryFoot(
  { control, rig, animation }: Balancer,
  side: number,
  support: number,
  gains: LegGains,
): void {
  const [foot, pelvis, leg] = [animation.feet[side], control.parts[PELVIS], legOf(control, side)];
  const whole = foot.ankle.minus(leg[0].position);
  // A foot that cannot reach its place does better to come down short than to hang in the air.
  const drop = -whole.y - gains.reach_allowance * rig.size;
  const spread = Math.sqrt(Math.max((rig.thigh + rig.shin) ** 2 - drop ** 2, (0.2 * rig.size) ** 2));
  const toAnkle = whole.mix(whole.flat().capped(spread).atHeight(whole.y), gains.shorten);
  const footSpin = leg[0].posedSpin.plus(leg[1].posedSpin).plus(leg[2].posedSpin);
  const [before, above] = [
    foot.rotation.times(exp(footSpin.times(-TICK))),
    exp(pelvis.posedSpin.times(TICK)).times(pelvis.rotation),
  ];
  const now = legAngles(rig, foot, pelvis.rotation, toAnkle.minus(foot.velocity.times(TICK)), before);
  const soon = legAngles(rig, foot, above, toAnkle.minus(control.velocity.times(TICK)), foot.rotation);
  leg.forEach((part, joint) => {
    const spin = now[joint]
      .turnTo(soon[joint])
      .times(gains.swing_feed / TICK)
      .capped(FASTEST_SWING);
    part.goal = now[joint].blend(soon[joint], gains.swing_lead).blend(part.goal, support);
    part.goalSpin = spin.mix(part.goalSpin, support);
    part.firmness = between(gains.swing_firmness, part.firmness, support);
  });
}

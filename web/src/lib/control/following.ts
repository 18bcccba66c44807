// Balance while following the animation: by where the next foot falls, when it falls, and the ankles.
import { outwardsOf, PELVIS, SIDES, TICK } from "../humanoid.js";
import { clamp, exp, smoothstep, Vec, wrapped, ZERO } from "../maths.js";
import { play } from "../motion/animate.js";
import { shareSupport, swing, timeFoot } from "../motion/feet.js";
import { steer } from "../motion/intent.js";
import { fitLegs } from "../motion/legs.js";
import { match } from "../motion/matching.js";
import type { GaitGains } from "./gains.js";
import { carriage, judgeGait, stillness } from "./gaits.js";
import { CROUCH, freeSide, HURRY, levelNudge, pelvisNudge, STEP_HEIGHT, STEP_OUT } from "./nudging.js";
import { fallTime } from "./sensing.js";
import { type Balancer, RUNNING } from "./state.js";
import { detour, plant } from "./support.js";

export const FASTEST_WALK = 1.8; // m/s
const [MOST_YAW_LAG, SHARP_TURN] = [0.6, 1.6]; // rad
const [LONGEST_WAIT, WAITING_RATE, REACHING_SPEED] = [0.2, 0.25, 0.5]; // s; playback rate; m/s down, for a late foot
const [TRIM_RATE, MOST_TRIM] = [0.5, 0.2]; // 1/s; share of the speed

/** Animates a tick and places the feet. Returns the wanted centre of pressure. */
export function follow(body: Balancer, gains: GaitGains): Vec {
  const { control, animation, rig } = body;
  const [pelvis, { pose, feet }] = [control.parts[PELVIS], animation];
  control.gait = judgeGait(body);
  matchWithCare(body, gains);
  animation.position = control.centre.plus(control.velocity.times(TICK)).flat();
  const lag = pelvis.rotation.times(pelvis.posed.inverse()).yaw();
  animation.heading += 0.2 * (lag - clamp(lag, -MOST_YAW_LAG, MOST_YAW_LAG));
  play(body);
  const { heading } = animation;
  control.stray = plantFeet(body, gains);
  const [stray, drift] = [control.stray.yawed(-heading), driftOf(body).yawed(-heading)];
  const error = stray.plus(drift.times(fallTime(rig))).over(rig.size);
  [control.upset, control.toppling] = [error.length(), error.yawed(heading)];
  let aim = ZERO;
  for (const side of SIDES.filter((each) => !feet[each].planted)) {
    swingFoot(body, side, stray, drift, gains);
    control.stepping.tidyings = 0;
    // The error now that will have grown, by the footfall, to suit a foot moved on to a step.
    const growth = Math.exp((feet[side].until * rig.slowness) / fallTime(rig));
    aim = feet[side].foothold.yawed(-heading).times(gains.foothold_aim / growth);
  }
  animation.hurry = hurry(body, error.minus(aim.over(rig.size)), gains);
  const lean = new Vec(gains.lean + gains.lean_ahead * error.z, 0, -gains.lean_aside * error.x);
  pose.rotations[0] = exp(lean.capped(0.4).plus(pelvisNudge(control)).yawed(heading)).times(
    pose.rotations[0],
  );
  const crouch = gains.crouch + gains.alarm_crouch * control.alarm + control.nudges[CROUCH];
  fitLegs(body, crouch, gains.deepest, carriage(animation, gains));
  return pressure(body, stray.minus(aim), drift, gains).minus(aim.yawed(heading));
}

const driftOf = ({ control, animation }: Balancer) => control.velocity.minus(animation.velocity).flat();

function matchWithCare(body: Balancer, gains: GaitGains): void {
  const { control, animation, rig } = body;
  const commanded = animation.intent.wantedHeading;
  temper(body, gains);
  steer(animation.intent, animation.position, 0, gains.half_life, gains.turn_half_life);
  match(body, {
    jumpCost: gains.jump_cost,
    // Bending the clip at speed asks for a sideways pull that its footfalls do not give.
    mostTurn: gains.most_turn / (1 + (animation.velocity.flat().length() / gains.bend_speed) ** 2),
    mostUpset: gains.jump_upset,
    mostTwist: gains.jump_twist,
    upset: control.toppling.yawed(-animation.heading),
    drift: driftOf(body)
      .yawed(-animation.heading)
      .times(gains.heed / rig.slowness),
  });
  animation.intent.wantedHeading = commanded;
}

/** Slows down for a sharp turn. Goes along with a shove, so that the matcher finds steps that suit it. */
function temper(body: Balancer, gains: GaitGains): void {
  const {
    control,
    animation: { intent, heading },
    rig,
  } = body;
  const turn = wrapped(intent.wantedHeading - heading);
  const caution = Math.min(
    gains.turn_caution * smoothstep(Math.abs(turn) / SHARP_TURN) + gains.alarm_caution * control.alarm,
    1,
  );
  const most = gains.turn_bite / (1 + (gains.turn_speed * control.velocity.flat().length()) / rig.slowness);
  const deferred = turn - clamp(turn, -most, most);
  intent.wantedHeading -= deferred;
  const wanted = intent.wantedVelocity.yawed(-deferred);
  // Each body falls short of the clip's speed by its own share, which it learns to ask for.
  const isSteady = wanted.times(control.trim).minus(intent.velocity).length() < 0.15 / rig.footRoll;
  if (wanted.length() > 0.3 && isSteady) {
    const shortfall = 1 - control.velocity.dot(wanted) / wanted.dot(wanted);
    const mostTrim = MOST_TRIM / rig.footRoll; // long feet brake each step
    control.trim = clamp(control.trim + shortfall * TRIM_RATE * TICK, 1 - MOST_TRIM, 1 + mostTrim);
  }
  // A walker who speeds up all at once overruns the swinging foot, and trips on it.
  const gathered = intent.velocity.length() / rig.slowness + gains.speed_bite;
  const fastest =
    control.gait === RUNNING ? Infinity : clamp(gathered, gains.first_speed, FASTEST_WALK) * rig.slowness;
  intent.wantedVelocity = wanted.times(control.trim * (1 - caution)).capped(fastest);
  const shove = driftOf(body).minus(driftOf(body).capped(gains.yield_speed * rig.slowness));
  intent.velocity = intent.velocity.plus(shove.times(gains.yield_rate * TICK));
}

/** Plants the feet that are due and down. Returns how far the body is from the clip, over its feet. */
function plantFeet(body: Balancer, gains: GaitGains): Vec {
  const { control, animation, rig } = body;
  let late = false;
  animation.feet.forEach((foot, side) => {
    const down = foot.planted || control.touching[side] || control.waited > LONGEST_WAIT;
    late ||= foot.contact && !down;
    timeFoot(body, foot, foot.contact && down);
    if (foot.planted) plant(body, side);
  });
  control.waited = late ? control.waited + TICK / rig.slowness : 0;
  shareSupport(animation, gains.load_time, gains.unload_time);
  const [left, right] = animation.feet;
  return left.offset
    .times(left.support)
    .plus(right.offset.times(right.support))
    .flat()
    .over(-Math.max(left.support + right.support, 1));
}

/** From the clip's next footfall to the one that balance needs, in the heading's frame. */
function footfallShift(
  { control, animation, rig }: Balancer,
  side: number,
  stray: Vec,
  drift: Vec,
  gains: GaitGains,
): Vec {
  const [foot, other, outwards] = [animation.feet[side], animation.feet[1 - side], outwardsOf(side)];
  // The ankles deal with small errors, and the steps with what is left.
  const error = stray.plus(drift.times(fallTime(rig)));
  const excess = error.minus(error.capped(gains.place_margin * rig.size));
  let aside = gains.place_speed_aside * rig.slowness * drift.x + gains.place_offset_aside * stray.x;
  let ahead = gains.place_speed_ahead * rig.slowness * drift.z + gains.place_offset_ahead * stray.z;
  aside += excess.x * (excess.x * outwards > 0 ? gains.place_outwards : gains.place_inwards);
  ahead += excess.z * (excess.z > 0 ? gains.place_forwards : gains.place_backwards);
  const shift = new Vec(
    aside + gains.place_bias_aside * outwards * rig.size,
    0,
    ahead + gains.place_bias_ahead * rig.size,
  ).plus(levelNudge(control, STEP_OUT).times(rig.size));
  if (!other.planted) return shift;
  const clipStep = foot.landing.minus(other.ankle).flat().yawed(-animation.heading);
  const { x, z } = clipStep.plus(shift);
  // A long step may land across the other foot, when the body is going that way.
  const crossing =
    smoothstep(Math.abs(z) / (0.5 * rig.size)) * Math.max(-error.x * outwards - gains.calm_error, 0);
  const least =
    Math.min(gains.least_width * rig.size, (clipStep.x - stray.x) * outwards) - gains.crossing * crossing;
  return new Vec(outwards * Math.max(outwards * x, least), 0, z)
    .capped(gains.longest_step * rig.size)
    .minus(clipStep);
}

function swingFoot(body: Balancer, side: number, stray: Vec, drift: Vec, gains: GaitGains): void {
  const {
    control,
    animation: { feet, heading },
    rig,
  } = body;
  const [foot, { progress }, shift] = [
    feet[side],
    feet[side],
    footfallShift(body, side, stray, drift, gains).yawed(heading),
  ];
  const arch =
    (gains.clearance + gains.alarm_clearance * control.alarm + control.nudges[STEP_HEIGHT]) *
    Math.sin(Math.PI * progress);
  swing(
    body,
    foot,
    shift,
    (arch - gains.press * progress ** 4 - REACHING_SPEED * control.waited) * rig.size,
    0,
  );
  // The shift follows the body's own jolts, which must not be fed back as speed.
  const jolt = shift.minus(control.shift).times(smoothstep(progress) / TICK);
  control.shift = shift;
  const way = foot.ankle.minus(feet[1 - side].ankle).yawed(-heading).z < 0 ? -1 : 1;
  const roundLeg = detour(body, side, foot.ankle, way, gains).times(smoothstep(progress / 0.2));
  foot.ankle = foot.ankle.plus(roundLeg);
  foot.velocity = foot.velocity.minus(jolt).plus(roundLeg.over(TICK));
}

/** Plays faster when falling towards the next step or landing early; nearly stops for a late foot. */
function hurry(body: Balancer, error: Vec, gains: GaitGains): number {
  const { control, animation } = body;
  if (control.waited > 0) return WAITING_RATE;
  const side = freeSide(body);
  const [outwards, foot] = [error.x * outwardsOf(side), animation.feet[side]];
  const onwards = error.z * clamp(animation.velocity.yawed(-animation.heading).z / 0.3, -1, 1);
  const beyondCalm = (value: number) => Math.max(value - gains.calm_error, 0);
  const change = foot.planted
    ? gains.linger_ahead * onwards + gains.linger_outwards * outwards
    : gains.hurry_ahead * beyondCalm(onwards) +
      gains.hurry_outwards * outwards +
      gains.hurry_behind * beyondCalm(-onwards) +
      gains.hurry_inwards * beyondCalm(-outwards) +
      (foot.progress > 0.75 && control.touching[side] ? gains.hurry_landed : 0);
  return clamp(1 + change * (1 - stillness(animation)), 0.5, 2.2) * Math.exp(control.nudges[HURRY]);
}

function pressure({ animation, rig }: Balancer, stray: Vec, drift: Vec, gains: GaitGains): Vec {
  const aside = gains.pressure_speed_aside * rig.slowness * drift.x + gains.pressure_offset_aside * stray.x;
  const ahead = gains.pressure_speed_ahead * rig.slowness * drift.z + gains.pressure_offset_ahead * stray.z;
  const moving = new Vec(aside, 0, ahead + gains.pressure_bias * rig.size);
  const standing = drift.times(gains.standing_speed * rig.slowness).plus(stray.times(gains.standing_offset));
  const feedback = moving.mix(standing, stillness(animation)).minus(stray).yawed(animation.heading);
  return animation.position
    .plus(animation.acceleration.flat().times(-gains.pressure_feed * fallTime(rig) ** 2))
    .plus(feedback);
}

// Which controller has the body, and when it passes to another.
import { CHEST, PELVIS, TICK } from "../humanoid.js";
import { UP } from "../maths.js";
import { rest, setDown } from "../motion/animate.js";
import { halt } from "../motion/intent.js";
import { adopt } from "../motion/playback.js";
import { stillness } from "./gaits.js";
import { forgetNudges, PATIENCE } from "./nudging.js";
import { capturePoint, footPart } from "./sensing.js";
import { type Balancer, type Control, FALL, FOLLOW, LIMP, LYING, RUNNING, STEP, STRAIGHT } from "./state.js";
import { isTidy, lift } from "./stepping.js";
import { beyondFeet } from "./support.js";

const [STUMBLE_UPSET, CALM_UPSET] = [0.2, 0.1]; // m
const [CALM_TIME, SETTLED_TIME, LYING_TIME, ALARM_FADE] = [0.5, 0.15, 0.25, 2]; // s, s, s, 1/s
// A body is falling past any of these: the pelvis's share of its standing height, the cosine of the
// chest's tilt, how far its centre of mass is outside the feet (m), and its speeds (m/s).
const [LOWEST_PELVIS, STEEPEST_CHEST, FURTHEST_OUT] = [0.58, 0.5, 0.62];
const [FASTEST_DROP, FASTEST_AHEAD, FASTEST_BACK, FASTEST_ASIDE] = [3.4, 3.4, 2.2, 2.3];
const [LYING_SPEED, SHIFTED_SPEED] = [0.35, 1]; // m/s

export function enter(control: Control, mode: number): void {
  Object.assign(control, { mode, clock: 0, calm: 0, gait: STRAIGHT });
  if (mode !== FALL && mode !== LYING) Object.assign(control, { tone: Number(mode !== LIMP), landed: 0 });
  if (mode <= STEP) return;
  Object.assign(control, { stumbling: false, upset: 0, alarm: 0 });
  forgetNudges(control);
}

export function fall(control: Control): void {
  enter(control, FALL);
  control.events.push("fell");
}

/** Leaves the clip for the idle pose, easing out of `animation.pose`. */
export function beginStepping(body: Balancer, heading: number): void {
  const { control, animation, gains } = body;
  let [swinging, share] = [-1, 1];
  animation.feet.forEach((foot, side) => {
    if (control.mode === FOLLOW && !foot.planted && !control.touching[side]) {
      [swinging, share] = [side, 1 - gains.step.head_start * foot.progress];
    }
    setDown(body, foot, footPart(control, side).position, footPart(control, side).rotation);
  });
  const floor = control.mode === FOLLOW ? animation.rise[0] : control.floor;
  rest(body, control.centre.atHeight(floor), heading);
  adopt(body, animation.pose, floor);
  enter(control, STEP);
  Object.assign(control.stepping, { swinging: -1, clock: 1, settled: 0 });
  if (swinging >= 0) lift(control, swinging, 1, share);
}

/** For a body that is on its feet. */
export function reviewBalance(body: Balancer): void {
  const { control, animation, gains } = body;
  const alarm = Math.min(control.upset - gains.follow[control.gait].calm_error, 0.4);
  control.alarm = Math.max(alarm, control.alarm * (1 - ALARM_FADE * TICK));
  control.calm = control.upset < CALM_UPSET ? control.calm + TICK : 0;
  const { swinging, urgency, settled } = control.stepping;
  if (control.mode === STEP ? swinging >= 0 && urgency === 1 : control.upset > STUMBLE_UPSET) {
    if (!control.stumbling) control.events.push("stumbled");
    [control.stumbling, control.calm] = [true, 0];
  }
  if (isFalling(body)) fall(control);
  else if (control.mode === STEP) {
    if (settled <= SETTLED_TIME) return;
    halt(animation.intent, animation.position, animation.heading);
    enter(control, FOLLOW);
    control.calm = CALM_TIME;
  } else if (mustStep(body)) beginStepping(body, animation.heading);
  else if (control.stumbling && control.calm > CALM_TIME) {
    control.stumbling = false;
    control.events.push("recovered");
  }
}

/** For a body that is falling or down. */
export function reviewFall(control: Control): void {
  const speed = control.velocity.length();
  control.calm = speed < LYING_SPEED ? control.calm + TICK : 0;
  if (control.mode === FALL && control.calm > LYING_TIME) enter(control, LYING);
  else if (control.mode === LYING && speed > SHIFTED_SPEED) enter(control, FALL);
}

function mustStep(body: Balancer): boolean {
  const { control, animation, rig, gains } = body;
  if (control.upset > gains.follow[control.gait].give_up + control.nudges[PATIENCE]) return true;
  if (stillness(animation) < 0.5) return false;
  if (control.upset > 0.04 && beyondFeet(body, capturePoint(body)) > gains.step.step_margin * rig.size)
    return true;
  const waiting = animation.intent.wantedVelocity.length() === 0 && control.velocity.length() < 0.1;
  return waiting && control.clock > 1 && !isTidy(body);
}

function isFalling(body: Balancer): boolean {
  const {
    control,
    animation: { feet, heading },
    rig,
  } = body;
  const own = control.velocity.yawed(-heading).times(Number(control.gait !== RUNNING) / rig.slowness);
  const [pelvis, chest] = [control.parts[PELVIS], control.parts[CHEST]];
  // A bow is no fall.
  const upright = control.bowing
    ? control.parts.slice(0, CHEST + 1).reduceRight((way, part) => part.posed.rotate(way), UP)
    : UP;
  return (
    pelvis.position.y - Math.min(feet[0].floor.y, feet[1].floor.y) < LOWEST_PELVIS * rig.offsets[0].y ||
    chest.rotation.rotate(UP).dot(upright) < STEEPEST_CHEST ||
    beyondFeet(body, control.centre.flat()) > FURTHEST_OUT * rig.size ||
    control.velocity.y < -FASTEST_DROP ||
    Math.hypot(own.x / FASTEST_ASIDE, own.z / (own.z > 0 ? FASTEST_AHEAD : FASTEST_BACK)) > 1
  );
}

// Which controller has the body, and when it passes to another.
import { CHEST, GRAVITY, PELVIS, TICK } from "../humanoid.js";
import { UP, ZERO } from "../maths.js";
import { rest, setDown } from "../motion/animate.js";
import { adopt } from "../motion/playback.js";
import { footPart } from "./sensing.js";
import { type Balancer, type Control, FALL, LIMP, LYING, Tracking, UPRIGHT } from "./state.js";
import { beyondFeet } from "./support.js";

const [ALARMING_UPSET, CALM_UPSET, STUMBLE_UPSET] = [0.12, 0.2, 0.28]; // m
const [CALM_TIME, LYING_TIME, ALARM_FADE] = [0.5, 0.25, 2]; // s, s, 1/s
// A body is going down past any of these: the pelvis's share of its standing height, that share once the
// chest has tipped, how far its centre of mass is outside the feet (m), and its downward speed (m/s).
const [LOWEST_PELVIS, TIPPED_PELVIS, FURTHEST_OUT, FASTEST_DROP] = [0.5, 0.85, 0.75, 5.6];
const STEEPEST_CHEST = 0.15; // the cosine of its tilt
const THROWN = 1.6; // m of air under the feet
const FAR_OFF = 0.4; // s until the feet would land, beyond which it has been thrown
const [STILL_SPEED, LYING_SPEED, SHIFTED_SPEED] = [0.12, 0.35, 1]; // m/s

export function enter(control: Control, mode: number): void {
  Object.assign(control, { mode, clock: 0, calm: 0 });
  if (mode !== FALL && mode !== LYING) Object.assign(control, { tone: Number(mode !== LIMP), landed: 0 });
  if (mode !== UPRIGHT) Object.assign(control, { stumbling: false, upset: 0, alarm: 0 });
  control.tracking = Object.assign(new Tracking(), { expectedVelocity: control.velocity.flat() });
  for (const part of control.parts) part.correction = ZERO;
}

export function fall(control: Control): void {
  enter(control, FALL);
  control.events.push("fell");
}

/** Goes back to balancing. The animation eases from `animation.pose` into the idle one. */
export function standUp(body: Balancer, heading: number): void {
  const { control, animation } = body;
  animation.feet.forEach((foot, side) => {
    setDown(body, foot, footPart(control, side).position, footPart(control, side).rotation);
  });
  rest(body, control.centre.atHeight(control.floor), heading);
  adopt(body, animation.pose, control.floor);
  enter(control, UPRIGHT);
}

/** For a body that is on its feet. */
export function reviewBalance(body: Balancer): void {
  const { control } = body;
  control.alarm = Math.max(
    Math.min(control.upset - ALARMING_UPSET, 0.4),
    control.alarm * (1 - ALARM_FADE * TICK),
  );
  const still = control.velocity.length() < STILL_SPEED * body.rig.slowness; // an odd build may rest off its mark
  control.calm = control.upset < CALM_UPSET || (still && control.stumbling) ? control.calm + TICK : 0;
  if (control.stumbling ? control.calm > CALM_TIME : control.upset > STUMBLE_UPSET && !still) {
    control.events.push(control.stumbling ? "recovered" : "stumbled");
    control.stumbling = !control.stumbling;
  }
  if (isGoingDown(body)) fall(control);
}

/** For a body that is falling or down. */
export function reviewFall(control: Control): void {
  const speed = control.velocity.length();
  control.calm = speed < LYING_SPEED ? control.calm + TICK : 0;
  if (control.mode === FALL && control.calm > LYING_TIME) enter(control, LYING);
  else if (control.mode === LYING && speed > SHIFTED_SPEED) enter(control, FALL);
}

function isGoingDown(body: Balancer): boolean {
  const [{ control, rig }, { feet }] = [body, body.animation];
  const drop = Math.max(0.5 * GRAVITY * FAR_OFF ** 2 - control.velocity.y * FAR_OFF, 0.3);
  const aloft = Math.min(control.gaps[0][0], control.gaps[1][0]) > THROWN * rig.size;
  const [pelvis, chest] = [control.parts[PELVIS], control.parts[CHEST]];
  // A bow is no fall.
  const upright = control.bowing
    ? control.parts.slice(0, CHEST + 1).reduceRight((way, part) => part.posed.rotate(way), UP)
    : UP;
  const lowest = chest.rotation.rotate(UP).dot(upright) < STEEPEST_CHEST ? TIPPED_PELVIS : LOWEST_PELVIS;
  return (
    pelvis.position.y - Math.min(feet[0].floor.y, feet[1].floor.y) < lowest * rig.offsets[0].y ||
    beyondFeet(body, control.centre.flat()) > FURTHEST_OUT * rig.size ||
    control.velocity.y < -FASTEST_DROP ||
    (aloft && control.centre.y - control.floor > rig.size + drop)
  );
}

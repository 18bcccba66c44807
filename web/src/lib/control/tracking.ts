// The reference pose becomes the joints' goals, for the policy to correct.
import { GRAVITY, legBone, legSegment, PELVIS, SIDES, TICK } from "../humanoid.js";
import { between, clamp, exp, LEFT, smoothstep, type Vec } from "../maths.js";
import { legAngles } from "../motion/legs.js";
import { rateOf } from "../motion/playback.js";
import { FASTEST_SPIN } from "./muscles.js";
import { driftOf } from "./reference.js";
import { CLEAR_HEIGHT, fallTime, TOUCH_HEIGHT } from "./sensing.js";
import type { Balancer } from "./state.js";
import { pushGround } from "./support.js";

// The Python package's control/tracking.py says what each is.
const [WEIGHT_SHARE, MOST_WEIGHTS, LEANING_SHARE, CAPTURE_GAIN] = [1.2, 3, 0.8, 3.5];
const [RISE_STIFFNESS, RISE_DAMPING, RIGHTING, FREE_RIGHTING] = [15, 7, 1.4, 0.45];
const [ANKLE_GIVE, KNEE_GIVE, FOLD_EASING] = [0.67, 0.25, 0.3];

export function driveLegs(body: Balancer): void {
  carryWeight(body);
  for (const side of SIDES) aimLeg(body, side);
}

/** Feeds forward the ground force that the clip needs, aimed to bring the capture point back. */
function carryWeight(body: Balancer): void {
  const [{ control, animation, rig }, time] = [body, fallTime(body.rig)];
  const error = control.stray.plus(driftOf(body).times(time));
  const own = animation.position
    .minus(control.stray)
    .minus(animation.acceleration.flat().times(time ** 2 * LEANING_SHARE));
  const sinking = animation.velocity.y + control.tracking.riseRate - control.velocity.y;
  const low = animation.pose.hips.y - control.parts[PELVIS].position.y;
  const thrust =
    animation.acceleration.y + (sinking * RISE_DAMPING) / rig.slowness + (low * RISE_STIFFNESS) / rig.size;
  pushGround(
    body,
    own.plus(error.times(CAPTURE_GAIN)),
    clamp(WEIGHT_SHARE + thrust / GRAVITY, 0, MOST_WEIGHTS),
  );
}

/** A leg that bears weight is solved from the posed pelvis, which it so holds up, and a free one from the real one. */
function aimLeg(body: Balancer, side: number): void {
  const { control, animation, rig } = body;
  const [foot, pelvis, [hip, knee, ankle]] = [
    animation.feet[side],
    control.parts[PELVIS],
    control.parts.slice(legSegment(side)),
  ];
  const gap = Math.min(...control.gaps[side]) / rig.size;
  const bearing = foot.support * (1 - smoothstep((gap - TOUCH_HEIGHT) / CLEAR_HEIGHT));
  const tilt = pelvis.rotation.turnTo(pelvis.posed).times(between(FREE_RIGHTING, RIGHTING, bearing));
  const above = exp(tilt).times(pelvis.rotation);
  [ankle.firmness, knee.firmness] = [1 - ANKLE_GIVE * bearing, 1 - KNEE_GIVE * bearing];
  const hips = pelvis.position.plus(pelvis.velocity.times(TICK)).mix(animation.pose.hips, bearing);
  const leg = foot.ankle.minus(hips).minus(above.rotate(rig.offsets[legBone(side)]));
  [hip.goal, knee.goal, ankle.goal] = legAngles(rig, foot, above, leg, foot.rotation);
  const [{ bends }, bend] = [control.tracking, 2 * Math.asin(knee.goal.x)];
  const folding =
    bearing === 0 && bends[side] > 0
      ? clamp((bend - bends[side]) / TICK, -FASTEST_SPIN, FASTEST_SPIN)
      : knee.posedSpin.x;
  bends[side] = bearing === 0 ? bend : 0;
  spinLeg(body, side, leg, folding);
}

/** The goals jump when a foot lands off its mark, so their spins come from velocities, not differences. */
function spinLeg(body: Balancer, side: number, leg: Vec, folding: number): void {
  const { control, animation, motions } = body;
  const [foot, pelvis, [hip, knee, ankle]] = [
    animation.feet[side],
    control.parts[PELVIS],
    control.parts.slice(legSegment(side)),
  ];
  const [{ tracking }, [now, soon]] = [
    control,
    [0, 1].map((on) => motions.frame(animation.frame + on).rotation(legBone(side) + 1)),
  ];
  const [bending, [rolling, turning]] = [(now.turnTo(soon).x * rateOf(body)) / TICK, tracking.rolling[side]];
  tracking.folding[side] += (folding - bending - tracking.folding[side]) * FOLD_EASING;
  knee.goalSpin = LEFT.times(bending + tracking.folding[side]);
  const velocity = (foot.planted ? rolling : foot.velocity).minus(
    control.velocity.atHeight(animation.velocity.y + tracking.riseRate),
  );
  const swinging = leg
    .cross(velocity)
    .plus(leg.times(turning.dot(leg)))
    .over(leg.dot(leg))
    .capped(FASTEST_SPIN);
  const halfFold = hip.rotation.rotate(knee.goalSpin).times(0.5);
  hip.goalSpin = pelvis.rotation.unrotate(swinging.minus(halfFold).minus(pelvis.posedSpin));
  ankle.goalSpin = knee.rotation.unrotate(turning.minus(swinging).minus(halfFold));
}

// Balance with no clip to follow: steps that catch a falling body, then steps that tidy the stance.
import { outwardsOf, PELVIS, SIDES, TICK } from "../humanoid.js";
import { between, clamp, exp, FORWARD, LEFT, smoothstep, UP, Vec, wrapped, ZERO } from "../maths.js";
import { play } from "../motion/animate.js";
import { floorUnder, tiltOf } from "../motion/feet.js";
import { fitLegs } from "../motion/legs.js";
import { CROUCH, HURRY, LEAD, levelNudge, pelvisNudge, STEP_HEIGHT, STEP_OUT } from "./nudging.js";
import { capturePoint, fallTime, footPart } from "./sensing.js";
import type { Balancer, Control } from "./state.js";
import { beyondFeet, detour, ontoSole, plant, soleCentre } from "./support.js";

// A stance is tidy within these of the idle clip's: m on the reference body, and rad.
const [TIDY_AHEAD, TIDY_ASIDE, TIDY_TWIST] = [0.11, 0.075, 0.45];
const [TIDY_HEIGHT, UPSETTING, URGENT_STEP, EASY_STRETCH] = [0.04, 0.3, 0.2, 0.3]; // m
const [TIDY_PAUSE, LATEST_LANDING, COMMITTING_TIME] = [0.08, 0.12, 0.04]; // s
const [TIDY_IMPATIENCE, SETTLED_SPEED] = [0.05, 0.14]; // m/s
const [TIDY_SLOWNESS, TIDY_RELENTING] = [1.35, 0.5];

/** Places the feet for a tick, under the idle pose. Returns the wanted centre of pressure. */
export function step(body: Balancer): Vec {
  const {
    control,
    animation,
    rig,
    gains: { step: gains },
  } = body;
  const [memory, capture] = [control.stepping, capturePoint(body)];
  animation.position = control.centre.plus(control.velocity.times(TICK)).flat();
  const [pelvis, left, right] = [control.parts[PELVIS], footPart(control, 0), footPart(control, 1)].map(
    (part) => wrapped(part.rotation.yaw() - animation.heading),
  );
  animation.heading += 0.05 * pelvis + 0.025 * (left + right);
  play(body);
  memory.clock += tickOf(body);
  if (
    memory.swinging >= 0 &&
    memory.clock - duration(body) >= (control.touching[memory.swinging] ? 0 : LATEST_LANDING)
  ) {
    [memory.swinging, memory.clock] = [-1, 0];
  }
  if (control.upset >= UPSETTING) memory.tidyings = 0;
  const resting = memory.swinging < 0 ? restOrLift(body, capture) : ZERO;
  const away = capture.minus(memory.swinging < 0 ? resting : soleCentre(body, 1 - memory.swinging));
  const pressure = capture.plus(away.times(gains.capture_gain));
  control.stray = memory.swinging < 0 ? away : ZERO;
  control.upset = Math.max(away.length() / rig.size - 0.1, 0);
  control.toppling = away.unit().times(control.upset);
  animation.feet.forEach((foot, side) => {
    [foot.planted, foot.clock] = [side !== memory.swinging, 1];
    foot.support = foot.planted ? 1 : 1 - smoothstep(memory.clock / (gains.unload_time * memory.load));
    foot.animatedReach = (rig.thigh + rig.shin) * Math.cos(gains.knee_bend / 2);
    if (foot.planted) plant(body, side);
    else swingFoot(body, ontoSole(body, 1 - side, pressure, gains.legs.sole_margin), capture);
  });
  const into = UP.cross(control.velocity)
    .times(gains.lean_into / rig.slowness)
    .capped(0.4);
  const lean = LEFT.yawed(animation.heading)
    .times(gains.lean * smoothstep(control.alarm / 0.15))
    .plus(into)
    .plus(pelvisNudge(control).yawed(animation.heading));
  animation.pose.rotations[0] = exp(lean).times(animation.pose.rotations[0]);
  fitLegs(body, gains.crouch * control.alarm + control.nudges[CROUCH], gains.deepest);
  return pressure;
}

/** Begins a step that takes `share` of the usual time and height. */
export function lift(control: Control, side: number, urgency: number, share: number): void {
  // The nearer foot bears more of the body, and takes longer to get out from under it.
  const [own, other] = [side, 1 - side].map((each) =>
    footPart(control, each).position.minus(control.centre).flat().length(),
  );
  const load = Math.max(smoothstep((2 * other) / (own + other + 1e-9) - 0.3) * control.footing[side], 0.01);
  const { position: liftOff, rotation: liftRotation } = footPart(control, side);
  Object.assign(control.stepping, {
    swinging: side,
    clock: 0,
    urgency,
    settled: 0,
    share,
    load,
    liftOff,
    liftRotation,
  });
}

/** Whether the feet stand much as the clip's do. Each step that fails to tidy them makes the body less fussy. */
export function isTidy({
  control,
  animation: {
    feet: [left, right],
    heading,
  },
  rig,
}: Balancer): boolean {
  const fuss = 1 / (1 + TIDY_RELENTING * Math.max(control.stepping.tidyings - 1, 0));
  const apart = footPart(control, 0).position.minus(footPart(control, 1).position);
  const off = apart
    .minus(left.animatedAnkle)
    .plus(right.animatedAnkle)
    .yawed(-heading)
    .times(fuss / rig.size);
  return (
    Math.abs(off.z) < TIDY_AHEAD &&
    Math.abs(off.x) < TIDY_ASIDE &&
    Math.abs(left.twist - right.twist) * fuss < TIDY_TWIST
  );
}

/** On the clock of a step. */
const tickOf = ({ control, rig }: Balancer) => (TICK / rig.slowness) * Math.exp(control.nudges[HURRY]);

function duration({ control: { stepping }, gains }: Balancer): number {
  return gains.step.step_time * stepping.share * between(TIDY_SLOWNESS, 1, stepping.urgency);
}

/** On both feet: lifts one if need be. Returns the point over which the body should come to rest. */
function restOrLift(body: Balancer, capture: Vec): Vec {
  const {
    control,
    animation,
    rig,
    gains: { step: gains },
  } = body;
  const [memory, soles, speed] = [
    control.stepping,
    SIDES.map((side) => soleCentre(body, side)),
    control.velocity.length() / rig.slowness,
  ];
  if (beyondFeet(body, capture) > gains.step_margin * rig.size) {
    if (memory.clock > gains.double_stance)
      lift(control, cost(body, 0, capture) - control.nudges[LEAD] < cost(body, 1, capture) ? 0 : 1, 1, 1);
  } else if (!isTidy(body)) {
    const stays = capture.minus(soles[0]).length() < capture.minus(soles[1]).length() ? 0 : 1;
    // The longer that the weight takes to shift, the less of the way it need go.
    const near = (gains.tidy_margin + TIDY_IMPATIENCE * memory.clock) * rig.size;
    if (
      capture.minus(ontoSole(body, stays, capture, 0.8)).length() < near &&
      memory.clock > TIDY_PAUSE &&
      speed < 0.45
    ) {
      lift(control, 1 - stays, 0, 1);
      memory.tidyings++;
    }
    memory.settled = 0;
    return capture.plus(soles[stays].minus(capture).capped(gains.tidy_pull * rig.size));
  }
  memory.settled = speed < SETTLED_SPEED ? memory.settled + TICK : 0;
  const middle = soles[0].mix(soles[1], 0.5).minus(FORWARD.times(0.01).yawed(animation.heading));
  return capture.plus(middle.minus(capture).capped(0.04 * rig.size));
}

/** Of catching the body with this leg: the step's length, and more if it crosses or leaves a far foot. */
function cost(body: Balancer, side: number, capture: Vec): number {
  const {
    control,
    animation,
    rig,
    gains: { step: gains },
  } = body;
  const pivot = ontoSole(body, 1 - side, capture, gains.legs.sole_margin);
  const landing = pivot.mix(capture, Math.exp((gains.step_time * rig.slowness) / fallTime(rig)));
  const stride = landing
    .minus(soleCentre(body, 1 - side))
    .yawed(-animation.heading)
    .over(rig.size);
  const crossing = Math.max(0.05 - stride.x * outwardsOf(side), 0);
  const stretch = Math.max(pivot.minus(control.centre.flat()).length() / rig.size - EASY_STRETCH, 0);
  return stride.length() + gains.crossing_cost * crossing + gains.stretch_cost * stretch;
}

/** From the standing foot. A foot lands beside the other, or else across it and well in front or behind. */
function strideFor(body: Balancer, pivot: Vec, capture: Vec): Vec {
  const {
    control: { stepping: memory },
    animation: { feet, heading },
    rig,
    gains: { step: gains },
  } = body;
  const [side, outwards] = [memory.swinging, outwardsOf(memory.swinging)];
  const left = Math.max(duration(body) - memory.clock, 0) * rig.slowness;
  const runaway = capture.minus(pivot).times(Math.exp(left / fallTime(rig)));
  const need = runaway.length() / (URGENT_STEP * rig.size);
  memory.urgency = Math.max(memory.urgency, Math.min(need, 1) - 0.3);
  const { x, z } = pivot
    .plus(runaway)
    .minus(soleCentre(body, 1 - side))
    .yawed(-heading)
    .over(rig.size);
  const nudge = levelNudge(body.control, STEP_OUT);
  const width = Math.max(
    outwards * (x * (1 + gains.overstep_aside) + nudge.x) + gains.step_out,
    -gains.widest_crossing,
  );
  let ahead = z * (1 + gains.overstep_ahead) - gains.step_back + nudge.z;
  if (memory.clock < COMMITTING_TIME) {
    const began = memory.liftOff.minus(feet[1 - side].ankle).yawed(-heading).z / rig.size;
    memory.way = ahead + began + gains.front_bias < 0 ? -1 : 1;
  }
  ahead +=
    smoothstep(1 - width / gains.least_width) *
    memory.way *
    Math.max(gains.crossing_gap - memory.way * ahead, 0);
  const stride = new Vec(outwards * width, 0, ahead)
    .capped(gains.longest_step)
    .yawed(heading)
    .times(rig.size);
  // Where the body is hardly falling, the foot goes where the idle clip has it.
  return feet[side].animatedAnkle
    .minus(feet[1 - side].animatedAnkle)
    .flat()
    .mix(stride, smoothstep(need));
}

function swingFoot(body: Balancer, pivot: Vec, capture: Vec): void {
  const {
    control,
    animation,
    rig,
    gains: { step: gains },
  } = body;
  const memory = control.stepping;
  const [side, foot] = [memory.swinging, animation.feet[memory.swinging]];
  const [above, level] = [
    footPart(control, 1 - side).position.plus(strideFor(body, pivot, capture)),
    foot.animatedRotation,
  ];
  const floor = floorUnder(body, above, level);
  const end = above.atHeight(floor.y + rig.sole.depth - gains.press * rig.size);
  const [ankle, before] = [0, tickOf(body)].map((ago) => {
    const straight = path(body, end, memory.clock + gains.lead - ago);
    return straight.plus(
      detour(body, side, straight, memory.way, gains).times(smoothstep(memory.clock / COMMITTING_TIME)),
    );
  });
  [foot.ankle, foot.velocity, foot.floor] = [
    ankle,
    ankle.minus(before).over(TICK),
    foot.floor.mix(floor, 0.2),
  ];
  foot.rotation = memory.liftRotation.blend(
    tiltOf(floor).times(level),
    smoothstep((2 * memory.clock) / duration(body)),
  );
  foot.twist = clamp(foot.rotation.times(level.inverse()).yaw(), -1, 1);
}

/** Up first and then along, because a foot that drags trips the body. */
function path(body: Balancer, end: Vec, time: number): Vec {
  const [{ liftOff: start, urgency, share }, gains] = [body.control.stepping, body.gains.step];
  const progress = Math.max(time / duration(body), 0);
  const usual = between(TIDY_HEIGHT, gains.step_height, urgency) * share ** 2;
  const height = Math.max(usual + body.control.nudges[STEP_HEIGHT] * urgency, 0);
  // Past its time the foot goes on down, to find a floor that is lower than was thought.
  const arch = progress < 1 ? Math.sin(Math.PI * progress ** gains.snatch) : 1 - progress;
  const along = smoothstep((progress - gains.drag_delay) / (gains.arrival - gains.drag_delay));
  return start
    .mix(end, along)
    .raised(arch * height * body.rig.size + 0.5 * Math.abs(end.y - start.y) * Math.max(arch, 0));
}

// Jumping on the spot, and leaping from a stride. The legs' motors give all of the push.
import constants from "../constants.json" with { type: "json" };
import { GRAVITY, PELVIS, TICK } from "../humanoid.js";
import { clamp, type Vec } from "../maths.js";
import { GaveUp, type Performer, type Script } from "./performer.js";

const { LEAPING_SPEED, DIP, DIP_BOW, HOP_THRUST, PUSH_TIME, OVERREACH, ON_TOES, ARCH } = constants.jumping;
const { ARMS_BACK, ARMS_UP, LEAP_THRUST, LEAP_RISE, PUSH_HURRY, HOP_SPEED, LEAP_SPEED } = constants.jumping;
const { SIGHT, SPACING, DROP, TAKE_OFF, STEP, LEAST_STEP, LONGEST_STEP, LEAD, LAST_LEAD } = constants.jumping;
const { AIM, STEP_HURRIES, FLIGHT_HURRIES, HEEL_ROOM, WIDEST, RUN_UP, RUN_UP_RATE } = constants.jumping;
const [{ FASTEST, TUCK }, { JUMPING }] = [constants.jumping, constants.status];

export function* jump(actor: Performer): Script {
  yield* actor.straighten();
  yield* actor.velocity.flat().length() > LEAPING_SPEED ? leap(actor) : hop(actor);
}

function* hop(actor: Performer): Script {
  const [{ verb }, { control, rig }] = [actor, actor.body];
  yield* actor.halt();
  verb.state = JUMPING;
  yield* actor.ease(0.45, { squat: DIP, bow: DIP_BOW, swing: ARMS_BACK, rooted: 1, feetAhead: -ON_TOES });
  verb.thrust = HOP_THRUST;
  yield* actor.ease(PUSH_TIME, { squat: -OVERREACH * +actor.physical, bow: ARCH, swing: ARMS_UP });
  yield* actor.until(() => !(actor.physical && control.touching.includes(1)), 0.15);
  verb.thrust = verb.squat = 0;
  actor.tell("jumped");
  const rising = actor.physical ? actor.velocity.y : HOP_SPEED * rig.slowness;
  const flight = Math.max((2 * rising) / GRAVITY, 0.1) / rig.slowness;
  let time = 0;
  for (const _ of actor.ease(flight, { swing: 0.6, bow: 0, rooted: 0, feetAhead: 0 })) {
    time += TICK;
    verb.air = actor.physical ? 0 : Math.max(time * (rising - (GRAVITY * time) / 2), 0);
    yield;
  }
  verb.air = 0;
  actor.tell("landed");
  yield* actor.ease(0.15, { squat: 0.12, bow: 0.25, swing: 0 });
  yield* actor.straighten();
}

function* leap(actor: Performer): Script {
  const [
    { verb },
    {
      animation: { feet },
      rig,
      actor: { outlook, command },
    },
  ] = [actor, actor.body];
  const way = actor.velocity.flat().unit();
  const edge = edgeAhead(actor, way);
  const far = edge && farSide(actor, edge, way);
  if (edge) [outlook.bridged, outlook.bridge] = [true, Math.max(feet[0].floor.y, feet[1].floor.y)];
  if (edge && far) {
    // The run-up is as fast as the gap needs.
    const needed = Math.min(RUN_UP + RUN_UP_RATE * far.minus(edge).length(), FASTEST * rig.slowness);
    const velocity = way.times(Math.max(command.length(), needed));
    Object.assign(verb, { steering: true, velocity, heading: Math.atan2(way.x, way.z) });
  }
  let side = +(feet[1].until + +feet[1].planted < feet[0].until + +feet[0].planted); // the next to land
  yield* stride(actor, side, way);
  for (let steps = Infinity; edge && steps > 1; ) {
    const { ankle } = feet[side];
    const [left, step] = [edge.minus(ankle).dot(way) - TAKE_OFF * rig.size, STEP * scale(actor, way)];
    if (left < LEAST_STEP * step) break;
    [steps, side] = [Math.max(Math.ceil(left / step + 1 - LONGEST_STEP), 1), 1 - side];
    yield* stride(actor, side, way, ankle.plus(way.times(left / steps)), steps === 1);
  }
  Object.assign(verb, {
    state: JUMPING,
    thrust: LEAP_THRUST,
    hurry: PUSH_HURRY,
    squat: -LEAP_RISE * +actor.physical,
  });
  yield* actor.until(() => !feet[side].planted, 0.6);
  verb.thrust = verb.squat = 0;
  actor.tell("jumped");
  yield* fly(actor, 1 - side, way, far);
  Object.assign(verb, { state: 0, hurry: 0, air: 0, steering: false });
  verb.aims.fill(0);
  actor.tell("landed");
  yield* actor.ease(0.5); // until the other foot too has crossed the gap
}

/** Until that foot lands. The clip is timed to land it at the mark. */
function* stride(actor: Performer, side: number, way: Vec, mark?: Vec, last = false): Script {
  const [{ verb }, { animation }] = [actor, actor.body];
  let lifted = false;
  for (const _ of actor.ease(1.5)) {
    const { planted } = animation.feet[side];
    if (lifted && planted) {
      verb.aims.fill(0);
      return;
    }
    lifted ||= !planted;
    if (mark && lifted) {
      const gap = mark.minus(animation.position).dot(way) - (last ? LAST_LEAD : LEAD) * scale(actor, way);
      timeFootfall(actor, side, gap / Math.max(actor.velocity.dot(way), 0.1), STEP_HURRIES);
      [verb.mark, verb.aims[side]] = [mark, AIM * +last];
    }
    yield;
  }
  throw new GaveUp();
}

/** Slows the clip, so that its foot comes down when the body does. */
function* fly(actor: Performer, side: number, way: Vec, far?: Vec): Script {
  const [{ verb }, { control, animation, rig }] = [actor, actor.body];
  const hips = () => (actor.physical ? control.parts[PELVIS].position : animation.pose.hips).y;
  const [foot, start] = [animation.feet[side], hips()];
  let [rising, height] = [LEAP_SPEED * rig.slowness, 0];
  for (const _ of actor.until(() => foot.planted, 1)) {
    [rising, height] = actor.physical
      ? [control.velocity.y, hips() - start]
      : [rising - GRAVITY * TICK, height + rising * TICK];
    const landing = Math.sqrt(Math.max(rising ** 2 + 2 * GRAVITY * (height + 0.02), 0));
    timeFootfall(actor, side, (rising + landing) / GRAVITY, FLIGHT_HURRIES);
    if (far) {
      // It reaches for the other side, if it would fall short.
      verb.mark = far.plus(way.times(HEEL_ROOM));
      verb.aims[side] = verb.mark.minus(foot.landing).dot(way) > 0 ? AIM : 0;
    }
    verb.air = Math.max(height, 0) * (actor.physical ? TUCK : 1);
    yield;
  }
}

function timeFootfall(
  { verb, body: { animation, rig } }: Performer,
  side: number,
  seconds: number,
  hurries: number[],
): void {
  const due = (animation.feet[side].until * rig.slowness) / animation.pace;
  verb.hurry = clamp((due + TICK / 2) / Math.max(seconds, TICK), hurries[0], hurries[1]);
}

/** Of its steps, over the reference body's at 1 m/s. */
const scale = ({ velocity, body: { rig } }: Performer, way: Vec) =>
  rig.size * Math.sqrt(Math.max(velocity.dot(way), 0.1) / rig.slowness);

function farSide({ body: { ground } }: Performer, edge: Vec, way: Vec): Vec | undefined {
  for (let probe = 2; probe < WIDEST / SPACING; probe++) {
    const point = edge.plus(way.times(probe * SPACING));
    if (ground.obstacleHeight(point.raised(DROP)) > point.y - DROP) return point;
  }
}

function edgeAhead(
  {
    body: {
      animation: { feet },
      ground,
    },
  }: Performer,
  way: Vec,
): Vec | undefined {
  let point = feet[0].ankle.mix(feet[1].ankle, 0.5).atHeight((feet[0].floor.y + feet[1].floor.y) / 2);
  for (let probe = 0; probe < Math.round(SIGHT / SPACING); probe++) {
    const next = point.plus(way.times(SPACING));
    const floor = ground.obstacleHeight(next.raised(DROP));
    if (floor < point.y - DROP) return point;
    point = next.atHeight(floor);
  }
}

// What a policy is told of a body. docs/learning.md lists it.
import { CHEST, legSegment, outwardsOf, PELVIS } from "../humanoid.js";
import { aboutY, clamp, IDENTITY, Vec, wrapped, ZERO } from "../maths.js";
import { freeSide, fullNudges } from "./nudging.js";
import { type Balancer, type Part, STEP } from "./state.js";

const [USUAL_MASS, USUAL_STEP, USUAL_DROP, LARGEST_SENSE] = [69, 0.3, 0.9, 5]; // kg, s, m
const [SMALLEST, LARGEST, LIGHTEST, HEAVIEST] = [0.75, 1.25, 0.55, 2.2]; // our people's sizes and builds

export function perceive(body: Balancer): number[] {
  const [{ control, animation, rig }, side] = [body, freeSide(body)];
  const [{ parts, stepping: memory, centre }, { heading, intent, feet }, { size, slowness }] = [
    control,
    animation,
    rig,
  ];
  const [stepping, free, outwards] = [control.mode === STEP, feet[side], outwardsOf(side)];
  const line = (vector: Vec, weight: number) => {
    const { x, y, z } = vector.yawed(-heading).times(weight);
    return new Vec(x * outwards, y, z);
  };
  // A mirror also reverses the sense of a turn.
  const turn = (vector: Vec, weight: number) => line(vector, weight * outwards);
  const attitude = ({ rotation }: Part, weight: number) =>
    turn(IDENTITY.turnTo(rotation.times(aboutY(-heading))), weight);
  const leg = (which: number) => {
    const [thigh, shin, real] = parts.slice(legSegment(which));
    const reach = line(real.position.minus(centre), 1 / size);
    return [
      reach.times(4).atHeight(8 * (reach.y + USUAL_DROP)),
      line(feet[which].ankle.minus(real.position), 6 / size),
      attitude(real, 2),
      turn(thigh.spin, 0.3 * slowness),
      turn(shin.spin, 0.3 * slowness),
      new Vec(Number(control.touching[which]), control.footing[which], feet[which].support),
    ];
  };
  const lifted = Number(stepping ? memory.swinging >= 0 : !free.planted);
  const sag = 2 * (parts[PELVIS].position.y - animation.pose.hips.y);
  const build = clamp(rig.mass / (USUAL_MASS * size ** 2), LIGHTEST, HEAVIEST);
  const threes = [
    new Vec(
      Number(stepping),
      lifted,
      stepping ? Math.min(memory.clock / USUAL_STEP, 2) : free.progress * lifted,
    ),
    stepping
      ? new Vec(0, 0, memory.urgency * memory.share * lifted)
      : new Vec(2 * Math.min(free.until, 1), 5 * control.waited, 0),
    new Vec(3 * control.upset, 4 * control.alarm, 2 * control.load - 1),
    new Vec(5 * (clamp(size, SMALLEST, LARGEST) - 1), 3 * (build - 1), animation.hurry - 1),
    line(control.velocity, 1.5 / slowness),
    line(animation.velocity, 1 / slowness),
    line(intent.wantedVelocity, 1 / slowness).atHeight(wrapped(intent.wantedHeading - heading) * outwards),
    line(control.stray.atHeight(sag), 5 / size),
    line(control.toppling, 4),
    lifted && !stepping ? line(free.landing.plus(control.shift).minus(centre).flat(), 3 / size) : ZERO,
    ...[parts[PELVIS], parts[CHEST]].flatMap((part) => [attitude(part, 4), turn(part.spin, 0.5 * slowness)]),
    ...leg(side),
    ...leg(1 - side),
  ];
  const senses: number[] = [];
  for (const { x, y, z } of threes) senses.push(x, y, z);
  senses.push(...fullNudges(side).map((full, index) => control.nudges[index] / full));
  return senses.map((value) => clamp(value, -LARGEST_SENSE, LARGEST_SENSE));
}

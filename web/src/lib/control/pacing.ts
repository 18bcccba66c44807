// How fast an actor may go: by what its clips can show, and by the slopes and steps ahead.
import { between, smoothstep, type Vec } from "../maths.js";
import { HIGHEST_STEP } from "../motion/feet.js";
import type { Walker } from "../motion/state.js";
import { FASTEST_WALK } from "./following.js";

const [SPACING, BEHIND, READY_DISTANCE, RAY_ERROR] = [0.2, 0.3, 0.75, 1e-4]; // m
const [SPAN, SIGHT] = [6, 10]; // probes over which a grade is taken, and within which one may start
const [GENTLE, STEEP, CAREFUL_GRADE] = [0.29, 0.42, 0.38]; // rise over run
const [STAIR_SPEED, CAREFUL_SPEED, BRAKING] = [0.6, 0.5, 1]; // m/s on the reference body; more for each metre

/** Passes a command on to the animation. One that is physical only walks, unless it was running when it was hit. */
export function command(walker: Walker, velocity: Vec, heading: number, physical: boolean): void {
  const {
    animation: { intent, mayRun },
    rig,
    ground,
    motions: { topSpeeds },
  } = walker;
  const { x, z } = velocity.yawed(-heading).over(rig.slowness);
  const demand = Math.hypot(z / topSpeeds[z > 0 ? 0 : 1], x / topSpeeds[2]);
  const wanted = velocity.over(Math.max(demand, 1)).capped(mayRun ? Infinity : FASTEST_WALK * rig.slowness);
  intent.wantedHeading = heading;
  intent.wantedVelocity =
    ground.level || wanted.length() === 0 ? wanted : slowedForGrade(walker, wanted, physical);
}

function slowedForGrade(walker: Walker, wanted: Vec, physical: boolean): Vec {
  const [climbs, { slowness }] = [survey(walker, wanted.unit(), SPAN + (physical ? SIGHT : 0)), walker.rig];
  const grade = (first: number) =>
    climbs.slice(first, first + SPAN).reduce((sum, each) => sum + each, 0) / (SPAN * SPACING);
  if (!physical)
    return wanted.mix(
      wanted.capped(STAIR_SPEED * slowness),
      smoothstep((grade(0) - GENTLE) / (STEEP - GENTLE)),
    );
  const limits = climbs.slice(0, SIGHT).map((climb, first) => {
    const room = Math.max(first * SPACING - BEHIND - READY_DISTANCE, 0);
    const care = Math.sqrt(Math.min(grade(first) / CAREFUL_GRADE, 1));
    return climb > RAY_ERROR ? between(FASTEST_WALK, CAREFUL_SPEED, care) + BRAKING * room : Infinity;
  });
  return wanted.capped(Math.min(...limits) * slowness);
}

/** The climb or descent from each probe to the next. A drop ends the survey. */
function survey(
  { animation: { feet, position }, rig, ground }: Walker,
  direction: Vec,
  count: number,
): number[] {
  const [step, start, climbs] = [
    HIGHEST_STEP * rig.size,
    position.minus(direction.times(BEHIND)),
    [] as number[],
  ];
  let floor = ground.surface(start.atHeight(Math.max(feet[0].floor.y, feet[1].floor.y) + step)).y;
  for (let probe = 1; probe <= count; probe++) {
    const height = ground.surface(start.plus(direction.times(probe * SPACING)).atHeight(floor + step)).y;
    if (floor - height > step) break;
    climbs.push(Math.abs(height - floor));
    floor = height;
  }
  return climbs;
}

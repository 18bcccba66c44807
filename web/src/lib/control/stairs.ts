// How a physical body's steps are fitted to stairs: one at a time, and over their edges.
import { FORWARD, smoothstep, type Vec, ZERO } from "../maths.js";
import { HIGHEST_STEP, onSole } from "../motion/feet.js";
import { footPart } from "./sensing.js";
import type { Balancer } from "./state.js";

const [STAIR_RISE, USUAL_STEP, HIGHEST_STAIR] = [0.175, 0.6, 0.23]; // m
const [PROBING, ROOM, OVER_EDGE, FASTEST_LIFT] = [0.05, 0.08, 0.03, 0.08]; // m
const [STAIR_GRADE, EDGE_PROBES] = [0.2, 5];

/** From 0 to 1. */
export const onStairs = ({ control, animation }: Balancer) =>
  control.stumbling ? 0 : smoothstep(animation.grade / STAIR_GRADE - 1);

/** The share of the clip's step that climbs or descends no more than one stair. */
export function strideShare({ animation, rig }: Balancer): number {
  const step = USUAL_STEP * Math.sqrt(animation.velocity.flat().length() / rig.slowness) * rig.size;
  return Math.min((STAIR_RISE * Math.max(rig.size, 1)) / (animation.grade * step + 1e-9), 1);
}

/** What draws a footfall back from a second stair to the first. */
export function oneStair({ animation: { feet }, rig, ground }: Balancer, side: number, shift: Vec): Vec {
  const [foot, other, highest] = [feet[side], feet[1 - side], HIGHEST_STAIR * rig.size];
  if (foot.planted || ground.level) return ZERO;
  const step = foot.landing.plus(shift).minus(other.ankle).flat();
  const ahead = foot.animatedRotation
    .rotate(FORWARD)
    .flat()
    .unit()
    .times(0.5 * rig.sole.ball);
  for (let back = 0; back < Math.floor(step.length() / PROBING); back++) {
    const shorter = step.minus(step.unit().times(back * PROBING));
    const point = other.ankle
      .plus(shorter)
      .plus(ahead)
      .atHeight(other.floor.y + 3 * highest);
    const rise = Math.abs(ground.surface(point).y - other.floor.y - other.floor.flat().dot(shorter));
    if (rise < highest)
      return back && rise > 0.2 * highest ? step.unit().times(-back * PROBING - ROOM) : ZERO;
  }
  return ZERO;
}

/** Holds a swinging foot back from an edge, and lifts it, until the real one is over it. */
export function clearEdges({ control, animation, rig, ground }: Balancer, side: number): void {
  const [foot, { position, rotation }] = [animation.feet[side], footPart(control, side)];
  if (ground.level || foot.landingFloor <= foot.liftFloor.y + OVER_EDGE) return;
  const rest = foot.landing.plus(control.tracking.shifts[side]).plus(foot.foothold).minus(position).flat();
  const [way, over] = [rest.unit(), OVER_EDGE * rig.size];
  const end = way.dot(rotation.rotate(FORWARD)) > 0 ? rig.sole.edge : rig.sole.heel;
  const tip = position.plus(rotation.rotate(onSole(rig, end)));
  for (let probe = 1; probe <= EDGE_PROBES; probe++) {
    const gap = probe * PROBING * rig.size;
    const point = tip.plus(way.times(gap)).raised(HIGHEST_STEP * rig.size);
    const top = Math.min(ground.obstacleHeight(point), foot.landingFloor);
    if (top <= Math.max(tip.y - over, foot.liftFloor.y + OVER_EDGE) || gap >= rest.length() + PROBING)
      continue;
    const need = (top + over - tip.y) * (1 - smoothstep(foot.progress * 4 - 3));
    const goal = foot.ankle.atHeight(
      Math.max(foot.ankle.y, position.y + Math.min(need, FASTEST_LIFT * rig.size)),
    );
    const beyond = top > tip.y ? goal.minus(position).dot(way) - (gap - PROBING * rig.size) / 2 : 0;
    foot.ankle = goal.minus(way.times(Math.max(beyond, 0)));
    return;
  }
}

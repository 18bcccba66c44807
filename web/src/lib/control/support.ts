// The area under the feet, and the leg torques that put the centre of pressure at a chosen point in it.
import { GRAVITY, legSegment, outwardsOf, SEGMENT_PARENTS, SIDES } from "../humanoid.js";
import { clamp, LEFT, smoothstep, UP, Vec } from "../maths.js";
import { stand, toeDirection } from "../motion/feet.js";
import type { GaitGains, LegGains, StepGains } from "./gains.js";
import { THRUST } from "./nudging.js";
import { footPart } from "./sensing.js";
import type { Balancer } from "./state.js";

export function soleCentre({ control, rig: { sole } }: Balancer, side: number): Vec {
  const { position, rotation } = footPart(control, side);
  return position
    .plus(rotation.rotate(new Vec(sole.middle * outwardsOf(side), -sole.depth, (sole.heel + sole.edge) / 2)))
    .flat();
}

/** The nearest point under a foot whose sole is shrunk to the share `margin`. */
export function ontoSole(body: Balancer, side: number, point: Vec, margin: number): Vec {
  const [{ sole }, centre, ahead] = [
    body.rig,
    soleCentre(body, side),
    toeDirection(footPart(body.control, side).rotation),
  ];
  const along = (way: Vec, half: number) =>
    way.times(clamp(point.minus(centre).dot(way), -half * margin, half * margin));
  return centre.plus(along(UP.cross(ahead), sole.halfWidth)).plus(along(ahead, (sole.edge - sole.heel) / 2));
}

/** The left foot's share of the weight and a point under each foot that together come nearest `point`. */
function betweenFeet(
  body: Balancer,
  point: Vec,
  margin: number,
  least: number,
  most: number,
): [number, Vec[]] {
  const [left, right] = [soleCentre(body, 0), soleCentre(body, 1)];
  const apart = left.minus(right);
  const share = clamp(point.minus(right).dot(apart) / (apart.dot(apart) + 1e-9), least, most);
  const rest = point.minus(right.mix(left, share));
  return [share, [left, right].map((centre, side) => ontoSole(body, side, centre.plus(rest), margin))];
}

export function beyondFeet(body: Balancer, point: Vec): number {
  const [share, [left, right]] = betweenFeet(body, point, 1, 0, 1);
  return point.minus(right.mix(left, share)).length();
}

/** Stands the animation's foot where the real one is. One that has bounced off goes back to its place. */
export function plant(body: Balancer, side: number): void {
  const [foot, real, footing] = [
    body.animation.feet[side],
    footPart(body.control, side),
    body.control.footing[side],
  ];
  const [ankle, rotation] = [
    foot.ankle.mix(real.position, footing),
    foot.rotation.blend(real.rotation, footing),
  ];
  stand(body, foot, ankle, rotation, body.rig.sole.edge, Infinity);
  foot.velocity = foot.velocity.times(footing);
}

/** What keeps a foot on its own side until it is clear of the standing shin: in front if `way` is 1, or behind. */
export function detour(
  { control, rig, animation }: Balancer,
  side: number,
  ankle: Vec,
  way: number,
  gains: GaitGains | StepGains,
): Vec {
  const [knee, outwards] = [control.parts[legSegment(1 - side) + 1], outwardsOf(side)];
  const shin = footPart(control, 1 - side).position.mix(knee.position, gains.passing_height);
  const apart = ankle.minus(shin).yawed(-animation.heading).over(rig.size);
  const clear = smoothstep((way * apart.z) / gains.crossing_gap);
  const least = gains.passing_width - (gains.passing_width + gains.widest_crossing) * clear ** 2;
  return LEFT.times(outwards * Math.max(least - outwards * apart.x, 0) * rig.size).yawed(animation.heading);
}

/** Each leg pushes along the line from its foot to the centre of mass. */
export function bearWeight(body: Balancer, pressure: Vec, gains: LegGains): void {
  const { control, rig, animation } = body;
  const [{ feet }, { parts, centre }] = [animation, control];
  const most = feet[0].support;
  const [share, points] = betweenFeet(
    body,
    pressure,
    gains.sole_margin,
    Math.min(1 - feet[1].support, most),
    most,
  );
  const sinking = animation.velocity.y + animation.rise[1] * gains.rise_feed - control.velocity.y;
  const thrust =
    animation.acceleration.y * gains.thrust_feed +
    (sinking * gains.thrust_damping) / rig.slowness +
    ((animation.pose.hips.y - parts[0].position.y) * gains.thrust_stiffness) / rig.size;
  control.burden = [share, 1 - share];
  const weightShare = Math.max(
    gains.weight_feed +
      clamp(thrust / GRAVITY, -gains.most_thrust, gains.most_thrust) +
      control.nudges[THRUST],
    0,
  );
  for (const side of SIDES) {
    const [hip, point] = [legSegment(side), points[side].atHeight(feet[side].floor.y)];
    const load = control.burden[side] * weightShare * control.footing[side] * +feet[side].planted;
    const force = centre
      .minus(point)
      .times((load * rig.mass * GRAVITY) / Math.max(centre.y - point.y, 0.5 * rig.size));
    for (let joint = hip; joint < hip + 3; joint++) {
      const at = parts[joint].position;
      let torque = force.cross(point.minus(at));
      for (let below = joint; below < hip + 3; below++) {
        torque = torque.plus(
          parts[below].centre.minus(at).cross(UP.times(GRAVITY * rig.segments[below].mass)),
        );
      }
      parts[joint].torque = parts[SEGMENT_PARENTS[joint]].rotation
        .unrotate(torque)
        .times(joint === hip ? gains.hip_feed : 1);
    }
  }
}

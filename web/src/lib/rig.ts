// Measures one body for the core, as rigging/rig.py does.
import constants from "./constants.json" with { type: "json" };
import {
  armSegment,
  legBone,
  legSegment,
  PELVIS,
  POSE_PARENTS,
  type Pose,
  SEGMENT_PARENTS,
  SPINE,
} from "./humanoid.js";
import type { RagdollSpec, Shape } from "./makeup.js";
import { clamp, FORWARD, LEFT, type Quat, UP, Vec, ZERO } from "./maths.js";
import tables from "./tables.json" with { type: "json" };

const { REFERENCE_LEG, LONGEST_FOOT, LEAST_ROLL, HIGHEST_CENTRE, WIDEST_SEAT, TOPPLING } = constants.rig;
const { SNAGGING, HAND_CLEARANCE, ELBOW_CLEARANCE, ANIMATED_SPREAD } = constants.rig;

export interface Segment {
  mass: number;
  /** Of mass, from its joint. */
  centre: Vec;
  /** Its joint, from its parent's. */
  anchor: Vec;
  /** Of its collider, which reaches along each half axis and then by the radius. */
  middle: Vec;
  halfAxes: Vec[];
  radius: number;
  /** The axis, or zero for a ball. */
  hinge: Vec;
  strength: number;
  /** Among the hit groups. */
  group: number;
}

export class Rig {
  /** Each bone from its parent, and the hips from the ground. */
  readonly offsets: Vec[];
  readonly thigh: number;
  readonly shin: number;
  /** Lengths scale by this, and times and speeds by `slowness`. */
  readonly size: number;
  readonly slowness: number;
  readonly mass: number;
  /** Of mass, over the hips at rest. */
  readonly centreHeight: number;
  /** The share of a clip's tilt of the foot. A long one lifts the heel as far with less. */
  readonly footRoll: number;
  /** The left one, from the ankle. */
  readonly sole: Record<"depth" | "heel" | "ball" | "edge" | "middle" | "halfWidth", number>;
  readonly armSpread: number;
  /** At which its weight resists getting up, over the reference body's. For a person it is the size. */
  readonly lever: number;
  /** At most 1: a body whose weight is high for its legs turns over more slowly. */
  readonly risingPace: number;
  /** To get up from its back, in place of sitting up. */
  readonly rollsOver: boolean;
  readonly segments: Segment[];

  /** `places` are those of the pose's bones at rest. */
  constructor(places: Vec[], { bodies, joints }: RagdollSpec) {
    const [hip, knee, ankle, toes] = places.slice(legBone(0));
    this.offsets = places.map((place, bone) => place.minus(places[POSE_PARENTS[bone]] ?? ZERO));
    this.thigh = knee.minus(hip).length();
    this.shin = ankle.minus(knee).length();
    this.size = (this.thigh + this.shin) / REFERENCE_LEG;
    this.slowness = Math.sqrt(this.size);
    this.mass = bodies.reduce((sum, body) => sum + body.mass, 0);
    const [low, high] = bounds(bodies[legSegment(0) + 2].shape).map((corner) => corner.minus(ankle));
    const [middle, halfWidth] = [(low.x + high.x) / 2, (high.x - low.x) / 2];
    this.sole = { depth: -low.y, heel: low.z, ball: toes.z - ankle.z, edge: high.z, middle, halfWidth };
    const foot = Math.max(high.z / this.size, LONGEST_FOOT);
    this.footRoll = Math.max((LONGEST_FOOT / foot) ** 1.5, LEAST_ROLL);
    const centre = bodies.reduce((sum, body) => sum + body.mass * body.centre[1], 0) / this.mass;
    this.centreHeight = centre - places[0].y;
    const [hips, belly, thigh] = [PELVIS, SPINE, legSegment(0)].map(
      (index) => bounds(bodies[index].shape)[1].x,
    );
    const [shoulder, elbow, wrist] = bodies.slice(armSegment(0)).map((body) => body.origin[0]);
    const slopes = [
      (Math.max(hips, belly, thigh) + HAND_CLEARANCE - shoulder) / (wrist - shoulder),
      (belly + ELBOW_CLEARANCE - shoulder) / (elbow - shoulder),
    ];
    this.armSpread = Math.max(Math.atan(Math.max(...slopes)) - ANIMATED_SPREAD, 0);
    this.segments = bodies.map(({ mass, centre, origin, shape, hitGroup }, index) => {
      const [[least, most], joint] = [bounds(shape), joints.find(({ child }) => child === index)];
      return {
        mass,
        centre: Vec.from(centre).minus(Vec.from(origin)),
        anchor: Vec.from(origin).minus(Vec.from((bodies[SEGMENT_PARENTS[index]] ?? bodies[0]).origin)),
        middle: least.mix(most, 0.5).minus(Vec.from(origin)),
        halfAxes:
          shape.type === "box"
            ? [LEFT, UP, FORWARD].map((axis, at) => axis.times(shape.halfSize[at]))
            : [Vec.from(shape.end).minus(Vec.from(shape.start)).over(2), ZERO, ZERO],
        radius: shape.type === "box" ? 0 : shape.radius,
        hinge: joint?.kind === "hinge" ? Vec.from(joint.axis) : ZERO,
        strength: joint?.strength ?? 0,
        group: tables.hitGroups.indexOf(hitGroup),
      };
    });
    const excess = Math.max(this.centreHeight / this.size - HIGHEST_CENTRE, 0);
    const seat = Math.max(Math.abs(this.segments[PELVIS].halfAxes[0].x) / this.size - WIDEST_SEAT, 0);
    this.lever = this.size * (1 + TOPPLING * (excess + seat) + SNAGGING * (1 - this.footRoll));
    this.risingPace = (1 + excess) ** -0.5;
    this.rollsOver = seat > 0;
  }

  /** Each body's joint and rotation. */
  frames(pose: Pose): [Vec, Quat][] {
    const frames: [Vec, Quat][] = [[pose.hips, pose.rotations[0]]];
    for (let index = 1; index < this.segments.length; index++) {
      const [place, above] = frames[SEGMENT_PARENTS[index]];
      frames.push([place.plus(above.rotate(this.segments[index].anchor)), above.times(pose.local(index))]);
    }
    return frames;
  }
}

/** The nearest point of a body's collider. Both are in that body's frame. */
export function nearestOn({ middle, halfAxes, radius }: Segment, point: Vec): Vec {
  const core = halfAxes.reduce(
    (sum, axis) =>
      sum.plus(axis.times(clamp(point.minus(middle).dot(axis) / (axis.dot(axis) + 1e-12), -1, 1))),
    middle,
  );
  return core.plus(point.minus(core).capped(radius));
}

function bounds(shape: Shape): Vec[] {
  return [Math.min, Math.max].map((most, end) => {
    const way = 2 * end - 1;
    return Vec.from(
      shape.type === "box"
        ? shape.centre.map((value, axis) => value + way * shape.halfSize[axis])
        : shape.start.map((value, axis) => most(value, shape.end[axis]) + way * shape.radius),
    );
  });
}

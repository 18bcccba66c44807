// The measurements of one body that motion and balance read.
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
import { type Quat, Vec, ZERO } from "./maths.js";

const REFERENCE_LEG = 0.845; // m from hip to ankle on the adult for whom motion and gains are given
const LONGEST_FOOT = 0.2; // m at that size, as in rigging/rig.py
const LEAST_ROLL = 0.45;
const [HAND_CLEARANCE, ELBOW_CLEARANCE, ANIMATED_SPREAD] = [0.035, 0.045, 0.09]; // m, m, rad

/** A rigid body's frame, and the velocity of its centre of mass. */
export interface BodyState {
  position: Vec;
  rotation: Quat;
  velocity: Vec;
  spin: Vec;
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
  readonly kneeStrength: number;
  /** The share of a clip's tilt of the foot. A long one lifts the heel as far with less. */
  readonly footRoll: number;
  /** The left one, from the ankle. */
  readonly sole: Record<"depth" | "heel" | "ball" | "edge" | "middle" | "halfWidth", number>;
  readonly armSpread: number;
  /** `centre` is from its joint, and `anchor` is its joint from its parent's. */
  readonly segments: { mass: number; centre: Vec; anchor: Vec }[];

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
    this.kneeStrength = joints.find(({ child }) => child === legSegment(0) + 1)?.strength ?? 0;
    const [hips, belly, thigh] = [PELVIS, SPINE, legSegment(0)].map(
      (index) => bounds(bodies[index].shape)[1].x,
    );
    const [shoulder, elbow, wrist] = bodies.slice(armSegment(0)).map((body) => body.origin[0]);
    const slopes = [
      (Math.max(hips, belly, thigh) + HAND_CLEARANCE - shoulder) / (wrist - shoulder),
      (belly + ELBOW_CLEARANCE - shoulder) / (elbow - shoulder),
    ];
    this.armSpread = Math.max(Math.atan(Math.max(...slopes)) - ANIMATED_SPREAD, 0);
    this.segments = bodies.map(({ mass, centre, origin }, index) => ({
      mass,
      centre: Vec.from(centre).minus(Vec.from(origin)),
      anchor: Vec.from(origin).minus(Vec.from((bodies[SEGMENT_PARENTS[index]] ?? bodies[0]).origin)),
    }));
  }

  /** The bodies in a pose that was `before` that many seconds ago. */
  bodies(pose: Pose, before: Pose, seconds: number): BodyState[] {
    const earlier = this.frames(before);
    return this.frames(pose).map(([position, rotation], index) => {
      const [[place, turn], { centre }] = [earlier[index], this.segments[index]];
      const moved = position.plus(rotation.rotate(centre)).minus(place.plus(turn.rotate(centre)));
      return { position, rotation, velocity: moved.over(seconds), spin: turn.turnTo(rotation).over(seconds) };
    });
  }

  private frames(pose: Pose): [Vec, Quat][] {
    const frames: [Vec, Quat][] = [[pose.hips, pose.rotations[0]]];
    for (let index = 1; index < this.segments.length; index++) {
      const [place, above] = frames[SEGMENT_PARENTS[index]];
      frames.push([place.plus(above.rotate(this.segments[index].anchor)), above.times(pose.local(index))]);
    }
    return frames;
  }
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

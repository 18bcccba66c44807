// Turns the poses of a played clip into frames like a database's: with a root, footfalls and velocities.
import constants from "../constants.json" with { type: "json" };
import { fill } from "../core/fields.js";
import { armBone, legBone, legSegment, type Pose, SIDES, TICK } from "../humanoid.js";
import { aboutY, clamp, exp, FORWARD, LEFT, type Quat, Vec, wrapped, ZERO } from "../maths.js";
import type { Rig } from "../rig.js";
import tables from "../tables.json" with { type: "json" };
import { frameAt } from "./database.js";

const REFERENCE = tables.referenceOffsets.map((offset) => Vec.from(offset));
const REFERENCE_ANKLE = [0, 1, 2].reduce(
  (height, on) => height + REFERENCE[legBone(0) + on].y,
  REFERENCE[0].y,
);
const { CAPTURED_LIMITS, SHORTEST_FRAMES, LONGEST_SCUFF } = constants.contacts;
const [STILL, SPEED_SHARE, LOW] = CAPTURED_LIMITS;
const { SWAY_FRAMES, FUTURE_FRAMES } = constants.frames;
const [JOLT_FRAMES, LONGEST_WAIT] = [2, 9]; // the spread of the filter on the acceleration; s
const LEAST_TREADMILL = 0.15; // m/s at which a clip's feet must slide for it to be one that runs on the spot

/** Fills the frames from `first` on. The poses are over a floor at height 0, a tick of the reference body apart. */
export function describeClip(poses: Pose[], rig: Rig, scales: Float32Array, first: number): void {
  const placed = poses.map((pose) => rig.frames(pose));
  const soles = SIDES.map((side) =>
    [rig.sole.heel, rig.sole.ball].map((along) =>
      placed.map((bodies) => {
        const [ankle, rotation] = bodies[legSegment(side) + 2];
        return ankle.plus(rotation.rotate(new Vec(0, -rig.sole.depth, along))).over(rig.size);
      }),
    ),
  );
  const belt = treadmill(soles.flat());
  const travelled = (track: Vec[]) => track.map((point, index) => point.minus(belt.times(index * TICK)));
  const hips = travelled(
    poses.map((pose) => pose.hips.minus(hipsShift(rig, pose.rotations[0])).over(rig.size)),
  );
  const centres = travelled(
    placed.map((bodies) =>
      bodies.reduce((sum, [place, turn], index) => {
        const { centre, mass } = rig.segments[index];
        return sum.plus(place.plus(turn.rotate(centre)).times(mass / (rig.mass * rig.size)));
      }, ZERO),
    ),
  );
  const [velocities, headings] = [rates(centres), headingsOf(poses)];
  const [accelerations, turnRates] = [blurred(rates(velocities), JOLT_FRAMES), rates(headings)];
  const feet = SIDES.map((side) => {
    const ankles = poses.map((pose, index) => hips[index].plus(referenceAnkle(pose, side)));
    const contacts = labelled(soles[side].map(travelled), velocities);
    return { ankles, velocities: rates(ankles), contacts, switches: switchesOf(contacts) };
  });
  for (const [index, pose] of poses.entries()) {
    const [heading, root] = [headings[index].y, centres[index].flat()];
    const own = (vector: Vec) => vector.yawed(-heading);
    const later = FUTURE_FRAMES.map((count) => Math.min(index + count, poses.length - 1));
    const features = [
      ...[
        ...feet.map((foot) => foot.ankles[index].minus(root)),
        ...feet.map((foot) => foot.velocities[index]),
        velocities[index],
      ].flatMap((vector) => Object.values(own(vector))),
      ...later.flatMap((then) => Object.values(own(centres[then].minus(root))).toSpliced(1, 1)),
      ...later.flatMap((then) => [Math.sin, Math.cos].map((part) => part(headings[then].y - heading))),
    ];
    fill(frameAt(first + index), {
      rotations: referenceRotations(pose, rig, heading),
      hips: own(hips[index].minus(root)),
      velocity: own(velocities[index]),
      acceleration: own(accelerations[index]),
      turnRate: turnRates[index].y,
      landings: feet.map(({ ankles, contacts, switches }) =>
        own(ankles[contacts[index] ? index : Math.min(switches[index], poses.length - 1)].minus(root)),
      ),
      until: feet.map(({ switches }) => Math.min((switches[index] - index) * TICK, LONGEST_WAIT)),
      features: features.map((value, feature) => value * scales[feature]),
      tags: 1 << constants.database.ROUGH, // so that the matcher leaves it as soon as it may
      remaining: poses.length - 1 - index,
      contacts: feet.map(({ contacts }) => +contacts[index]),
    });
  }
}

/** Less what playback adds: the heading, and what holds the arms clear of this body. */
export function referenceRotations({ rotations }: Pose, rig: Rig, heading: number): Quat[] {
  return rotations.map((rotation, bone) => {
    const outwards = Number(bone === armBone(0)) - Number(bone === armBone(1));
    return (bone ? exp(FORWARD.times(-rig.armSpread * outwards)) : aboutY(-heading)).times(rotation);
  });
}

/** From the hips, on the reference body. */
function referenceAnkle({ rotations }: Pose, side: number): Vec {
  const bone = legBone(side);
  const below = REFERENCE[bone + 1].plus(rotations[bone + 1].rotate(REFERENCE[bone + 2]));
  return rotations[0].rotate(REFERENCE[bone].plus(rotations[bone].rotate(below)));
}

/** What puts the hip joints where the reference has them, wherever this body's hips bone starts. */
function hipsShift(rig: Rig, pelvis: Quat): Vec {
  const { y, z } = REFERENCE[legBone(0)].times(rig.size).minus(rig.offsets[legBone(0)]);
  return pelvis.rotate(new Vec(0, y, z)).raised(rig.sole.depth - REFERENCE_ANKLE * rig.size);
}

/** The velocity of the floor under a clip that walks on the spot: the median of its lowest point's. */
function treadmill(points: Vec[][]): Vec {
  const velocities = points.map(rates);
  const slides = points[0].flatMap((_, index) => {
    const heights = points.map((track) => track[index].y);
    return Math.min(...heights) < LOW / 2 ? [velocities[heights.indexOf(Math.min(...heights))][index]] : [];
  });
  const median = (axis: "x" | "z") =>
    Float64Array.from(slides, (each) => each[axis]).sort()[slides.length >> 1];
  const belt = new Vec(median("x"), 0, median("z"));
  return belt.length() > LEAST_TREADMILL ? belt : ZERO;
}

/** Whether a foot's heel or ball is low and still. A brief contact or lift is noise. */
function labelled(points: Vec[][], bodyVelocities: Vec[]): boolean[] {
  const velocities = points.map(rates);
  const down = bodyVelocities.map((body, index) =>
    points.some(
      (track, point) =>
        track[index].y < LOW && velocities[point][index].length() < STILL + SPEED_SHARE * body.length(),
    ),
  );
  const steady = down.map((_, index) => {
    let votes = 0;
    for (let on = 1 - SHORTEST_FRAMES; on < SHORTEST_FRAMES; on++)
      votes += +down[clamp(index + on, 0, down.length - 1)];
    return votes >= SHORTEST_FRAMES;
  });
  return steady.map((isDown, index) => {
    const [before, after] = [steady.lastIndexOf(true, index), steady.indexOf(true, index)];
    const brief = before >= 0 && after >= 0 && after - before - 1 <= LONGEST_SCUFF;
    return isDown || (brief && points.some((track) => track[index].y < LOW));
  });
}

/** The next frame on which the foot lifts or lands. */
function switchesOf(contacts: boolean[]): number[] {
  const switches = contacts.map(() => Infinity);
  for (let index = contacts.length - 2; index >= 0; index--)
    switches[index] = contacts[index] === contacts[index + 1] ? switches[index + 1] : index + 1;
  return switches;
}

/** As turns about +Y, with each step's sway taken out. The filter is run twice, so that starts stay sharp. */
function headingsOf(poses: Pose[]): Vec[] {
  let heading = 0;
  const turns = poses.map(({ rotations }) => {
    const across = rotations[0].rotate(LEFT);
    heading += wrapped(Math.atan2(-across.z, across.x) - heading);
    return ZERO.atHeight(heading);
  });
  const rough = blurred(turns, SWAY_FRAMES);
  return blurred(rough, SWAY_FRAMES).map((twice, index) => rough[index].times(2).minus(twice));
}

function rates(track: Vec[]): Vec[] {
  return track.map((_, index) => {
    const [before, after] = [Math.max(index - 1, 0), Math.min(index + 1, track.length - 1)];
    return track[after].minus(track[before]).over((after - before) * TICK);
  });
}

/** A Gaussian filter. */
function blurred(track: Vec[], spread: number): Vec[] {
  const weights = Array.from({ length: 6 * spread + 1 }, (_, at) => Math.exp(-0.5 * (at / spread - 3) ** 2));
  const total = weights.reduce((sum, weight) => sum + weight);
  return track.map((_, index) =>
    weights.reduce(
      (sum, weight, at) =>
        sum.plus(track[clamp(index + at - 3 * spread, 0, track.length - 1)].times(weight / total)),
      ZERO,
    ),
  );
}

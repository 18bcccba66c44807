// Swings hair and skirts on VRM's spring bones. It is for show, so it runs only on what is drawn.
import type { Bone } from "three";
import type { Character } from "./character.js";
import { TICK } from "./humanoid.js";
import { arc, clamp, IDENTITY, Quat, Vec, ZERO } from "./maths.js";

export class Springs {
  private readonly tails = new Map<number, [now: Vec, before: Vec]>();

  constructor(private readonly character: Character) {}

  /** One tick, over a floor at that height. The other bones have been posed. */
  swing(bones: Bone[], floor: number): void {
    const { parents, places, makeup } = this.character;
    const frames = new Map<number, [Vec, Quat]>([[-1, [ZERO, IDENTITY]]]);
    const frameOf = (bone: number): [Vec, Quat] => {
      const known = frames.get(bone);
      if (known) return known;
      const [[place, above], { position, quaternion }] = [frameOf(parents[bone]), bones[bone]];
      frames.set(bone, [
        place.plus(above.rotate(Vec.from(position.toArray()))),
        above.times(Quat.from(quaternion.toArray())),
      ]);
      return frameOf(bone);
    };
    const carried = (bone: number, point: number[]) =>
      frameOf(bone)[0].plus(frameOf(bone)[1].rotate(Vec.from(point).minus(places[bone])));
    const solids = (makeup.dynamics?.colliders ?? []).map(({ bone, start, end, radius, kind }) => ({
      start: carried(bone, start),
      end: carried(bone, end),
      radius,
      kind,
    }));
    for (const spring of (makeup.dynamics?.springs ?? []).toSorted((a, b) => a.bone - b.bone)) {
      const [[start], [, rest], axis] = [
        frameOf(spring.bone),
        frameOf(parents[spring.bone]),
        Vec.from(spring.tail).minus(places[spring.bone]),
      ];
      const reached = (point: Vec) => start.plus(point.minus(start).unit().times(axis.length()));
      const resting = start.plus(rest.rotate(axis));
      const [now, before] = this.tails.get(spring.bone) ?? [resting, resting];
      const pull = rest.rotate(axis.unit()).times(spring.stiffness).plus(Vec.from(spring.gravity));
      let tail = reached(now.mix(before, spring.drag - 1).plus(pull.times(TICK)));
      for (const solid of (spring.colliders ?? []).map((index) => solids[index])) {
        const run = solid.end.minus(solid.start);
        if (solid.kind === "plane") {
          const depth = spring.radius - tail.minus(solid.start).dot(run.unit());
          tail = reached(tail.plus(run.unit().times(Math.max(depth, 0))));
          continue;
        }
        const away = tail.minus(
          solid.start.mix(solid.end, clamp(tail.minus(solid.start).dot(run) / (run.dot(run) + 1e-30), 0, 1)),
        );
        const push =
          solid.kind === "inside"
            ? Math.min(solid.radius - spring.radius - away.length(), 0)
            : Math.max(solid.radius + spring.radius - away.length(), 0);
        tail = reached(tail.plus(away.unit().times(push)));
      }
      tail = reached(tail.atHeight(Math.max(tail.y, floor + spring.radius)));
      this.tails.set(spring.bone, [tail, now]);
      bones[spring.bone].quaternion.copy(arc(axis, rest.unrotate(tail.minus(start))));
      frames.delete(spring.bone);
    }
  }
}

// How the core asks for the ground, which is among the user's own colliders.
import { Vec, ZERO } from "../maths.js";

/** Points and answers are in the frame of the actor who asks. */
export interface Ground {
  /** Its height, if it is level all round the actor. The core then asks nothing more. */
  readonly level?: number;
  /** The highest surface at or below a point: its height as y, and its gradient as x and z. */
  surface(point: Vec): Vec;
  /** The top of the highest thing that starts below a point, even if the point is inside it. */
  obstacleHeight(point: Vec): number;
  /** How far it is along `way` to something solid, or Infinity if that is beyond `furthest`. */
  clearRun(start: Vec, way: Vec, furthest: number): number;
}

export const levelGround = (level: number): Ground => ({
  level,
  surface: () => ZERO.atHeight(level),
  obstacleHeight: () => level,
  clearRun: () => Infinity,
});

let [asked, found] = [levelGround(0), ZERO];

/** The core's next questions go to this. */
export function standOn(ground: Ground): void {
  asked = ground;
}

/** What the core imports. `gradient` is that of the last `probe`. */
export const probes = {
  probe(x: number, y: number, z: number, fromInside: number): number {
    if (fromInside) return asked.obstacleHeight(new Vec(x, y, z));
    found = asked.surface(new Vec(x, y, z));
    return found.y;
  },
  gradient: (axis: number) => (axis ? found.z : found.x),
  clearRun: (x: number, y: number, z: number, dx: number, dy: number, dz: number, furthest: number) =>
    asked.clearRun(new Vec(x, y, z), new Vec(dx, dy, dz), furthest),
};

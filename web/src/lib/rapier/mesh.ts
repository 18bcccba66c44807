// Where an upright line meets a fixed mesh of triangles. They are sorted into a grid, as it is seen from above.
import type RAPIER from "@dimforge/rapier3d-compat";
import { Vec } from "../maths.js";
import { quat, vec } from "./engine.js";

const [MOST_CELLS, EDGE_ON, SEAM] = [512, 1e-12, 1e-9]; // along a side; m² of a wall's plan; share of a triangle

const known = new WeakMap<RAPIER.Collider, { shape: RAPIER.Shape; pose: string; mesh: Mesh }>();

/** It is sorted again only if it has been moved or changed. */
export function meshOf(collider: RAPIER.Collider): Mesh {
  const [place, turn, { shape }] = [vec(collider.translation()), quat(collider.rotation()), collider];
  const [pose, last] = [JSON.stringify([place, turn]), known.get(collider)];
  if (last?.shape === shape && last.pose === pose) return last.mesh;
  const points = Float64Array.from(collider.vertices());
  for (let at = 0; at < points.length; at += 3) place.plus(turn.rotate(Vec.from(points, at))).put(points, at);
  const mesh = new Mesh(points, collider.indices() ?? new Uint32Array());
  known.set(collider, { shape, pose, mesh });
  return mesh;
}

export class Mesh {
  private readonly count: number;
  private readonly low = [Infinity, 0, Infinity];
  private readonly high = [-Infinity, 0, -Infinity];
  /** Where each of a cell's triangles begins in `corners`. */
  private readonly cells: number[][];

  constructor(
    private readonly points: Float64Array,
    private readonly corners: Uint32Array,
  ) {
    for (let at = 0; at < points.length; at++) {
      this.low[at % 3] = Math.min(this.low[at % 3], points[at]);
      this.high[at % 3] = Math.max(this.high[at % 3], points[at]);
    }
    this.count = Math.min(Math.ceil(Math.sqrt(corners.length / 6)), MOST_CELLS);
    this.cells = Array.from({ length: this.count ** 2 }, () => []);
    for (let first = 0; first < corners.length; first += 3) {
      const [columns, rows] = [0, 2].map((axis) =>
        [0, 1, 2].map((corner) => this.cellOf(points[3 * corners[first + corner] + axis], axis)),
      );
      for (let column = Math.min(...columns); column <= Math.max(...columns); column++)
        for (let row = Math.min(...rows); row <= Math.max(...rows); row++)
          this.cells[column * this.count + row].push(first);
    }
  }

  /** The highest triangle at or below a point: its height as y, and its gradient as x and z. */
  top({ x, y, z }: Vec): Vec | undefined {
    const { points, corners } = this;
    let best: Vec | undefined;
    for (const first of this.cells[this.cellOf(x, 0) * this.count + this.cellOf(z, 2)] ?? []) {
      const a = 3 * corners[first];
      const b = 3 * corners[first + 1];
      const c = 3 * corners[first + 2];
      const bx = points[b] - points[a];
      const bz = points[b + 2] - points[a + 2];
      const cx = points[c] - points[a];
      const cz = points[c + 2] - points[a + 2];
      const area = bx * cz - bz * cx;
      if (Math.abs(area) < EDGE_ON) continue;
      const toB = ((x - points[a]) * cz - (z - points[a + 2]) * cx) / area;
      const toC = ((z - points[a + 2]) * bx - (x - points[a]) * bz) / area;
      if (Math.min(toB, toC, 1 - toB - toC) < -SEAM) continue;
      const by = points[b + 1] - points[a + 1];
      const cy = points[c + 1] - points[a + 1];
      const height = points[a + 1] + toB * by + toC * cy;
      if (height <= y && !(best && best.y >= height))
        best = new Vec((by * cz - cy * bz) / area, height, (cy * bx - by * cx) / area);
    }
    return best;
  }

  private cellOf(value: number, axis: number): number {
    const share = (value - this.low[axis]) / (this.high[axis] - this.low[axis] || 1);
    return Math.max(Math.min(Math.floor(share * this.count), this.count - 1), 0);
  }
}

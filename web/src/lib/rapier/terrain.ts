// The fixed and kinematic colliders round one actor, as ground in that actor's frame.
// An actor probes it about 50 times in a tick, and a ray through Rapier is slow, so boxes and meshes are probed here.
import type RAPIER from "@dimforge/rapier3d-compat";
import type { Ground } from "../core/ground.js";
import { DOWN, IDENTITY, UP, Vec, ZERO } from "../maths.js";
import { Box } from "./box.js";
import { type Engine, quat, SCENERY_GROUPS, vec } from "./engine.js";
import { meshOf } from "./mesh.js";
import type { Ride } from "./ride.js";

const [DEEPEST, HEADROOM, REACH] = [100, 3, 4]; // m below, above and round the hips that are looked at
const LEAST_UP = 0.2; // of a normal, under which a surface is a wall
const [SURVEY_TICKS, MOST_SHAPES] = [15, 32];

/** See `Box`. */
interface Shape {
  readonly bottom: number;
  top(point: Vec): Vec | undefined;
}

export class Terrain implements Ground {
  level?: number;
  /** Those that are in reach. */
  colliders: RAPIER.Collider[] = [];
  /** The same, unless one can be probed only with rays. */
  private shapes?: Shape[];
  private centre = ZERO;
  private moving = false;
  private surveyIn = 0;
  private count = 0;
  private readonly flags: number;

  constructor(
    private readonly engine: Engine,
    private readonly ride: Ride,
  ) {
    const { EXCLUDE_DYNAMIC, EXCLUDE_SENSORS } = engine.rapier.QueryFilterFlags;
    this.flags = EXCLUDE_DYNAMIC | EXCLUDE_SENSORS;
  }

  /** After each of the world's steps. What cannot move is looked for less often. */
  survey(hips: Vec): void {
    const { rapier, world } = this.engine;
    const due = --this.surveyIn <= 0 || world.colliders.len() !== this.count;
    if (!(due || this.moving || this.ride.riding || !this.ride.upright)) return;
    [this.surveyIn, this.count, this.centre, this.colliders] = [
      SURVEY_TICKS,
      world.colliders.len(),
      hips,
      [],
    ];
    const region = new rapier.Cuboid(REACH, (DEEPEST + HEADROOM) / 2, REACH);
    const middle = this.ride.outwards(hips.raised((HEADROOM - DEEPEST) / 2));
    const note = (collider: RAPIER.Collider) => this.colliders.push(collider) > 0;
    world.intersectionsWithShape(middle, this.ride.rotation, region, note, this.flags, SCENERY_GROUPS);
    this.moving = this.colliders.some((collider) => collider.parent()?.isKinematic());
    const shapes =
      this.colliders.length <= MOST_SHAPES ? this.colliders.map((each) => this.shapeOf(each)) : undefined;
    this.shapes = shapes?.every((each) => each !== undefined) ? shapes : undefined;
    const [only] = this.shapes?.length === 1 ? this.shapes : [];
    this.level = only instanceof Box && only.isLevelUnder(hips, REACH) ? only.top(hips)?.y : undefined;
  }

  /** The kinematic body that is under a point, within that depth. */
  deckUnder(point: Vec, depth: number): RAPIER.RigidBody | undefined {
    const body = this.moving ? this.cast(point, DOWN, depth)?.collider.parent() : undefined;
    return body?.isKinematic() ? body : undefined;
  }

  surface(point: Vec): Vec {
    const found = this.shapes && this.knows(point) ? topUnder(this.shapes, point) : this.castDown(point);
    return found ?? ZERO.atHeight(point.y - DEEPEST);
  }

  obstacleHeight(point: Vec): number {
    let height = point.y - DEEPEST;
    if (this.shapes && this.knows(point)) {
      for (const shape of this.shapes) {
        const top = shape.top(point);
        if (top && shape.bottom <= point.y) height = Math.max(height, top.y);
      }
      return height;
    }
    const hit = this.cast(point, DOWN, DEEPEST);
    if (hit?.timeOfImpact !== 0) return point.y - (hit?.timeOfImpact ?? DEEPEST);
    return point.y + Math.max(hit.collider.castRay(this.ray(point, UP), DEEPEST, false), 0);
  }

  clearRun(start: Vec, way: Vec, furthest: number): number {
    return this.cast(start, way, furthest)?.timeOfImpact ?? Infinity;
  }

  private knows({ x, z }: Vec): boolean {
    return Math.abs(x - this.centre.x) < REACH && Math.abs(z - this.centre.z) < REACH;
  }

  private shapeOf(collider: RAPIER.Collider): Shape | undefined {
    const [{ Cuboid, TriMesh }, { ride }] = [this.engine.rapier.ShapeType, this];
    if (collider.shapeType() === Cuboid) return this.boxOf(collider);
    if (collider.shapeType() !== TriMesh || collider.parent()?.isKinematic() || !ride.upright)
      return undefined;
    const mesh = meshOf(collider);
    const top = (point: Vec) => {
      const there = ride.outwards(point);
      const plane = mesh.top(there);
      const wall = plane && 1 + plane.x ** 2 + plane.z ** 2 > LEAST_UP ** -2;
      return plane && (wall ? ZERO : ride.rotation.unrotate(plane)).atHeight(plane.y + point.y - there.y);
    };
    return { bottom: -Infinity, top };
  }

  private boxOf(collider: RAPIER.Collider): Box {
    const rotation = (this.ride.moved ? this.ride.rotation.inverse() : IDENTITY).times(
      quat(collider.rotation()),
    );
    return new Box(
      this.ride.inwards(vec(collider.translation())),
      rotation,
      vec(collider.halfExtents() as Vec),
      LEAST_UP,
    );
  }

  private castDown(point: Vec): Vec | undefined {
    const hit = this.engine.world.castRayAndGetNormal(
      this.ray(point, DOWN),
      DEEPEST,
      false,
      this.flags,
      SCENERY_GROUPS,
    );
    if (!hit) return undefined;
    const [{ x, y, z }, height] = [this.ride.rotation.unrotate(vec(hit.normal)), point.y - hit.timeOfImpact];
    return Math.abs(y) < LEAST_UP ? new Vec(0, height, 0) : new Vec(-x / y, height, -z / y);
  }

  private cast(start: Vec, way: Vec, furthest: number): RAPIER.RayColliderHit | null {
    return this.engine.world.castRay(this.ray(start, way), furthest, true, this.flags, SCENERY_GROUPS);
  }

  private ray(start: Vec, way: Vec): RAPIER.Ray {
    return new this.engine.rapier.Ray(this.ride.outwards(start), this.ride.rotation.rotate(way));
  }
}

/** The highest top at or below a point. One that has sunk into the only floor under it still has that floor. */
function topUnder(shapes: Shape[], point: Vec): Vec | undefined {
  let under: Vec | undefined;
  let round: Vec | undefined;
  for (const shape of shapes) {
    const top = shape.top(point);
    if (!top || shape.bottom > point.y) continue;
    if (top.y > point.y) round = round && round.y < top.y ? round : top;
    else under = under && under.y > top.y ? under : top;
  }
  return under ?? round;
}

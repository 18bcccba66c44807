// The user's own copy of Rapier, and its fixed and kinematic colliders as ground.
import type RAPIER from "@dimforge/rapier3d-compat";
import { DOWN, UP, Vec } from "../maths.js";
import type { Ground } from "../motion/state.js";

export type Rapier = typeof RAPIER;

export interface Engine {
  readonly rapier: Rapier;
  readonly world: RAPIER.World;
}

const [DEEPEST, LEAST_UP] = [100, 0.2]; // m; of a normal, under which a surface is a wall

export function colliderGround({ rapier, world }: Engine): Ground {
  const flags = rapier.QueryFilterFlags.EXCLUDE_DYNAMIC | rapier.QueryFilterFlags.EXCLUDE_SENSORS;
  return {
    level: false,
    surface(point) {
      const hit = world.castRayAndGetNormal(new rapier.Ray(point, DOWN), DEEPEST, false, flags);
      const [{ x, y, z }, height] = [hit?.normal ?? UP, point.y - (hit?.timeOfImpact ?? DEEPEST)];
      return Math.abs(y) < LEAST_UP ? new Vec(0, height, 0) : new Vec(-x / y, height, -z / y);
    },
    obstacleHeight(point) {
      const hit = world.castRay(new rapier.Ray(point, DOWN), DEEPEST, true, flags);
      if (hit?.timeOfImpact !== 0) return point.y - (hit?.timeOfImpact ?? DEEPEST);
      return point.y + Math.max(hit.collider.castRay(new rapier.Ray(point, UP), DEEPEST, false), 0);
    },
  };
}

// Keeps an actor that has no ragdoll out of walls and people, and notices what is about to strike it.
import type RAPIER from "@dimforge/rapier3d-compat";
import type { AnimationRow } from "../core/bindings.js";
import { TICK } from "../humanoid.js";
import { IDENTITY, type Vec } from "../maths.js";
import { type Engine, vec } from "./engine.js";
import type { Ride } from "./ride.js";

// On the reference body: its radius, the height at which it feels for walls, and how far it looks beyond its radius.
export const [GIRTH, WAIST, SIGHT] = [0.24, 0.65, 0.6]; // m
const [BRAKING_TIME, PARTING_SPEED, STEEPEST_WALL] = [0.4, 0.3, 0.3]; // s; m/s; of the rise of its normal
const [WARNING, LEAST_CLOSING] = [0.35, 0.3]; // m round it in which a dynamic body is noticed; m/s

/** Something upright that is `gap` metres away, against the level `normal`. */
export interface Obstacle {
  normal: Vec;
  gap: number;
}

/** `feet` and the results are in the actor's frame. */
export function wallsNear(colliders: RAPIER.Collider[], ride: Ride, feet: Vec, size: number): Obstacle[] {
  const waist = ride.outwards(feet.raised(WAIST * size));
  return colliders.flatMap((collider) => {
    const nearest = collider.isValid() ? collider.projectPoint(waist, true) : null;
    if (!nearest || nearest.isInside) return [];
    const away = ride.rotation.unrotate(waist.minus(vec(nearest.point)));
    const gap = away.length() - GIRTH * size;
    return gap < SIGHT && Math.abs(away.unit().y) < STEEPEST_WALL
      ? [{ normal: away.flat().unit(), gap }]
      : [];
  });
}

/** Takes out of the wanted velocity what cannot be done, so that nobody walks on the spot. */
export function holdBack({ intent }: AnimationRow, obstacles: Obstacle[]): void {
  for (const { normal, gap } of obstacles) {
    const lack = -Math.max(gap, 0) / BRAKING_TIME - intent.wantedVelocity.dot(normal);
    if (lack > 0) intent.wantedVelocity = intent.wantedVelocity.plus(normal.times(lack));
  }
}

/** The root has just been moved from `before`. One who is inside something is eased out. */
export function confine(animation: AnimationRow, obstacles: Obstacle[], before: Vec): void {
  const { intent } = animation;
  for (const { normal, gap } of obstacles) {
    const lack = Math.min(-gap / 2, PARTING_SPEED * TICK) - animation.position.minus(before).dot(normal);
    if (lack <= 0) continue;
    animation.position = animation.position.plus(normal.times(lack));
    intent.position = intent.position.plus(normal.times(lack));
    intent.velocity = intent.velocity.minus(normal.times(Math.min(intent.velocity.dot(normal), 0)));
  }
}

/** Whether a dynamic body that is not its `own` is about to touch it. All are in the world. */
export function isThreatened(
  { rapier, world }: Engine,
  feet: Vec,
  velocity: Vec,
  height: number,
  size: number,
  own: RAPIER.RigidBody[] = [],
): boolean {
  const shape = new rapier.Capsule(height / 2 - GIRTH * size, GIRTH * size + WARNING);
  const isClosing = (collider: RAPIER.Collider) => {
    const body = collider.parent();
    if (!body || own.includes(body)) return false;
    const place = vec(collider.translation());
    const way = feet
      .atHeight(Math.min(Math.max(place.y, feet.y), feet.y + height))
      .minus(place)
      .unit();
    return vec(body.linvel()).minus(velocity).dot(way) > LEAST_CLOSING;
  };
  const flags = rapier.QueryFilterFlags.ONLY_DYNAMIC | rapier.QueryFilterFlags.EXCLUDE_SENSORS;
  const middle = feet.raised(height / 2);
  return Boolean(
    world.intersectionWithShape(middle, IDENTITY, shape, flags, undefined, undefined, undefined, isClosing),
  );
}

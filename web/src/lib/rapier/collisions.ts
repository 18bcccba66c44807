// Finds the blows that a ragdoll took in the world's last step, and how much harm each does.
import type RAPIER from "@dimforge/rapier3d-compat";
import constants from "../constants.json" with { type: "json" };
import { armSegment, GRAVITY, HEAD, legSegment, SIDES, TICK } from "../humanoid.js";
import type { Vec } from "../maths.js";
import { type Engine, vec } from "./engine.js";
import type { BodyState, Ragdoll } from "./ragdoll.js";

const { HARMLESS, DAMAGE_SPEED, HARMLESS_TO_HEAD, HEAD_DAMAGE_SPEED, HARMLESS_TO_SOLES } = constants.hits;
const { SOLID_IMPULSE, SLAP_IMPULSE, SLAP_SHARE, MOST_FLUNG_DAMAGE, FLOOR } = constants.hits;
const FEET = SIDES.map((side) => legSegment(side) + 2);
const ENDS = [...FEET, ...SIDES.map((side) => armSegment(side) + 2)];
const LEAST_SPEED = 0.5; // m/s at which two shapes must close to count
// Asking Rapier for a body's contacts is slow, so only one whose velocity has jumped by this much is asked (m/s).
const [TRUNK_JOLT, LIMB_JOLT] = [0.4, 1];

export interface Blow {
  segment: number;
  other: RAPIER.Collider;
  /** In the world. */
  point: Vec;
  /** Into this body. */
  normal: Vec;
  /** At which they closed. */
  speed: number;
  /** In N·s along the normal. */
  impulse: number;
}

/** `before` and `after` are its bodies on either side of the step. A footstep is no blow. */
export function blowsTo(
  { world }: Engine,
  ragdoll: Ragdoll,
  before: BodyState[],
  after: BodyState[],
): Blow[] {
  const blows: Blow[] = [];
  for (let segment = 0; segment < after.length; segment++) {
    const { velocity } = before[segment];
    const { x, y, z } = after[segment].velocity;
    const squared = (x - velocity.x) ** 2 + (y - velocity.y + GRAVITY * TICK) ** 2 + (z - velocity.z) ** 2;
    if (squared < (segment <= HEAD ? TRUNK_JOLT : LIMB_JOLT) ** 2) continue;
    const own = ragdoll.colliders[segment];
    world.contactPairsWith(own, (other) => {
      if (ragdoll.colliders.includes(other)) return;
      const found = contactOf(world, own, other);
      if (!found) return;
      // The other's velocity is only known after the step, so the blow is taken back out of it.
      const body = other.parent();
      const theirs = body
        ? vec(body.velocityAtPoint(found.point)).dot(found.normal) +
          found.impulse * body.invMass() * +body.isDynamic() * +isAlone(world, body)
        : 0;
      const blow = { ...found, segment, other, speed: theirs - velocity.dot(found.normal) };
      if (blow.speed > (isOnSole(blow) ? HARMLESS_TO_SOLES : LEAST_SPEED)) blows.push(blow);
    });
  }
  return blows;
}

/**
 * `impulse` is the blow's, for a body of the usual mass. A giant's parts land faster, by `slowness`.
 * `descent` is a falling body's speed downwards before the blow, and infinite for any other.
 */
export function damageOf(blow: Blow, impulse: number, slowness: number, descent: number): number {
  const [harmless, harm] =
    blow.segment === HEAD ? [HARMLESS_TO_HEAD, HEAD_DAMAGE_SPEED] : [HARMLESS, DAMAGE_SPEED];
  const slap = ENDS.includes(blow.segment) && blow.normal.y > FLOOR && impulse < SLAP_IMPULSE;
  const share = Math.min(impulse / SOLID_IMPULSE, 1) * (slap ? SLAP_SHARE : 1);
  const excess = Math.max(blow.speed / slowness - (isOnSole(blow) ? HARMLESS_TO_SOLES : harmless), 0);
  const flung = isOnSole(blow) && descent < HARMLESS_TO_SOLES * slowness;
  return Math.min((excess / harm) * share, flung ? MOST_FLUNG_DAMAGE : Infinity);
}

/** Its side, if it is a shin or a foot, or else -1. */
export const lowerLegOf = (segment: number) =>
  SIDES.findIndex((side) => [1, 2].includes(segment - legSegment(side)));

const isOnSole = ({ segment, normal }: Blow) => FEET.includes(segment) && normal.y > FLOOR;

/** A body that is jointed to others has more than its own mass behind it. */
function isAlone(world: RAPIER.World, body: RAPIER.RigidBody): boolean {
  let alone = true;
  world.impulseJoints.forEachJointHandleAttachedToRigidBody(body.handle, () => {
    alone = false;
  });
  return alone;
}

function contactOf(world: RAPIER.World, own: RAPIER.Collider, other: RAPIER.Collider) {
  let found: Pick<Blow, "point" | "normal" | "impulse"> | undefined;
  world.contactPair(own, other, (manifold, flipped) => {
    let impulse = 0;
    for (let at = 0; at < manifold.numContacts(); at++) impulse += manifold.contactImpulse(at);
    const point = impulse > 0 && manifold.numSolverContacts() > 0 && manifold.solverContactPoint(0);
    const normal = vec(manifold.normal()).times(flipped ? 1 : -1);
    if (point) found = { point: vec(point), normal, impulse: impulse + (found?.impulse ?? 0) };
  });
  return found;
}

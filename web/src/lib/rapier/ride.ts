// Each actor thinks in a frame of its own, which goes with the kinematic body that it stands on. The frame's up
// is against the gravity that the actor feels, so a braking lift is a slope and a steady train is still ground.
import type RAPIER from "@dimforge/rapier3d-compat";
import type { Body } from "../body.js";
import { findPivot, tiltFrame } from "../core/bindings.js";
import { TICK } from "../humanoid.js";
import { IDENTITY, type Quat, UP, type Vec, wrapped, ZERO } from "../maths.js";
import { quat, vec } from "./engine.js";

const STEADY = 1e-5; // m/s² that the actor feels, under which its frame is upright

interface Deck {
  body: RAPIER.RigidBody;
  position: Vec;
  rotation: Quat;
}

export class Ride {
  /** Until it has, the frame is the world's. */
  moved = false;
  rotation = IDENTITY;
  private origin = ZERO;
  private deck?: Deck;

  constructor(private readonly body: Body) {}

  get riding(): boolean {
    return Boolean(this.deck);
  }

  get upright(): boolean {
    return !this.moved || this.body.actor.ride.felt.length() < STEADY;
  }

  get yaw(): number {
    return this.body.actor.ride.yaw;
  }

  outwards(point: Vec): Vec {
    return this.moved ? this.origin.plus(this.rotation.rotate(point)) : point;
  }

  inwards(point: Vec): Vec {
    return this.moved ? this.rotation.unrotate(point.minus(this.origin)) : point;
  }

  /** The point of the ground that bears the actor, in its frame. */
  pivot(): Vec {
    const row = this.body.core;
    findPivot(row);
    return row.pivot;
  }

  /** Moves the frame on by the world's last step. */
  carry(): void {
    if (!this.moved) return;
    const { ride, animation, outlook } = this.body.actor;
    let [place, acceleration] = [this.outwards(this.pivot()), ZERO];
    if (this.deck?.body.isValid()) {
      const [before, now] = [this.deck, deckOf(this.deck.body)];
      const turn = now.rotation.times(before.rotation.inverse());
      const earlier = this.velocityAt(place);
      place = now.position.plus(turn.rotate(place.minus(before.position)));
      const coriolis = UP.cross(this.rotation.rotate(animation.velocity.flat())).times(2 * ride.turnRate);
      acceleration = vec(now.body.velocityAtPoint(place)).minus(earlier).over(TICK).plus(coriolis);
      ride.yaw = wrapped(ride.yaw + turn.yaw());
    }
    tiltFrame(this.body.core, place, acceleration);
    [this.origin, this.rotation] = [outlook.inWorld.origin, outlook.inWorld.rotation];
  }

  /** From now on it goes with this body, or with the world. */
  board(deck: RAPIER.RigidBody | undefined): void {
    if (!deck && !this.deck) return;
    const { ride, control, outlook } = this.body.actor;
    [this.deck, ride.pivot] = [deck && deckOf(deck), this.outwards(this.pivot())];
    [ride.velocity, ride.turnRate] = deck
      ? [vec(deck.velocityAtPoint(ride.pivot)), deck.angvel().y]
      : [ZERO, 0];
    control.riding = this.riding;
    this.moved = outlook.moved = true;
  }

  /** The frame's own, at a place in the world. */
  velocityAt(place: Vec): Vec {
    const { velocity, pivot, turnRate } = this.body.actor.ride;
    return velocity.plus(UP.cross(place.minus(pivot)).times(turnRate));
  }
}

const deckOf = (body: RAPIER.RigidBody): Deck => ({
  body,
  position: vec(body.translation()),
  rotation: quat(body.rotation()),
});

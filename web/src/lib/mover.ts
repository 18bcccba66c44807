// One actor's tick: which tier it is in, and the order in which the core's kernels run.
import { Body, FALL, UPRIGHT } from "./body.js";
import type { Character } from "./character.js";
import * as core from "./core/bindings.js";
import { levelGround } from "./core/ground.js";
import { Display } from "./display.js";
import { TICK } from "./humanoid.js";
import { LEFT, type Vec, wrapped } from "./maths.js";
import { PhysicsBody } from "./physics_body.js";
import { idling, Player } from "./player.js";
import { QUICK_SLOWNESS } from "./policy.js";
import { Ride } from "./rapier/ride.js";
import { confine, GIRTH, holdBack, isThreatened, type Obstacle, SIGHT, wallsNear } from "./rapier/spacing.js";
import { Terrain } from "./rapier/terrain.js";
import type { Rig } from "./rig.js";
import type { Simulation } from "./simulation.js";
import { Performer } from "./verbs/performer.js";

const SHAKEN_TIME = 1; // s for which a push keeps an actor physical
const [DECK_DEPTH, BYSTANDER_SIGHT] = [2.5, 1.8]; // m under the hips of the reference body; m

export class Mover {
  readonly body: Body;
  readonly ride: Ride;
  readonly physics: PhysicsBody;
  readonly display: Display;
  readonly player: Player;
  readonly performer: Performer;
  private readonly terrain?: Terrain;
  /** Rapier's queries miss a collider until a step has passed, so a new actor waits for one to find its feet. */
  private arriving?: Vec;

  constructor(
    private readonly simulation: Simulation,
    private readonly character: Character,
    rig: Rig,
    at: Vec,
    heading: number,
    number: number,
  ) {
    const { motions, floor, assist } = simulation;
    const resting = motions ? undefined : idling(character);
    const repertoire = motions ?? (resting as NonNullable<typeof resting>);
    this.body = new Body(rig, repertoire, levelGround(at.y), number);
    this.body.core.assist = assist;
    core.place(this.body.core, at, heading, repertoire.idleFrame(number));
    [this.arriving, this.body.control.floor, this.ride] = [at, at.y, new Ride(this.body)];
    this.terrain = floor === undefined ? new Terrain(simulation, this.ride) : undefined;
    this.body.ground = this.terrain ?? levelGround(floor ?? 0);
    this.player = new Player(character, this.body, resting?.script);
    this.physics = new PhysicsBody(simulation, character, this.body, this.ride);
    this.display = new Display(character, this.body, this.ride);
    this.performer = new Performer(this.body);
  }

  /** It is physical for a while, whatever its tier. */
  shake(): void {
    this.body.actor.shaken = SHAKEN_TIME;
  }

  /** Before the world's step. It is `due` to ask the policy in every other tick. */
  think(near: boolean, due: boolean): void {
    if (this.arriving) return;
    const { body, physics, simulation } = this;
    const { actor, control, animation } = body;
    this.reviewTier(near);
    const playing = animation.whole.active || animation.whole.paused;
    this.player.review(control.mode === UPRIGHT && !(control.stumbling && (actor.shaken > 0 || !playing)));
    this.performer.step();
    if (physics.ragdoll && (due || body.rig.slowness < QUICK_SLOWNESS)) simulation.policies.advise(body);
    const { wantedHeading } = animation.intent;
    core.chooseGait(body.core);
    if (physics.ragdoll) {
      this.noteBystander();
      physics.handhold.notice(simulation.rails);
      core.balance(body.core);
    } else {
      const [obstacles, before] = [this.obstacles(), animation.position];
      holdBack(animation, obstacles);
      core.moveRoot(body.core);
      confine(animation, obstacles, before);
      core.poseBody(body.core);
    }
    // A verb steers only while it lasts.
    if (animation.verb.steering) animation.intent.wantedHeading = wantedHeading;
    physics.drive();
  }

  /** After it. */
  observe(): void {
    const { body, ride, terrain } = this;
    const { hips } = body.actor.pose;
    ride.carry();
    terrain?.survey(hips);
    if (this.arriving) this.arrive(this.arriving);
    ride.board(terrain?.deckUnder(hips, DECK_DEPTH * body.rig.size));
    this.physics.read();
    core.show(body.core);
    this.physics.takeBlows();
    this.display.take();
  }

  /** What it has been told meanwhile still stands. */
  private arrive(at: Vec): void {
    const { intent, heading, frame } = this.body.animation;
    const { wantedHeading } = intent;
    core.place(this.body.core, at, heading, frame);
    [intent.wantedHeading, this.arriving] = [wrapped(wantedHeading), undefined];
    this.display.reset();
  }

  private reviewTier(near: boolean): void {
    const { body, physics, ride } = this;
    const { actor, control, animation, rig } = body;
    if (!near && actor.shaken <= TICK) {
      const feet = ride.outwards(animation.position.atHeight(ride.pivot().y));
      const velocity = ride.rotation.rotate(animation.velocity).plus(ride.velocityAt(feet));
      const [{ height }, own] = [this.character.makeup, physics.ragdoll?.bodies];
      if (isThreatened(this.simulation, feet, velocity, height, rig.size, own)) this.shake();
    }
    const { floored, senseless } = control.injuries;
    const sinking = floored || senseless || control.crawling || control.draining > 0;
    if (near || actor.shaken > 0 || control.mode !== UPRIGHT || sinking) physics.makeRagdoll();
    else if (physics.ragdoll && !control.stumbling && !animation.verb.active) {
      physics.remove();
      core.toAnimation(body.core);
    }
  }

  /** The others who are on their feet within that distance, each with its place in this actor's frame. */
  private *neighbours(distance: number): Generator<[Vec, Mover]> {
    const { hips } = this.display.shown;
    for (const { mover } of this.simulation.actors) {
      const place = mover.display.shown.hips;
      const near =
        (place.x - hips.x) ** 2 + (place.z - hips.z) ** 2 < distance ** 2 &&
        Math.abs(place.y - hips.y) < this.body.rig.size;
      if (near && mover !== this && mover.body.control.mode === UPRIGHT)
        yield [this.ride.inwards(place), mover];
    }
  }

  /** The walls and the people that an actor with no ragdoll must keep out of. A ragdoll is bumped into. */
  private obstacles(): Obstacle[] {
    const [{ animation, rig }, { terrain }] = [this.body, this];
    const feet = animation.position.atHeight(Math.max(animation.feet[0].floor.y, animation.feet[1].floor.y));
    const found =
      terrain && terrain.level === undefined ? wallsNear(terrain.colliders, this.ride, feet, rig.size) : [];
    for (const [place, other] of this.neighbours(2 * GIRTH * rig.size + SIGHT)) {
      const away = this.body.actor.pose.hips.minus(place).flat();
      // Two at the very same spot go opposite ways.
      const normal =
        away.length() > 1e-3
          ? away.unit()
          : LEFT.times(Math.sign(this.body.control.habit - other.body.control.habit));
      found.push({ normal, gap: away.length() - GIRTH * (rig.size + other.body.rig.size) });
    }
    return found;
  }

  /** Tells one who is losing their balance who is in their way, so that they can put a hand out. */
  private noteBystander(): void {
    const { control } = this.body;
    control.bystanderGirth = 0;
    if (!control.stumbling && control.mode !== FALL) return;
    let nearest = Infinity;
    for (const [place, other] of this.neighbours(BYSTANDER_SIGHT)) {
      const way = place.minus(control.centre).flat();
      if (way.length() < nearest && way.dot(control.velocity) > 0)
        [nearest, control.bystander, control.bystanderGirth] = [
          way.length(),
          place,
          GIRTH * other.body.rig.size,
        ];
    }
  }
}

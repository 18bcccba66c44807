// From an actor's pose in the core to the bones that are drawn.
import { type Body, poseOf } from "./body.js";
import type { Character } from "./character.js";
import type { Figure } from "./figure.js";
import { Pose } from "./humanoid.js";
import type { Vec } from "./maths.js";
import type { Ride } from "./rapier/ride.js";
import { Springs } from "./springs.js";

export class Display {
  readonly figure: Figure;
  /** In the world. */
  shown = new Pose();
  /** A tick earlier. */
  private before = this.shown;
  private readonly springs: Springs;

  constructor(
    private readonly character: Character,
    private readonly body: Body,
    private readonly ride: Ride,
  ) {
    this.figure = character.figure();
    this.springs = new Springs(character, this.figure.bones);
    this.reset();
  }

  /** For an actor that has just been placed. */
  reset(): void {
    this.shown = this.before = poseOf(this.body.actor.shown);
    this.show(1, 0);
  }

  /** After a tick. */
  take(): void {
    [this.before, this.shown] = [this.shown, poseOf(this.body.actor.shown)];
  }

  /** That share of the way through the last tick. `ticks` have passed since it was last shown. */
  show(share: number, ticks: number): void {
    const [{ bones }, { hips, rotations }] = [
      this.figure,
      new Pose().copy(this.before).blend(this.shown, share),
    ];
    bones[0].position.copy(hips);
    for (const [index, bone] of this.character.posed.entries()) bones[bone].quaternion.copy(rotations[index]);
    if (!this.character.makeup.dynamics?.springs) return;
    this.springs.swing(this.shown, this.floor, ticks, share);
  }

  /** The ground under its hips, in the world: its height as y, and its gradient as x and z. */
  private get floor(): Vec {
    const [{ hips }, ride] = [this.body.actor.pose, this.ride];
    const plane = this.body.ground.surface(hips.raised(0.01));
    return plane.yawed(ride.yaw).atHeight(ride.outwards(hips.atHeight(plane.y)).y);
  }
}

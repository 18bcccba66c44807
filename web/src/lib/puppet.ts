// A skeleton that is never drawn, which three.js animates and the motors follow.
import {
  type AnimationAction,
  type AnimationClip,
  AnimationMixer,
  Group,
  LoopOnce,
  LoopRepeat,
  type Object3D,
} from "three";
import type { Character } from "./character.js";
import { Pose, TICK } from "./humanoid.js";
import { aboutY, FORWARD, Quat, UP, Vec, ZERO } from "./maths.js";

const FADE_TIME = 0.25; // s between clips

export class Puppet {
  readonly mixer: AnimationMixer;
  /** Where the animation's origin is, and the way that it faces. */
  origin = ZERO;
  heading = 0;
  action?: AnimationAction;
  private readonly posed: Object3D[];

  constructor(character: Character) {
    const root = new Group().add(character.bones[0].clone());
    this.mixer = new AnimationMixer(root);
    this.posed = character.posed.map((bone) => root.getObjectByName(character.bones[bone].name) as Object3D);
  }

  get finished(): boolean {
    return this.action?.loop === LoopOnce && this.action.time >= this.action.getClip().duration;
  }

  play(clip: AnimationClip, loop: boolean, fade: boolean): AnimationAction {
    const [before, action] = [this.action, this.mixer.clipAction(clip)];
    if (!fade) this.mixer.stopAllAction();
    this.action = Object.assign(action.reset().setLoop(loop ? LoopRepeat : LoopOnce, Infinity), {
      clampWhenFinished: true,
    }).play();
    return fade && before && before !== action ? action.crossFadeFrom(before, FADE_TIME) : action;
  }

  /** Plays on by that share of a tick, and gives the pose in the world. */
  advance(rate = 1): Pose {
    this.mixer.update(rate * TICK);
    const pose = new Pose();
    pose.rotations = this.posed.map(({ quaternion }) => Quat.from(quaternion.normalize().toArray()));
    pose.rotations[0] = aboutY(this.heading).times(pose.rotations[0]);
    pose.hips = this.origin.plus(Vec.from(this.posed[0].position.toArray()).yawed(this.heading));
    return pose;
  }

  /** Moves and turns it so that its hips are over those of a body on a floor at that height. */
  alignTo(body: Pose, floor: number): void {
    this.heading += bearing(body.rotations[0]) - bearing(this.advance(0).rotations[0]);
    this.origin = this.origin.plus(body.hips.minus(this.advance(0).hips)).atHeight(floor);
  }
}

export const isFaceDown = (pelvis: Quat) => pelvis.rotate(FORWARD).y < 0;

/** Lying, the way to face is along the spine. Sitting or standing, it is out of the belly. */
function bearing(pelvis: Quat): number {
  const [up, ahead] = [pelvis.rotate(UP), pelvis.rotate(FORWARD)];
  const { x, z } = ahead.times(up.y).minus(up.times(ahead.y));
  return Math.hypot(x, z) > 0.2 ? Math.atan2(x, z) : pelvis.yaw();
}

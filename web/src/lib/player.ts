// Plays three.js clips on an actor: on its whole body as frames for the policy to track, or above its hips.
import type { AnimationAction, AnimationClip } from "three";
import type { Body } from "./body.js";
import type { Character } from "./character.js";
import { ClipSampler } from "./clip_sampler.js";
import { FrameRow } from "./core/bindings.js";
import { fill } from "./core/fields.js";
import { allocate } from "./core/memory.js";
import { TICK } from "./humanoid.js";
import { clamp, Vec } from "./maths.js";
import { allocateFrames, frameAt, type Repertoire } from "./motion/database.js";
import { describeClip, referenceRotations } from "./motion/describing.js";
import { FEATURES } from "./motion/unpacking.js";
import type { Rig } from "./rig.js";

const POSE_TIME = 1; // s of a clip with no length
const [UNSCALED, UNLIMITED] = [new Float32Array(FEATURES).fill(1), new Vec(1e3, 1e3, 1e3)];
const MARGIN = 90; // frames of a loop that are described on either side of it, so that its seam is smooth
const [SLOWEST, FASTEST] = [0.05, 3]; // of an action's time scale

/** A clip as frames in the core's memory, which last as long as it does. Their features have those scales. */
interface Script {
  first: number;
  last: number;
  loop: boolean;
  scales: Float32Array;
}

// By character, then by clip, and then by whether it loops.
const described = new WeakMap<Character, WeakMap<AnimationClip, Script[]>>();

function scriptOf(character: Character, clip: AnimationClip, loop: boolean, scales: Float32Array): Script {
  const clips = described.get(character) ?? new WeakMap<AnimationClip, Script[]>();
  const known = clips.get(clip) ?? [];
  described.set(character, clips.set(clip, known));
  if (known[+loop]?.scales !== scales) {
    const [rig, sampler, margin] = [character.rig as Rig, new ClipSampler(character), loop ? MARGIN : 0];
    // Frames are played at a rate that suits the body's size, so these are sampled to undo that.
    const steps = Math.max(Math.round((clip.duration || POSE_TIME) / (TICK * rig.slowness)), 2);
    const poseAt = (step: number) => {
      sampler.play(clip, false, false).time = (clip.duration * Math.min(step, steps)) / steps;
      return sampler.advance(0);
    };
    const stride = poseAt(steps).hips.minus(poseAt(0).hips).flat();
    const poses = Array.from({ length: steps + 2 + 2 * margin }, (_, index) => {
      const laps = loop ? Math.floor((index - margin) / steps) : 0;
      const pose = poseAt(index - margin - laps * steps);
      return Object.assign(pose, { hips: pose.hips.plus(stride.times(laps)) });
    });
    if (
      !poses.every(({ hips, rotations }) =>
        Number.isFinite(rotations.reduce((sum, { w }) => sum + w, hips.length())),
      )
    )
      throw new Error(`the clip "${clip.name}" holds a number that is not finite`);
    const script = { first: 0, last: 0, loop, scales };
    const start = allocateFrames(script, poses.length * FrameRow.bytes);
    describeClip(poses, rig, scales, start);
    known[+loop] = Object.assign(script, { first: start + margin, last: start + margin + steps });
  }
  return known[+loop];
}

/** In place of a database, for a character that only stands and plays clips. */
export function idling(character: Character): Repertoire & { script: Script } {
  const script = scriptOf(character, character.named("idle"), true, UNSCALED);
  const prices = { address: allocate(script, 4), count: 1 };
  const layout = { scales: UNSCALED, restFrame: script.first, prices };
  return { script, layout, topSpeeds: UNLIMITED, idleFrame: () => script.first };
}

export class Player {
  readonly sampler: ClipSampler;
  /** What it has been asked to play on its whole body. It takes a loop up again after a stumble or a fall. */
  private script?: Script;
  private active = false;
  private begun = true;
  /** The last two that were run. The core may still be on their frames, which last only as long as they do. */
  private kept: Script[] = [];
  /** A frame that is given the mixer's pose in each tick, for the core to blend in above the hips. */
  private readonly upper = allocateFrames(this, 2 * FrameRow.bytes);

  /** `resting` is what it plays when it has nothing else, if there is no database to choose from. */
  constructor(
    private readonly character: Character,
    private readonly body: Body,
    private readonly resting?: Script,
  ) {
    this.sampler = new ClipSampler(character);
    fill(body.animation.upper, { first: this.upper, frame: this.upper, last: this.upper + 1, loop: true });
  }

  play(clip: AnimationClip, loop: boolean, upperBody: boolean): AnimationAction {
    const { animation, repertoire } = this.body;
    this.script = upperBody ? undefined : scriptOf(this.character, clip, loop, repertoire.layout.scales);
    [this.active, this.begun, animation.finished] = [true, upperBody, false];
    return this.sampler.play(clip, loop, animation.upper.weight > 0);
  }

  stop(): void {
    [this.script, this.active] = [undefined, false];
  }

  /** Before each tick. One who is not `steady` needs steps that no played clip has. */
  review(steady: boolean): void {
    const { whole, upper, finished } = this.body.animation;
    if (this.script && !this.script.loop && (!steady || finished)) this.stop();
    const own = steady ? this.script : undefined;
    whole.paused &&= Boolean(own) && this.begun;
    if (!whole.paused) this.run(own ?? this.resting);
    whole.haste = own ? clamp(this.sampler.action?.getEffectiveTimeScale() ?? 1, SLOWEST, FASTEST) - 1 : 0;
    if (!this.script && this.sampler.finished) this.active = false;
    upper.active = this.active && (!this.script || steady);
    if (upper.active || upper.weight > 0) this.mixUpperBody(own);
  }

  private run(script: Script | undefined): void {
    const { animation } = this.body;
    const { whole, frame } = animation;
    if (!script) {
      if (whole.active) [whole.active, animation.searchIn] = [false, 0];
      return;
    }
    whole.begun = this.begun && frame >= script.first && frame < script.last + FASTEST + 1;
    Object.assign(whole, { active: true, first: script.first, last: script.last + 1, loop: script.loop });
    if (script !== this.kept[0]) this.kept = [script, ...this.kept.slice(0, 1)];
    this.begun = true;
  }

  /** Above the hips the mixer has the last word, so that other actions can be blended in. */
  private mixUpperBody(script: Script | undefined): void {
    const [{ animation, rig }, { action }] = [this.body, this.sampler];
    // Balance hurries and holds back the legs, and the rest must keep time with them.
    if (
      action &&
      script &&
      animation.whole.active &&
      animation.whole.begun &&
      animation.frame < script.last - 2
    )
      action.time =
        (action.getClip().duration * (animation.frame - script.first)) / (script.last - script.first);
    fill(frameAt(this.upper), { rotations: referenceRotations(this.sampler.advance(TICK), rig, 0) });
    animation.upper.begun = false; // or the core would smooth what the mixer has already blended
  }
}

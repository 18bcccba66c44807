// One humanoid in a simulation: which controller has it, and what its user may ask of it.
import type { AnimationAction, AnimationClip, AnimationMixer, Object3D, Vector3Like } from "three";
import { Vector3 } from "three";
import { Acting, type Script } from "./acting.js";
import type { Character } from "./character.js";
import { checkedVector } from "./checks.js";
import { balance } from "./control/controller.js";
import { giveWay } from "./control/falling.js";
import { enter, fall, reviewFall, standUp } from "./control/modes.js";
import { takePose } from "./control/muscles.js";
import { command } from "./control/pacing.js";
import { sense } from "./control/sensing.js";
import { stagger } from "./control/stagger.js";
import { type Balancer, type Body, Control, FALL, LIMP, LYING, RISE, UPRIGHT } from "./control/state.js";
import { Display } from "./display.js";
import type { Figure } from "./figure.js";
import { legBone, legSegment, PELVIS, POSE_BONES, type Pose, SEGMENT_BONES, TICK } from "./humanoid.js";
import { clamp, type Vec, wrapped, ZERO } from "./maths.js";
import { animate, carryOn, place } from "./motion/animate.js";
import { SEARCH_TICKS } from "./motion/matching.js";
import { Animation, levelGround } from "./motion/state.js";
import type { Policy } from "./policy.js";
import { isFaceDown, Puppet } from "./puppet.js";
import { Ragdoll } from "./rapier/ragdoll.js";
import type { Rig } from "./rig.js";
import type { Simulation } from "./simulation.js";
import { STATES } from "./snapshot.js";

const [SHAKEN_TIME, RESTING_TIME, UPPER_FADE] = [1, 0.6, 0.25]; // s
const [PUSH_TICKS, MOVING_SPEED, FASTEST_COMMAND, HARDEST_PUSH] = [6, 0.15, 100, 1e5];
// On its feet, a body's thighs give as flesh does. The rest of one leg collides with the other.
const PASSING = [[legSegment(0), legSegment(1)]];
// A clip that is held by the pelvis may take one leg through the other.
const ACTING = [
  [0, 0],
  [0, 1],
  [1, 0],
  [1, 2],
  [2, 1],
  [2, 2],
].map((parts) => parts.map((part, side) => legSegment(side) + part));

export interface PlayOptions {
  loop?: boolean;
  /** Only above the hips, so that the legs go on walking and balancing. */
  upperBody?: boolean;
  /** Scales the spring that holds the pelvis for a clip on the whole body. At 0 there is none. */
  hold?: number;
}

export class Actor {
  /** A `near` one is physical. A `mid` one is only animated, with no colliders, until it is pushed. */
  tier: "near" | "mid" = "near";
  /** While it is physical. */
  ragdoll?: Ragdoll;
  /** @internal */ readonly body: Body;
  private readonly balancer?: Balancer;
  private readonly display: Display;
  private readonly puppet: Puppet;
  private acting?: Acting;
  /** What it has been asked to play on its whole body, which it takes up again after a fall. */
  private script?: Script;
  private readonly upper = { active: false, weight: 0 };
  private pushes: { segment: number; force: Vec; ticks: number }[] = [];
  private velocity = ZERO;
  private shaken = 0;
  /** Rapier's rays miss a collider until a step has passed, so a new actor waits for one to find its feet. */
  private arriving?: Vec;

  /** @internal */
  constructor(
    private readonly simulation: Simulation,
    readonly character: Character,
    rig: Rig,
    at: Vec,
    private heading: number,
    number: number,
  ) {
    const { ground, motions } = simulation;
    this.body = {
      control: Object.assign(new Control(), { habit: Math.sin(2.4 * number), floor: at.y }),
      rig,
      ground,
    };
    this.puppet = Object.assign(new Puppet(character), { origin: at, heading });
    this.arriving = at;
    if (motions) {
      this.balancer = {
        ...this.body,
        motions,
        animation: Object.assign(new Animation(), { searchIn: 1 + (number % SEARCH_TICKS) }),
      };
      place({ ...this.balancer, ground: levelGround(at.y) }, at, heading, motions.idleFrame(number));
    } else this.puppet.play(this.named("idle"), true, false);
    this.display = new Display(character, this.body, this.balancer?.animation.pose ?? this.puppet.advance(0));
  }

  get figure(): Figure {
    return this.display.figure;
  }

  /** Add it to the scene. It stays at the origin, and its bones move. */
  get object(): Object3D {
    return this.figure.object;
  }

  /** What `play` plays on. Other actions may be blended in. */
  get mixer(): AnimationMixer {
    return this.puppet.mixer;
  }

  get state(): (typeof STATES)[number] {
    const [{ mode, stumbling }, animation] = [this.body.control, this.balancer?.animation];
    if (this.acting && !this.acting.script.gettingUp)
      return this.velocity.length() > MOVING_SPEED ? "moving" : "standing";
    if (mode >= FALL) return STATES[STATES.indexOf("falling") + mode - FALL];
    if (stumbling) return "stumbling";
    const moving =
      animation &&
      (animation.velocity.length() > MOVING_SPEED || animation.feet.some((foot) => !foot.planted));
    return moving ? "moving" : "standing";
  }

  /** Of the hips. */
  get position(): Vector3 {
    return new Vector3().copy(this.display.pose.hips);
  }

  /** In radians about +Y, from +Z. */
  get facing(): number {
    return wrapped(this.display.pose.rotations[0].yaw());
  }

  /** The helper on the pelvis in the last tick, in N and N·m. */
  get assist(): { force: Vector3; torque: Vector3 } {
    const { assistForce, assistTorque } = this.body.control;
    return { force: new Vector3().copy(assistForce), torque: new Vector3().copy(assistTorque) };
  }

  /** Keeps going at this level velocity in m/s, facing along it or as given. */
  move(velocity: Vector3Like, facing?: number): void {
    if (facing !== undefined && !Number.isFinite(facing))
      throw new Error(`facing must be a finite number, not ${facing}`);
    this.velocity = checkedVector("velocity", velocity, FASTEST_COMMAND).flat();
    this.heading =
      facing ?? (this.velocity.length() > 0.01 ? Math.atan2(this.velocity.x, this.velocity.z) : this.heading);
  }

  /** Applies an impulse in N·s over 0.1 s, to the body that carries a bone of that VRM name. */
  push(impulse: Vector3Like, at = "chest"): void {
    const bone = POSE_BONES.indexOf(at);
    if (bone < 0) throw new Error(`unknown bone "${at}". Valid: ${POSE_BONES.join(", ")}.`);
    const segment = SEGMENT_BONES.findLastIndex((each) => each <= (at.endsWith("Shoulder") ? 3 : bone));
    this.pushes.push({
      segment,
      force: checkedVector("impulse", impulse, HARDEST_PUSH).over(PUSH_TICKS * TICK),
      ticks: PUSH_TICKS,
    });
    this.shaken = SHAKEN_TIME;
  }

  /** Until `getUp`. */
  goLimp(): void {
    this.stopActing();
    enter(this.body.control, LIMP);
  }

  /** From lying or from limp. It follows the get-up clip that fits how it lies, with its pelvis held. */
  getUp(): void {
    const { mode, parts } = this.body.control;
    if (mode === LIMP && !this.ragdoll) enter(this.body.control, UPRIGHT);
    if (mode < FALL || mode === RISE || !this.ragdoll) return;
    const { rotation } = parts[PELVIS];
    this.act({
      clip: this.named(isFaceDown(rotation) ? "get_up_front" : "get_up_back"),
      loop: false,
      hold: 2,
      gettingUp: true,
    });
  }

  /** Drives the motors from a clip for this character's bones, or from one of its own by name. */
  play(
    given: AnimationClip | string,
    { loop = false, upperBody = false, hold = 1 }: PlayOptions = {},
  ): AnimationAction {
    const clip = typeof given === "string" ? this.named(given) : given;
    if (!(hold >= 0 && hold <= 100)) throw new Error(`hold must be from 0 to 100, not ${hold}`);
    if (upperBody && !this.balancer)
      throw new Error("upperBody needs a simulation with motions, to move the legs");
    if (upperBody) {
      if (this.script) this.stop();
      this.upper.active = !this.acting;
      return this.acting ? this.mixer.clipAction(clip) : this.puppet.play(clip, loop, this.upper.weight > 0);
    }
    [this.script, this.upper.active] = [{ clip, loop, hold }, false];
    if (this.acting && !this.acting.script.gettingUp) this.act(this.script);
    return this.mixer.clipAction(clip);
  }

  /** Ends what `play` began. */
  stop(): void {
    [this.script, this.upper.active] = [undefined, false];
    if (this.acting && !this.acting.script.gettingUp) this.resume();
  }

  /** @internal Before the world's step, with the policy when it is this actor's turn to ask it. */
  think(policy?: Policy): void {
    const [{ control }, { balancer }] = [this.body, this];
    if (this.arriving) return;
    this.review();
    if (balancer) balancer.animation.intent.wantedHeading = wrapped(this.heading);
    if (balancer && this.ragdoll && control.mode === UPRIGHT) policy?.advise(balancer);
    [control.assistForce, control.assistTorque] = [ZERO, ZERO];
    control.clock += TICK;
    if (this.acting) this.acting.step(this.velocity, this.heading);
    else if (control.mode === UPRIGHT && balancer) this.walk(balancer);
    else if (control.mode !== LIMP) {
      takePose(control, this.display.animated, false);
      giveWay(this.body);
      stagger(this.body);
      reviewFall(control);
    }
    if (this.ragdoll) this.load(this.ragdoll);
  }

  /** @internal After it. */
  observe(): void {
    if (this.arriving && this.balancer) {
      place(this.balancer, this.arriving, this.puppet.heading, this.balancer.animation.frame);
      this.display.reset(this.balancer.animation.pose);
    }
    this.arriving = undefined;
    if (this.ragdoll) sense(this.body, this.ragdoll.read());
    const animated =
      this.acting?.pose ?? (this.body.control.mode === UPRIGHT ? this.balancer?.animation.pose : undefined);
    this.display.take(animated, Boolean(this.ragdoll));
  }

  /** @internal */
  show(share: number, ticks: number): void {
    this.display.show(share, ticks);
  }

  /** @internal */
  remove(): void {
    this.stopActing();
    this.ragdoll?.remove();
    this.ragdoll = undefined;
    this.figure.release();
  }

  /** Hands the body from one controller to another. */
  private review(): void {
    const [{ control }, { acting, balancer }] = [this.body, this];
    this.shaken -= TICK;
    if (acting?.tornAway) {
      this.stopActing();
      fall(control);
    } else if (acting && this.puppet.finished) {
      if (acting.script.gettingUp) control.events.push("got_up");
      else this.script = undefined;
      this.resume();
    } else if (control.mode === LYING) {
      if (control.calm > RESTING_TIME && this.simulation.assist !== 0 && this.character.clip("get_up_front"))
        this.getUp();
    } else if (control.mode === UPRIGHT && (this.script || !balancer)) this.resume();
    else if (this.tier === "near" || this.shaken > 0 || control.mode === LIMP) this.embody();
    else if (this.ragdoll && balancer && control.mode === UPRIGHT && !control.stumbling) {
      this.ragdoll.remove();
      this.ragdoll = undefined;
      carryOn(balancer, this.display.pose);
      this.display.fade();
    }
  }

  private walk(balancer: Balancer): void {
    const [{ animation, control }, { upper }] = [balancer, this];
    command(balancer, this.velocity, wrapped(this.heading), Boolean(this.ragdoll));
    upper.active &&= !this.puppet.finished;
    upper.weight = clamp(upper.weight + (upper.active ? TICK : -TICK) / UPPER_FADE, 0, 1);
    control.bowing = upper.weight > 0;
    const restyle = ({ rotations }: Pose) => {
      const played = control.bowing ? this.puppet.advance().rotations : undefined;
      for (let bone = 1; played && bone < legBone(0); bone++)
        rotations[bone] = rotations[bone].blend(played[bone], upper.weight);
    };
    if (this.ragdoll) balance(balancer, this.simulation.assist ?? 0, restyle);
    else {
      animate(balancer);
      restyle(animation.pose);
    }
  }

  private load(ragdoll: Ragdoll): void {
    const { control } = this.body;
    ragdoll.letPass(this.acting ? ACTING : control.mode === UPRIGHT ? PASSING : []);
    ragdoll.drive(control.parts, control.tone);
    ragdoll.load([{ segment: PELVIS, force: control.assistForce }, ...this.pushes], control.assistTorque);
    this.pushes = this.pushes.filter((push) => --push.ticks > 0);
  }

  /** Gives it a ragdoll that carries on the shown pose and its motion, if it has none. */
  private embody(): Ragdoll {
    if (this.ragdoll) return this.ragdoll;
    const [{ control, rig }, { pose, before }] = [this.body, this.display];
    const states = rig.bodies(pose, before, TICK);
    sense(this.body, states);
    takePose(control, this.balancer?.animation.pose ?? pose, false);
    enter(control, control.mode);
    Object.assign(control, { upset: 0, alarm: 0 });
    this.ragdoll = new Ragdoll(this.simulation, this.character.makeup.ragdoll, states);
    return this.ragdoll;
  }

  private act(script: Script): void {
    const [ragdoll, continues] = [this.embody(), Boolean(this.acting)];
    this.stopActing();
    enter(this.body.control, RISE);
    Object.assign(this.upper, { active: false, weight: 0 });
    this.acting = new Acting(
      script,
      this.puppet,
      this.body,
      this.simulation,
      ragdoll,
      this.display.pose,
      continues,
    );
  }

  /** Goes back to what it was asked to play, or else to balancing, or with no database to its idle clip. */
  private resume(): void {
    const { balancer, script } = this;
    if (script || !balancer) this.act(script ?? { clip: this.named("idle"), loop: true, hold: 1 });
    else {
      balancer.animation.pose.copy(this.display.animated);
      standUp(balancer, this.facing);
      takePose(balancer.control, balancer.animation.pose, false);
      this.stopActing();
    }
  }

  private stopActing(): void {
    this.acting?.end();
    this.acting = undefined;
  }

  private named(name: string): AnimationClip {
    const clip = this.character.clip(name);
    if (!clip)
      throw new Error(
        `unknown clip "${name}". Valid: ${this.character.clips.map((each) => each.name).join(", ")}.`,
      );
    return clip;
  }
}

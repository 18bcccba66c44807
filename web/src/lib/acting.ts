// A ragdoll that follows a three.js animation on its motors, with its pelvis held. Getting up is one of those.
import type { AnimationAction, AnimationClip } from "three";
import { takePose } from "./control/muscles.js";
import type { Body } from "./control/state.js";
import { PELVIS, Pose, TICK } from "./humanoid.js";
import { clamp, smoothstep, type Vec, wrapped } from "./maths.js";
import type { Puppet } from "./puppet.js";
import type { Engine } from "./rapier/engine.js";
import { Hold } from "./rapier/hold.js";
import type { Ragdoll } from "./rapier/ragdoll.js";

const [EASING_TIME, RISING_TIME] = [0.3, 0.7]; // s from the pose that it had to the clip's
const [TORN_AWAY, FASTEST_TURN] = [0.5, 5]; // m from the clip's hips at which it falls; rad/s

export interface Script {
  clip: AnimationClip;
  loop: boolean;
  /** Scales the hold on the pelvis. */
  hold: number;
  gettingUp?: boolean;
}

export class Acting {
  /** What the motors were last given. */
  readonly pose = new Pose();
  readonly action: AnimationAction;
  private readonly start: Pose;
  private readonly hold: Hold;
  private clock = 0;

  /** If it `continues` another, the puppet stays where it is and fades between the clips. */
  constructor(
    readonly script: Script,
    private readonly puppet: Puppet,
    private readonly body: Body,
    engine: Engine,
    ragdoll: Ragdoll,
    shown: Pose,
    continues: boolean,
  ) {
    this.action = puppet.play(script.clip, script.loop, continues);
    if (!continues) puppet.alignTo(shown, body.control.floor);
    [this.start, this.clock] = [new Pose().copy(shown), continues ? Infinity : 0];
    takePose(body.control, this.pose.copy(continues ? puppet.advance(0) : shown), false);
    this.hold = new Hold(engine, ragdoll.bodies[PELVIS], body.rig.mass, script.hold);
  }

  get tornAway(): boolean {
    return (
      this.pose.hips.minus(this.body.control.parts[PELVIS].position).length() > TORN_AWAY * this.body.rig.size
    );
  }

  /** One tick, with the animation's origin moving at `velocity` and turning to `heading`. */
  step(velocity: Vec, heading: number): void {
    const {
      puppet,
      body: { control, ground },
      script: { gettingUp },
    } = this;
    this.clock += TICK;
    const share = smoothstep(this.clock / (gettingUp ? RISING_TIME : EASING_TIME));
    if (!gettingUp) {
      puppet.origin = puppet.origin.plus(velocity.times(TICK));
      puppet.heading += clamp(wrapped(heading - puppet.heading), -FASTEST_TURN * TICK, FASTEST_TURN * TICK);
    }
    puppet.origin = puppet.origin.mix(puppet.origin.atHeight(ground.surface(this.pose.hips).y), 0.2);
    const before = this.pose.hips;
    this.pose.copy(this.start).blend(puppet.advance(gettingUp ? share ** 4 : 1), share);
    takePose(control, this.pose, true);
    this.hold.aim(
      this.pose.hips,
      this.pose.hips.minus(before).over(TICK),
      control.parts[PELVIS].posed,
      control.parts[PELVIS].posedSpin,
    );
  }

  end(): void {
    this.hold.remove();
  }
}

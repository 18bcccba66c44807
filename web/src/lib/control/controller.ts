// One tick of a body on its feet: from what it senses to its joints' goals and its helper force.
import { GRAVITY, PELVIS, type Pose } from "../humanoid.js";
import type { Vec } from "../maths.js";
import { follow } from "./following.js";
import { driveLegs } from "./legs.js";
import { reviewBalance } from "./modes.js";
import { takePose } from "./muscles.js";
import { bendSpine, easeNudges, levelNudge, PRESS_OUT } from "./nudging.js";
import { stagger } from "./stagger.js";
import { type Balancer, FOLLOW } from "./state.js";
import { step } from "./stepping.js";
import { bearWeight } from "./support.js";

const [FORCE_SHARE, TORQUE_CAP] = [0.1, 50]; // the helper's caps: of body weight, and N·m for a 69 kg body
const [SPEED_GAIN, STIFFNESS, DAMPING] = [5, 900, 30]; // 1/s; N·m/rad and N·m·s/rad for a 69 kg body

/** `assist` scales the helper. `restyle` may change the pose above the hips. */
export function balance(body: Balancer, assist: number, restyle?: (pose: Pose) => void): void {
  const { control, animation, rig, gains } = body;
  const gait = gains.follow[control.gait];
  easeNudges(body);
  const [pressure, own] = control.mode === FOLLOW ? [follow(body, gait), gait] : [step(body), gains.step];
  restyle?.(animation.pose);
  takePose(control, animation.pose, true);
  const nudge = levelNudge(control, PRESS_OUT).yawed(animation.heading).times(rig.size);
  bearWeight(body, pressure.plus(nudge), own.legs);
  driveLegs(body, own.legs);
  if (control.touching.includes(true)) {
    const lag = animation.velocity.minus(control.velocity).flat();
    const catching = control.mode !== FOLLOW && control.stepping.swinging >= 0;
    const wanted = catching ? lag : lag.times(own.assist_speed).minus(control.stray.times(own.assist_offset));
    helpPelvis(body, wanted.times(SPEED_GAIN / rig.slowness), assist);
  }
  stagger(body);
  bendSpine(control);
  reviewBalance(body);
}

function helpPelvis({ control, rig }: Balancer, acceleration: Vec, scale: number): void {
  const [{ rotation, posed, posedSpin, spin }, heft] = [control.parts[PELVIS], (rig.mass / 69) * rig.size];
  const torque = rotation
    .turnTo(posed)
    .times(STIFFNESS)
    .plus(posedSpin.minus(spin).times(DAMPING * rig.slowness));
  control.assistForce = acceleration.capped(FORCE_SHARE * GRAVITY).times(rig.mass * scale);
  control.assistTorque = torque.capped(TORQUE_CAP).times(heft * scale);
}

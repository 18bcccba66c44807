// One tick of a body on its feet: from what it senses to its joints' goals and its helper force.
import { GRAVITY, PELVIS, type Pose } from "../humanoid.js";
import type { Vec } from "../maths.js";
import { correctGoals, easeActions } from "./actions.js";
import { reviewBalance } from "./modes.js";
import { takePose } from "./muscles.js";
import { driftOf, followBody } from "./reference.js";
import { stagger } from "./stagger.js";
import type { Balancer } from "./state.js";
import { driveLegs } from "./tracking.js";

const [FORCE_SHARE, TORQUE_CAP] = [0.1, 50]; // the helper's caps: of body weight, and N·m for a 69 kg body
const [SPEED_GAIN, STIFFNESS, DAMPING] = [5, 900, 30]; // 1/s; N·m/rad and N·m·s/rad for a 69 kg body

/** `assist` scales the helper. `restyle` may change the pose above the hips. */
export function balance(body: Balancer, assist: number, restyle?: (pose: Pose) => void): void {
  const { control, animation, rig } = body;
  easeActions(control);
  followBody(body);
  restyle?.(animation.pose);
  takePose(control, animation.pose, true);
  driveLegs(body);
  if (assist > 0 && control.touching.includes(true))
    helpPelvis(body, driftOf(body).times(-SPEED_GAIN / rig.slowness), assist);
  stagger(body);
  correctGoals(control);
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

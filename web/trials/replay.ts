// Gives the controllers what Python's were given in each tick, and says what they make of it.
import { balance } from "../src/lib/control/controller";
import { giveWay } from "../src/lib/control/falling";
import { reviewFall } from "../src/lib/control/modes";
import { takePose } from "../src/lib/control/muscles";
import { command } from "../src/lib/control/pacing";
import { sense } from "../src/lib/control/sensing";
import { stagger } from "../src/lib/control/stagger";
import { Control, UPRIGHT } from "../src/lib/control/state";
import { TICK } from "../src/lib/humanoid";
import { Quat, Vec, ZERO } from "../src/lib/maths";
import { animate, place } from "../src/lib/motion/animate";
import { Animation } from "../src/lib/motion/state";
import { DECISION_TICKS } from "../src/lib/policy";
import type { Rig } from "../src/lib/rig";
import { type Cast, Sandbox } from "./sandbox";

interface Vectors {
  frame: number;
  habit: number;
  assist: number;
  /** Each a middle and half sizes. With none, the ground is known to be level. */
  boxes: [number, number, number, number, number, number][];
  /** A body is its position, rotation, velocity and spin. A kinematic actor has none. */
  ticks: { velocity: number[]; heading: number; bodies: number[][] }[];
}

const numbers = (...values: (Vec | Quat)[]) => values.flatMap((each) => Object.values(each));

export function replay(
  { character, motions, policy }: Cast,
  { frame, habit, assist, boxes, ticks }: Vectors,
) {
  const sandbox = new Sandbox({ floor: boxes.length ? undefined : 0 });
  for (const box of boxes) sandbox.box(...box);
  sandbox.world.step();
  const [control, animation] = [Object.assign(new Control(), { habit }), new Animation()];
  const body = {
    control,
    animation,
    motions,
    rig: character.rig as Rig,
    ground: sandbox.simulation.ground,
  };
  place(body, ZERO, 0, frame);
  takePose(control, animation.pose, false);
  return ticks.map(({ velocity, heading, bodies }, tick) => {
    const physical = bodies.length > 0;
    const states = bodies.map((row) => ({
      position: Vec.from(row),
      rotation: Quat.from(row, 3),
      velocity: Vec.from(row, 7),
      spin: Vec.from(row, 10),
    }));
    animation.intent.wantedHeading = heading;
    if (physical) sense(body, states);
    if (physical && control.mode === UPRIGHT && tick % DECISION_TICKS === 0) policy?.advise(body);
    Object.assign(control, { clock: control.clock + TICK, assistForce: ZERO, assistTorque: ZERO });
    command(body, Vec.from(velocity), heading, physical);
    if (!physical) animate(body);
    else if (control.mode === UPRIGHT) balance(body, assist);
    else {
      takePose(control, animation.pose, false);
      giveWay(body);
      stagger(body);
      reviewFall(control);
    }
    return {
      mode: control.mode,
      actions: [...control.tracking.actions],
      frame: animation.frame,
      events: control.events.splice(0),
      hips: numbers(animation.pose.hips),
      rotations: animation.pose.rotations.map((each) => numbers(each)),
      assist: numbers(control.assistForce, control.assistTorque),
      parts: control.parts.map((part) => [
        ...numbers(part.goal, part.goalSpin, part.torque),
        part.firmness,
        ...numbers(part.correction),
      ]),
    };
  });
}

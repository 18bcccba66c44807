// Reads a ragdoll's bodies into what the controllers use.
import { GRAVITY, legSegment, SEGMENT_PARENTS, SIDES, TICK } from "../humanoid.js";
import { clamp, LEFT, smoothstep, ZERO } from "../maths.js";
import { onSole } from "../motion/feet.js";
import type { BodyState, Rig } from "../rig.js";
import type { Body, Control } from "./state.js";

export const [TOUCH_HEIGHT, CLEAR_HEIGHT] = [0.008, 0.02]; // m
const SMALL = 0.7; // the size under which those shrink with the body
const [CREEP_SPEED, SLIP_SPEED] = [0.15, 0.7]; // m/s: a sole that slides this fast bears no weight

export function sense({ control, rig, ground }: Body, bodies: BodyState[]): void {
  let [moment, momentum] = [ZERO, ZERO];
  bodies.forEach(({ position, rotation, velocity, spin }, index) => {
    const part = control.parts[index];
    const parent = bodies[SEGMENT_PARENTS[index]];
    const { centre, mass } = rig.segments[index];
    part.position = position;
    part.rotation = rotation;
    part.velocity = velocity;
    part.spin = spin;
    part.centre = position.plus(rotation.rotate(centre));
    part.local = index ? parent.rotation.inverse().times(rotation) : rotation;
    part.localSpin = index ? parent.rotation.unrotate(spin.minus(parent.spin)) : spin;
    moment = moment.plus(part.centre.times(mass));
    momentum = momentum.plus(velocity.times(mass));
  });
  const borne = 1 + (momentum.y / rig.mass - control.velocity.y) / (GRAVITY * TICK);
  control.load += 0.5 * (clamp(borne, 0, 1) - control.load);
  [control.centre, control.velocity] = [moment.over(rig.mass), momentum.over(rig.mass)];
  control.floor = ground.surface(bodies[0].position).y;
  for (const side of SIDES) {
    const [foot, gaps] = [footPart(control, side), control.gaps[side].fill(Infinity)];
    const across = Math.abs(foot.rotation.rotate(LEFT).y) * rig.sole.halfWidth;
    let slip = Infinity;
    for (const along of [rig.sole.heel, 0.3 * rig.sole.edge, rig.sole.edge]) {
      const point = foot.position.plus(foot.rotation.rotate(onSole(rig, along)));
      const half = Number(along === rig.sole.edge);
      gaps[half] = Math.min(gaps[half], point.y - across - ground.surface(point.raised(0.03)).y);
      slip = Math.min(
        slip,
        foot.velocity
          .plus(foot.spin.cross(point.minus(foot.centre)))
          .flat()
          .length(),
      );
    }
    const gap = Math.min(...gaps) / Math.min(rig.size / SMALL, 1);
    control.slips[side] = slip;
    control.touching[side] = gap < TOUCH_HEIGHT;
    const grip = 1 - smoothstep((slip / rig.slowness - CREEP_SPEED) / SLIP_SPEED);
    control.footing[side] = grip * (1 - smoothstep((gap - TOUCH_HEIGHT) / CLEAR_HEIGHT));
  }
}

export const footPart = (control: Control, side: number) => control.parts[legSegment(side) + 2];

/** The time constant of the body as an inverted pendulum, in seconds. */
export const fallTime = (rig: Rig) => Math.sqrt((1.03 * rig.offsets[0].y) / GRAVITY);

/** Where the centre of pressure would have to be for the body to come to rest. */
export const capturePoint = ({ control, rig }: Body) =>
  control.centre.plus(control.velocity.times(fallTime(rig))).flat();

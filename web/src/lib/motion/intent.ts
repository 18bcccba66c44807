// Where the actor means to go, and its near future.
import { TICK } from "../humanoid.js";
import { decayed, frequency, Vec, wrapped, ZERO } from "../maths.js";
import type { Intent } from "./state.js";

/** Moves the ideal walker on by a tick, keeping it within `leash` metres of the actor. */
export function steer(intent: Intent, root: Vec, leash: number, halfLife: number): void {
  intent.eagerness = frequency(halfLife);
  intent.position = root.plus(intent.position.minus(root).flat().capped(leash)).plus(travel(intent, TICK));
  const gap = intent.velocity.minus(intent.wantedVelocity);
  const [x, z] = (["x", "z"] as const).map((axis) =>
    decayed(gap[axis], intent.acceleration[axis], intent.eagerness, TICK),
  );
  intent.velocity = intent.wantedVelocity.plus(new Vec(x[0], 0, z[0]));
  intent.acceleration = new Vec(x[1], 0, z[1]);
  [intent.heading, intent.turnRate] = turned(intent, TICK);
}

/** Brings the ideal walker to rest where the actor is. The commands stand. */
export function halt(intent: Intent, position: Vec, heading: number): void {
  Object.assign(intent, { position, heading, velocity: ZERO, acceleration: ZERO, turnRate: 0 });
}

export function travel({ wantedVelocity, velocity, acceleration, eagerness }: Intent, time: number): Vec {
  return wantedVelocity
    .times(time)
    .plus(swept(velocity.minus(wantedVelocity), acceleration, eagerness, time));
}

/** The integral over `time` of a critically damped spring's gap. */
export function swept(gap: Vec, rate: Vec, omega: number, time: number): Vec {
  const [slope, fade] = [rate.plus(gap.times(omega)), Math.exp(-omega * time)];
  return gap
    .plus(slope.over(omega))
    .times((1 - fade) / omega)
    .minus(slope.times((time * fade) / omega));
}

/** Its heading and its rate of turn, `time` from now. */
export function turned(intent: Intent, time: number): [number, number] {
  let before = wrapped(intent.heading - intent.wantedHeading);
  // An about-turn keeps the way that it began.
  if (Math.abs(before) > 0.98 * Math.PI && before * intent.turnRate > 0)
    before -= 2 * Math.PI * Math.sign(before);
  const [after, rate] = decayed(before, intent.turnRate, intent.eagerness, time);
  return [intent.heading + after - before, rate];
}

// Gives the core what Python's controllers were given in each tick, and says what it makes of it.
import { Body } from "../src/lib/body";
import * as core from "../src/lib/core/bindings";
import { fill } from "../src/lib/core/fields";
import { levelGround } from "../src/lib/core/ground";
import { allocate, viewOf } from "../src/lib/core/memory";
import { type Quat, Vec, ZERO } from "../src/lib/maths";
import { DECISION_TICKS } from "../src/lib/policy";
import { Ride } from "../src/lib/rapier/ride";
import { Terrain } from "../src/lib/rapier/terrain";
import type { Rig } from "../src/lib/rig";
import { jump } from "../src/lib/verbs/jumping";
import { Performer } from "../src/lib/verbs/performer";
import { type Cast, Sandbox } from "./sandbox";

interface Vectors {
  frame: number;
  /** What Python drew for this actor, or was told. */
  traits: object;
  delays: number[];
  assist: number;
  /** Each a middle and half sizes. With none, the ground is known to be level. */
  boxes: [number, number, number, number, number, number][];
  /** Whether Rapier has those as meshes of triangles. */
  meshed: boolean;
  /** Each a start and an end. */
  rails: number[][][];
  /** A body is its position, rotation, velocity and spin. A kinematic actor has none. */
  ticks: {
    velocity: number[];
    heading: number;
    bodies: number[][];
    jump: boolean;
    crawling: boolean;
    draining: number;
    wounds: [segment: number, point: number[], impulse: number[], damage: number][];
  }[];
}

const numbers = (...values: (Vec | Quat)[]) => values.flatMap((each) => Object.values(each));

export function replay(
  { character, motions }: Cast,
  { frame, traits, delays, assist, boxes, meshed, rails, ticks }: Vectors,
) {
  const [sandbox, body] = [new Sandbox({}), new Body(character.rig as Rig, motions, levelGround(0), 0)];
  const [{ actor, control, animation }, performer] = [body, new Performer(body)];
  for (const box of boxes) sandbox[meshed ? "mesh" : "box"](...box);
  sandbox.world.step();
  const terrain = boxes.length ? new Terrain(sandbox.simulation, new Ride(body)) : undefined;
  fill(control, { ...traits, reflexes: delays.map((delay) => ({ delay })) });
  fill(body.core, { assist, rails: { address: allocate(body, 48 * rails.length), count: rails.length } });
  viewOf("f64", body.core.rails.address, 6 * rails.length).set(rails.flat(2));
  body.ground = terrain ?? body.ground;
  terrain?.survey(ZERO.atHeight(1));
  core.place(body.core, ZERO, 0, motions.first + frame);
  if (ticks[0].bodies.length) core.toRagdoll(body.core);
  return ticks.map(({ velocity, heading, bodies, jump: jumping, crawling, draining, wounds }, tick) => {
    [actor.command, animation.intent.wantedHeading] = [Vec.from(velocity), heading];
    terrain?.survey(animation.pose.hips);
    fill(body.core, {
      poses: bodies.map((row) => row.slice(0, 7)),
      velocities: bodies.map((row) => row.slice(7)),
    });
    if (tick) core.show(body.core);
    for (const [segment, point, impulse, damage] of wounds)
      core.wound(body.core, segment, Vec.from(point), Vec.from(impulse), damage);
    fill(control, { crawling, draining });
    if (jumping) performer.begin(jump);
    performer.step();
    if (actor.physical && tick % DECISION_TICKS === 0) sandbox.simulation.policies.advise(body);
    for (const phase of [
      core.chooseGait,
      ...(actor.physical ? [core.balance] : [core.moveRoot, core.poseBody]),
    ])
      phase(body.core);
    return {
      mode: control.mode,
      actions: [...control.actions],
      reacting: control.reflexes.map(({ weight }) => weight),
      weaknesses: control.injuries.wounds.map(({ weakness }) => weakness),
      frame: animation.frame - motions.first,
      events: body.news().map(({ kind }) => kind),
      hips: numbers(animation.pose.hips),
      rotations: [...animation.pose.rotations],
      assist: numbers(control.assistForce, control.assistTorque),
      parts: control.parts.map((part) => [
        ...numbers(part.goal, part.goalSpin, part.torque),
        part.firmness,
        ...numbers(part.correction),
      ]),
    };
  });
}

/** With each vector as a list. */
export const rig = ({ character }: Cast) =>
  JSON.parse(JSON.stringify(character.rig, (_, value) => (value instanceof Vec ? numbers(value) : value)));

// The measurements that docs/three.md gives.
import { Vector3 } from "three";
import type { Actor } from "../src/lib/index";
import { type Cast, footOf, inSandbox, Sandbox, towards } from "./sandbox";

// Seconds, speed in m/s and a turn to the left in degrees.
const COURSE = [
  [6, 1.2, 0],
  [5, 1.2, 90],
  [5, 1.4, -45],
  [5, 1, -90],
  [3, 0, 0],
  [6, 1.3, 180],
  [5, 1.5, 30],
  [5, 0.8, -135],
  [5, 1.2, 60],
  [3, 0, 0],
  [6, 1.3, -90],
  [6, 1.1, 135],
];

export function stand(cast: Cast, { seconds = 30 }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    sandbox.run(0.1);
    const [foot, start] = [footOf(actor, 0), footOf(actor, 0).position];
    let helped = 0;
    sandbox.run(seconds, () => {
      helped = Math.max(helped, actor.assist.force.length(), actor.assist.torque.length());
      return sandbox.fell;
    });
    return { events: sandbox.kinds, drift: foot.position.minus(start).length(), helped, state: actor.state };
  });
}

/** Of 12 pushes on the chest from all round: whether it stayed up, and whether it stepped. */
export function pushes(cast: Cast, { impulse = 70, speed = 0, assist = 0, directions = 12 }) {
  return Array.from({ length: directions }, (_, way) =>
    inSandbox(cast, { assist }, (sandbox, actor) => {
      actor.move(towards(0, speed));
      sandbox.run(speed ? 3 + way / 11 : 1);
      actor.push(towards((2 * Math.PI * way) / directions, impulse));
      sandbox.run(5, () => sandbox.fell);
      return {
        up: !sandbox.fell,
        stumbled: sandbox.kinds.includes("stumbled"),
        recovered: sandbox.kinds.includes("recovered"),
      };
    }),
  );
}

export function course(cast: Cast, { assist = 0, mirror = 1, seconds = 60 }) {
  return inSandbox(cast, { assist }, (sandbox, actor) => {
    let [bearing, time, asked, gone, mostForce, worstHeading] = [0, 0, 0, 0, 0, 0];
    for (const [length, speed, turn] of COURSE) {
      if (sandbox.fell || time >= seconds) break;
      const start = actor.position;
      bearing += (mirror * turn * Math.PI) / 180;
      actor.move(towards(bearing, speed));
      time += sandbox.run(length, () => {
        mostForce = Math.max(mostForce, actor.assist.force.length() / (9.81 * actor.body.rig.mass));
        return sandbox.fell;
      });
      asked += length * speed;
      gone += actor.position.sub(start).dot(towards(bearing, Math.sign(speed)));
      worstHeading = Math.max(worstHeading, Math.acos(Math.cos(actor.facing - bearing)));
    }
    const stumbles = sandbox.kinds.filter((kind) => kind === "stumbled").length;
    return { fell: sandbox.fell, time, stumbles, progress: gone / asked, mostForce, worstHeading };
  });
}

/** The angles of its knees and elbows in degrees, each about its own axis and then about any other. */
function hinges(actor: Actor): number[][] {
  const { joints } = actor.character.makeup.ragdoll;
  return joints.flatMap(({ kind, child, axis }) => {
    const { x, y, z, w } = actor.body.control.parts[child].local;
    const [turn, own] = [new Vector3(x, y, z).multiplyScalar(Math.sign(w)), new Vector3(...axis)];
    const angles = [Math.atan2(turn.dot(own), Math.abs(w)), Math.asin(turn.cross(own).length())];
    return kind === "hinge" ? [angles.map((half) => (half * 360) / Math.PI)] : [];
  });
}

export function limp(cast: Cast, { bearing = 0, impulse = 60, rises = true }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    sandbox.run(0.5);
    actor.goLimp();
    actor.push(towards(bearing, impulse));
    let [leastBend, mostSkew] = [Infinity, 0];
    const settled = sandbox.run(15, () => {
      for (const [bend, skew] of hinges(actor))
        [leastBend, mostSkew] = [Math.min(leastBend, bend), Math.max(mostSkew, skew)];
      return actor.ragdoll?.asleep;
    });
    const result = { settled, asleep: actor.ragdoll?.asleep, height: actor.position.y, leastBend, mostSkew };
    actor.getUp();
    if (rises) sandbox.run(8);
    return { ...result, events: sandbox.kinds, state: actor.state };
  });
}

/** Felled, it gets up unasked. */
export function rise(cast: Cast, { bearing = 0 }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    sandbox.run(0.5);
    actor.push(towards(bearing, 4.5 * actor.body.rig.mass));
    let helped = 0;
    const reflexes = new Set<string>();
    const time = sandbox.run(15, () => {
      helped = Math.max(helped, actor.assist.force.length(), actor.assist.torque.length());
      for (const name in actor.reacting) reflexes.add(name);
      return sandbox.kinds.includes("got_up");
    });
    const outside = [sandbox.world.bodies.len() - 16, helped];
    sandbox.run(3);
    return { time, outside, reflexes: [...reflexes], events: sandbox.kinds, state: actor.state };
  });
}

/** Microseconds of processor time a tick for each of a crowd that walks, and of that Rapier's own step. */
export function cost(
  { character, motions }: Cast,
  { count = 10, tier = "near" as Actor["tier"], floor = undefined as number | undefined, ground = "plain" },
) {
  const sandbox = new Sandbox({ motions, floor });
  if (ground === "mesh") sandbox.mesh(0, 0, 0, 50, 0.01, 50);
  for (let kerb = 0; kerb < 8 && ground === "kerbs"; kerb++) sandbox.box(0, 0, 3 + 4 * kerb, 50, 0.1, 1);
  for (let place = 0; place < count; place++) {
    const at = { x: 2 * place, y: ground === "mesh" ? 0.01 : 0, z: 0 };
    sandbox.simulation.spawn(character, { at, tier }).move(towards(0, 1.2));
  }
  sandbox.run(6);
  const now = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system);
  const step = sandbox.world.step.bind(sandbox.world);
  let engine = 0;
  sandbox.world.step = () => {
    const began = now();
    step();
    engine += now() - began;
  };
  const [began, ticks] = [now(), sandbox.run(6) * 60];
  return { whole: (now() - began) / ticks / count, engine: engine / ticks / count };
}

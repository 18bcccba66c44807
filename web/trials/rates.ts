// The rates that benchmarks/web.py sets beside Python's. Each is measured as Python's reports do, with no helper.
import RAPIER from "@dimforge/rapier3d-compat";
import { type AnimationClip, Quaternion, Vector3 } from "three";
import { POSE_BONES } from "../src/lib/humanoid";
import { type Cast, footOf, inSandbox, type Sandbox, towards } from "./sandbox";

const [WINDOW, STAIRS, RISE, TREAD, LANDING] = [12, 10, 0.17, 0.3, 3]; // ticks over which a speed is taken; m
const LAP = [
  [0, 1.3],
  [1.3, 0],
  [-1.3, 0],
  [0, 0],
  [0, 3],
  [2, 2],
  [0, 1],
  [0, 0],
];

/** From 0 to 1. */
function dice(seed: number): () => number {
  let state = 1 + ((seed * 2654435761) % 2147483646);
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Seconds to reach 80% of 1.3 m/s from rest, and then the other way. */
export function response(cast: Cast) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    sandbox.run(0.5);
    return [1, -1].map((way) => {
      const along: number[] = [];
      const note = () => void along.push(actor.position.z * way);
      sandbox.run(WINDOW / 120, note);
      actor.move(towards(0, 1.3 * way));
      sandbox.run(4, note);
      const tick = along.findIndex((from, at) => ((along[at + WINDOW] - from) * 60) / WINDOW >= 0.8 * 1.3);
      return tick < 0 || sandbox.fell ? 99 : tick / 60;
    });
  });
}

/** The stick jumps to a new place every 0.5 to 3 s. */
export function stick(cast: Cast, { seed = 0, seconds = 180 }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    let [time, roll] = [sandbox.run(0.5), dice(seed)];
    while (time < seconds && !sandbox.fell) {
      actor.move(towards(2 * Math.PI * roll(), 4 * roll()));
      time += sandbox.run(0.5 + 2.5 * roll(), () => sandbox.fell);
    }
    return { up: !sandbox.fell, time };
  });
}

export function run(cast: Cast, { seconds = 60 }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    sandbox.run(0.5);
    actor.move(towards(0, 3.5));
    sandbox.run(seconds, () => sandbox.fell);
    return { up: !sandbox.fell };
  });
}

/** By `strength` N·s/kg. A step leaves the ground, and meets it again at least 15 cm away. */
export function shove(cast: Cast, { strength = 2, bearing = 0, speed = 0, seed = 0 }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    sandbox.run(0.3);
    actor.move(towards(0, speed));
    if (speed) sandbox.run(1.7 + 1.1 * dice(seed)());
    actor.push(towards(bearing, strength * cast.character.mass));
    const { control } = actor.body;
    const feet = [0, 1].map((side) => ({ left: footOf(actor, side).position, touching: true }));
    let steps = 0;
    sandbox.run(3.7, () => {
      for (const [side, foot] of feet.entries()) {
        const [{ position }, touching] = [footOf(actor, side), control.touching[side] > 0];
        if (touching && !foot.touching && position.minus(foot.left).length() > 0.15 && !sandbox.fell) steps++;
        Object.assign(foot, { touching, left: touching ? position : foot.left });
      }
      return sandbox.fell;
    });
    return { up: !sandbox.fell, steps };
  });
}

/** Whether it gets up ten stairs and, if it came to them, down ten more. */
export function stairs(cast: Cast, { seed = 0 }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    const [start, flight] = [1.5 + 0.7 * dice(seed)(), (STAIRS - 1) * TREAD];
    const half = flight + LANDING / 2;
    for (let step = 0; step < STAIRS; step++)
      sandbox.box(0, (step + 0.5) * RISE, start + half, 3, RISE / 2, half - step * TREAD);
    sandbox.run(0.5);
    actor.move(towards(0, 1.3));
    const passes = (mark: number) => {
      sandbox.run(8, () => sandbox.fell || actor.position.z > start + mark);
      return !sandbox.fell && actor.position.z > start + mark;
    };
    const up = passes(flight + 1.2);
    return { up, down: up ? passes(2 * half + 1.2) : null };
  });
}

/** Seconds from first lying still to being up, which is 99 for one who falls again within 2 s or stays down. */
export function rising(cast: Cast, { bearing = 0, degrees = 0, patience = 6, seed = 0, assist = 0 }) {
  const slope = (sandbox: Sandbox) => {
    const tilt = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), (-degrees * Math.PI) / 180);
    const { x, y, z } = new Vector3(0, -0.5, 0).applyQuaternion(tilt);
    sandbox.world.createCollider(
      RAPIER.ColliderDesc.cuboid(15, 0.5, 15)
        .setTranslation(x, y + 4, z)
        .setRotation(tilt),
    );
    return { at: { x: 0, y: 4, z: 0 }, facing: 2.4 * seed };
  };
  return inSandbox(
    cast,
    { assist },
    (sandbox, actor) => {
      actor.push(towards(bearing, (3.5 + 1.5 * dice(seed)()) * cast.character.mass));
      let [rested, rose, helped, attempts, before] = [Infinity, Infinity, 0, 0, actor.state];
      sandbox.run(patience + 8, (time) => {
        if (actor.state === "down") rested = Math.min(rested, time);
        if (actor.state === "getting_up" && before !== "getting_up") attempts++;
        for (const { kind } of sandbox.simulation.events)
          rose = kind === "got_up" ? time : kind === "fell" ? Infinity : rose;
        [helped, before] = [Math.max(helped, actor.assist.force.length()), actor.state];
        return time > rose + 2 || (rose === Infinity && time > rested + patience);
      });
      return { time: rested < Infinity ? Math.min(rose - rested, 99) : null, attempts, helped };
    },
    degrees ? slope : undefined,
  );
}

/** It walks off a ledge of 1 m, or with no speed stands on one that is taken away. */
export function drop(cast: Cast, { walking = false, seed = 0 }) {
  const roll = dice(seed);
  let ledge: RAPIER.Collider;
  return inSandbox(
    cast,
    {},
    (sandbox, actor) => {
      actor.move(towards(0, walking ? 0.8 + 0.7 * roll() : 0));
      sandbox.run(0.5);
      if (!walking) sandbox.world.removeCollider(ledge, true);
      sandbox.run(6, () => sandbox.fell);
      return { up: !sandbox.fell && footOf(actor, 0).position.y < 0.5 };
    },
    (sandbox) => {
      ledge = sandbox.box(0, 0.5, 0, 3, 0.5, 2 + 0.75 * roll());
      return { at: { x: 0, y: 1, z: 0 } };
    },
  );
}

/** The cast's clip from a stand, beside an animated twin: the mean gap between their joints, less their hips'. */
export function track(cast: Cast) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    const [clip, gaps] = [cast.clip as AnimationClip, [] as number[]];
    const both = [
      actor,
      sandbox.simulation.spawn(cast.character, { at: { x: 50, y: 0, z: 0 }, tier: "mid" }),
    ];
    sandbox.run(0.5);
    for (const each of both) each.play(clip);
    sandbox.run(clip.duration, () => {
      sandbox.simulation.update(0);
      const [own, twin] = both.map(({ figure }) => {
        const [hips, ...joints] = POSE_BONES.map(
          (role) => figure.bone(role)?.getWorldPosition(new Vector3()) as Vector3,
        );
        return joints.map((joint) => joint.sub(hips));
      });
      gaps.push(...own.map((joint, at) => joint.distanceTo(twin[at])));
    });
    return { up: !sandbox.fell, error: gaps.reduce((sum, gap) => sum + gap) / gaps.length };
  });
}

/** A course of walking and running, at speeds that suit its size. */
export function lap(cast: Cast) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    sandbox.run(0.5);
    for (const [x, z] of LAP) {
      actor.move(new Vector3(x, 0, z).multiplyScalar(actor.body.rig.slowness));
      sandbox.run(3, () => sandbox.fell);
    }
    return { up: !sandbox.fell };
  });
}

/** From a stand, or after three seconds at that speed. With a `gap` in m, it leaps a pit that is 8 m ahead. */
export function jump(cast: Cast, { speed = 0, gap = 0, tier = "near", seed = 0 }) {
  const banks = (sandbox: Sandbox) => {
    sandbox.box(0, 1, 0, 5, 1, 8);
    sandbox.box(0, 1, 28 + gap, 5, 1, 20);
    return { at: { x: 0, y: 2, z: 0 } };
  };
  return inSandbox(
    cast,
    {},
    (sandbox, actor) => {
      actor.tier = tier as "near" | "mid";
      actor.move(towards(0, speed));
      sandbox.run(speed ? 3 + dice(seed)() : 1, () => gap > 0 && actor.position.z > 4);
      actor.jump();
      const [start, states] = [actor.position.y, new Set<string>()];
      let [rise, helped] = [0, 0];
      sandbox.run(4.5, () => {
        [rise, helped] = [
          Math.max(rise, actor.position.y - start),
          Math.max(helped, actor.assist.force.length()),
        ];
        states.add(actor.state);
      });
      const up = !sandbox.fell && sandbox.kinds.includes("landed") && actor.position.y > start - 0.3;
      return {
        up,
        rise,
        helped,
        events: sandbox.kinds,
        jumping: states.has("jumping"),
        gone: actor.position.z,
      };
    },
    gap ? banks : undefined,
  );
}

/** It stands or walks on a kinematic deck that speeds up at `acceleration` to `speed`, and turns at `turn` rad/s. */
export function ride(
  cast: Cast,
  {
    acceleration = 1.2,
    speed = 4,
    climb = 0,
    turn = 0,
    walking = 0,
    bearing = 0,
    tier = "near",
    placed = false,
  },
) {
  let deck: RAPIER.RigidBody;
  return inSandbox(
    cast,
    {},
    (sandbox, actor) => {
      actor.tier = tier as "near" | "mid";
      sandbox.run(1.5);
      actor.move(towards(bearing, walking));
      sandbox.run(speed / acceleration + 3, (time) => {
        const share = Math.min((time * acceleration) / speed, 1);
        if (placed)
          deck.setNextKinematicTranslation(
            new Vector3(0, climb, speed).multiplyScalar(share / 60).add(deck.translation()),
          );
        else deck.setLinvel({ x: 0, y: climb * share, z: speed * share }, true);
        deck.setAngvel({ x: 0, y: turn * share, z: 0 }, true);
      });
      const back = new Quaternion().copy(deck.rotation()).invert();
      const place = actor.position.sub(deck.translation()).applyQuaternion(back).toArray();
      return { up: !sandbox.fell, place, carried: new Vector3().copy(deck.translation()).length() };
    },
    ({ world }) => {
      deck = world.createRigidBody(
        RAPIER.RigidBodyDesc[placed ? "kinematicPositionBased" : "kinematicVelocityBased"]().setTranslation(
          0,
          1,
          0,
        ),
      );
      world.createCollider(RAPIER.ColliderDesc.cuboid(10, 0.2, 10).setTranslation(0, -0.2, 0), deck);
      return { at: { x: 0, y: 1, z: 0 }, facing: bearing };
    },
  );
}

/** A rider stands by a pole on a deck that brakes hard, or a person by one in the ground is shoved. */
export function pole(
  cast: Cast,
  { rail = true, riding = true, braking = 3.5, bearing = 0, removed = false },
) {
  let deck: RAPIER.RigidBody | undefined;
  let collider: RAPIER.Collider;
  return inSandbox(
    cast,
    {},
    (sandbox, actor) => {
      const { world, simulation, kinds } = sandbox;
      if (rail) simulation.addRail(collider);
      sandbox.run(1.5);
      if (!deck) actor.push(towards(bearing + Math.PI / 2, 1.5 * actor.body.rig.mass));
      sandbox.run(deck ? 6 : 0.6, (time) => deck?.setLinvel({ x: 0, y: 0, z: time }, true));
      if (removed) world.removeCollider(collider, true);
      sandbox.run(4, (time) => deck?.setLinvel({ x: 0, y: 0, z: Math.max(6 - braking * time, 0) }, true));
      const strayed = actor.position
        .sub(deck?.translation() ?? new Vector3())
        .setY(0)
        .length();
      simulation.remove(actor);
      return { kinds, strayed, left: [world.impulseJoints.len(), world.bodies.len() - +riding] };
    },
    ({ world }) => {
      if (riding) {
        deck = world.createRigidBody(RAPIER.RigidBodyDesc.kinematicVelocityBased().setTranslation(0, 1, 0));
        world.createCollider(RAPIER.ColliderDesc.cuboid(10, 0.2, 10).setTranslation(0, -0.2, 0), deck);
      }
      const { x, z } = towards(bearing + 0.6, 0.45);
      collider = world.createCollider(RAPIER.ColliderDesc.capsule(1, 0.019).setTranslation(x, 1, z), deck);
      return { at: { x: 0, y: +riding, z: 0 }, facing: bearing };
    },
  );
}

// What else the package promises. tests/web judges the results.
import RAPIER from "@dimforge/rapier3d-compat";
import { AnimationClip, Quaternion, QuaternionKeyframeTrack, Vector3 } from "three";
import { type Actor, decodeLook, lookHash, Policy, Timeline } from "../src/lib/index";
import { type Cast, inYard, Sandbox, towards } from "./sandbox";

const bytes = (hex: string) => Uint8Array.from(Buffer.from(hex, "hex"));
const placeOf = (actor: Pick<Actor, "figure">, role: string) =>
  actor.figure.bone(role)?.getWorldPosition(new Vector3()) as Vector3;

function attempt(action: () => unknown): unknown {
  try {
    return action() ?? null;
  } catch (error) {
    return { error: (error as Error).message };
  }
}

export function built(cast: Cast) {
  return inYard(cast, {}, (sandbox, actor) => {
    sandbox.run(0.1);
    const triangles = [0, 1, 2, 9].map((lod) => {
      actor.figure.lod = lod;
      return actor.figure.meshes.reduce(
        (sum, mesh) => sum + (Number(mesh.visible) * (mesh.geometry.index?.count ?? 0)) / 3,
        0,
      );
    });
    const masses = actor.ragdoll?.bodies.map((body) => body.mass());
    actor.play("idle");
    sandbox.run(0.1);
    sandbox.simulation.remove(actor);
    sandbox.run(0.1);
    return { triangles, masses, left: [sandbox.world.bodies.len(), sandbox.world.impulseJoints.len()] };
  });
}

/** It raises its left arm straight up, by a clip made in three.js. */
export function raise(cast: Cast, { upperBody = false, balancing = true }) {
  return inYard(cast, balancing ? {} : { motions: undefined }, (sandbox, actor) => {
    const up = new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), 0.5).toArray();
    const track = new QuaternionKeyframeTrack(
      `${actor.figure.bone("leftUpperArm")?.name}.quaternion`,
      [0, 1],
      [...up, ...up],
    );
    const reach = (seconds: number) => {
      sandbox.run(seconds);
      sandbox.simulation.update(0);
      return placeOf(actor, "leftHand").y - placeOf(actor, "leftUpperArm").y;
    };
    const before = reach(1);
    actor.move(towards(0, Number(upperBody)));
    actor.play(new AnimationClip("raise", 1, [track]), { upperBody, loop: true });
    const during = reach(3);
    actor.stop();
    return { before, during, after: reach(3), events: sandbox.kinds, gone: actor.position.z };
  });
}

/** It plays the walk in its file, on the motors, and then is thrown. */
export function held(cast: Cast, { hold = 1 }) {
  return inYard(cast, { motions: undefined }, (sandbox, actor) => {
    const speed = cast.character.makeup.clips?.find(({ name }) => name === "walk")?.velocity[2] ?? 0;
    actor.play("walk", { loop: true, hold });
    actor.move(towards(0, speed));
    sandbox.run(5);
    const walked = { progress: actor.position.z / (5 * speed), fell: sandbox.fell };
    actor.push(towards(1, 400));
    sandbox.run(12);
    return { ...walked, events: sandbox.kinds, state: actor.state };
  });
}

/** A kinematic runner is pushed. */
export function promoted(cast: Cast, { speed = 1.2, impulse = 30 }) {
  return inYard(cast, {}, (sandbox, actor) => {
    actor.tier = "mid";
    actor.move(towards(0, speed));
    sandbox.run(4);
    const [stages, gone] = [[Boolean(actor.ragdoll)], actor.position.z];
    let [last, jump] = [actor.position, 0];
    actor.push(towards(Math.PI / 2, impulse));
    sandbox.run(12, () => {
      if (stages.at(-1) !== Boolean(actor.ragdoll)) stages.push(Boolean(actor.ragdoll));
      [jump, last] = [Math.max(jump, actor.position.distanceTo(last)), actor.position];
    });
    return { stages, gone, jump, events: sandbox.kinds };
  });
}

export function climbs(cast: Cast, { tier = "near" as Actor["tier"], slope = 0, kerb = 0 }) {
  const sandbox = new Sandbox({ motions: cast.motions });
  if (kerb) sandbox.box(0, kerb / 2, 22, 20, kerb / 2, 20);
  const ramp = RAPIER.ColliderDesc.cuboid(20, 0.01, 20).setTranslation(0, 0, 2);
  if (slope)
    sandbox.world.createCollider(
      ramp.setRotation(new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), -slope)),
    );
  const actor = sandbox.simulation.spawn(cast.character, { tier });
  const start = actor.position;
  actor.move(towards(0, 1.1));
  sandbox.run(8);
  return { moved: actor.position.sub(start).toArray(), fell: sandbox.fell };
}

export function dropped({ character }: Cast) {
  const sandbox = new Sandbox({});
  const creature = sandbox.simulation.drop(character, { at: { x: 0, y: 1, z: 0 } });
  sandbox.run(20, () => creature.ragdoll.asleep);
  sandbox.simulation.update(0);
  const apart = character.makeup.ragdoll.bodies.map(({ bone }, index) =>
    creature.figure.bones[bone]
      .getWorldPosition(new Vector3())
      .distanceTo(creature.ragdoll.bodies[index].translation()),
  );
  const spawned = attempt(() => Boolean(sandbox.simulation.spawn(character)));
  return {
    asleep: creature.ragdoll.asleep,
    height: creature.figure.bones[0].position.y,
    apart: Math.max(...apart),
    spawned,
  };
}

export function refusals(cast: Cast) {
  return inYard(cast, {}, (sandbox, actor) => {
    const errors = [
      () => actor.move({ x: Number.NaN, y: 0, z: 0 }),
      () => actor.push(towards(0, 1), "tail"),
      () => actor.play("dance"),
      () => sandbox.simulation.spawn(cast.character, { facing: Infinity }),
      () => new Sandbox({ assist: 2 }),
      () => new (cast.motions.constructor as new (data: ArrayBuffer) => unknown)(new ArrayBuffer(40)),
    ].map(attempt);
    sandbox.run(1);
    return { errors, state: actor.state };
  });
}

export function looks(_: Cast, { records }: { records: string[] }) {
  return Promise.all(
    records.map(async (hex) => ({ look: attempt(() => decodeLook(bytes(hex))), hash: await lookHash(hex) })),
  );
}

/** Where a figure has some bones, once it is posed from a stream of snapshots. */
export function shown(
  { character }: Cast,
  { stream, time, id, roles }: { stream: string[]; time: number; id: number; roles: string[] },
) {
  const [timeline, figure] = [new Timeline(10), character.figure()];
  for (const hex of stream) timeline.receive(bytes(hex).buffer);
  const moment = timeline.at(time);
  if (moment) figure.show(moment, id);
  return roles.map((role) => placeOf({ figure }, role).toArray());
}

/** The outputs of each file's policy for these senses, or why it is refused. */
export function policies(_: Cast, { files, senses }: { files: number[][]; senses: number[] }) {
  return files.map((file) => attempt(() => [...new Policy(new Uint8Array(file).buffer).outputs(senses)]));
}

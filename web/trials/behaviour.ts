// What else the package promises. tests/web judges the results.
import RAPIER from "@dimforge/rapier3d-compat";
import { AnimationClip, Quaternion, QuaternionKeyframeTrack, TorusKnotGeometry, Vector3 } from "three";
import { type Actor, decodeLook, lookHash, Policy, Timeline } from "../src/lib/index";
import { DOWN, Vec } from "../src/lib/maths";
import { type Cast, inSandbox, Sandbox, towards } from "./sandbox";

const { ONLY_FIXED } = RAPIER.QueryFilterFlags;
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
  return inSandbox(cast, {}, (sandbox, actor) => {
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
  return inSandbox(cast, balancing ? {} : { motions: undefined }, (sandbox, actor) => {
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

/** It plays a clip of its file's that walks on the spot, on the motors, and then is thrown. */
export function played(cast: Cast, { balancing = true, clip = "walk", tier = "near" as Actor["tier"] }) {
  return inSandbox(cast, balancing ? {} : { motions: undefined }, (sandbox, actor) => {
    const speed = cast.character.makeup.clips?.find(({ name }) => name === clip)?.velocity[2] ?? 0;
    actor.tier = tier;
    actor.play(clip, { loop: true });
    actor.move(towards(0, speed));
    sandbox.run(3);
    const start = actor.position.z;
    sandbox.run(5);
    const walked = { progress: (actor.position.z - start) / (5 * speed), fell: sandbox.fell };
    actor.push(towards(2, 4.5 * cast.character.mass));
    sandbox.run(14);
    return { ...walked, events: sandbox.kinds, state: actor.state };
  });
}

/** It plays a clip once, from the moment that it is spawned. */
export function once(cast: Cast, { balancing = true }) {
  return inSandbox(cast, balancing ? {} : { motions: undefined }, (sandbox, actor) => {
    let finished = 0;
    actor.mixer.addEventListener("finished", () => finished++);
    actor.play("walk");
    sandbox.run(5);
    return { finished, gone: actor.position.z, fell: sandbox.fell, state: actor.state };
  });
}

/** A kinematic runner is pushed. */
export function promoted(cast: Cast, { speed = 1.2, impulse = 30 }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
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

export function climbs(cast: Cast, { tier = "near" as Actor["tier"], slope = 0, kerb = 0, mesh = false }) {
  const sandbox = new Sandbox({ motions: cast.motions });
  if (kerb) sandbox[mesh ? "mesh" : "box"](0, kerb / 2, 22, 20, kerb / 2, 20);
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

/** A mid actor is found by a ray, stops at a wall and at another, and is struck by a ball. */
export function solid(cast: Cast) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    const { world, simulation } = sandbox;
    const other = simulation.spawn(cast.character, { at: { x: 3, y: 0, z: 0 }, tier: "mid" });
    actor.tier = "mid";
    sandbox.box(0, 1, -3, 1, 1, 0.2);
    sandbox.run(0.2);
    simulation.update(0);
    const struck = ["head", "leftLowerLeg"].map((role) => {
      const from = placeOf(actor, role).add(new Vector3(0, -0.02, 5));
      const hit = world.castRay(new RAPIER.Ray(from, towards(0, -1)), 9, true);
      const part = hit && simulation.partOf(hit.collider);
      return part?.actor === actor ? part.group : null;
    });
    actor.move(towards(Math.PI, 1.4));
    sandbox.run(4);
    const wall = actor.position.z;
    let nearest = Infinity;
    sandbox.run(6, () => {
      actor.move(other.position.sub(actor.position).setLength(1.4));
      nearest = Math.min(nearest, other.position.distanceTo(actor.position));
    });
    const physical = [Boolean(actor.ragdoll || other.ragdoll)];
    const { x, y, z } = other.position;
    const ball = world.createRigidBody(
      RAPIER.RigidBodyDesc.dynamic()
        .setTranslation(x + 2, y + 0.4, z)
        .setLinvel(-12, 0.8, 0),
    );
    const collider = world.createCollider(RAPIER.ColliderDesc.ball(0.12).setMass(4), ball);
    const hits: unknown[] = [];
    sandbox.run(0.5, () => {
      for (const event of simulation.events)
        if (event.actor === other && event.other === collider)
          hits.push({ impulse: event.impulse?.x, damage: event.damage });
    });
    return { struck, wall, nearest, physical: [...physical, Boolean(other.ragdoll)], hits };
  });
}

/** A walker is shot. */
export function shot(cast: Cast, { at = "chest", damage = 0.5, armour = {} }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    actor.setArmour(armour);
    actor.move(towards(0, 1.3));
    sandbox.run(2);
    const [taken, reflexes] = [actor.hit(towards(0, -5), at, { damage }), new Set<string>()];
    const note = () => Object.keys(actor.reacting).forEach(reflexes.add, reflexes);
    sandbox.run(0.1, note);
    const [{ wounds, stunned }, start] = [actor, actor.position.z];
    sandbox.run(5, note);
    const hurt = { taken, wounds, stunned, speed: (actor.position.z - start) / 5, state: actor.state };
    actor.heal();
    sandbox.run(8);
    return { ...hurt, reflexes: [...reflexes], events: sandbox.kinds, healed: actor.state };
  });
}

/** It crawls, gets up, and then dies. */
export function crawled(cast: Cast, { tier = "near" as Actor["tier"] }) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    actor.tier = tier;
    const stages = [
      () => [actor.crawl(), actor.move(towards(0, 0.3))],
      () => [actor.crawl(false), actor.move(towards(0, 0))],
      () => actor.die(),
    ];
    return stages.map((begin) => {
      begin();
      sandbox.run(8);
      return { state: actor.state, hips: actor.position.toArray() };
    });
  });
}

/** The greatest differences between what the package finds on a rough, tilted mesh and what Rapier's rays do. */
export function probed(cast: Cast) {
  return inSandbox(cast, {}, (sandbox, actor) => {
    const { attributes, index } = new TorusKnotGeometry(1.5, 0.5);
    const shape = RAPIER.ColliderDesc.trimesh(
      Float32Array.from(attributes.position.array),
      Uint32Array.from(index?.array ?? []),
    );
    const turn = new Quaternion(0.5, 0.2, 0.1, 0.8).normalize();
    sandbox.world.createCollider(shape.setTranslation(3.3, 0.5, 0).setRotation(turn));
    sandbox.run(0.1);
    let [height, gradient, struck] = [0, 0, 0];
    for (let probe = 0; probe < 500; probe++) {
      const point = new Vec(
        2.4 + 1.4 * Math.sin(probe),
        1.5 + 1.4 * Math.sin(2.3 * probe),
        2 * Math.sin(5.1 * probe),
      );
      const hit = sandbox.world.castRayAndGetNormal(new RAPIER.Ray(point, DOWN), 9, false, ONLY_FIXED);
      const [found, { x, y, z }] = [actor.body.ground.surface(point), hit?.normal ?? DOWN];
      height = Math.max(height, Math.abs(point.y - (hit?.timeOfImpact ?? 9) - found.y));
      if (Math.abs(y) > 0.3) gradient = Math.max(gradient, Math.hypot(found.x + x / y, found.z + z / y));
      struck += +(found.y > 0.01);
    }
    return { height, gradient, struck };
  });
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
  return inSandbox(cast, {}, (sandbox, actor) => {
    const errors = [
      () => actor.move({ x: Number.NaN, y: 0, z: 0 }),
      () => actor.push(towards(0, 1), "tail"),
      () => actor.play("dance"),
      () => sandbox.simulation.spawn(cast.character, { facing: Infinity }),
      () => new Sandbox({ assist: 2 }),
      () => actor.hit(towards(0, 1), "chest", { damage: -1 }),
      () => actor.setReflexes({ sneeze: false }),
      () => actor.setTemperament({ will: 2 }),
      () => actor.setArmour({ chest: Number.NaN }),
      () =>
        actor.play(
          new AnimationClip("bad", 1, [
            new QuaternionKeyframeTrack("hips.quaternion", [0], [0, 0, 0, Number.NaN]),
          ]),
        ),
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

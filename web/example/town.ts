// Fifty people and your own avatar stroll about, and are shoved. docs/tutorial.md makes its assets.
import RAPIER from "@dimforge/rapier3d-compat";
import { Character, Motions, Simulation } from "pratfall";
import { Vector3 } from "three";
import { animate, camera, renderer, scene, show } from "./scenery";

const [PEOPLE, SQUARE] = [50, 10]; // the second in m
const [SHOVE_TIME, AVATARS_TURN] = [0.5, 8]; // s between shoves; every so many go to the avatar
const GOLDEN_ANGLE = 2.4; // rad, which spreads people evenly
const towards = (bearing: number, length = 1) => new Vector3().setFromCylindricalCoords(length, bearing, 0);
const anyWay = (length: number) => towards(2 * Math.PI * Math.random(), length);

await RAPIER.init();
const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
world.createCollider(RAPIER.ColliderDesc.cuboid(200, 1, 200).setTranslation(0, -1, 0));
const simulation = new Simulation(RAPIER, world, { motions: await Motions.load("assets/gait.pfmotion") });

const names = Array.from({ length: PEOPLE }, (_, k) => `town-${String(k + 1).padStart(2, "0")}`);
const cast = await Promise.all(["avatar", ...names].map((name) => Character.load(`assets/${name}.glb`)));
// A mid actor has a ragdoll only from a push until it has recovered, so few cost any physics at once.
const actors = cast.map((character, k) =>
  simulation.spawn(character, {
    at: towards(GOLDEN_ANGLE * k, SQUARE * Math.sqrt(k / PEOPLE)),
    facing: k,
    tier: "mid",
  }),
);
for (const actor of actors) show(actor.object);

const [avatar, focus, stumbled] = [actors[0], new Vector3(), new Set<unknown>()];
let [clock, shoves] = [0, 0];
function update(seconds: number): void {
  for (const actor of actors) {
    if (actor.position.length() > SQUARE) actor.move(actor.position.setY(0).setLength(-1));
    else if (Math.random() < seconds / 4) actor.move(anyWay(1));
  }
  clock += Math.min(seconds, 0.1);
  if (clock > SHOVE_TIME * (shoves + 1)) {
    const actor = ++shoves % AVATARS_TURN === 2 ? avatar : actors[1 + Math.floor(PEOPLE * Math.random())];
    actor.push(anyWay(actor.character.mass * (0.8 + 0.5 * Math.random())));
  }
  simulation.update(seconds);
  for (const { kind, actor } of simulation.events) if (kind === "stumbled") stumbled.add(actor);
  focus.lerp(avatar.position.setY(1), 1 - Math.exp(-3 * seconds));
  camera.position.set(focus.x + 1.5, 3, focus.z - 5.5);
  camera.lookAt(focus);
}
animate(update);

// For the browser's console.
Object.assign(globalThis, { town: { actors, avatar, stumbled, update, renderer, scene, camera } });

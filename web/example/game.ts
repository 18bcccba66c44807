// Steer a person and shove others, among 2,000 passers-by. examples/web_game.py makes its assets.
import RAPIER from "@dimforge/rapier3d-compat";
import { type Actor, Character, District, Motions, Simulation } from "pratfall";
import { AnimationClip, Euler, Quaternion, QuaternionKeyframeTrack, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { animate, camera, renderer, scene, show } from "./scenery";

const [CAST, FAR_PEOPLE] = [6, 2000];
const [SQUARE, REACH, NEAR] = [6, 1.6, 3]; // m
const towards = (bearing: number, length = 1) => new Vector3().setFromCylindricalCoords(length, bearing, 0);

await RAPIER.init();
const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
world.createCollider(RAPIER.ColliderDesc.cuboid(200, 1, 200).setTranslation(0, -1, 0));
const simulation = new Simulation(RAPIER, world, { motions: await Motions.load("assets/gait.pfmotion") });

const cast = await Promise.all(
  Array.from({ length: CAST }, (_, k) => Character.load(`assets/person${k}.glb`)),
);
const [player, ...others] = cast.map((character, k) => {
  const actor = simulation.spawn(character, {
    at: towards(1.3 * (k - 1), k && 1 + 0.8 * k),
    facing: 2.1 * k,
  });
  show(actor.object);
  return actor;
});

// The far tier walks in rings round the square.
const district = await District.from(await new GLTFLoader().loadAsync("assets/district.glb"), FAR_PEOPLE);
const strollers = Array.from({ length: FAR_PEOPLE }, () => ({
  position: towards(2 * Math.PI * Math.random(), 16 + 70 * Math.random()),
  heading: 0,
  speed: 0.9 + 0.2 * Math.PI * Math.random(),
  phase: Math.random(),
}));
scene.add(district);

// Any three.js clip can drive the motors. This one throws both arms forwards.
const armTracks = ["left", "right"].map((side, k) => {
  const keys = [1.1, 0.15, 0.3].map((droop) =>
    new Quaternion().setFromEuler(new Euler(droop, (2 * k - 1) * 1.45, 0)),
  );
  return new QuaternionKeyframeTrack(
    `${side}UpperArm.quaternion`,
    [0, 0.15, 0.4],
    keys.flatMap((key) => key.toArray()),
  );
});
const thrust = new AnimationClip("shove", -1, armTracks);

function shove(): void {
  if (player.state !== "standing" && player.state !== "moving") return;
  player.play(thrust, { upperBody: true });
  for (const other of others) {
    const away = other.position.sub(player.position).setY(0);
    if (away.length() < REACH && away.dot(towards(player.facing)) > 0)
      other.push(away.setLength(70 + 110 * Math.random()));
  }
}

function muddy({ character: { look }, figure }: Actor): void {
  if (look) figure.wear({ ...look, outfit: look.outfit.map((worn) => ({ ...worn, dirt: 0.7, wet: 0.4 })) });
}

const held = new Set<string>();
addEventListener("keyup", ({ code }) => held.delete(code));
addEventListener("keydown", ({ code, repeat }) => {
  held.add(code);
  if (repeat) return;
  if (code === "Space") shove();
  if (code === "KeyM") muddy(player);
  if (code === "KeyF") player.state === "limp" ? player.getUp() : player.goLimp();
});

const [score, tally, focus] = [
  document.getElementById("score") as HTMLElement,
  { stumbled: 0, fell: 0 },
  player.position,
];
function update(seconds: number): void {
  const along = (plus: string, minus: string) => Number(held.has(plus)) - Number(held.has(minus));
  player.move(new Vector3(along("KeyA", "KeyD"), 0, along("KeyW", "KeyS")).setLength(1.5));
  for (const other of others) {
    const near = other.position.distanceTo(player.position) < NEAR;
    other.tier = near ? "near" : "mid";
    if (near) other.move(new Vector3());
    else if (other.position.length() > SQUARE) other.move(other.position.setY(0).setLength(-1));
    else if (Math.random() < seconds / 5) other.move(towards(2 * Math.PI * Math.random()));
  }
  simulation.update(seconds);
  for (const { kind, actor } of simulation.events) {
    if (actor !== player && (kind === "stumbled" || kind === "fell")) tally[kind]++;
    if (kind === "fell") muddy(actor);
  }
  score.textContent = `${tally.stumbled} stumbled · ${tally.fell} floored`;
  district.begin();
  for (const [id, stroller] of strollers.entries()) {
    stroller.heading =
      Math.atan2(stroller.position.x, stroller.position.z) + ((id >> 4) % 2 ? 0.5 : -0.5) * Math.PI;
    district.stroll(id, stroller, Math.min(seconds, 0.1));
  }
  focus.lerp(player.position.setY(1), 1 - Math.exp(-4 * seconds));
  camera.position.set(focus.x + 0.8, 2.5, focus.z - 4.6);
  camera.lookAt(focus.x, 1, focus.z + 1);
}
animate(update);

// For the browser's console.
Object.assign(globalThis, {
  game: { simulation, player, others, district, update, renderer, scene, camera },
});

// A Rapier world with a floor, for trials under Node.
import RAPIER from "@dimforge/rapier3d-compat";
import { type AnimationClip, BoxGeometry } from "three";
import { legSegment } from "../src/lib/humanoid";
import {
  type Actor,
  type Character,
  type Motions,
  type Placing,
  type Policy,
  Simulation,
  type SimulationOptions,
} from "../src/lib/index";

await RAPIER.init();

export interface Cast {
  character: Character;
  motions: Motions;
  policy?: Policy;
  clip?: AnimationClip;
}

export class Sandbox {
  readonly world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  readonly simulation: Simulation;
  readonly kinds: string[] = [];

  constructor(options: SimulationOptions) {
    this.box(0, -1, 0, 400, 1, 400);
    this.simulation = new Simulation(RAPIER, this.world, options);
  }

  /** By its middle and its half sizes. */
  box(x: number, y: number, z: number, ...half: [number, number, number]): RAPIER.Collider {
    return this.world.createCollider(RAPIER.ColliderDesc.cuboid(...half).setTranslation(x, y, z));
  }

  /** The same as a mesh of triangles. */
  mesh(x: number, y: number, z: number, ...half: [number, number, number]): RAPIER.Collider {
    const { attributes, index } = new BoxGeometry(...half.map((each) => 2 * each)).translate(x, y, z);
    const [corners, triangles] = [
      Float32Array.from(attributes.position.array),
      Uint32Array.from(index?.array ?? []),
    ];
    return this.world.createCollider(RAPIER.ColliderDesc.trimesh(corners, triangles));
  }

  /** Until that time has passed, or `done` says so. Returns how long it ran. */
  run(seconds: number, done?: (time: number) => unknown): number {
    let tick = 0;
    while (tick < Math.round(seconds * 60)) {
      this.simulation.step();
      this.kinds.push(...this.simulation.events.map((event) => event.kind));
      tick++;
      if (done?.(tick / 60) === true) break;
    }
    return tick / 60;
  }

  get fell(): boolean {
    return this.kinds.includes("fell");
  }
}

/** `build` may add scenery, and says where the actor starts. */
export function inSandbox<Result>(
  { character, motions, policy }: Cast,
  options: SimulationOptions,
  trial: (sandbox: Sandbox, actor: Actor) => Result,
  build?: (sandbox: Sandbox) => Placing,
): Result {
  const sandbox = new Sandbox({ motions, policy, ...options });
  try {
    return trial(sandbox, sandbox.simulation.spawn(character, build?.(sandbox)));
  } finally {
    sandbox.world.free();
  }
}

export const footOf = ({ body }: Actor, side: number) => body.control.parts[legSegment(side) + 2];

export const towards = (bearing: number, size: number) => ({
  x: size * Math.sin(bearing),
  y: 0,
  z: size * Math.cos(bearing),
});

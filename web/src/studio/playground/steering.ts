// The keys and the gamepad, as a wanted velocity.
import { Vector2 } from "three";
import { isTyping } from "../dom";

const [WALK, RUN, DEAD_ZONE] = [1.35, 4, 0.2]; // m/s; m/s; of a stick's reach
const KEYS = {
  ahead: ["KeyW", "ArrowUp"],
  back: ["KeyS", "ArrowDown"],
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  run: ["ShiftLeft", "ShiftRight"],
};

export class Steering {
  private readonly down = new Set<string>();

  constructor(changed: () => void) {
    addEventListener("keydown", (event) => {
      const isSliding = event.code.startsWith("Arrow") && event.target instanceof HTMLInputElement;
      if (!isTyping(event) && !isSliding && !event.ctrlKey && !event.metaKey) this.down.add(event.code);
      changed();
    });
    addEventListener("keyup", ({ code }) => this.down.delete(code) && changed());
    addEventListener("blur", () => {
      this.down.clear();
      changed();
    });
  }

  /** As x and z, for a camera that is this far round from +Z. */
  velocity(azimuth: number): Vector2 {
    const held = (name: keyof typeof KEYS) => Number(KEYS[name].some((code) => this.down.has(code)));
    const way = new Vector2(held("right") - held("left"), held("back") - held("ahead"));
    let running = held("run") > 0;
    for (const pad of navigator.getGamepads?.() ?? []) {
      const stick = new Vector2(pad?.axes[0] ?? 0, pad?.axes[1] ?? 0);
      if (stick.length() > DEAD_ZONE) way.add(stick);
      running ||= Boolean(pad?.buttons[0]?.pressed || pad?.buttons[7]?.pressed);
    }
    return way
      .clampLength(0, 1)
      .multiplyScalar(running ? RUN : WALK)
      .rotateAround(new Vector2(), -azimuth);
  }
}

// Turns the pointer, and Enter on the view, into shoves, shots, drags and throws.
import { type Camera, Raycaster, Vector2, Vector3 } from "three";
import { choice, element, section, slider } from "../dom";
import type { Connection } from "./connection";

const HINTS = {
  shove: "Click a person to shove that bone.",
  shoot: "Click a person to shoot that bone.",
  drag: "Hold any limb and drag it. Orbit with the right button.",
  throw: "Click anywhere to throw a box there.",
};
type Tool = keyof typeof HINTS;

const [STILL, NUDGE] = [5, 0.06]; // pixels that a click may slip; of the view, for an arrow key

export class Tools {
  readonly section: HTMLElement;
  enabled = false;
  tool: Tool = "shove";
  private strength = 0.5;
  private pressed = new Vector2();
  /** Where in the view something is being held. */
  private held?: Vector2;

  /** `anchor` gives the place in the world of the scene's origin. */
  constructor(
    canvas: HTMLElement,
    private readonly camera: Camera,
    private readonly connection: Connection,
    private readonly anchor: () => Vector3,
    picked: (tool: Tool) => void,
  ) {
    const help = element("p", { className: "hint" }, HINTS.shove);
    const tools = choice("Tool", Object.keys(HINTS) as Tool[], (tool) => {
      [this.tool, help.textContent] = [tool, HINTS[tool]];
      this.release();
      picked(tool);
    });
    const strength = slider("Strength", { min: 0.05, step: 0.05 }, (strength) =>
      Object.assign(this, { strength }),
    );
    strength.show(this.strength);
    this.section = section("Tool", true, tools, strength, help);
    const inView = ({ offsetX, offsetY }: PointerEvent) =>
      new Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
    canvas.addEventListener("pointerdown", (event) => {
      this.pressed.set(event.clientX, event.clientY);
      if (!this.enabled || event.button !== 0 || this.tool !== "drag") return;
      canvas.setPointerCapture(event.pointerId);
      this.use(inView(event));
    });
    canvas.addEventListener("pointermove", (event) => this.held && event.buttons && this.pull(inView(event)));
    canvas.addEventListener("pointerup", (event) => {
      const isClick =
        event.button === 0 && this.pressed.distanceTo(new Vector2(event.clientX, event.clientY)) < STILL;
      if (this.enabled && isClick && this.tool !== "drag") this.use(inView(event));
      this.release();
    });
    for (const ending of ["pointercancel", "blur"]) canvas.addEventListener(ending, () => this.release());
    canvas.addEventListener("keydown", (event) => this.enabled && this.press(event));
  }

  release(): void {
    if (this.held) this.connection.send({ do: "pull" });
    this.held = undefined;
  }

  private press(event: KeyboardEvent): void {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (event.key === "Enter") this.held ? this.release() : this.use(new Vector2());
    if (way && this.held) {
      event.stopPropagation();
      this.pull(this.held.addScaledVector(new Vector2(...way), NUDGE));
    }
  }

  private use(at: Vector2): void {
    const [origin, direction] = this.ray(at);
    this.connection.send({ do: "use", tool: this.tool, origin, direction, strength: this.strength });
    this.held = this.tool === "drag" ? at : undefined;
  }

  private pull(to: Vector2): void {
    this.held = to;
    this.connection.send({ do: "pull", ray: this.ray(to) });
  }

  private ray(at: Vector2): number[][] {
    const caster = new Raycaster();
    this.camera.updateMatrixWorld();
    caster.setFromCamera(at, this.camera);
    return [
      new Vector3().addVectors(caster.ray.origin, this.anchor()).toArray(),
      caster.ray.direction.toArray(),
    ];
  }
}

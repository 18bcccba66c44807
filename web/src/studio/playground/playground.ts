// The view in which people are walked about and knocked over.
import { MOUSE, Vector2, Vector3, type WebGLRenderer } from "three";
import { Timeline } from "../../lib/timeline";
import { request } from "../api";
import {
  box,
  button,
  download,
  element,
  facts,
  filePicker,
  hint,
  menu,
  section,
  titled,
  toggle,
} from "../dom";
import { attempt, notify } from "../status";
import { TILE, View } from "../view";
import { Cast } from "./cast";
import { Connection, type Frame, type Message } from "./connection";
import { MARKERS, type Marker, Markers } from "./markers";
import { Steering } from "./steering";
import { Tools } from "./tools";
import { Transport } from "./transport";
import { Voice } from "./voice";

const [KEPT_SECONDS, MOST_EVENTS, FOLLOWING] = [15, 40, 5]; // the last in 1/s
const CAMERA = new Vector3(2.6, 1.3, -5.6); // from the player
const DISTANCES: Record<string, string> = { "0": "At the origin", "10000000": "10,000 km away" };

export class Playground extends View {
  private readonly connection = new Connection((message) => this.receive(message));
  private readonly timeline = new Timeline(KEPT_SECONDS);
  private readonly transport = new Transport(this.connection, this.timeline);
  private readonly steering = new Steering(() => this.steer());
  private readonly markers = new Markers();
  private readonly people: Cast;
  private readonly tools: Tools;
  private readonly voice = new Voice(this.connection, (on) =>
    Object.assign(this.microphone, { ariaPressed: `${on}` }),
  );
  private readonly microphone = button("Microphone", () =>
    this.voice.listening ? this.voice.stop() : attempt("Listening", () => this.voice.listen()),
  );
  private readonly board = button("Board", () =>
    this.connection.send({ do: "bus", action: this.frames.at(-1)?.riding ? "leave" : "board" }),
  );
  private readonly readout = element("dl", { ariaLabel: "Watched" });
  private readonly log = element("ul", { className: "list", role: "log", ariaLabel: "Events" });
  private readonly census = element("span", {}, "Waiting for the world");
  private frames: Frame[] = [];
  private player?: string;
  private distance = 0;
  private followed?: number;
  private started = () => {};
  /** The place in the world of the scene's origin. Only small numbers reach the GPU. */
  private readonly anchor = new Vector3();
  private readonly steered = new Vector2();

  constructor(
    renderer: WebGLRenderer,
    private readonly usualPlayer: () => Promise<string>,
  ) {
    super("Playground", renderer);
    const send = (order: object) => () => this.connection.send(order);
    this.people = new Cast(this.shadows, () => this.redraw());
    this.tools = new Tools(
      renderer.domElement,
      this.camera,
      this.connection,
      () => this.anchor,
      (tool) => {
        this.orbit.mouseButtons.LEFT = tool === "drag" ? null : MOUSE.ROTATE;
      },
    );
    Object.assign(this.orbit, { enablePan: false, maxPolarAngle: 1.55 }).mouseButtons.RIGHT = MOUSE.ROTATE;
    this.scene.add(this.people, this.markers);
    const places = menu(
      "Place",
      Object.keys(DISTANCES),
      (distance) => {
        this.distance = Number(distance);
        this.start();
      },
      (distance) => DISTANCES[distance],
    );
    const recording = filePicker("Play a recording…", { accept: "audio/*" }, ([file]) =>
      attempt("Reading", () => this.voice.play(file)),
    );
    this.left.append(
      section(
        "Move",
        true,
        hint(
          "W, A, S, D or a gamepad's stick walks. Shift or A runs. Drag to orbit. Enter uses the tool on the middle of the view.",
        ),
      ),
      this.tools.section,
      section(
        "Bus",
        true,
        box(
          "row",
          this.board,
          button("Drive", send({ do: "bus", action: "drive" })),
          button("Brake", send({ do: "bus", action: "brake" })),
        ),
      ),
      section(
        "Crowd",
        true,
        box("row", ...[20, 200].map((count) => button(`Add ${count}`, send({ do: "gather", count })))),
      ),
      section(
        "Speech",
        true,
        box("row", this.microphone, button("Mouth a line", send({ do: "say" }))),
        recording,
      ),
      section(
        "World",
        true,
        places,
        box(
          "row",
          button("Save take", () => this.saveTake(), "primary"),
          button("Start again", () => this.start()),
        ),
      ),
    );
    const switches = Object.entries(MARKERS).map(([name, label]) =>
      toggle(label, false, (on) => {
        this.markers.shown[on ? "add" : "delete"](name as Marker);
        this.redraw();
      }),
    );
    this.right.append(
      section("Overlays", true, ...switches, hint("Tiers: red is near, yellow mid and blue far.")),
      section("Watched", true, this.readout),
      section("Events", true, this.log),
    );
    this.bars.append(box("bar top", this.census), this.transport.bar);
  }

  /** Starts again with this player. */
  cast(player: string): void {
    this.player = player;
    if (this.frames.length) this.start();
  }

  override setActive(active: boolean): void {
    super.setActive(active);
    this.tools.enabled = active;
    this.transport.setHidden(!active);
    if (active) this.connection.open();
    else this.voice.stop();
  }

  override update(seconds: number): void {
    const before = this.transport.time;
    this.transport.advance(seconds);
    this.steer();
    const moment = this.timeline.at(this.transport.time);
    const frame = this.frames.findLast(({ time }) => time <= this.transport.time) ?? this.frames[0];
    if (!moment || !frame || (before === this.transport.time && !this.stale)) return;
    const moved = this.anchor.clone().sub(this.anchor.set(...moment.from.anchor));
    this.people.show(moment);
    this.markers.show(moment.from, this.people.places, frame.watched);
    this.follow(frame, moved, this.transport.time - before);
    this.describe(frame, moment.from.actors.size);
    this.redraw();
  }

  private follow({ player, riding }: Frame, moved: Vector3, elapsed: number): void {
    const hips = this.people.places.get(player);
    if (!hips) return;
    const [wanted, target] = [hips.clone().setY(hips.y + 0.25), this.orbit.target.clone().add(moved)];
    const offset = this.followed === undefined ? CAMERA : this.camera.position.clone().sub(this.orbit.target);
    const eased =
      this.followed === player ? Math.min(Math.abs(elapsed) * FOLLOWING * (riding ? 2 : 1), 1) : 1;
    this.aim(
      target.lerp(wanted, eased),
      this.followed !== player && riding ? new Vector3(7.5, 0.9, 2) : offset,
    );
    this.followed = player;
    const snapped = (axis: "x" | "z") =>
      Math.round((target[axis] + this.anchor[axis]) / TILE) * TILE - this.anchor[axis];
    this.floor.position.set(snapped("x"), 0, snapped("z"));
  }

  private describe({ watched, riding, busSpeed }: Frame, count: number): void {
    this.board.textContent = riding ? "Get off" : "Board";
    this.census.textContent = `${count} bodies${busSpeed > 0.05 ? ` · bus at ${(busSpeed * 3.6).toFixed(0)} km/h` : ""}`;
    if (!watched) return;
    const { name, state, tier, helper, clip } = watched;
    this.readout.replaceChildren(
      ...facts({
        Name: name,
        State: titled(state),
        Tier: titled(tier),
        Helper: `${Math.hypot(...helper).toFixed(0)} N`,
        Clip: clip,
      }),
    );
  }

  private steer(): void {
    const wanted = this.active ? this.steering.velocity(this.orbit.getAzimuthalAngle()) : new Vector2();
    if (wanted.distanceTo(this.steered) < 0.03) return;
    this.steered.copy(wanted);
    this.connection.send({ do: "steer", x: wanted.x, z: wanted.y });
  }

  private start(): void {
    this.started();
    attempt("Starting the world (a first run compiles for a few minutes)", async () => {
      this.connection.send({
        do: "start",
        player: this.player ?? (await this.usualPlayer()),
        distance: this.distance,
      });
      await new Promise<void>((resolve) => {
        this.started = resolve;
      });
    });
  }

  private receive(message: Message): void {
    if (message instanceof ArrayBuffer) {
      this.timeline.receive(message);
      this.redraw();
    } else if (message.kind === "frame") {
      this.frames = [...this.frames.filter(({ time }) => time > message.time - KEPT_SECONDS), message];
      for (const { time, actor, kind, bone } of message.events) {
        const what =
          kind === "hit" ? `was hit on the ${titled(bone ?? "").toLowerCase()}` : kind.replace("_", " ");
        this.log.prepend(element("li", {}, `${actor} ${what}`, element("small", {}, `${time.toFixed(1)} s`)));
        this.log.children[MOST_EVENTS]?.remove();
      }
    } else if (message.kind === "world") {
      [this.frames, this.followed] = [[], undefined];
      this.timeline.clear();
      this.log.replaceChildren();
      this.steered.set(0, 0);
      this.people.begin(message);
      this.started();
    } else if (message.kind === "cast") {
      this.people.admit(message.cast);
    } else if (message.kind === "hello") {
      if (this.frames.length)
        notify(message.resumed ? "Connected again." : "Connected again, to a new world.");
      this.transport.tell();
      if (!message.resumed) this.start();
    } else {
      notify(message.text, true);
      this.started();
    }
  }

  private saveTake(): void {
    attempt("Saving the take", async () =>
      download(await (await request(`takes/${this.connection.session}`)).blob(), "take.glb"),
    );
  }
}

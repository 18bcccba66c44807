// The playground's socket, which comes back by itself.
import { address } from "../api";

type Triple = [number, number, number];

export interface Watched {
  name: string;
  state: string;
  tier: string;
  centre: Triple;
  support: Triple[];
  helper: Triple;
  clip: string;
  wanted: Triple;
}

export interface Frame {
  kind: "frame";
  time: number;
  player: number;
  riding: boolean;
  busSpeed: number;
  watched: Watched | null;
  events: { time: number; actor: string; kind: string; bone: string | null }[];
}

export interface Setting {
  kind: "world";
  home: Triple;
  scenery: string;
  bus: string;
  district: string;
}

export interface Member {
  id: number;
  model: string;
  look: string | null;
}

export type Message =
  | ArrayBuffer
  | Frame
  | Setting
  | { kind: "cast"; cast: Member[] }
  | { kind: "hello"; resumed: boolean }
  | { kind: "notice"; text: string }
  | { kind: "lost"; text: string };

export class Connection {
  readonly session = crypto.randomUUID();
  private socket?: WebSocket;
  private failures = 0;

  constructor(private readonly receive: (message: Message) => void) {
    addEventListener("pagehide", () => this.socket?.close(1000));
  }

  open(): void {
    if (this.socket) return;
    const socket = new WebSocket(`ws://${location.host}${address("playground", { session: this.session })}`);
    [this.socket, socket.binaryType] = [socket, "arraybuffer"];
    socket.onmessage = ({ data }) => {
      this.failures = 0;
      this.receive(typeof data === "string" ? JSON.parse(data) : data);
    };
    socket.onclose = ({ reason }) => {
      this.receive({ kind: "lost", text: reason || "The connection was lost. Trying again…" });
      this.socket = undefined;
      setTimeout(() => this.open(), Math.min(250 * 2 ** this.failures++, 5000));
    };
  }

  /** What is sent while it is down is dropped, as it would be stale. */
  send(order: object | Int16Array<ArrayBuffer>): void {
    if (this.socket?.readyState === WebSocket.OPEN)
      this.socket.send(order instanceof Int16Array ? order : JSON.stringify(order));
  }
}

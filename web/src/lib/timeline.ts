// Keeps the last seconds of a stream of snapshots, and blends between them.
import { type Object3D, Quaternion, Vector3 } from "three";
import { type Codes, decodeSnapshot, type Snapshot } from "./snapshot.js";

export interface Moment {
  from: Snapshot;
  to: Snapshot;
  share: number;
  /** What takes the places of `to` into the anchor of `from`. */
  shift: Vector3;
}

/** For a stream that comes in order, each a delta from the one before. */
export class Timeline {
  private kept: Snapshot[] = [];
  private codes: Codes | undefined;

  constructor(private seconds: number) {}

  get first(): Snapshot | undefined {
    return this.kept[0];
  }

  get latest(): Snapshot | undefined {
    return this.kept.at(-1);
  }

  receive(data: ArrayBuffer): void {
    const [snapshot, codes] = decodeSnapshot(data, (time) =>
      time === this.latest?.time ? this.codes : undefined,
    );
    const start = snapshot.time - this.seconds;
    this.kept = [...this.kept.filter(({ time }) => time >= start && time < snapshot.time), snapshot];
    this.codes = codes;
  }

  clear(): void {
    this.kept = [];
  }

  at(time: number): Moment | undefined {
    const index = Math.max(
      this.kept.findLastIndex((each) => each.time <= time),
      0,
    );
    const [from, to = from] = this.kept.slice(index, index + 2);
    if (!from) return undefined;
    const share = to === from ? 0 : Math.max((time - from.time) / (to.time - from.time), 0);
    return { from, to, share, shift: new Vector3(...to.anchor).sub(new Vector3(...from.anchor)) };
  }
}

const [place, turn] = [new Vector3(), new Quaternion()];

/** Gives `target` the transform that is this share of the way from one to the other, both at `offset`. */
export function blend(
  target: Object3D,
  from: Float32Array,
  to: Float32Array,
  share: number,
  offset = 0,
  shift?: Vector3,
): void {
  place.fromArray(to, offset);
  target.position.fromArray(from, offset).lerp(shift ? place.add(shift) : place, share);
  target.quaternion
    .fromArray(from, offset + 3)
    .normalize()
    .slerp(turn.fromArray(to, offset + 3).normalize(), share);
}

// Reads a `.pfmotion` file into the core's memory. docs/motion.md describes it.
import constants from "../constants.json" with { type: "json" };
import { FrameRow } from "../core/bindings.js";
import { allocate, viewOf } from "../core/memory.js";
import { fetched } from "../fetching.js";
import { between, Vec } from "../maths.js";
import { BLOCK, BLOCK_FRAMES, BOXES, FEATURES, FRAME, unpack } from "./unpacking.js";

const { LONG_IDLE, STYLE_COST, STRETCH, SLOWEST_TOP } = constants.database;
const [{ FIRST_PLACE, FIRST_HEADING }, { LABEL_SHIFT }] = [constants.frames, constants.search];
const [SIGNATURE, VERSION, PREFIX_BYTES, ALIGNMENT] = ["PRATMODB", 2, 16, 64];

interface Header {
  clips: { tags: string[]; styles: string[] }[];
  rest_frame: number;
  counts: number[];
  exponents: number[];
}

/** @internal What an actor's animation draws on: a database, or else its idle clip. */
export interface Repertoire {
  /** The values of a `MotionsRow`. The features have been multiplied by the scales. */
  readonly layout: { scales: Float32Array; restFrame: number };
  /** m/s on the reference body: forwards, backwards and aside. */
  readonly topSpeeds: Vec;
  /** A still frame for the actor of that number to start on, so that a crowd does not breathe in time. */
  idleFrame(number: number): number;
}

/** @internal Frames are numbered from the start of memory. */
export const frameAt = (number: number) => new FrameRow(number * FrameRow.bytes);

/** @internal Room for so many bytes that begin with a frame, after an empty one. Returns that frame's number. */
export const allocateFrames = (owner: object, bytes: number) =>
  Math.ceil(allocate(owner, bytes + 2 * FrameRow.bytes) / FrameRow.bytes) + 1;

export class Motions {
  /** @internal */ readonly layout;
  /** @internal */ readonly topSpeeds: Vec;
  /** @internal The number of its first frame. */ readonly first: number;

  static async load(url: string): Promise<Motions> {
    return new Motions(await fetched(url));
  }

  constructor(data: ArrayBuffer) {
    const text = (start: number, length: number) =>
      new TextDecoder().decode(data.slice(start, start + length));
    if (data.byteLength < PREFIX_BYTES || text(0, 8) !== SIGNATURE)
      throw new Error("not a Pratfall motion database");
    const [version, length] = new Uint32Array(data, 8, 2);
    if (version < 1 || version > VERSION)
      throw new Error(`a version ${version} motion database; this release reads up to ${VERSION}`);
    const body = PREFIX_BYTES + length;
    if (body > data.byteLength) throw new Error("the motion database is cut short");
    const header: Header = JSON.parse(text(PREFIX_BYTES, length));
    const aligned = (bytes: number) => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
    let end = 0;
    const starts = [FRAME, 1, BLOCK, BOXES, BOXES].map((words, index) => {
      const start = aligned(4 * end) / 4;
      end = start + words * header.counts[index];
      return start;
    });
    if (version === 1 && !(aligned(body) + 4 * end <= data.byteLength))
      throw new Error("the motion database is cut short");
    const labels = new Map(
      header.clips.map(({ tags, styles }) => [JSON.stringify([tags, styles]), styles.length]),
    );
    // What each label costs, so that styles are not used unasked.
    const prices = [...labels.values()].map((styles) => STYLE_COST * (styles - Math.min(...labels.values())));
    this.first = allocateFrames(this, 4 * (end + prices.length));
    const address = frameAt(this.first).at;
    const [floats, ints] = [viewOf("f32", address, end + prices.length), viewOf("i32", address, end)];
    if (version === 1) ints.set(new Int32Array(data, aligned(body), end));
    else unpack(new Uint8Array(data, body), header.counts, header.exponents, starts, floats.subarray(0, end));
    floats.set(prices, end);
    for (let block = 1; block <= header.counts[2]; block++)
      for (let lane = 1; lane <= BLOCK_FRAMES; lane++) ints[starts[2] + block * BLOCK - lane] += this.first;
    const span = (array: number) => ({ address: address + 4 * starts[array], count: header.counts[array] });
    this.layout = {
      scales: floats.slice(starts[1], starts[1] + FEATURES),
      restFrame: this.first + header.rest_frame,
      blocks: span(2),
      branches: span(3),
      trunks: span(4),
      prices: { address: address + 4 * end, count: prices.length },
    };
    this.topSpeeds = this.measureSpeeds(header.counts[0], prices);
  }

  /** @internal */
  idleFrame(number: number): number {
    const { restFrame } = this.layout;
    const wanted = restFrame + ((53 * number) % Math.min(240, frameAt(restFrame).remaining));
    return (frameAt(wanted).tags >> LONG_IDLE) & 1 ? wanted : restFrame;
  }

  /** From where each frame will be a second on, if it goes straight. */
  private measureSpeeds(count: number, prices: number[]): Vec {
    const [{ scales }, ways] = [this.layout, [[], [], []] as number[][]];
    for (let index = 0; index < count; index++) {
      const { tags, features } = frameAt(this.first + index);
      if (prices[tags >> LABEL_SHIFT] > 0) continue;
      const scale = Number(features[FEATURES - 1] > 0.9 * scales[FEATURES - 1]) / scales[FIRST_PLACE];
      const [aside, ahead] = features.subarray(FIRST_HEADING - 2);
      for (const [way, speed] of [ahead, -ahead, Math.abs(aside)].entries()) ways[way].push(speed * scale);
    }
    const fastest = ways.map((speeds) => {
      const [sorted, at] = [Float64Array.from(speeds).sort(), 0.998 * (speeds.length - 1)];
      return Math.max(between(sorted[Math.floor(at)], sorted[Math.ceil(at)], at % 1) * STRETCH, SLOWEST_TOP);
    });
    return Vec.from(fastest);
  }
}

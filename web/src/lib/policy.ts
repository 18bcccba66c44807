// Reads a learned policy's file, which docs/learning.md describes, and runs its network in the core.
import falling from "../../../src/pratfall/control/falling.safetensors" with { type: "bytes" };
import rising from "../../../src/pratfall/control/rising.safetensors" with { type: "bytes" };
import tracking from "../../../src/pratfall/control/tracking.safetensors" with { type: "bytes" };
import { type Body, FALL, RISE, UPRIGHT } from "./body.js";
import constants from "./constants.json" with { type: "json" };
import { decide, LayerRow, observe, runLayer, type SpanRow } from "./core/bindings.js";
import { fill } from "./core/fields.js";
import { allocate, viewOf } from "./core/memory.js";
import { fetched } from "./fetching.js";
import tables from "./tables.json" with { type: "json" };

const [VERSION, LANES] = [2, 16];
export const { DECISION_TICKS, QUICK_SLOWNESS } = constants.tracking;
/** How many values each skill's policy takes and gives. */
const ENDS = tables.policies;

const SKILLS = Object.keys(ENDS) as Policy["skill"][];
/** The skill that each of the controller's modes needs. */
const BY_MODE: Partial<Record<number, Policy["skill"]>> = {
  [UPRIGHT]: "tracking",
  [FALL]: "falling",
  [RISE]: "rising",
};

let ours: Policy[] | undefined;

/** @internal One for each skill. */
export class Policies {
  private readonly chosen: Policy[];

  /** Each that is given takes the place of ours for its skill. */
  constructor(given: Policy[]) {
    ours ??= [tracking, falling, rising].map(({ buffer }) => new Policy(buffer));
    this.chosen = [...given, ...ours];
  }

  advise(body: Body): void {
    const wanted = BY_MODE[body.control.mode];
    this.chosen.find(({ skill }) => skill === wanted)?.advise(body);
  }
}

interface Tensor {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

export class Policy {
  /** Whether it keeps a body on its feet, lands it in a fall, or gets it up. */
  readonly skill: keyof typeof ENDS;
  private readonly layers: LayerRow[] = [];

  static async load(url: string): Promise<Policy> {
    return new Policy(await fetched(url));
  }

  constructor(data: ArrayBuffer) {
    const [tensors, start] = headerOf(data);
    const values = (name: string, shape: number[]) => {
      const { dtype, shape: stored, data_offsets: [from] = [0] } = tensors[name] ?? {};
      const bytes = data.slice(start + from, start + from + 4 * shape.reduce((a, b) => a * b));
      if (
        dtype !== "F32" ||
        `${stored}` !== `${shape}` ||
        bytes.byteLength !== 4 * shape.reduce((a, b) => a * b)
      )
        throw new Error(`the policy's ${name} must be ${shape.join(" × ")} of float32`);
      const found = new Float32Array(bytes);
      if (!found.every(Number.isFinite))
        throw new Error(`the policy's ${name} holds a number that is not finite`);
      return found;
    };
    const senses = tensors["layers.0.weight"]?.shape?.[1];
    this.skill = SKILLS.find((skill) => ENDS[skill][0] === senses) ?? "tracking";
    const { layers } = this;
    for (let inputs = ENDS[this.skill][0], last = false; !last; ) {
      const [name, next] = [0, 1].map((on) => `layers.${layers.length + on}`);
      last = !(`${next}.bias` in tensors);
      const outputs = last ? ENDS[this.skill][1] : Number(tensors[`${name}.bias`]?.shape?.[0]);
      if (!(outputs > 0)) throw new Error(`the policy's ${name} has no outputs`);
      this.addLayer(values(`${name}.weight`, [outputs, inputs]), values(`${name}.bias`, [outputs]));
      inputs = outputs;
    }
  }

  /** @internal */
  advise(body: Body): void {
    observe(body.core, this.layers[0].inputs);
    decide(body.core, this.run());
  }

  /** @internal Before the clipping. */
  outputs(senses: ArrayLike<number>): Float32Array {
    floatsOf(this.layers[0].inputs).set(senses);
    return floatsOf(this.run()).slice(0, ENDS[this.skill][1]);
  }

  private run(): SpanRow {
    for (const layer of this.layers) runLayer(layer);
    return this.layers[this.layers.length - 1].sums;
  }

  /** `weights` has a row for each output. */
  private addLayer(weights: Float32Array, biases: Float32Array): void {
    const [inputs, width] = [weights.length / biases.length, Math.ceil(biases.length / LANES) * LANES];
    const span = (count: number) => ({ address: allocate(this, 4 * count), count });
    const [layer, before] = [new LayerRow(allocate(this, LayerRow.bytes)), this.layers.at(-1)];
    fill(layer, {
      inputs: before ? { address: before.sums.address, count: inputs } : span(inputs),
      rectified: Boolean(before),
      weights: span(inputs * width),
      biases: span(width),
      sums: span(width),
    });
    floatsOf(layer.biases).set(biases);
    const own = floatsOf(layer.weights);
    for (let at = 0; at < weights.length; at++)
      own[(at % inputs) * width + Math.floor(at / inputs)] = weights[at];
    this.layers.push(layer);
  }
}

const floatsOf = ({ address, count }: SpanRow) => viewOf("f32", address, count);

/** The tensors by name, and where their bytes start. */
function headerOf(data: ArrayBuffer): [Record<string, Tensor>, number] {
  let header: Record<string, Tensor>;
  let about: { kind: string; version: number };
  let start: number;
  try {
    start = 8 + new DataView(data).getUint32(0, true);
    const parsed = JSON.parse(new TextDecoder().decode(data.slice(8, start)));
    [header, about] = [parsed, JSON.parse(parsed.__metadata__.pratfall)];
  } catch (cause) {
    throw new Error("not a Pratfall policy", { cause });
  }
  if (about?.kind !== "policy") throw new Error(`a ${about?.kind}, and not a Pratfall policy`);
  if (about.version === 1)
    throw new Error(
      "this version 1 policy steers a controller that is gone. Leave out `policy` to use the built-in one.",
    );
  if (about.version !== VERSION)
    throw new Error(`a version ${about.version} policy; this release reads up to ${VERSION}`);
  return [header, start];
}

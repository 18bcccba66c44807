// Turns the zlib stream of a version 2 `.pfmotion` file into the arrays that are played and searched.
import { unzlibSync } from "three/addons/libs/fflate.module.js";

export const [FEATURES, BLOCK_FRAMES, FAN] = [27, 64, 32];
// In words of four bytes.
export const [FRAME, BLOCK, BOXES] = [136, (FEATURES + 1) * BLOCK_FRAMES, 2 * FEATURES * FAN + 3];
const [WIDTHS, FLOATS] = [[88, 3, 3, 3, 1, 6, 2, FEATURES], 133]; // of each field of floats, and of all
const [COLUMNS, RUN, BIAS, FAR] = [2 * FRAME - FLOATS, 1024, 128, 1e18];

/** `starts` are the words at which the frames, scales, blocks, branches and trunks go in `floats`. */
export function unpack(
  packed: Uint8Array,
  counts: number[],
  exponents: number[],
  starts: number[],
  floats: Float32Array,
): void {
  const [frames, , blocks, branches] = counts;
  const table = 2 * COLUMNS * frames;
  const data = inflated(packed, table + 4 * (FEATURES + BLOCK_FRAMES * blocks + 3 * branches));
  const [ints, tail] = [
    new Int32Array(floats.buffer, floats.byteOffset),
    new Int32Array(data.slice(table).buffer),
  ];
  decodeFrames(data, frames, exponents, floats);
  ints.set(tail.subarray(0, FEATURES), starts[1]);

  for (let block = 0; block < blocks; block++) {
    for (let lane = 0; lane < BLOCK_FRAMES; lane++) {
      const [frame, at] = [tail[FEATURES + block * BLOCK_FRAMES + lane], starts[2] + block * BLOCK + lane];
      for (let feature = 0; feature < FEATURES; feature++) {
        floats[at + feature * BLOCK_FRAMES] = floats[frame * FRAME + FLOATS - FEATURES + feature];
      }
      ints[at + FEATURES * BLOCK_FRAMES] = frame;
    }
  }
  floats.fill(FAR, starts[3]);
  for (let branch = 0; branch < branches; branch++) {
    const span = tail.subarray(FEATURES + BLOCK_FRAMES * blocks + 3 * branch).subarray(0, 3);
    const [node, trunk] = [starts[3] + branch * BOXES, starts[4] + Math.floor(branch / FAN) * BOXES];
    ints.set(span, node + BOXES - 3);
    for (let feature = 0; feature < FEATURES; feature++) {
      const [low, high, count] = [feature * FAN, (FEATURES + feature) * FAN, Math.min(span[1], FAN)];
      for (let leaf = 0; leaf < count; leaf++) {
        const from = starts[2] + (span[0] + leaf) * BLOCK + feature * BLOCK_FRAMES;
        floats[node + low + leaf] = extreme(Math.min, floats, from, BLOCK_FRAMES);
        floats[node + high + leaf] = extreme(Math.max, floats, from, BLOCK_FRAMES);
      }
      floats[trunk + low + (branch % FAN)] = extreme(Math.min, floats, node + low, count);
      floats[trunk + high + (branch % FAN)] = extreme(Math.max, floats, node + high, count);
    }
  }
}

function inflated(packed: Uint8Array, length: number): Uint8Array {
  let data: Uint8Array | undefined;
  try {
    data = unzlibSync(packed);
  } catch (cause) {
    throw new Error("the motion database is cut short or damaged", { cause });
  }
  if (data.length !== length) throw new Error("the motion database is cut short or damaged");
  return data;
}

/** Each run holds the second differences of each column: all their low bytes, then all their high bytes. */
function decodeFrames(data: Uint8Array, count: number, exponents: number[], floats: Float32Array): void {
  const steps = WIDTHS.flatMap((width, field) => Array<number>(width).fill(2 ** exponents[field]));
  const halves = new Int16Array(floats.buffer, floats.byteOffset);
  for (let first = 0; first < count; first += RUN) {
    const length = Math.min(RUN, count - first);
    for (let column = 0, at = 2 * COLUMNS * first; column < COLUMNS; column++) {
      for (let frame = first, rate = 0, value = 0; frame < first + length; frame++, at++) {
        rate = (rate + data[at] + (data[at + COLUMNS * length] << 8) - BIAS) & 0xffff;
        value = ((value + rate) << 16) >> 16;
        if (column < FLOATS) floats[frame * FRAME + column] = value * steps[column];
        else halves[2 * frame * FRAME + FLOATS + column] = value;
      }
    }
  }
}

function extreme(pick: (a: number, b: number) => number, floats: Float32Array, from: number, count: number) {
  let found = floats[from];
  for (let at = from + 1; at < from + count; at++) found = pick(found, floats[at]);
  return found;
}

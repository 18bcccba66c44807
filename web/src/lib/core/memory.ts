// The core's memory, in which actors, motion and policies lie. All simulations share it.

/** Below this are the core's constants and its stack: see tools/web_core/compiler.py. */
export const HEAP = 5 << 20;
const [PAGE, ALIGNMENT] = [1 << 16, 64];

const VIEWS = {
  f64: Float64Array,
  f32: Float32Array,
  i32: Int32Array,
  u32: Uint32Array,
  i8: Int8Array,
  u8: Uint8Array,
};
export type Element = keyof typeof VIEWS;

export const memory = new WebAssembly.Memory({ initial: 0 });
/** All of it, as each kind of number. Keep no view over an `allocate`, which may replace them. */
export const heap = views();

/** The stretches that are free, in order. */
const gaps = [{ start: HEAP, end: Infinity }];
const owners = new FinalizationRegistry(release);

/** The address of so many zero bytes, which last as long as their `owner`. */
export function allocate(owner: object, bytes: number): number {
  const size = Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
  const gap = gaps.find(({ start, end }) => end - start >= size) as (typeof gaps)[0];
  const [start, end] = [gap.start, gap.start + size];
  if (end > heap.u8.length) {
    memory.grow(Math.ceil((end - heap.u8.length) / PAGE));
    Object.assign(heap, views());
  }
  gap.start = end;
  heap.u8.fill(0, start, end);
  owners.register(owner, { start, end });
  return start;
}

export function viewOf<Kind extends Element>(kind: Kind, address: number, count: number) {
  const first = address / heap[kind].BYTES_PER_ELEMENT;
  return heap[kind].subarray(first, first + count) as (typeof heap)[Kind];
}

function release({ start, end }: (typeof gaps)[0]): void {
  let next = gaps.findIndex((gap) => gap.start >= end);
  if (gaps[next].start === end) end = gaps.splice(next, 1)[0].end;
  if (gaps[next - 1]?.end === start) start = gaps.splice(--next, 1)[0].start;
  gaps.splice(next, 0, { start, end });
}

function views() {
  const made = Object.entries(VIEWS).map(([kind, View]) => [kind, new View(memory.buffer)]);
  return Object.fromEntries(made) as { [Kind in Element]: InstanceType<(typeof VIEWS)[Kind]> };
}

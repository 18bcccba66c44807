// The core is Pratfall's own animation and controllers, which tools/build_web_core.py compiles from Python.
import bytes from "./core.wasm" with { type: "bytes" };
import { probes } from "./ground.js";
import { HEAP, memory } from "./memory.js";

type Exports = Record<string, (...values: number[]) => number>;

let made: Exports | undefined;

/** Its kernels. Something must have been allocated first, so that there is memory for its constants. */
export function exported(): Exports {
  if (made) return made;
  const { acos, asin, atan, atan2, cos, exp, log, sin } = Math;
  const hypot = (a: number, b: number) => Math.sqrt(a * a + b * b);
  const env = {
    ...{ acos, asin, atan, atan2, cos, exp, log, sin, hypot, expf: exp, hypotf: hypot },
    fmod: (a: number, b: number) => a % b,
    ...probes,
    __linear_memory: memory,
    __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, HEAP),
  };
  made = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env }).exports as Exports;
  return made;
}

// Rows in the core's memory, as objects whose properties read and write it. `bindings.ts` lists their fields.
import { Quat, Vec } from "../maths.js";
import { type Element, heap, viewOf } from "./memory.js";

export interface Row {
  /** Its address. */
  readonly at: number;
}

/** A property of a row. One that is `made` is a row within it, or several. */
export interface Field<Value> {
  get?(this: Row): Value;
  set?(this: Row, value: Value): void;
  made?(at: number): Value;
}

export interface RowClass<Values> {
  new (at: number): Row & Values;
  readonly bytes: number;
}

export function rowOf<Values>(bytes: number, fields: { [Name in keyof Values]: Field<Values[Name]> }) {
  const listed = Object.entries<Field<unknown>>(fields);
  const inner = listed.filter(([, { made }]) => made);
  class Own {
    static readonly bytes = bytes;
    constructor(readonly at: number) {
      for (const [name, { made }] of inner) Object.assign(this, { [name]: made?.(at) });
    }
  }
  for (const [name, { get, set }] of listed)
    if (get) Object.defineProperty(Own.prototype, name, { get, set });
  return Own as RowClass<Values>;
}

/** Copies in those of the values that it has fields for. Those of a row within it are nested likewise. */
export function fill(target: object, values: object): void {
  for (const [name, value] of Object.entries(values)) {
    const own = Reflect.get(target, name);
    if (ArrayBuffer.isView(own)) (own as Float64Array).set(flat(value));
    else if (Object.hasOwn(target, name)) fill(own, value);
    else if (own !== undefined) Reflect.set(target, name, value);
  }
}

const flat = (value: object | number): number[] =>
  typeof value === "number" ? [value] : Object.values(value).flatMap(flat);

export const row = <Values>(Own: RowClass<Values>, offset: number): Field<Row & Values> => ({
  made: (at) => new Own(at + offset),
});

export const rows = <Values>(
  Own: RowClass<Values>,
  count: number,
  offset: number,
): Field<(Row & Values)[]> => ({
  made: (at) => Array.from({ length: count }, (_, index) => new Own(at + offset + index * Own.bytes)),
});

export const numbers = <Kind extends Element>(kind: Kind, count: number, offset: number) => ({
  get(this: Row) {
    return viewOf(kind, this.at + offset, count);
  },
});

export function number(kind: Element, offset: number): Field<number> {
  const shift = Math.log2(heap[kind].BYTES_PER_ELEMENT);
  return {
    get() {
      return heap[kind][(this.at + offset) >>> shift];
    },
    set(value) {
      heap[kind][(this.at + offset) >>> shift] = value;
    },
  };
}

/** Of 64 bits, though none holds more than 32. */
export const long = (offset: number): Field<number> => ({
  ...number("i32", offset),
  set(value) {
    heap.i32[(this.at + offset) >>> 2] = value;
    heap.i32[(this.at + offset + 4) >>> 2] = value >> 31;
  },
});

export const flag = (offset: number): Field<boolean> => ({
  get() {
    return heap.u8[this.at + offset] !== 0;
  },
  set(value) {
    heap.u8[this.at + offset] = +value;
  },
});

const ofFloats =
  <Value extends Vec | Quat>(Own: { from(values: Float32Array | Float64Array, first: number): Value }) =>
  (kind: "f32" | "f64", offset: number): Field<Value> => {
    const shift = kind === "f32" ? 2 : 3;
    return {
      get() {
        return Own.from(shift === 2 ? heap.f32 : heap.f64, (this.at + offset) >>> shift);
      },
      set(value) {
        value.put(heap[kind], (this.at + offset) >>> shift);
      },
    };
  };

export const vector = ofFloats(Vec);
export const rotation = ofFloats(Quat);

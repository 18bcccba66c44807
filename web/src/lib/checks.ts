// Checks what a user gives, since one NaN in Rapier spoils all that touches it.
import type { Vector3Like } from "three";
import { Vec } from "./maths.js";

export function checkedVector(name: string, given: Vector3Like, longest: number): Vec {
  const vector = new Vec(given?.x, given?.y, given?.z);
  if (vector.length() <= longest) return vector;
  throw new Error(`${name} must have a finite x, y and z, and a length of at most ${longest}`);
}

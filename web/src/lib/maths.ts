// Vectors and rotations that never change.
export class Vec {
  // A class field would begin as undefined, and the engine would then not store it as a number.
  declare readonly x: number;
  declare readonly y: number;
  declare readonly z: number;

  constructor(x: number, y: number, z: number) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  static from(values: ArrayLike<number>, at = 0): Vec {
    return new Vec(values[at], values[at + 1], values[at + 2]);
  }
  put(values: Float32Array | Float64Array, at: number): void {
    values[at] = this.x;
    values[at + 1] = this.y;
    values[at + 2] = this.z;
  }
  plus(b: Vec): Vec {
    return new Vec(this.x + b.x, this.y + b.y, this.z + b.z);
  }
  minus(b: Vec): Vec {
    return new Vec(this.x - b.x, this.y - b.y, this.z - b.z);
  }
  times(factor: number): Vec {
    return new Vec(this.x * factor, this.y * factor, this.z * factor);
  }
  over(divisor: number): Vec {
    return this.times(1 / divisor);
  }
  dot(b: Vec): number {
    return this.x * b.x + this.y * b.y + this.z * b.z;
  }
  cross(b: Vec): Vec {
    return new Vec(this.y * b.z - this.z * b.y, this.z * b.x - this.x * b.z, this.x * b.y - this.y * b.x);
  }
  length(): number {
    return Math.sqrt(this.dot(this));
  }
  unit(): Vec {
    return this.over(this.length() + 1e-12);
  }
  capped(limit: number): Vec {
    const size = this.length();
    return size <= limit ? this : this.times(limit / size);
  }
  flat(): Vec {
    return this.atHeight(0);
  }
  atHeight(y: number): Vec {
    return new Vec(this.x, y, this.z);
  }
  raised(by: number): Vec {
    return this.atHeight(this.y + by);
  }
  mix(b: Vec, share: number): Vec {
    const { x, y, z } = this;
    return new Vec(x + (b.x - x) * share, y + (b.y - y) * share, z + (b.z - z) * share);
  }
  /** Turned about +Y. */
  yawed(angle: number): Vec {
    const sine = Math.sin(angle);
    const cosine = Math.cos(angle);
    return new Vec(this.x * cosine + this.z * sine, this.y, this.z * cosine - this.x * sine);
  }
}

export class Quat {
  declare readonly x: number;
  declare readonly y: number;
  declare readonly z: number;
  declare readonly w: number;

  constructor(x: number, y: number, z: number, w: number) {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
  }

  static from(values: ArrayLike<number>, at = 0): Quat {
    return new Quat(values[at], values[at + 1], values[at + 2], values[at + 3]);
  }
  put(values: Float32Array | Float64Array, at: number): void {
    values[at] = this.x;
    values[at + 1] = this.y;
    values[at + 2] = this.z;
    values[at + 3] = this.w;
  }
  /** `b` is applied first. */
  times(b: Quat): Quat {
    const { x, y, z, w } = this;
    return new Quat(
      w * b.x + x * b.w + y * b.z - z * b.y,
      w * b.y - x * b.z + y * b.w + z * b.x,
      w * b.z + x * b.y - y * b.x + z * b.w,
      w * b.w - x * b.x - y * b.y - z * b.z,
    );
  }
  inverse(): Quat {
    return new Quat(-this.x, -this.y, -this.z, this.w);
  }
  rotate(v: Vec): Vec {
    const { x, y, z, w } = this;
    const a = 2 * (y * v.z - z * v.y);
    const b = 2 * (z * v.x - x * v.z);
    const c = 2 * (x * v.y - y * v.x);
    return new Vec(v.x + a * w + y * c - z * b, v.y + b * w + z * a - x * c, v.z + c * w + x * b - y * a);
  }
  unrotate(v: Vec): Vec {
    const { x, y, z, w } = this;
    const a = 2 * (y * v.z - z * v.y);
    const b = 2 * (z * v.x - x * v.z);
    const c = 2 * (x * v.y - y * v.x);
    return new Vec(v.x - a * w + y * c - z * b, v.y - b * w + z * a - x * c, v.z - c * w + x * b - y * a);
  }
  /** Axis times angle, the short way round, for which `exp(turn).times(this)` is `end`. */
  turnTo(end: Quat): Vec {
    const x = this.w * end.x - end.w * this.x - end.y * this.z + end.z * this.y;
    const y = this.w * end.y - end.w * this.y - end.z * this.x + end.x * this.z;
    const z = this.w * end.z - end.w * this.z - end.x * this.y + end.y * this.x;
    const w = this.w * end.w + end.x * this.x + end.y * this.y + end.z * this.z;
    const squared = x * x + y * y + z * z;
    const size = Math.sqrt(squared);
    const scale =
      squared < 0.01
        ? 2 + squared / 3 + squared * squared * 0.15
        : (2 * Math.atan2(size, Math.abs(w))) / size;
    const signed = w < 0 ? -scale : scale;
    return new Vec(x * signed, y * signed, z * signed);
  }
  /** Normalised linear interpolation, the short way round. */
  blend(b: Quat, share: number): Quat {
    const { x, y, z, w } = this;
    const rest = 1 - share;
    const part = x * b.x + y * b.y + z * b.z + w * b.w < 0 ? -share : share;
    return normalised(
      x * rest + b.x * part,
      y * rest + b.y * part,
      z * rest + b.z * part,
      w * rest + b.w * part,
    );
  }
  /** The twist about +Y. */
  yaw(): number {
    return this.w >= 0 ? 2 * Math.atan2(this.y, this.w) : 2 * Math.atan2(-this.y, -this.w);
  }
}

export const ZERO = new Vec(0, 0, 0);
export const LEFT = new Vec(1, 0, 0);
export const UP = new Vec(0, 1, 0);
export const DOWN = new Vec(0, -1, 0);
export const FORWARD = new Vec(0, 0, 1);
export const IDENTITY = new Quat(0, 0, 0, 1);

function normalised(x: number, y: number, z: number, w: number): Quat {
  const scale = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
  return new Quat(x * scale, y * scale, z * scale, w * scale);
}

/** The rotation given as axis times angle. */
export function exp(turn: Vec): Quat {
  const squared = turn.dot(turn);
  // Most turns are small, and for those a series is quicker and as exact.
  const small = squared < 0.01;
  const angle = small ? 0 : Math.sqrt(squared);
  const scale = small ? 0.5 - squared / 48 + (squared * squared) / 3840 : Math.sin(angle / 2) / angle;
  const w = small ? 1 - squared / 8 + (squared * squared) / 384 : Math.cos(angle / 2);
  return new Quat(turn.x * scale, turn.y * scale, turn.z * scale, w);
}

/** The shortest rotation from one direction to another. */
export function arc(start: Vec, end: Vec): Quat {
  const w = start.length() * end.length() + start.dot(end);
  const axis = start.cross(w >= 1e-12 ? end : Math.abs(start.x) < Math.abs(start.z) ? LEFT : FORWARD);
  return normalised(axis.x, axis.y, axis.z, Math.max(w, 1e-12));
}

export const aboutY = (angle: number) => new Quat(0, Math.sin(angle / 2), 0, Math.cos(angle / 2));
export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);
export const between = (from: number, to: number, share: number) => from + (to - from) * share;
/** The same angle within ±π. */
export const wrapped = (angle: number) => angle - 2 * Math.PI * Math.floor(angle / (2 * Math.PI) + 0.5);

export function smoothstep(value: number): number {
  const share = clamp(value, 0, 1);
  return share * share * (3 - 2 * share);
}

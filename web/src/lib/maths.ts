// Vectors and rotations that never change, so that formulas read as they do in the Python package.
export class Vec {
  constructor(
    readonly x: number,
    readonly y: number,
    readonly z: number,
  ) {}

  static from(values: ArrayLike<number>, at = 0): Vec {
    return new Vec(values[at], values[at + 1], values[at + 2]);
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
    return this.plus(b.minus(this).times(share));
  }
  /** Turned about +Y. */
  yawed(angle: number): Vec {
    const sine = Math.sin(angle);
    const cosine = Math.cos(angle);
    return new Vec(this.x * cosine + this.z * sine, this.y, this.z * cosine - this.x * sine);
  }
}

export class Quat {
  constructor(
    readonly x: number,
    readonly y: number,
    readonly z: number,
    readonly w: number,
  ) {}

  static from(values: ArrayLike<number>, at = 0): Quat {
    return new Quat(values[at], values[at + 1], values[at + 2], values[at + 3]);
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
    return this.inverse().rotate(v);
  }
  /** Axis times angle, the short way round, for which `exp(turn).times(this)` is `end`. */
  turnTo(end: Quat): Vec {
    const { x, y, z, w } = end.times(this.inverse());
    const squared = x * x + y * y + z * z;
    const size = Math.sqrt(squared);
    const scale =
      squared < 0.01
        ? 2 + squared / 3 + squared * squared * 0.15
        : (2 * Math.atan2(size, Math.abs(w))) / size;
    return new Vec(x, y, z).times(w < 0 ? -scale : scale);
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
  const angle = turn.length();
  const scale = angle < 1e-9 ? 0.5 : Math.sin(angle / 2) / angle;
  return new Quat(turn.x * scale, turn.y * scale, turn.z * scale, Math.cos(angle / 2));
}

/** The shortest rotation from one direction to another. */
export function arc(start: Vec, end: Vec): Quat {
  const w = start.length() * end.length() + start.dot(end);
  const axis = start.cross(w >= 1e-12 ? end : Math.abs(start.x) < Math.abs(start.z) ? LEFT : FORWARD);
  return normalised(axis.x, axis.y, axis.z, Math.max(w, 1e-12));
}

export const aboutX = (angle: number) => new Quat(Math.sin(angle / 2), 0, 0, Math.cos(angle / 2));
export const aboutY = (angle: number) => new Quat(0, Math.sin(angle / 2), 0, Math.cos(angle / 2));
export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);
export const between = (from: number, to: number, share: number) => from + (to - from) * share;
/** The same angle within ±π. */
export const wrapped = (angle: number) => angle - 2 * Math.PI * Math.floor(angle / (2 * Math.PI) + 0.5);

export function smoothstep(value: number): number {
  const share = clamp(value, 0, 1);
  return share * share * (3 - 2 * share);
}

/** Of a critically damped spring, in rad/s. */
export const frequency = (halfLife: number) => (2 * Math.LN2) / halfLife;

/** Such a spring's distance from its goal and its rate, `time` from now. */
export function decayed(gap: number, rate: number, omega: number, time: number): [number, number] {
  const slope = rate + gap * omega;
  const fade = Math.exp(-omega * time);
  return [(gap + slope * time) * fade, (rate - slope * omega * time) * fade];
}

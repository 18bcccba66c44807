// One actor's row in the core, and what has happened to it in this tick.
import constants from "./constants.json" with { type: "json" };
import { type PoseRow, WebActorRow } from "./core/bindings.js";
import { fill } from "./core/fields.js";
import { type Ground, standOn } from "./core/ground.js";
import { allocate } from "./core/memory.js";
import { type EventKind, Pose } from "./humanoid.js";
import { Quat, type Vec } from "./maths.js";
import type { Repertoire } from "./motion/database.js";
import type { Rig } from "./rig.js";
import tables from "./tables.json" with { type: "json" };

export const { UPRIGHT, FALL, DOWN, RISE, LIMP, REFLEXES, EVENT_KINDS } = constants.state;
const { MODULUS } = constants.chance;

export interface Happening {
  kind: EventKind;
  /** The rest are a hit's. `other` is a collider's handle. */
  segment?: number;
  impulse?: Vec;
  damage?: number;
  other?: number;
}

export class Body {
  private readonly row = new WebActorRow(allocate(this, WebActorRow.bytes));
  readonly actor = this.row.actor;
  readonly control = this.actor.control;
  readonly animation = this.actor.animation;
  private happenings: Happening[] = [];

  /** Its `number` gives it its own quickness, leading side and dice. */
  constructor(
    readonly rig: Rig,
    readonly repertoire: Repertoire,
    public ground: Ground,
    number: number,
  ) {
    const { seconds, spread } = tables.delays;
    const quickness = 1 + spread * Math.sin(1.7 * number + 1);
    fill(this.row, { motions: repertoire.layout, grid: { allSeen: true } });
    fill(this.actor, { live: true, rig, topSpeeds: repertoire.topSpeeds });
    fill(this.control, {
      habit: Math.sin(2.4 * number),
      dice: 1 + (((number + 1) * 2654435761) % (MODULUS - 1)),
      wits: 1,
      tone: 1,
      temperament: { strength: 1, alertness: 1, will: 1 },
      reflexes: REFLEXES.map((name) => ({ delay: quickness * seconds[name as keyof typeof seconds] })),
    });
    this.animation.searchIn = 1 + (number % constants.matching.SEARCH_TICKS);
  }

  /** What the core's kernels take. Any that is called next feels this actor's ground. */
  get core(): WebActorRow {
    const { row, ground } = this;
    standOn(ground);
    row.uneven = ground.level === undefined;
    row.grid.ground = ground.level ?? 0;
    return row;
  }

  tell(happening: Happening): void {
    this.happenings.push(happening);
  }

  /** All that has happened since the last call. */
  news(): Happening[] {
    const [{ events }, { happenings }] = [this.control, this];
    if (!events && !happenings.length) return happenings;
    [this.control.events, this.happenings] = [0, []];
    const kinds = EVENT_KINDS.filter((_, bit) => (events >> bit) & 1) as EventKind[];
    return [...happenings, ...kinds.map((kind) => ({ kind }))];
  }
}

export function poseOf({ hips, rotations }: PoseRow): Pose {
  const pose = new Pose();
  pose.hips = hips;
  for (let bone = 0; bone < pose.rotations.length; bone++)
    pose.rotations[bone] = Quat.from(rotations, 4 * bone);
  return pose;
}

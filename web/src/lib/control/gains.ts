// The controller's gains. The Python package's control/gains.toml says what each does.
import tables from "../tables.json" with { type: "json" };

type Tables = typeof tables.gains;
export type LegGains = Tables["step"]["legs"];
export type StepGains = Tables["step"];
export type GaitGains = Record<Exclude<keyof Tables["follow"], "legs">, number> & { legs: LegGains };
export type Gains = Omit<Tables, "follow"> & { follow: GaitGains[] };

/** Its `follow` has an entry for each gait. */
export function defaultGains(): Gains {
  const { follow, ...others } = tables.gains;
  const column = (values: object, gait: number): object =>
    Object.fromEntries(
      Object.entries(values).map(([key, each]) => [
        key,
        Array.isArray(each) ? each[gait] : column(each, gait),
      ]),
    );
  return { ...others, follow: follow.half_life.map((_, gait) => column(follow, gait) as GaitGains) };
}

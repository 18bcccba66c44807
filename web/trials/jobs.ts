// Runs a list of trials, in Node or in a page.
import { loader } from "../src/lib/character";
import { Character, Motions, Policy } from "../src/lib/index";
import * as balance from "./balance";
import * as behaviour from "./behaviour";
import * as rates from "./rates";
import * as replay from "./replay";
import type { Cast } from "./sandbox";

interface Job {
  motions: string;
  trials: [name: string, character: string, options: { policy?: string; take?: string }][];
}

const TRIALS: Record<string, (cast: Cast, options: never) => unknown> = {
  ...balance,
  ...behaviour,
  ...rates,
  ...replay,
};

export async function runJob(job: Job, bytes: (path: string) => Promise<ArrayBuffer>): Promise<unknown[]> {
  const [motions, results] = [new Motions(await bytes(job.motions)), [] as unknown[]];
  const characters = new Map<string, Character>();
  for (const [name, path, options] of job.trials) {
    const policy = options.policy ? new Policy(await bytes(options.policy)) : undefined;
    const character = characters.get(path) ?? (await Character.parse(await bytes(path)));
    const take = options.take ? await loader().parseAsync(await bytes(options.take), "") : undefined;
    const cast = { character, motions, policy, clip: take?.animations[0] };
    characters.set(path, character);
    results.push(await TRIALS[name](cast, options as never));
  }
  return results;
}

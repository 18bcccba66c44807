// Runs the trials listed on standard input, and prints their results. Both are JSON.
import { readFileSync } from "node:fs";
import { Character, Motions } from "../src/lib/index";
import * as balance from "./balance";
import * as behaviour from "./behaviour";
import { replay } from "./replay";
import type { Cast } from "./yard";

interface Job {
  motions: string;
  trials: [name: string, character: string, options: never][];
}

const TRIALS: Record<string, (cast: Cast, options: never) => unknown> = { ...balance, ...behaviour, replay };
const bytes = (path: string) => new Uint8Array(readFileSync(path)).buffer;

const job: Job = JSON.parse(readFileSync(0, "utf8"));
const [motions, results] = [new Motions(bytes(job.motions)), [] as unknown[]];
for (const [name, path, options] of job.trials) {
  results.push(await TRIALS[name]({ character: await Character.parse(bytes(path)), motions }, options));
}
console.log(JSON.stringify(results));

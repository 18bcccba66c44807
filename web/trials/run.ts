// Runs the trials listed on standard input, and prints their results. Both are JSON.
import { readFileSync } from "node:fs";
import { runJob } from "./jobs";

const bytes = async (path: string) => new Uint8Array(readFileSync(path)).buffer;
console.log(JSON.stringify(await runJob(JSON.parse(readFileSync(0, "utf8")), bytes)));

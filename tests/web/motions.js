// Prints the arrays that the package makes of the database named, as they lie in its core's memory.
import { readFileSync } from "node:fs";
import { viewOf } from "../../web/src/lib/core/memory.ts";
import { frameAt, Motions } from "../../web/src/lib/motion/database.ts";

const { first, layout } = new Motions(new Uint8Array(readFileSync(process.argv[2])).buffer);
const start = frameAt(first).at;
const starts = [layout.blocks, layout.branches, layout.trunks].map(({ address }) => address - start);
process.stdout.write(`${JSON.stringify([first, 0, ...starts])}\n`);
process.stdout.write(viewOf("u8", start, layout.prices.address - start));

// Prints what the package finds in the database named, for the queries on standard input.
import { readFileSync } from "node:fs";
import { Motions } from "../../web/src/lib/motion/database.ts";

const motions = new Motions(new Uint8Array(readFileSync(process.argv[2])).buffer);
const found = JSON.parse(readFileSync(0, "utf8")).map((query) => {
  const frame = motions.frame(motions.nearest(Float32Array.from(query), () => 0, Infinity, [0, 0]));
  const { x, y, z, w } = frame.rotation(21);
  return [...frame.features, x, y, z, w, frame.tags, frame.remaining, +frame.contact(0), +frame.contact(1)];
});
console.log(JSON.stringify(found));

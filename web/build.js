// Bundles the studio's page into the folder given, or into the Python package.
import { copyFile } from "node:fs/promises";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../src/pratfall/studio/page";
const entries = ["main.ts", "playground/microphone.ts", "style.css", "index.html", "icon.svg"];
await build({
  entryPoints: entries.map((name) => `src/studio/${name}`),
  entryNames: "[name]",
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  outdir,
});
await copyFile("node_modules/three/LICENSE", `${outdir}/three-LICENSE.txt`);

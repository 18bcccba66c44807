// Bundles the package into dist/, with three.js left to its user.
import { copyFile, rm } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/lib/index.ts"],
  bundle: true,
  packages: "external",
  format: "esm",
  target: "es2023",
  outdir: "dist",
});
for (const name of ["LICENSE", "NOTICE"]) await copyFile(`../${name}`, `dist/${name}`);
await copyFile("../src/pratfall/control/tracking.safetensors", "dist/policy.safetensors");

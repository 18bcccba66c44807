// Prints where three.js puts each bone of a PMX under a VMD: node mmd_pose.mjs MODEL MOTION SECONDS...
import { readFileSync } from "node:fs";
import { LoadingManager, Vector3 } from "three";
import { MMDAnimationHelper } from "three/examples/jsm/animation/MMDAnimationHelper.js";
import { MMDLoader } from "three/examples/jsm/loaders/MMDLoader.js";

const [model, motion, ...times] = process.argv.slice(2);
const bytes = (path) => new Uint8Array(readFileSync(path)).buffer;
const loader = new MMDLoader(new LoadingManager());
loader.meshBuilder.materialBuilder.build = () => [];
const parser = loader._getParser();
const poses = times.map((time) => {
  const mesh = loader.meshBuilder.build(parser.parsePmx(bytes(model), true), "");
  const animation = loader.animationBuilder.buildSkeletalAnimation(parser.parseVmd(bytes(motion), true), mesh);
  const helper = new MMDAnimationHelper({ pmxAnimation: true });
  helper.add(mesh, { animation, physics: false }).update(Number(time));
  mesh.updateMatrixWorld(true);
  return Object.fromEntries(mesh.skeleton.bones.map((bone) => [bone.name, bone.getWorldPosition(new Vector3()).toArray()]));
});
console.log(JSON.stringify(poses));

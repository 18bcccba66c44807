// Prints how three-vrm turns each node of a VRM from its rest. It is evaluated in web/, with the path of the VRM.
// The standard input is a list of poses, each with the turns of some nodes in the world, by name.
import { readFileSync } from "node:fs";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { Quaternion } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const [model, poses] = [process.argv[1], JSON.parse(readFileSync(0, "utf8"))];
const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
const { scene, userData } = await loader.parseAsync(new Uint8Array(readFileSync(model)).buffer, "");
const worldTurn = (node) => node.getWorldQuaternion(new Quaternion());
const rests = new Map();
scene.traverse((node) => rests.set(node, worldTurn(node)));
const found = poses.map((pose) => {
  for (const [node, rest] of rests) {
    if (!pose[node.name]) continue;
    node.quaternion.fromArray(pose[node.name]).multiply(rest).premultiply(worldTurn(node.parent).invert());
  }
  userData.vrm.nodeConstraintManager.update();
  return Object.fromEntries(
    [...rests].map(([node, rest]) => [node.name, worldTurn(node).multiply(rest.clone().invert()).toArray()]),
  );
});
console.log(JSON.stringify(found));

// Plays a VRMA on a VRM, with nothing of Pratfall's. examples/vrm_avatar.py makes both.
import { type VRM, VRMLoaderPlugin } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { AnimationMixer, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { animate, camera, renderer, scene, show } from "./scenery";

const loader = new GLTFLoader()
  .register((parser) => new VRMLoaderPlugin(parser))
  .register((parser) => new VRMAnimationLoaderPlugin(parser));
const vrm: VRM = (await loader.loadAsync("assets/avatar.vrm")).userData.vrm;
const [motion] = (await loader.loadAsync("assets/shove.vrma")).userData.vrmAnimations;
const mixer = new AnimationMixer(vrm.scene);
mixer.clipAction(createVRMAnimationClip(motion, vrm)).play();
show(vrm.scene);

function update(seconds: number): void {
  mixer.update(seconds);
  vrm.update(seconds);
  const hips = vrm.humanoid.humanBones.hips.node.getWorldPosition(new Vector3());
  camera.position.set(hips.x + 1.4, 1.4, hips.z + 2.6);
  camera.lookAt(hips.x, 0.85, hips.z);
}
animate(update);

// For the browser's console.
Object.assign(globalThis, { avatar: { vrm, mixer, update, renderer, scene, camera } });

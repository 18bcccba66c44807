// Draws a glTF or a VRM as three.js and three-vrm do, with its skins in the pose that they were bound in.

import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import * as MikkTSpace from "three/addons/libs/mikktspace.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { computeMikkTSpaceTangents } from "three/addons/utils/BufferGeometryUtils.js";

const SIDE = 128;
const renderer = new THREE.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
const draco = new DRACOLoader().setDecoderPath("draco/");
renderer.setSize(SIDE, SIDE);

// `placement` goes on the whole scene, and `frame` takes skinned vertices to where they are drawn.
globalThis.draw = async ({ file, asVrm, expression, placement, frame, middle, size }) => {
  const loader = new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
  if (asVrm) loader.register((parser) => new VRMLoaderPlugin(parser));
  const { scene: model, userData } = await loader.loadAsync(file);
  await MikkTSpace.ready;
  if (expression) userData.vrm.expressionManager.setValue(expression, 1);
  userData.vrm?.expressionManager?.update();
  for (const material of userData.vrm?.materials ?? []) material.update?.(0);
  const scene = new THREE.Scene().add(model, new THREE.HemisphereLight(0xffffff, 0x554433, 1));
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(1, 1, 2);
  scene.add(sun).background = new THREE.Color(0x8899aa);
  model.matrixAutoUpdate = false;
  model.matrix.fromArray(placement);
  scene.updateMatrixWorld(true);
  scene.matrixWorldAutoUpdate = false;
  model.traverse((each) => {
    each.frustumCulled = false;
    // glTF asks for these where a normal map has no tangents. By default three.js only estimates them.
    if (each.material?.normalMap && !each.geometry.attributes.tangent) {
      computeMikkTSpaceTangents(each.geometry, MikkTSpace);
      each.material.normalScale.y = Math.abs(each.material.normalScale.y);
    }
    each.skeleton?.bones.forEach((bone, k) => {
      bone.matrixWorld.fromArray(frame).multiply(each.skeleton.boneInverses[k].clone().invert());
    });
  });
  const camera = new THREE.PerspectiveCamera(30, 1, size / 10, size * 10);
  camera.position.set(0.6, 0.4, 2).multiplyScalar(size).add(new THREE.Vector3(...middle));
  camera.lookAt(...middle);
  renderer.render(scene, camera);
  return renderer.domElement.toDataURL();
};

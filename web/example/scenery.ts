// A sunlit square, and a renderer that fills the window.
import * as THREE from "three";

export const scene = new THREE.Scene();
export const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 300);
export const renderer = new THREE.WebGLRenderer({ antialias: true });

const [sky, sun] = [new THREE.Color("#c9dcec"), new THREE.DirectionalLight("#fff3e0", 2.2)];
Object.assign(scene, { background: sky, fog: new THREE.Fog(sky, 40, 160) });
sun.position.set(12, 25, -14);
sun.castShadow = renderer.shadowMap.enabled = true;
Object.assign(sun.shadow, { normalBias: 0.03, mapSize: new THREE.Vector2(2048, 2048) });
Object.assign(sun.shadow.camera, { left: -14, right: 14, top: 14, bottom: -14 });

const paving = new THREE.DataTexture(
  Uint8Array.of(...[160, 150, 150, 160].flatMap((grey) => [grey + 6, grey + 2, grey - 6, 255])),
  2,
  2,
);
Object.assign(paving, {
  wrapS: THREE.RepeatWrapping,
  wrapT: THREE.RepeatWrapping,
  colorSpace: THREE.SRGBColorSpace,
  needsUpdate: true,
});
Object.assign(paving, {
  generateMipmaps: true,
  minFilter: THREE.LinearMipmapLinearFilter,
  repeat: new THREE.Vector2(200, 200),
});
const ground = new THREE.Mesh(
  new THREE.PlaneGeometry(400, 400).rotateX(-Math.PI / 2),
  new THREE.MeshStandardMaterial({ map: paving }),
);
ground.receiveShadow = true;
scene.add(ground, sun, new THREE.HemisphereLight("#eaf2ff", "#8a8478", 1.7));

export function show(object: THREE.Object3D): void {
  scene.add(object);
  object.traverse((each) => Object.assign(each, { castShadow: true, frustumCulled: false }));
}

/** Draws each frame, once `update` has been given the seconds since the last. */
export function animate(update: (seconds: number) => void): void {
  const timer = new THREE.Timer();
  renderer.setAnimationLoop(() => {
    update(timer.update().getDelta());
    renderer.render(scene, camera);
  });
}

function resize(): void {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", resize);
resize();
document.body.append(renderer.domElement);

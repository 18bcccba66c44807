// Draws far actors as instances of a district's outfits: one draw call for each. See docs/crowds.md.
import {
  DataTexture,
  FloatType,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  type Object3D,
  RGBAFormat,
  SkinnedMesh,
} from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";

interface Description {
  version: number;
  frames: number;
  speeds: number[];
  outfits: { skin: number; size: number; look: string | null; matrices: number }[];
}

const DECLARATIONS = `
attribute vec4 skinIndex, skinWeight;
attribute vec2 stride;
uniform highp sampler2D loops;
uniform int frames, lastLoop;
mat4 posed(int loop, int frame) {
  mat4 rows = mat4(0.0);
  for (int k = 0; k < 4; k++) for (int row = 0; row < 3; row++) {
    ivec2 texel = ivec2(int(skinIndex[k]) * 3 + row, min(loop, lastLoop) * frames + frame % frames);
    rows[row] += texelFetch(loops, texel, 0) * skinWeight[k];
  }
  return rows;
}
mat4 looped(int loop) {
  float at = stride.y * float(frames);
  return posed(loop, int(at)) * (1.0 - fract(at)) + posed(loop, int(at) + 1) * fract(at);
}`;
const NORMAL = `
mat4 rows = looped(int(stride.x)) * (1.0 - fract(stride.x)) + looped(int(stride.x) + 1) * fract(stride.x);
vec3 objectNormal = (vec4(normal, 0.0) * rows).xyz;`;
const POSITION = "vec3 transformed = (vec4(position, 1.0) * rows).xyz;";

export class District extends Group {
  private outfits: { size: number; look: string | null; meshes: InstancedMesh[] }[] = [];

  /** `capacity` is for each outfit. */
  static async from(gltf: GLTF, capacity: number): Promise<District> {
    const [district, about] = [new District(), gltf.scene.userData.district as Description | undefined];
    if (about?.version !== 1) throw new Error("not a district of version 1");
    for (const { skin, size, look, matrices } of about.outfits) {
      const texels = (await gltf.parser.getDependency("accessor", matrices)).array as Float32Array;
      const [skeleton, height] = [
        await gltf.parser.getDependency("skin", skin),
        about.frames * about.speeds.length,
      ];
      const texture = new DataTexture(texels, texels.length / 4 / height, height, RGBAFormat, FloatType);
      texture.needsUpdate = true;
      const meshes: InstancedMesh[] = [];
      gltf.scene.traverse((each) => {
        if (each instanceof SkinnedMesh && each.skeleton === skeleton)
          meshes.push(instanced(each, texture, about, capacity));
      });
      district.add(...meshes).outfits.push({ size, look, meshes });
    }
    return district;
  }

  /** Forget who was drawn. Call it before each frame's `draw`s. */
  begin(): void {
    for (const mesh of this.outfits.flatMap((each) => each.meshes)) [mesh.count, mesh.visible] = [0, false];
  }

  /** `root` has the actor's transform, and its scale is overwritten. */
  draw(id: number, look: string | null, root: Object3D, gait: number, phase: number, size: number): void {
    const outfit =
      this.outfits.find((each) => look && each.look === look) ?? this.outfits[id % this.outfits.length];
    root.scale.setScalar(size / outfit.size);
    root.updateMatrix();
    for (const mesh of outfit.meshes) {
      if (mesh.count === mesh.instanceMatrix.count) return;
      mesh.geometry.attributes.stride.setXY(mesh.count, gait, phase).needsUpdate = true;
      mesh.setMatrixAt(mesh.count++, root.matrix);
      mesh.instanceMatrix.needsUpdate = mesh.visible = true;
    }
  }
}

function instanced(
  source: SkinnedMesh,
  loops: DataTexture,
  about: Description,
  capacity: number,
): InstancedMesh {
  const [geometry, material] = [source.geometry.clone(), (source.material as Material).clone()];
  geometry.setAttribute("stride", new InstancedBufferAttribute(new Float32Array(capacity * 2), 2));
  material.onBeforeCompile = (shader) => {
    const own = { loops, frames: about.frames, lastLoop: about.speeds.length - 1 };
    for (const [name, value] of Object.entries(own)) shader.uniforms[name] = { value };
    shader.vertexShader = shader.vertexShader
      .replace("#include <common>", `#include <common>${DECLARATIONS}`)
      .replace("#include <beginnormal_vertex>", NORMAL)
      .replace("#include <begin_vertex>", POSITION);
  };
  return Object.assign(new InstancedMesh(geometry, material, capacity), { frustumCulled: false, count: 0 });
}

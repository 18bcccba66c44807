// One character on the page: its skinned meshes, and its bones in the server's order.
import { type Bone, Mesh, type MeshStandardMaterial, type Object3D, SkinnedMesh } from "three";

export class Figure {
  readonly meshes: SkinnedMesh[] = [];
  readonly bones: Bone[];

  constructor(readonly object: Object3D) {
    object.traverse((each) => {
      if (each instanceof SkinnedMesh) this.meshes.push(Object.assign(each, { frustumCulled: false }));
    });
    if (!this.meshes.length) throw new Error("This model has no triangles to draw.");
    this.bones = this.meshes[0].skeleton.bones;
  }

  bone(role: string): Bone | undefined {
    return this.bones.find((bone) => bone.userData.humanBone === role);
  }

  express(units: string[], weightOf: (index: number) => number): void {
    for (const { morphTargetDictionary: places, morphTargetInfluences: weights } of this.meshes) {
      for (const [index, unit] of units.entries()) {
        if (weights && places && unit in places) weights[places[unit]] = weightOf(index);
      }
    }
  }

  /** For a clone, whose meshes and textures are another's. */
  release(): void {
    this.object.removeFromParent();
    for (const mesh of this.meshes) mesh.skeleton.dispose();
  }
}

export function dispose(object: Object3D, materials = true): void {
  object.removeFromParent().traverse((each) => {
    if (each instanceof SkinnedMesh) each.skeleton.dispose();
    const { geometry, material } = each as Mesh<Mesh["geometry"], MeshStandardMaterial>;
    geometry?.dispose();
    if (materials && each instanceof Mesh) material.map?.dispose();
    if (materials) material?.dispose();
  });
}

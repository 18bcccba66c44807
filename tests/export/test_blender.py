"""Blender's own importer reads a take. `bpy` is GPL, so it stays in a Python of its own."""

import json
import os
import subprocess

import numpy as np
import pytest
from makers import rigged

import pratfall as pf

IMPORT = """
import json, sys
import bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 60
bpy.ops.import_scene.gltf(filepath=sys.argv[1])
found = {}
for frame in range(30, 241, 30):
    scene.frame_set(frame)
    for rig in (each for each in scene.objects if each.type == "ARMATURE"):
        for bone in rig.pose.bones:
            x, y, z = rig.matrix_world @ bone.head
            found[f"{frame} {rig.name} {bone.name}"] = x, z, -y
json.dump(found, open(sys.argv[2], "w"))
"""


@pytest.mark.skipif("PRATFALL_BPY" not in os.environ, reason="set PRATFALL_BPY to a Python that has bpy")
def test_blender_has_a_takes_bones_within_a_millimetre(cast, world, tmp_path):
    take, ours = world.record(), {}
    actors = [
        world.spawn(each, (2 * k, 0, 0), name=f"n{k}")
        for k, each in enumerate([cast[0], pf.load(rigged(tmp_path / "in.glb"))])
    ]
    actors[0].push((250, 0, 100))
    actors[1].move((0.5, 0, 1.2))
    for frame in range(30, 241, 30):
        world.run(0.5)
        for actor in actors:
            humanoid = actor.character._figure.skeleton.humanoid
            ours |= {
                f"{frame} {actor.name} {actor.character.bones[bone]}": actor.position(role)
                for role, bone in humanoid.items()
            }
    take.save(file := tmp_path / "take.glb")
    subprocess.run(
        [os.environ["PRATFALL_BPY"], "-c", IMPORT, file, out := tmp_path / "bones.json"], check=True
    )
    theirs = json.loads(out.read_text())
    worst = max(np.linalg.norm(place - theirs[key]) for key, place in ours.items())
    print(f"the worst of {len(ours)} is out by {worst * 1e3:.4f} mm")
    assert worst < 1e-3

"""Plays materials' morphs in other programs, by KHR_animation_pointer."""

import numpy as np

from pratfall.formats.gltf import schema
from pratfall.formats.gltf.material_writer import extensions_in
from pratfall.formats.gltf.packer import Packer
from pratfall.model.poser import meshes_of
from pratfall.model.stage import Animation, Stage
from pratfall.model.textures import MTOON, factor_at, found_at, with_value

POINTER = "KHR_animation_pointer"


def add_material_channels(
    stored: schema.Animation, animation: Animation, stage: Stage, packer: Packer
) -> None:
    """They follow from the weights of the meshes that have those materials."""
    materials, done = packer.document.materials, set[int]()
    for track in (track for track in animation.tracks if track.drives == "weights"):
        for mesh in meshes_of(stage, stage.nodes[track.node]):
            morphs, index = (
                mesh.material.morphs,
                packer.materials.material(mesh.material, mesh.uvs is not None),
            )
            weights = {
                name: keys for name, keys in zip(mesh.morphs, track.values.T, strict=False) if name in morphs
            }
            if index is None or index in done:
                continue
            done.add(index)
            for path in dict.fromkeys(path for name in weights for path in morphs[name]):
                if path.startswith(MTOON) and found_at(materials[index], MTOON) is None:
                    continue
                base = factor_at(materials[index], path)
                keys = base + sum(np.outer(weights[n], morphs[n].get(path, 0 * base)) for n in weights)
                # A pointer must end in an object that is there.
                materials[index] = with_value(materials[index], path, base.tolist())
                packer.materials.use([POINTER, *extensions_in(materials[index])])
                what = f"the {path} of {mesh.material.name!r}"
                times = packer.floats(track.times, what, bounds=True)
                values = packer.floats(keys.clip(0, 1) if path.endswith("Factor") else keys, what)
                target = schema.Target(
                    "pointer", extensions={POINTER: {"pointer": f"/materials/{index}/{path}"}}
                )
                stored.channels.append(schema.Channel(len(stored.samplers), target))
                stored.samplers.append(schema.Sampler(times, values, track.interpolation))

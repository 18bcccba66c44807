"""Saving a character as MJCF, with its textures beside it."""

from pathlib import Path

from PIL import Image

from pratfall.formats.mjcf import encode_mjcf
from pratfall.model.credit import notice
from pratfall.model.figure import Figure
from pratfall.model.look_at import third_person
from pratfall.model.mesh import Mesh
from pratfall.rigging.skin_weights import carried_by
from pratfall.storage import PathLike, replacing, together


@together()
def save_mjcf(figure: Figure, path: PathLike, meshes: tuple[Mesh, ...]) -> None:
    bones, file = [body.bone for body in figure.ragdoll.bodies], Path(path)
    skins = [carried_by(mesh, figure.skeleton, bones) for mesh in third_person(meshes) if len(mesh.triangles)]
    pictures = {
        id(t): t for mesh in skins if (t := mesh.material.texture) is not None and mesh.uvs is not None
    }
    names = {key: f"{file.stem}.skin{place}.png" for place, key in enumerate(pictures)}
    data = encode_mjcf(figure.name, figure.ragdoll, skins, names, notice(figure.credits))
    for key, pixels in pictures.items():
        with replacing(file.with_name(names[key])) as scratch:
            Image.fromarray(pixels[..., :3]).save(scratch)
    with replacing(file) as scratch:
        scratch.write_bytes(data)

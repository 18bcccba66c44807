"""FBX is not read, so this says how to convert it."""

from pathlib import Path

from pratfall.errors import PratfallError
from pratfall.storage import plain_name

CONVERTING = (
    "Pratfall does not read FBX. Convert it to GLB first: in Blender, File > Import > FBX and then "
    "File > Export > glTF 2.0; or run `FBX2glTF --binary MODEL.fbx`."
)


def refuse_fbx(path: Path) -> None:
    if plain_name(path).suffix.lower() == ".fbx":
        raise PratfallError(f"{path}: {CONVERTING}")

"""From a model's file, and the profile that goes with it, to a model and the settings for rigging it."""

import codecs
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pratfall.errors import PratfallError
from pratfall.formats import kasuga, profile
from pratfall.formats.folders import DiskFolder, Folder, ZipFolder, file_beside
from pratfall.formats.gltf.model import gltf_model
from pratfall.formats.gltf.reader import parse_gltf
from pratfall.formats.mmd.model import is_mmd, read_mmd
from pratfall.formats.profile import Limit, Profile, read_profile
from pratfall.formats.toml import blaming
from pratfall.model.source import Model
from pratfall.storage import checked_suffix, plain_name, read_bytes, read_text

GLTF = (".glb", ".gltf", ".vrm", ".vrma")
IN_A_ZIP = (*GLTF[:3], ".pmx", ".pmd")
SUFFIXES = (*IN_A_ZIP, ".zip")
CONVERTING = (
    "Pratfall does not read FBX. Convert it to GLB first: in Blender, File > Import > FBX and then "
    "File > Export > glTF 2.0; or run `FBX2glTF --binary MODEL.fbx`."
)


@dataclass(frozen=True, eq=False)
class Loaded:
    model: Model
    profile: Profile
    profile_file: Path | None = None
    usual_limits: dict[str, Limit] = field(default_factory=dict)  # by bone, for a creature


def read_model(path: Path, encoding: str | None = None) -> Model:
    """The content, not the suffix, tells the format."""
    refuse_fbx(path)
    data = read_bytes(path)
    with blaming(str(path)):
        folder: Folder = DiskFolder(path.parent)
        notes = []
        if data.startswith(b"PK"):
            folder = packed = ZipFolder(data, IN_A_ZIP, encoding)
            data = packed.model()
            if len(packed.models) > 1:
                notes.append(
                    f"it holds {len(packed.models)} models, and the largest is used: {packed.model_name}"
                )
        if data.startswith(b"Kaydara FBX"):
            raise PratfallError(CONVERTING)
        model = read_mmd(data, folder) if is_mmd(data) else _from_gltf(data, folder)
    skeleton = replace(model.skeleton, names=_distinct(model.skeleton.names))
    return replace(model, name=plain_name(path).stem, skeleton=skeleton, warnings=(*notes, *model.warnings))


def refuse_fbx(path: Path) -> None:
    if plain_name(path).suffix.lower() == ".fbx":
        raise PratfallError(f"{path}: {CONVERTING}")


def read_with_profile(path: Path, named: Path | None, suffixes: Collection[str] = SUFFIXES) -> Loaded:
    """With none named, one beside the model is used: our own first, and then a KasugaLibNext manifest's."""
    refuse_fbx(path)
    checked_suffix(plain_name(path), "model", suffixes)
    stem, warnings = plain_name(path).stem.removesuffix(".mmd"), list[str]()
    named, manifest = named or _beside(path, stem + profile.SUFFIX), kasuga.Manifest()
    if named and checked_suffix(named, "profile", (".toml", ".json")) == ".toml":
        own = read_profile(named)
        return Loaded(read_model(path, _checked_encoding(own.encoding, named)), own, named)
    kind = "gltf" if plain_name(path).suffix.lower() in GLTF else "mmd"
    if listing := _beside(path, f"{stem}.{kind}.json"):
        text = read_text(listing)
        with blaming(str(listing)):
            manifest = kasuga.decoded(text, kasuga.Manifest)
        manifest.model_scale = manifest.model_scale or (kasuga.MMD_SCALE if kind == "mmd" else None)
    if manifest.ragdoll and not (named := named or _beside(path, manifest.ragdoll.rpartition(":")[2])):
        warnings.append(
            f"its manifest names {manifest.ragdoll!r}, which is not in its folder: give it as the profile"
        )
    model, settings, usual = (
        read_model(path, _checked_encoding(manifest.encoding, listing)),
        Profile(),
        dict[str, Limit](),
    )
    if named:
        text = read_text(named)
        with blaming(str(named)):
            settings, usual = kasuga.as_profile(text, model, warnings)
    settings.scale = manifest.model_scale
    return Loaded(replace(model, warnings=(*model.warnings, *warnings)), settings, named or listing, usual)


def _beside(model: Path, name: str) -> Path | None:
    with suppress(PratfallError):
        return file_beside(model, name)
    return None


def _checked_encoding(encoding: str | None, file: Path | None) -> str | None:
    try:
        if encoding is None or b"a".decode(encoding, "replace"):
            return encoding and codecs.lookup(encoding).name.replace("shift_jis", "cp932")
    except (LookupError, ValueError):
        pass
    raise PratfallError(f"{file}: unknown encoding {encoding!r}. Try cp932 or gbk.")


def _from_gltf(data: bytes, folder: Folder) -> Model:
    file = parse_gltf(data, folder, True)
    if file.stage.anchor is not None:
        raise PratfallError("it is a take, not a character")
    return gltf_model(file)


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    """The second `Bone` is `Bone#2`."""
    uses, found = Counter[str](), []
    for name in (each or "bone" for each in names):
        uses[name] += 1
        found.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return tuple(found)

"""What the maker asks for: the choices, looks as JSON and as codes, meshes and thumbnails."""

import hashlib
import tempfile
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from pratfall.assets.tables import table
from pratfall.character import Character, from_look, person
from pratfall.errors import PratfallError, checked_integer
from pratfall.face.shapes import UNITS, mixes_of, named_weights, shapes
from pratfall.formats.gltf.writer import encode_glb
from pratfall.model import wire
from pratfall.model.figure import Figure
from pratfall.model.look import MOST_ACCESSORIES, SLOTS, Look
from pratfall.model.look_code import code_of, look_of
from pratfall.model.mesh import Material
from pratfall.model.morphs import morphed
from pratfall.model.stage_builder import stage_figure
from pratfall.render.stills import save_stage_turntable
from pratfall.storage import cache_folder, read_bytes, replacing
from pratfall.studio.downloads import saved
from pratfall.wardrobe.catalogue import find_item
from pratfall.wardrobe.contents import wardrobe_contents
from pratfall.wardrobe.outfits import changed_outfit

EXPRESSIONS = ("happy", "relaxed", "surprised", "sad", "angry", "pain", "effort", "fright")
# For a thumbnail: the bone in the middle, the metres shown, and the angle in degrees.
FRAMES = {
    "top_inner": ("chest", 1.0, 20),
    "top_outer": ("chest", 1.0, 20),
    "hands": ("leftHand", 0.4, 20),
    "legs": ("leftLowerLeg", 1.25, 20),
    "feet": ("leftFoot", 0.42, 50),
    "back": ("chest", 0.85, 150),
}
HEAD_FRAME = ("head", 0.42, 35)  # for a slot that is not in FRAMES
THUMBNAIL = (128, 128)  # px


class Wish(msgspec.Struct):
    """A look to check, a code to read, or else a seed to draw from."""

    look: Look | None = None
    code: str | None = None
    seed: int = 0
    theme: str = "street"


def choices() -> dict[str, Any]:
    contents, shape, palette = wardrobe_contents(), table("body", "shape"), table("wardrobe", "palette")
    street = table("wardrobe", "street")
    return {
        "items": [
            {key: item[key] for key in ("id", "slot", "tints", "patterned")} for item in contents["items"]
        ],
        "slots": SLOTS,
        "mostAccessories": MOST_ACCESSORIES,
        "colours": palette["colours"],
        "patterns": contents["patterns"],
        "themes": contents["themes"],
        "hairColours": [*street["hair_colour"], *street["colouring"]["grey"]],
        "eyes": wire.names("eyes"),
        "faceSliders": [row[0] for row in shape["face"]],
        "facePresets": shape["face_presets"],
        "units": UNITS,
        "expressions": {name: shapes()[name].tolist() for name in EXPRESSIONS},
    }


def granted(wish: Wish) -> dict[str, Any]:
    if wish.look is not None:
        outfit = changed_outfit(replace(wish.look, outfit=()), wish.look.outfit)
        character = from_look(replace(wish.look, outfit=outfit))
    else:
        character = person(wish.seed, theme=wish.theme) if wish.code is None else person_of(wish.code)
    return {"look": character.look, "code": code_of(character._own_look()), "mass": character.ragdoll.mass}


def person_of(code: str) -> Character:
    return from_look(look_of(code))


def drawable(figure: Figure, lod: int = 0, draft: bool = False) -> bytes:
    """A draft has no texture and no morphs, so that it keeps up with a slider. The page keeps the last's."""
    levels = figure.lods()
    meshes = levels[min(checked_integer("lod", lod, 0, 2), len(levels) - 1)]
    if draft:
        meshes = tuple(replace(mesh, material=Material(), morphs={}) for mesh in meshes)
    return encode_glb(replace(stage_figure(figure.name, figure.skeleton, (meshes,)), credits=figure.credits))


def exported(code: str, expression: str) -> bytes:
    """The expression is in the morphs' default weights, so an engine can still change it."""
    character, mix = person_of(code), named_weights("expression", expression, ("neutral", *EXPRESSIONS))
    weights = dict(zip(UNITS, (mix[1:] @ mixes_of(EXPRESSIONS)).tolist(), strict=True))
    levels = tuple(tuple(morphed(mesh, weights) for mesh in level) for level in character._figure.lods())
    return saved(replace(character, _figure=replace(character._figure, lods=lambda: levels)).save)


def thumbnail(name: str) -> bytes:
    entry = find_item(name).entry
    key = hashlib.sha256(msgspec.json.encode([version("pratfall"), entry])).hexdigest()[:32]
    with suppress(PratfallError):
        return read_bytes(file := cache_folder() / "thumbnails" / f"{key}.png")
    with tempfile.TemporaryDirectory() as scratch:
        bone, height, angle = FRAMES.get(entry.slot, HEAD_FRAME)
        model = person(3, height=1.72, feminine=0.5, weight=0.45, muscle=0.5, face="neutral", outfit=[])
        bare = from_look(replace(model._own_look(), outfit=()))
        figure = bare.wearing({name: "brown" if entry.tints[0] == "hair" else "teal"})._figure
        stage = stage_figure(figure.name, figure.skeleton, (figure.meshes,))
        save_stage_turntable(
            drawn := Path(scratch, file.name),
            stage,
            close_up=bone,
            close_up_height=height,
            views=[angle],
            size=THUMBNAIL,
        )
        picture = drawn.read_bytes()
    with suppress(PratfallError), replacing(file) as kept:  # a read-only cache only costs time
        kept.write_bytes(picture)
    return picture

"""Pictures of an item, for the checks and for whoever reviews it."""

import math
from dataclasses import replace

import numpy as np

from pratfall.bake.clipping import views
from pratfall.bake.figure import bare_figure, dressed_figure
from pratfall.maths.arrays import Floats, Pixels
from pratfall.model.look import BodyTraits, Look, Worn
from pratfall.model.stage import Stage
from pratfall.model.stage_builder import stage_figure
from pratfall.render.framing import cameras_around
from pratfall.render.subject import Subject
from pratfall.wardrobe.catalogue import Item, find_item
from pratfall.wardrobe.form import Form
from pratfall.wardrobe.garment import Garment
from pratfall.wardrobe.layering import Dressed

ANGLES = (0, 90, 180, 270)  # degrees
SIZE = (512, 640)  # px
LEAST_VIEW = 0.3  # m
CLOTH, SKIN, BASE_LAYER = (130, 170, 220), (225, 200, 180), (90, 90, 90)
CONTRASTS = ("light_grey", "navy", "red")  # tints that show whatever is drawn only in an item's tint map


def textures(garment: Garment) -> dict[str, Pixels]:
    """Each place in which a picture could be hidden."""
    material = garment.mesh.material
    own, maps = material.texture, {"normal map": material.normal_map, "surface map": material.surface_map}
    assert own is not None
    found = {"texture": own[..., :3], "tints": garment.tints} | (
        {"alpha": own[..., [3] * 3]} if own.shape[2] == 4 else {}
    )
    found |= {name: pixels for name, pixels in maps.items() if pixels is not None}
    return {
        name: np.ascontiguousarray(pixels)
        for name, pixels in found.items()
        if name == "texture" or np.ptp(pixels, axis=(0, 1)).any()
    }


def turntable(item: Item, garment: Garment) -> dict[str, Pixels]:
    """On a middling person, who also wears what would not cover it."""
    others = {"legs": [], "feet": ["wear/tee"], "top_inner": ["wear/shorts"], "top_outer": ["wear/shorts"]}
    items = [item, *map(find_item, others.get(item.entry.slot, ["wear/tee", "wear/shorts"]))]
    look = Look(
        outfit=tuple(Worn(each.entry.slot, each.entry.id, CONTRASTS * (each is item)) for each in items)
    )
    by_id = {each.entry.id: each for each in items}
    figure = dressed_figure(
        bare_figure(BodyTraits()), look, tuple(by_id[worn.item] for worn in look.outfit), ""
    )
    middle = garment.mesh.positions.mean(axis=0)
    points = np.vstack([garment.mesh.positions, middle + LEAST_VIEW / 2 * np.array([(0, 1, 0), (0, -1, 0)])])
    return around(stage_figure("wearer", figure.skeleton, (figure.meshes,)), points, ANGLES)


def alone(stage: Stage) -> Pixels:
    """As its file has it, with its bones."""
    return around(replace(stage, ground=None, anchor=None), None, (25,), ["skeleton"])["view 25"]


def around(
    stage: Stage, points: Floats | None, angles: tuple[int, ...], overlays: list[str] | None = None
) -> dict[str, Pixels]:
    subject = Subject(stage, SIZE, overlays or ())
    cameras = cameras_around(
        subject, subject.points(None) if points is None else points, list(map(math.radians, angles))
    )
    return {
        f"view {angle}": subject.paint(None, camera) for angle, camera in zip(angles, cameras, strict=True)
    }


def clipping(form: Form, layers: list[Dressed]) -> Pixels:
    """The worst view, with red where the body shows through."""
    view = max(views(form, layers), key=lambda each: int(each.through.sum()))
    drawn, depths = np.isfinite(view.depths), np.nan_to_num(view.depths, posinf=9)
    light = 1 / np.sqrt(1 + (np.hypot(*np.gradient(depths)) / 0.012) ** 2)
    body = np.where(view.base_layer[..., None], BASE_LAYER, SKIN)
    colours = np.where(view.garments[..., None], CLOTH, body) * (0.45 + 0.55 * light[..., None])
    pixels = np.where(view.through[..., None], (255, 0, 0), np.where(drawn[..., None], colours, 255))
    return np.asarray(pixels.astype(np.uint8).repeat(2, 0).repeat(2, 1))

"""Entities and their components. Fields are in the order in which they are written."""

import math
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

Uuid = Annotated[
    str, Meta(pattern=r"(?i)^[0-9a-f]{8}-[0-9a-f]{4}-[1-8][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}\Z")
]
Name = Annotated[str, Meta(min_length=1)]
Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
Amount = Annotated[float, Meta(ge=0, le=1e12)]
Count = Annotated[int, Meta(ge=1, le=1024)]
Three = tuple[Number, Number, Number]
Four = tuple[Number, Number, Number, Number]
Kind = Literal["Fixed", "Hinge", "Ball", "Universal", "Prismatic"]


class Component(Struct, tag=True, tag_field="type", frozen=True):
    version: Literal[1]


class Transform(Component, frozen=True):
    """Its scale stretches its own mesh, and is not inherited."""

    translation: Three
    rotation: Four
    scale: Three


class AssetMesh(Struct, tag="jarvig.asset", tag_field="scheme", frozen=True):
    id: Uuid
    name: Name


class BuiltinMesh(Struct, tag="jarvig.builtin", tag_field="scheme", frozen=True):
    name: Literal["cube", "sphere", "capsule", "floor", "emissive_panel", "near_triangle", "far_triangle"]
    size_m: Positive | UnsetType = UNSET
    shading: Literal["smooth", "flat"] | UnsetType = UNSET
    radius_m: Positive | UnsetType = UNSET
    segments: Count | UnsetType = UNSET
    rings: Count | UnsetType = UNSET
    width_m: Positive | UnsetType = UNSET
    depth_m: Positive | UnsetType = UNSET
    height_m: Amount | UnsetType = UNSET


class Material(Struct, frozen=True):
    scheme: Literal["jarvig.builtin", "jarvig.material", "jarvig.mesh"]
    name: str
    base_color: Four
    metallic: Number
    roughness: Number
    emissive: Four
    uv_scale: Positive | UnsetType = UNSET
    normal_scale: Amount | UnsetType = UNSET
    normal_convention: str | UnsetType = UNSET


class MeshRenderer(Component, kw_only=True, frozen=True):
    visible: bool
    cast_shadows: bool = True
    receive_shadows: bool = True
    mesh: AssetMesh | BuiltinMesh
    material: Material


class Joint(Component, frozen=True):
    kind: Kind
    rest_translation: Three
    rest_rotation: Four
    axis: Three
    secondary_axis: Three
    hinge_min_rad: Number
    hinge_max_rad: Number
    swing_rad: Amount
    twist_min_rad: Number
    twist_max_rad: Number
    primary_min_rad: Number
    primary_max_rad: Number
    secondary_min_rad: Number
    secondary_max_rad: Number
    linear_min_m: Number
    linear_max_m: Number
    stiffness: Amount
    damping: Amount

    def ranges(self) -> dict[str, tuple[float, float]]:
        return {
            "hinge": (self.hinge_min_rad, self.hinge_max_rad),
            "twist": (self.twist_min_rad, self.twist_max_rad),
            "primary": (self.primary_min_rad, self.primary_max_rad),
            "secondary": (self.secondary_min_rad, self.secondary_max_rad),
            "linear": (self.linear_min_m, self.linear_max_m),
        }


class PlayerStart(Component, frozen=True):
    player: str
    preview: bool


class WorldSettings(Component, frozen=True):
    pass


class Entity(Struct, kw_only=True, frozen=True):
    uuid: Uuid
    name: Name
    parent_uuid: Uuid | None = None
    components: tuple[Transform | MeshRenderer | Joint | PlayerStart | WorldSettings, ...]


def wide_joint(kind: Kind, pose: Transform) -> Joint:
    whole, axes = (-math.pi, math.pi), ((0.0, 1.0, 0.0), (1.0, 0.0, 0.0))
    return Joint(
        1, kind, pose.translation, pose.rotation, *axes, *whole, math.pi, *whole, *whole, *whole, -1, 1, 0, 0
    )

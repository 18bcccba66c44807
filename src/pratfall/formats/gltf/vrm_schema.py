"""The parts of VRM's extensions that we read. Version 0.x's come first."""

# ruff: noqa: RUF012 - msgspec copies an empty list or dict for each instance.

from typing import Annotated, Any

from msgspec import Meta, Struct

from pratfall.formats.gltf.schema import Part

Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Three = tuple[Number, Number, Number]


class OldVector(Part):
    """In Unity's axes, whose Z is the opposite of the file's."""

    x: Number = 0.0
    y: Number = 0.0
    z: Number = 0.0


class OldBind(Part):
    mesh: int = -1
    index: int = -1
    weight: Number = 100.0


class OldExpression(Part):
    name: str = ""
    preset_name: str = "unknown"
    binds: list[OldBind] = []
    material_values: list[Any] = []
    is_binary: bool = False


class OldExpressions(Part):
    blend_shape_groups: list[OldExpression] = []


class OldCollider(Part):
    offset: OldVector | None = None
    radius: Number = 0.0


class OldColliders(Part):
    node: int = -1
    colliders: list[OldCollider] = []


class OldSprings(Part):
    stiffiness: Number = 1.0  # sic
    gravity_power: Number = 0.0
    gravity_dir: OldVector | None = None
    drag_force: Number = 0.4
    center: int | None = None
    hit_radius: Number = 0.02
    bones: list[int] = []
    collider_groups: list[int] = []


class OldSecondary(Part):
    bone_groups: list[OldSprings] = []
    collider_groups: list[OldColliders] = []


class OldVrm(Part):
    meta: dict[str, Any] = {}
    blend_shape_master: OldExpressions | None = None
    secondary_animation: OldSecondary | None = None


class Bind(Part):
    node: int
    index: int
    weight: Number = 1.0


class Expression(Part):
    node: int = -1  # in an animation, the one whose X is its weight
    morph_target_binds: list[Bind] = []
    material_color_binds: list[Any] = []
    texture_transform_binds: list[Any] = []
    is_binary: bool = False
    override_blink: str = "none"
    override_look_at: str = "none"
    override_mouth: str = "none"


class Expressions(Part):
    preset: dict[str, Expression] = {}
    custom: dict[str, Expression] = {}


class Vrm(Part):
    meta: dict[str, Any] = {}
    expressions: Expressions | None = None


class Solid(Part):
    offset: Three = (0.0, 0.0, 0.0)
    radius: Number = 0.0
    tail: Three | None = None


class Shape(Part):
    sphere: Solid | None = None
    capsule: Solid | None = None


class Collider(Part):
    node: int
    shape: Shape


class Colliders(Part):
    colliders: list[int] = []


class SpringJoint(Part):
    node: int
    hit_radius: Number = 0.0
    stiffness: Number = 1.0
    gravity_power: Number = 0.0
    gravity_dir: Three = (0.0, -1.0, 0.0)
    drag_force: Number = 0.5


class SpringChain(Part):
    joints: list[SpringJoint] = []
    collider_groups: list[int] = []
    center: int | None = None


class SpringBones(Part):
    colliders: list[Collider] = []
    collider_groups: list[Colliders] = []
    springs: list[SpringChain] = []


_NAMES = {"old": "VRM", "new": "VRMC_vrm", "springs": "VRMC_springBone", "animation": "VRMC_vrm_animation"}


class Extensions(Struct, rename=_NAMES):
    old: OldVrm | None = None
    new: Vrm | None = None
    springs: SpringBones | None = None
    animation: Vrm | None = None

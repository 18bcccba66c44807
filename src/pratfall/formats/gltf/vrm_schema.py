"""The parts of VRM's extensions that we read. Version 0.x's come first."""

# ruff: noqa: RUF012 - msgspec copies an empty list or dict for each instance.

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from pratfall.formats.gltf.schema import Part

Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Three = tuple[Number, Number, Number]
Override = Literal["none", "block", "blend"]


class OldVector(Part):
    """In Unity's axes, whose Z is the opposite of the file's."""

    x: Number = 0.0
    y: Number = 0.0
    z: Number = 0.0

    def flipped(self) -> Three:
        return self.x, self.y, -self.z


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
    comment: str = ""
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


class OldRangeMap(Part):
    curve: list[float] = []
    x_range: Number | None = None
    y_range: Number | None = None


class OldAnnotation(Part):
    mesh: int = -1
    first_person_flag: str = "Auto"


class OldFirstPerson(Part):
    first_person_bone: int = -1
    first_person_bone_offset: OldVector | None = None
    mesh_annotations: list[OldAnnotation] = []
    look_at_type_name: str = "Bone"
    look_at_horizontal_inner: OldRangeMap | None = None
    look_at_horizontal_outer: OldRangeMap | None = None
    look_at_vertical_down: OldRangeMap | None = None
    look_at_vertical_up: OldRangeMap | None = None


class OldVrm(Part):
    meta: dict[str, Any] = {}
    first_person: OldFirstPerson | None = None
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
    override_blink: Override = "none"
    override_look_at: Override = "none"
    override_mouth: Override = "none"


class Expressions(Part):
    preset: dict[str, Expression] = {}
    custom: dict[str, Expression] = {}


class RangeMap(Part):
    input_max_value: Number | None = None
    output_scale: Number | None = None


class LookAt(Part):
    type: Literal["bone", "expression"] = "bone"
    offset_from_head_bone: Three | None = None
    range_map_horizontal_inner: RangeMap | None = None
    range_map_horizontal_outer: RangeMap | None = None
    range_map_vertical_down: RangeMap | None = None
    range_map_vertical_up: RangeMap | None = None


class Annotation(Part):
    node: int
    type: Literal["auto", "both", "thirdPersonOnly", "firstPersonOnly"]


class FirstPerson(Part):
    mesh_annotations: list[Annotation] = []


class Vrm(Part):
    meta: dict[str, Any] = {}
    look_at: LookAt | None = None
    first_person: FirstPerson | None = None
    expressions: Expressions | None = None


class Solid(Part):
    offset: Three = (0.0, 0.0, 0.0)
    radius: Number = 0.0
    tail: Three | None = None
    inside: bool = False  # this and the next are for an extended collider
    normal: Three = (0.0, 0.0, 1.0)


class Shape(Part):
    sphere: Solid | None = None
    capsule: Solid | None = None
    plane: Solid | None = None


class ExtendedCollider(Part):
    shape: Shape | None = None


class ColliderExtensions(Struct, rename={"extended": "VRMC_springBone_extended_collider"}):
    extended: ExtendedCollider | None = None


class Collider(Part):
    node: int = -1
    shape: Shape | None = None
    extensions: ColliderExtensions | None = None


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
    name: str = ""
    joints: list[SpringJoint] = []
    collider_groups: list[int] = []
    center: int | None = None


class SpringBones(Part):
    colliders: list[Collider] = []
    collider_groups: list[Colliders] = []
    springs: list[SpringChain] = []


class RotationRule(Part, kw_only=True):
    source: int
    weight: Number = 1.0


class RollRule(RotationRule):
    roll_axis: Literal["X", "Y", "Z"]


class AimRule(RotationRule):
    aim_axis: Literal["PositiveX", "NegativeX", "PositiveY", "NegativeY", "PositiveZ", "NegativeZ"]


class Rules(Part):
    roll: RollRule | None = None
    aim: AimRule | None = None
    rotation: RotationRule | None = None


class NodeConstraint(Part):
    constraint: Rules


_NAMES = {"old": "VRM", "new": "VRMC_vrm", "springs": "VRMC_springBone", "animation": "VRMC_vrm_animation"}


class Extensions(Struct, rename=_NAMES):
    old: OldVrm | None = None
    new: Vrm | None = None
    springs: SpringBones | None = None
    animation: Vrm | None = None

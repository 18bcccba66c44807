"""Nodes, meshes, skins and animation in no particular format: what is drawn, saved and read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pratfall.maths.arrays import Floats, Ints
from pratfall.model.credit import Credit
from pratfall.model.makeup import Makeup
from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import Box, Capsule, Rotation, Vector
from pratfall.model.scenery import Ground

Property = Literal["translation", "rotation", "scale", "weights"]
Interpolation = Literal["STEP", "LINEAR", "CUBICSPLINE"]
Span = tuple[float, float]  # from the first time until the second, s

ABSENT = 1e-5  # the scale of what is not there for a time, since glTF cannot hide a node


@dataclass(frozen=True)
class Node:
    name: str
    parent: int = -1
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Rotation = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)
    shape: int | None = None  # index in `Stage.shapes`
    skin: int | None = None  # index in `Stage.skins`; the skin's joints then place the shape
    human_bone: str | None = None  # VRM 1.0 name
    scenery: bool = False  # a camera frames what is not scenery
    lods: tuple[
        int | None, ...
    ] = ()  # coarser shapes, or nothing, that another program may draw in its place
    present: Span | None = None  # for an outfit that is worn for only part of a take
    extras: Any = None  # this and the rest are glTF's JSON, from a model's file
    light: Mapping[str, Any] | None = None
    camera: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Collider:
    joint: int  # index in the skin's joints
    shape: Capsule | Box  # in the pose that the skin was bound in
    hit_group: str


@dataclass(frozen=True, eq=False)
class Skin:
    """In a take, one actor."""

    name: str
    joints: Ints  # (joint,) node indices
    inverse_binds: Floats  # (joint, 4, 4), multiplying column vectors
    colliders: tuple[Collider, ...] = ()
    ragdoll_joints: int = 0
    present: Span | None = None  # None: always
    makeup: Makeup | None = None  # in a character's own file
    copies: int = 0  # how many of its last joints only repeat others, so that an outfit can be hidden

    @property
    def bones(self) -> Ints:
        return self.joints[: len(self.joints) - self.copies]


@dataclass(frozen=True, eq=False)
class Track:
    """Keys for one property of one node. The first and last keys hold outside their span."""

    node: int
    drives: Property
    times: Floats  # (key,) s, rising
    values: Floats  # (key, 3 or 4 or morph); a cubic spline has rows of in-tangent, value and out-tangent
    interpolation: Interpolation = "LINEAR"
    coarse: bool = False  # rotations for which 16 bits will do


@dataclass(frozen=True, eq=False)
class Animation:
    name: str
    tracks: tuple[Track, ...]

    @property
    def seconds(self) -> float:
        return max((float(track.times[-1]) for track in self.tracks), default=0.0)


@dataclass(frozen=True, eq=False)
class District:
    """The far tier's loops, baked for instancing. There is an outfit for each skin, in order."""

    speeds: tuple[float, ...]  # of each loop, m/s at size 1
    seconds: tuple[float, ...]  # likewise
    sizes: tuple[float, ...]  # of each outfit
    looks: tuple[str | None, ...]  # their hashes
    matrices: Floats  # (outfit, loop, frame, joint, 3, 4), from the bind pose to about the hips
    hips: Floats  # (outfit, loop, frame, 3), from the ground under the actor


@dataclass(frozen=True, eq=False)
class Stage:
    nodes: tuple[Node, ...]  # a forest, in any order
    shapes: tuple[tuple[Mesh, ...], ...]  # each may be used by many nodes
    skins: tuple[Skin, ...] = ()
    animations: tuple[Animation, ...] = ()  # the first is the one that plays
    ground: Ground | None = None
    anchor: Vector | None = None  # world position of the origin; only a take has one
    credits: tuple[Credit, ...] = ()
    district: District | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)  # as `Annotations` has them

    @property
    def seconds(self) -> float:
        return self.animations[0].seconds if self.animations else 0.0

    def shows(self, node: Node, time: float) -> bool:
        spans = node.present, None if node.skin is None else self.skins[node.skin].present
        return all(span is None or span[0] <= time < span[1] for span in spans)

"""What our own files keep under `extras.pratfall`. docs/takes.md describes it."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec

from pratfall.errors import PratfallError
from pratfall.formats.gltf.schema import Four, Index, Part, Three
from pratfall.model import ragdoll, stage
from pratfall.model.credit import Credit

KEY = "pratfall"
VERSION, DISTRICT_VERSION = 1, 1

Length = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Extras = TypeVar("Extras", bound=Part)


class CapsuleCollider(Part, tag="capsule", tag_field="shape"):
    joint: Index
    hit_group: str
    start: Three
    end: Three
    radius: Length


class BoxCollider(Part, tag="box", tag_field="shape"):
    joint: Index
    hit_group: str
    centre: Three
    half_size: tuple[Length, Length, Length]
    rotation: Four = ragdoll.UNTURNED


class OutfitExtras(Part):
    skin: Index
    size: float
    look: str | None
    matrices: Index  # accessors
    hips: Index


class DistrictExtras(Part):
    version: int
    frames: int
    speeds: tuple[float, ...]
    seconds: tuple[float, ...]
    outfits: tuple[OutfitExtras, ...]


class SceneExtras(Part):
    version: int
    credits: tuple[Credit, ...] = ()


class NodeExtras(Part):
    role: Literal["ground", "prop", "outfit"]
    colour: tuple[Share, Share, Share] | None = None  # sRGB, of the ground
    present: tuple[float, float] | None = None  # of an outfit


class MaterialExtras(Part):
    morphs: dict[str, dict[str, tuple[Annotated[float, msgspec.Meta(ge=-1e30, le=1e30)], ...]]]


class SkinExtras(Part):
    colliders: tuple[CapsuleCollider | BoxCollider, ...] = ()
    ragdoll_joints: Index = 0
    present: tuple[float, float] | None = None
    character: Any = None  # see makeup_schema.py
    copies: Index = 0


def field(extras: Any, name: str) -> Any:
    """Other programs may put any JSON value in `extras`."""
    return extras.get(name) if isinstance(extras, dict) else None


def theirs(extras: Any) -> Any:
    """Without the keys that we write ourselves."""
    if not isinstance(extras, dict):
        return extras
    return {
        key: value for key, value in extras.items() if key not in (KEY, "humanBone", "targetNames")
    } or None


def joined(given: Any, own: dict[str, Any] | None) -> Any:
    """Another program's, with ours. What is no object can only go under a key of its own."""
    if given is None or not own:
        return own or given
    return (given if isinstance(given, dict) else {"extras": given}) | own


def ours(extras: Any, kind: type[Extras], where: str) -> Extras | None:
    found = field(extras, KEY)
    try:
        return None if found is None else msgspec.convert(found, kind)
    except msgspec.ValidationError as error:
        raise PratfallError(f"{where}.extras.{KEY}: {error}") from None


def stored_collider(collider: stage.Collider) -> CapsuleCollider | BoxCollider:
    shape, joint = collider.shape, int(collider.joint)
    if isinstance(shape, ragdoll.Box):
        return BoxCollider(joint, collider.hit_group, shape.centre, shape.half_size, shape.rotation)
    return CapsuleCollider(joint, collider.hit_group, shape.start, shape.end, shape.radius)


def restored_collider(stored: CapsuleCollider | BoxCollider) -> stage.Collider:
    if isinstance(stored, BoxCollider):
        return stage.Collider(
            stored.joint, ragdoll.Box(stored.centre, stored.half_size, stored.rotation), stored.hit_group
        )
    shape = ragdoll.Capsule(stored.start, stored.end, stored.radius)
    return stage.Collider(stored.joint, shape, stored.hit_group)

"""Characters and prefabs: trees of entities."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
from msgspec import UNSET, Meta, Struct
from msgspec.structs import replace

from pratfall.errors import PratfallError
from pratfall.formats.jarvig.schema import (
    AssetMesh,
    Component,
    Entity,
    Joint,
    MeshRenderer,
    Name,
    PlayerStart,
    Transform,
    Uuid,
    WorldSettings,
)
from pratfall.formats.jarvig.text import converted, read_document, write_document
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Ints
from pratfall.model.poser import generations
from pratfall.storage import checked_suffix

Wanted = TypeVar("Wanted", bound=Component)

CHARACTER, PREFAB = ".jarvigcharacter", ".jarvigprefab"
ONLY_VALUES = {"limits": "wide-defaults", "collision": None, "animation_set": None}  # in a character
ORDER = (Transform, MeshRenderer, Joint, PlayerStart, WorldSettings)
MEASURES = {
    "cube": ("size_m",),
    "sphere": ("shading", "radius_m", "segments", "rings"),
    "capsule": ("radius_m", "height_m"),
    "floor": ("width_m", "depth_m"),
    "emissive_panel": ("width_m", "height_m"),
}

Entities = Annotated[tuple[Entity, ...], Meta(min_length=1)]


class _Character(Struct):
    character_uuid: Uuid
    name: Name
    entities: Entities


class _Prefab(Struct):
    prefab_uuid: Uuid
    name: Name
    entities: Entities


@dataclass(frozen=True)
class Tree:
    uuid: str
    name: str
    entities: tuple[Entity, ...]

    def parents(self) -> Ints:
        return parent_places([(each.name, each.uuid, each.parent_uuid) for each in self.entities])


def component(entity: Entity, kind: type[Wanted]) -> Wanted | None:
    return next((each for each in entity.components if isinstance(each, kind)), None)


def transform_of(entity: Entity) -> Transform:
    if (pose := component(entity, Transform)) is None:
        raise PratfallError("it has no Transform")
    return pose


def with_transform(entity: Entity, pose: Transform) -> Entity:
    return replace(
        entity, components=tuple(pose if isinstance(c, Transform) else c for c in entity.components)
    )


def read_tree(path: Path) -> Tree:
    is_character = checked_suffix(path, "doll", (CHARACTER, PREFAB)) == CHARACTER
    document = read_document(path, "jarvig.character" if is_character else "jarvig.prefab")
    with blaming(str(path)):
        for key, only in ONLY_VALUES.items() if is_character else ():
            if document.get(key, UNSET) != only:
                raise PratfallError(f"{key} must be there and be {only or 'null'} in version 1")
        stored = converted(document, _Character) if is_character else converted(document, _Prefab)
        uuid = stored.character_uuid if isinstance(stored, _Character) else stored.prefab_uuid
        tree = Tree(uuid.lower(), stored.name, tuple(map(_tidied, stored.entities)))
        check_tree(tree, is_character)
    return tree


def write_tree(tree: Tree, path: Path) -> None:
    is_character = checked_suffix(path, "doll", (CHARACTER, PREFAB)) == CHARACTER
    with blaming(str(path)):
        check_tree(tree, is_character)
    kind = "character" if is_character else "prefab"
    head = {"schema": f"jarvig.{kind}", "format_version": 1, f"{kind}_uuid": tree.uuid, "name": tree.name}
    write_document(path, head | (ONLY_VALUES if is_character else {}) | {"entities": tree.entities})


def parent_places(rows: Sequence[tuple[str, str, str | None]]) -> Ints:
    """From each entity's name, id and parent's id."""
    places: dict[str | None, int] = {None: -1}
    for place, (name, uuid, _) in enumerate(rows):
        if places.setdefault(uuid, place) != place:
            raise PratfallError(
                f"the uuid {uuid} is repeated: {rows[places[uuid]][0]!r} and {name!r} have it"
            )
    for name, _, parent in rows:
        if parent not in places:
            raise PratfallError(f"the parent of {name!r}, {parent}, is missing")
    parents = np.array([places[parent] for *_, parent in rows], int)
    reached = np.concatenate([np.zeros(0, int), *generations(parents)])
    if len(looped := np.setdiff1d(np.arange(len(rows)), reached)):
        raise PratfallError(f"the parents of {rows[looped[0]][0]!r} form a loop")
    return parents


def check_tree(tree: Tree, is_character: bool) -> None:
    roots = int((tree.parents() < 0).sum())
    if is_character and roots != 1:
        raise PratfallError(f"a character has exactly one root, not {roots}")
    for entity in tree.entities:
        with blaming(f"the entity {entity.name!r}"):
            counts = Counter(map(type, entity.components))
            for kind in ORDER:
                least, most = kind in ORDER[: 3 if is_character else 1], kind is not WorldSettings
                if not least <= counts[kind] <= most:
                    raise PratfallError(
                        f"it must have {'one' if least else 'at most one' if most else 'no'} {kind.__name__}"
                    )
            for each in entity.components:
                _check_component(each)


def _check_component(each: Component) -> None:
    if (
        isinstance(each, Transform | Joint)
        and np.linalg.norm(each.rotation if isinstance(each, Transform) else each.rest_rotation) < 1e-6
    ):
        raise PratfallError("a rotation must not be zero")
    if isinstance(each, Joint):
        if reversed_ranges := [name for name, (low, high) in each.ranges().items() if low > high]:
            raise PratfallError(f"its joint's {reversed_ranges[0]} minimum is above its maximum")
        if (each.kind != "Fixed" and not any(each.axis)) or (
            each.kind == "Universal" and not any(each.secondary_axis)
        ):
            raise PratfallError(f"an axis of its {each.kind} joint is zero")
    if isinstance(each, MeshRenderer) and not isinstance(each.mesh, AssetMesh):
        for key in MEASURES.get(each.mesh.name, ()):
            if getattr(each.mesh, key) is UNSET:
                raise PratfallError(f"its {each.mesh.name} has no {key}")


def _tidied(entity: Entity) -> Entity:
    """As it is written: ids in lower case, and components in order."""
    components = sorted(entity.components, key=lambda each: ORDER.index(type(each)))
    for place, each in enumerate(components):
        if isinstance(each, MeshRenderer):
            mesh = (
                replace(each.mesh, id=each.mesh.id.lower()) if isinstance(each.mesh, AssetMesh) else each.mesh
            )
            paint, scales = each.material, (each.material.uv_scale, each.material.normal_scale)
            uv, normal = (1.0 if scale is UNSET else scale for scale in scales)
            plain = paint.scheme == "jarvig.builtin" and uv == normal == 1
            paint = replace(paint, uv_scale=UNSET if plain else uv, normal_scale=UNSET if plain else normal)
            components[place] = replace(each, mesh=mesh, material=paint)
    parent = entity.parent_uuid and entity.parent_uuid.lower()
    return replace(entity, uuid=entity.uuid.lower(), parent_uuid=parent, components=tuple(components))

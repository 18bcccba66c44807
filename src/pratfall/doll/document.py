"""The public `Doll`, and the functions that open one and place it in a level."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from pratfall.errors import (
    PratfallError,
    checked_flag,
    checked_number,
    checked_path,
    checked_rotation,
    checked_vector,
    unknown_name,
)
from pratfall.formats.jarvig.entities import (
    CHARACTER,
    PREFAB,
    Tree,
    component,
    read_tree,
    transform_of,
    with_transform,
    write_tree,
)
from pratfall.formats.jarvig.joints import clamped
from pratfall.formats.jarvig.levels import (
    LEVEL,
    PLAYER,
    derived_uuid,
    empty_level,
    player_document,
    read_level,
    read_player,
    with_start,
)
from pratfall.formats.jarvig.project import checked_source, file_in, project_of
from pratfall.formats.jarvig.schema import Joint, Transform
from pratfall.formats.jarvig.text import write_document
from pratfall.formats.toml import blaming
from pratfall.maths import quaternions
from pratfall.model.poser import parents_first
from pratfall.model.ragdoll import Rotation, Vector, as_rotation, as_vector
from pratfall.storage import PathLike, check_writable, checked_suffix

SUFFIXES = (CHARACTER, PREFAB, PLAYER, LEVEL)
FURTHEST = 1e11  # m


class DollPart(NamedTuple):
    name: str
    uuid: str
    parent: int | None  # its place among the parts
    kind: str | None  # of its joint
    translation: Vector  # these two are in its parent's frame
    rotation: Rotation


@dataclass(frozen=True, repr=False)
class Doll:
    """A character's or a prefab's document, from `open_doll`. It never changes."""

    _tree: Tree
    _project: Path

    def __repr__(self) -> str:
        return f"<Doll {self.name!r}: {len(self._tree.entities)} parts>"

    @property
    def name(self) -> str:
        """The name that its document gives it."""
        return self._tree.name

    @property
    def parts(self) -> tuple[DollPart, ...]:
        """Its parts, each with its parent's index, its kind of joint, and its pose in that parent (m)."""
        return tuple(
            DollPart(
                each.name,
                each.uuid,
                None if parent < 0 else parent,
                joint.kind if joint else None,
                pose.translation,
                pose.rotation,
            )
            for each, parent in zip(self._tree.entities, self._tree.parents().tolist(), strict=True)
            for pose, joint in [(transform_of(each), component(each, Joint))]
        )

    def posed(
        self, part: str, *, rotation: Rotation | None = None, translation: Vector | None = None
    ) -> "Doll":
        """With one part, by name or uuid, as near to this pose in its parent's frame as its joint allows."""
        entities = list(self._tree.entities)
        places = [k for k, each in enumerate(entities) if part in (each.name, each.uuid)]
        if len(places) != 1:
            names = (each.name for each in entities)
            raise PratfallError(
                f"{len(places)} parts are called {part!r}: give a uuid"
                if places
                else unknown_name("part", part, names)
            )
        pose, joint = transform_of(entities[places[0]]), component(entities[places[0]], Joint)
        if rotation is not None:
            pose = structs.replace(pose, rotation=checked_rotation("rotation", rotation))
        if translation is not None:
            pose = structs.replace(pose, translation=checked_vector("translation", translation, FURTHEST))
        entities[places[0]] = with_transform(entities[places[0]], clamped(pose, joint) if joint else pose)
        return replace(self, _tree=replace(self._tree, entities=tuple(entities)))

    def placed(
        self, at: Vector, *, rotation: Rotation = (0.0, 0.0, 0.0, 1.0), keep_ids: bool = False
    ) -> "Doll":
        """A copy with parents first. Each root has `at` added and is turned; the joints' rest poses stay."""
        at, turn, keep = (
            checked_vector("at", at, FURTHEST),
            checked_rotation("rotation", rotation),
            checked_flag("keep_ids", keep_ids),
        )
        ids: dict[str | None, str] = {
            e.uuid: e.uuid if keep else derived_uuid(e.uuid, at, turn) for e in self._tree.entities
        }
        entities = []
        for each in (self._tree.entities[place] for place in parents_first(self._tree.parents())[0]):
            if each.parent_uuid is None:
                pose = transform_of(each)
                moved = (
                    as_vector(np.add(pose.translation, at)),
                    as_rotation(quaternions.multiply(turn, pose.rotation)),
                )
                each = with_transform(each, Transform(1, *moved, pose.scale))
            entities.append(structs.replace(each, uuid=ids[each.uuid], parent_uuid=ids.get(each.parent_uuid)))
        return replace(self, _tree=replace(self._tree, entities=tuple(entities)))

    def save(self, path: PathLike) -> None:
        """Write a `.jarvigcharacter` or a `.jarvigprefab`. Its meshes stay in its project."""
        write_tree(self._tree, checked_path("path", path))


def open_doll(path: PathLike) -> Doll:
    """A character or a prefab, the character that a player file names, or that at a level's first start."""
    file = checked_path("path", path)
    suffix, project = checked_suffix(file, "doll", SUFFIXES), project_of(file)
    if suffix == PLAYER:
        named = read_player(file)["character"]
        with blaming(str(file)):
            if not named:
                raise PratfallError("it names no character")
            return open_doll(file_in(project, named, CHARACTER))
    if suffix == LEVEL:
        starts = [start for start in read_level(file)[1] if start.player]
        with blaming(str(file)):
            if not starts:
                raise PratfallError("it has no player start that names a player")
            doll, pose = open_doll(file_in(project, starts[0].player, PLAYER)), starts[0].pose
            return doll.placed(pose.translation, rotation=as_rotation(quaternions.normalised(pose.rotation)))
    return Doll(read_tree(file), project)


def place_doll(
    character: PathLike, level: PathLike, *, at: Vector = (0.0, 0.0, 0.0), facing: float = 0.0
) -> dict[str, Any]:
    """Give a level, which may be new, a player start for this character. It holds no copy of the body."""
    file, target = checked_path("character", character), checked_path("level", level)
    checked_suffix(file, "character", [CHARACTER])
    checked_suffix(target, "level", [LEVEL])
    turn = quaternions.about((0, 1, 0), math.remainder(checked_number("facing", facing), math.tau)).round(12)
    pose, doll = (
        Transform(1, checked_vector("at", at, FURTHEST), as_rotation(turn), (1, 1, 1)),
        open_doll(file),
    )
    if project_of(target) != doll._project:
        raise PratfallError(f"{target}: a level must be in its character's project, {doll._project}")
    check_writable(target)
    document, starts = read_level(target) if target.exists() else (empty_level(target.stem), [])
    source = checked_source(file.resolve().relative_to(doll._project).as_posix(), CHARACTER)
    player = checked_source(f"Content/Players/{file.stem}{PLAYER}")
    if not (doll._project / player).exists():
        write_document(doll._project / player, player_document(doll.name, source))
    elif read_player(doll._project / player)["character"] != source:
        raise PratfallError(f"{doll._project / player} exists already, and names another character")
    write_document(target, with_start(document, starts, player, pose))
    return {"level": str(target), "player": str(doll._project / player)}

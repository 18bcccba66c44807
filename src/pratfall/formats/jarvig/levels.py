"""A level names a player file, which names a character. Whatever else a level holds is kept as it is."""

import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from pratfall.errors import PratfallError
from pratfall.formats.jarvig.entities import CHARACTER, parent_places
from pratfall.formats.jarvig.project import checked_source
from pratfall.formats.jarvig.schema import Name, PlayerStart, Three, Transform, Uuid
from pratfall.formats.jarvig.text import converted, read_document
from pratfall.formats.toml import blaming

PLAYER, LEVEL = ".jarvigplayer", ".jarviglevel"
NEWEST_LEVEL = 6
SINCE = {"Joint": 3, "PlayerStart": 5}  # the level's version
DAYLIGHT = {"enabled": True, "intensity": 0.2, "upper": [0.55, 0.68, 0.86], "lower": [0.22, 0.16, 0.11]}


class _Player(Struct):
    uuid: Uuid
    name: str
    character: str


class _Settings(Struct):
    entity: Uuid
    enabled: bool
    intensity: float
    upper: Three
    lower: Three
    probe_update_policy: Literal["static", "on-demand", "on-transform", "on-lighting", "time-sliced"]


class _Component(Struct):
    type: str


class _Entity(Struct):
    uuid: Uuid
    name: Name
    components: list[_Component]
    parent_uuid: Uuid | None = None


class _Level(Struct):
    level_uuid: Uuid
    name: str
    world_settings: _Settings
    entities: list[_Entity]


@dataclass(frozen=True)
class Start:
    place: int  # among the entities
    player: str
    pose: Transform


def derived_uuid(*words: object) -> str:
    """So that the same input gives the same bytes."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "/".join(map(str, ("pratfall", *words)))))


def read_player(path: Path) -> dict[str, Any]:
    document = read_document(path, "jarvig.player")
    with blaming(str(path)):
        if character := converted(document, _Player).character:
            checked_source(character, CHARACTER)
    return document


def player_document(name: str, character: str) -> dict[str, Any]:
    head = {"schema": "jarvig.player", "format_version": 1}
    return head | {"uuid": derived_uuid("player", character), "name": name, "character": character}


def read_level(path: Path) -> tuple[dict[str, Any], list[Start]]:
    document = read_document(path, "jarvig.level", NEWEST_LEVEL)
    with blaming(str(path)):
        return document, _checked_starts(document)


def _checked_starts(document: dict[str, Any]) -> list[Start]:
    level, starts, settings = converted(document, _Level), [], []
    parent_places([(e.name, e.uuid.lower(), e.parent_uuid and e.parent_uuid.lower()) for e in level.entities])
    for place, (entity, stored) in enumerate(zip(level.entities, document["entities"], strict=True)):
        own = {each["type"]: each for each in stored["components"]}
        with blaming(f"the entity {entity.name!r}"):
            if len(own) < len(entity.components):
                raise PratfallError("it has two components of one type")
            if own.keys() & {"MeshRenderer", *SINCE} and "Transform" not in own:
                raise PratfallError("it has no Transform")
            if newer := [kind for kind in own if SINCE.get(kind, 1) > document["format_version"]]:
                raise PratfallError(f"a {newer[0]} needs a format_version of {SINCE[newer[0]]} or more")
            settings += [entity.uuid.lower()] * ("WorldSettings" in own)
            if "PlayerStart" in own:
                player, pose = (
                    converted(own["PlayerStart"], PlayerStart).player,
                    converted(own["Transform"], Transform),
                )
                starts.append(Start(place, player and checked_source(player, PLAYER), pose))
    if settings != [level.world_settings.entity.lower()]:
        raise PratfallError(
            "exactly one entity must have WorldSettings, and world_settings.entity must name it"
        )
    return starts


def empty_level(name: str) -> dict[str, Any]:
    settings = derived_uuid("level", name, "settings")
    return {
        "schema": "jarvig.level",
        "format_version": 1,
        "level_uuid": derived_uuid("level", name),
        "name": name,
        "world_settings": {"entity": settings, **DAYLIGHT, "probe_update_policy": "static"},
        "entities": [_entity(settings, "World Settings", [{"type": "WorldSettings", "version": 1}])],
    }


def with_start(level: dict[str, Any], starts: list[Start], player: str, pose: Transform) -> dict[str, Any]:
    """Its first start is moved and given to this player, or else one is added."""
    entities, own = list(level["entities"]), msgspec.to_builtins([pose, PlayerStart(1, player, False)])
    if starts:
        old, new = entities[starts[0].place], {each["type"]: each for each in own}
        entities[starts[0].place] = old | {
            "components": [new.get(each["type"], each) for each in old["components"]]
        }
    else:
        entities.append(
            _entity(derived_uuid(level["level_uuid"], "start", len(entities)), "Player Start", own)
        )
    return level | {
        "format_version": max(level["format_version"], SINCE["PlayerStart"]),
        "entities": entities,
    }


def _entity(own: str, name: str, components: list[dict[str, Any]]) -> dict[str, Any]:
    return {"uuid": own, "name": name, "parent_uuid": None, "components": components}

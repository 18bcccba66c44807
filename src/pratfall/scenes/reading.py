"""Reads a scene file, and refuses before anything is run what can be seen to be wrong."""

from pathlib import Path

from pratfall.errors import PratfallError, unknown_name
from pratfall.formats.toml import blaming, read_toml
from pratfall.render.shots import Shot
from pratfall.scenes.schema import VERSION, Push, Scene, ShotEntry
from pratfall.storage import PathLike

BUNDLED = Path(__file__).parent / "bundled"


def bundled_scene(name: str) -> Path:
    names = sorted(path.stem for path in BUNDLED.glob("*.toml"))
    if name not in names:
        raise PratfallError(unknown_name("demo", name, names))
    return BUNDLED / f"{name}.toml"


def read_scene(path: PathLike) -> Scene:
    scene = read_toml(path, Scene, VERSION)
    names = dict.fromkeys(actor.name for actor in scene.actors)
    for table, entries in (("events", scene.events), ("shots", scene.shots)):
        for index, entry in enumerate(entries):
            with blaming(f"{path}: {table}[{index}]"):
                if entry.actor not in names:
                    raise PratfallError(unknown_name("actor", entry.actor, names))
                if entry.time > scene.seconds:
                    raise PratfallError(f"time is {entry.time:g}, and the scene ends at {scene.seconds:g}")
                if isinstance(entry, Push) and (entry.impulse is None) == (entry.impulse_per_kg is None):
                    raise PratfallError("a push needs either 'impulse' or 'impulse_per_kg'")
                if isinstance(entry, ShotEntry):
                    as_shot(entry)
    return scene


def as_shot(entry: ShotEntry) -> Shot:
    return Shot(
        entry.actor, entry.time, entry.distance, entry.angle_degrees, entry.pitch_degrees, entry.glide
    )

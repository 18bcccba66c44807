"""Opens the files that a scene names, each once, before anything is run."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pratfall.character import Character, load
from pratfall.doll.sample import sample_doll
from pratfall.face.lines import TRACK_SUFFIXES, VoiceLine, load_line
from pratfall.face.recogniser import lipsync
from pratfall.formats.gltf.writer import write_glb
from pratfall.formats.profile import Physics
from pratfall.formats.toml import blaming
from pratfall.loading.motions import Motion, load_motion
from pratfall.scenes.schema import Play, Say, Scene
from pratfall.storage import watching_inputs

SAMPLE_DOLL = "builtin:doll"


class SceneFiles(NamedTuple):
    lines: dict[tuple[str, str | None], VoiceLine]  # by file and text
    motions: dict[tuple[str, str | None], Motion]  # by file and name
    models: dict[tuple[str, float | None, str | None], Character]  # by file, scale and physics


def open_files(scene: Scene, file: Path) -> SceneFiles:
    lines, motions, models = found = SceneFiles({}, {}, {})
    for index, actor in enumerate(scene.actors):
        if actor.model is not None and (key := (actor.model, actor.scale, actor.physics)) not in models:
            with blaming(f"{file}: actors[{index}]"):
                models[key] = _model(file.parent, actor.model, actor.scale, actor.physics)
    for index, cue in enumerate(scene.events):
        with blaming(f"{file}: events[{index}]"):
            if isinstance(cue, Say) and (cue.line, cue.text) not in lines:
                path = file.parent / cue.line
                is_track = path.suffix.lower() in TRACK_SUFFIXES
                lines[cue.line, cue.text] = load_line(path) if is_track else lipsync(path, cue.text)
            elif isinstance(cue, Play) and cue.file is not None and (cue.file, cue.clip) not in motions:
                motions[cue.file, cue.clip] = load_motion(file.parent / cue.file, cue.clip)
    return found


def _model(folder: Path, name: str, scale: float | None, physics: Physics | None) -> Character:
    if name != SAMPLE_DOLL:
        return load(folder / name, scale=scale, physics=physics)
    with TemporaryDirectory() as scratch, watching_inputs(None):
        write_glb(sample_doll(), pile := Path(scratch) / "doll.glb")
        return load(pile, scale=scale, physics=physics)

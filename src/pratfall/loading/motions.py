"""A motion from a file, and what it does to any one figure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pratfall.assets.tables import table
from pratfall.errors import PratfallError, checked_path, unknown_name
from pratfall.formats.fbx import refuse_fbx
from pratfall.formats.mmd.vmd import Vmd
from pratfall.formats.toml import blaming
from pratfall.loading.figure import rig_model
from pratfall.loading.reading import read_with_profile
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.clip import Clip, check_size
from pratfall.model.credit import Credit
from pratfall.model.figure import Figure
from pratfall.model.humanoid import SIDES
from pratfall.model.moving import turns_of
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Animated, Poses
from pratfall.motion.capture.importing import import_file
from pratfall.motion.capture.reading import READERS
from pratfall.motion.capture.sidecar import ClipTables
from pratfall.motion.mmd_motion import on_standard_bones, read_vmd, vmd_poses
from pratfall.storage import PathLike, checked_suffix, plain_name


@dataclass(frozen=True, eq=False, repr=False)
class Motion:
    """Made by `load_motion`, or found in `Character.motions`. Any humanoid can play it."""

    name: str
    duration: float  # s
    _on: Callable[[Figure, Floats], Poses]
    _credits: tuple[Credit, ...] = ()

    def __repr__(self) -> str:
        return f"<Motion {self.name!r}: {self.duration:.2f} s>"

    def _poses(self, figure: Figure, step: float) -> Poses:
        """Of the figure's own bones, every `step` seconds. There are three at least."""
        count = max(round(self.duration / step) + 1, 3)
        with blaming(self.name), np.errstate(all="ignore"):
            check_size(count, len(figure.skeleton.names))
            poses = self._on(figure, np.arange(count) * step)
            if not ((np.abs(poses.places) < 1e6).all() and np.isfinite(poses.turns).all()):
                raise PratfallError("it takes a bone to NaN, or over 1,000 km away")
        return poses


def load_motion(path: PathLike, name: str | None = None) -> Motion:
    """From VMD, VRMA, glTF, BVH or AMC. `name` picks one of a glTF's animations, in place of the first."""
    file = checked_path("path", path)
    refuse_fbx(file)
    suffix, stem = checked_suffix(plain_name(file), "motion", READERS), plain_name(file).stem
    if suffix == ".vmd":
        vmd = read_vmd(file)
        return Motion(stem, vmd.seconds, partial(_from_vmd, vmd))
    if suffix in (".bvh", ".amc"):
        (result,) = import_file(file, ClipTables().row_for(file), {}, True)
        if isinstance(result, PratfallError):
            raise result
        clip = result.clip
        return Motion(stem, (len(clip.rotations) - 1) / clip.rate, partial(_from_clip, clip), (clip.credit,))
    loaded = read_with_profile(file, None, (suffix,))
    with blaming(str(file)):
        if not (motions := own_motions(rig_model(loaded).figure)):
            raise PratfallError("it has no animation")
        if name is not None and name not in motions:
            raise PratfallError(unknown_name("animation", name, motions))
    return motions[name] if name is not None else replace(next(iter(motions.values())), name=stem)


def own_motions(figure: Figure) -> dict[str, Motion]:
    animations = figure.origin.model.animations if figure.origin else {}
    return {
        name: Motion(name, each.seconds, partial(_from_figure, figure, each))
        for name, each in animations.items()
    }


def _from_figure(owner: Figure, animated: Animated, figure: Figure, times: Floats) -> Poses:
    poses = _from_model(animated.at(times), owner)
    return poses if figure.origin is owner.origin else _by_roles(poses, owner.skeleton, figure)


def _from_vmd(vmd: Vmd, figure: Figure, times: Floats) -> Poses:
    model = figure.origin.model if figure.origin else None
    if model and model.tables:
        poses = vmd_poses(vmd, times, model.skeleton, model.dynamics, model.placement, model.expressions)
        return _from_model(poses, figure)
    _check_humanoid(figure.skeleton, figure)
    skeleton, poses = on_standard_bones(vmd, times, figure.skeleton)
    choices = {name: (name,) for name in (model.expressions if model else ())}
    choices |= {
        preset: [each.split("+")[0] for each in names]
        for preset, names in table("formats.mmd", "standard")["presets"].items()
    }
    found = {
        name: [keys for each in names if (keys := vmd.morph(each, times)) is not None]
        for name, names in choices.items()
    }
    weights = {name: np.max(keys, axis=0) for name, keys in found.items() if np.any(keys)}
    return _by_roles(replace(poses, expressions=weights), skeleton, figure)


def _from_clip(clip: Clip, figure: Figure, times: Floats) -> Poses:
    places, turns = clip.world_pose()
    frames = (times * clip.rate).clip(max=len(places) - 1)
    before, after, shares = frames.astype(int), np.ceil(frames).astype(int), frames[:, None] % 1
    places = places[before] + (places[after] - places[before]) * shares[..., None]
    return _by_roles(
        Poses(places, quaternions.slerp(turns[before], turns[after], shares)), clip.skeleton, figure
    )


def _from_model(poses: Poses, figure: Figure) -> Poses:
    """Each of the figure's bones moves its skin as the model's bone that it came from does."""
    assert figure.origin is not None
    sources, binds = figure.origin.bones, figure.skeleton.bind_matrices()
    starts = figure.skeleton.bound_positions()
    turns, moved = poses.turns[:, sources], starts - figure.origin.model.skeleton.rest_positions()[sources]
    places = poses.places[:, sources] + quaternions.rotate(turns, moved)
    return replace(
        poses, places=places, turns=quaternions.multiply(turns, quaternions.inverse(turns_of(binds)))
    )


def _check_humanoid(source: Skeleton, figure: Figure) -> None:
    if not (source.humanoid and figure.walks):
        raise PratfallError(f"it was made for another model, and it or {figure.name} is no humanoid")


def _by_roles(poses: Poses, source: Skeleton, figure: Figure) -> Poses:
    """The turns are copied, and the path of the hips is scaled by their height."""
    _check_humanoid(source, figure)
    skeleton, rest = figure.skeleton, figure.skeleton.rest_positions()
    given: Mapping[int, int] = {
        skeleton.humanoid[r]: b for r, b in source.humanoid.items() if r in skeleton.humanoid
    }
    theirs, ours = ([each.humanoid[side + "UpperLeg"] for side in SIDES] for each in (source, skeleton))
    stood = source.rest_positions()[theirs].mean(axis=0)
    middle = (poses.places[:, theirs].mean(axis=1) - stood) * rest[ours[0], 1] / stood[1] + rest[ours].mean(
        axis=0
    )
    places, turns = np.zeros((len(middle), len(rest), 3)), quaternions.identity(len(middle), len(rest))
    for bone, parent in enumerate(skeleton.parents.tolist()):
        turns[:, bone] = poses.turns[:, given[bone]] if bone in given else turns[:, parent]
        start, arm = (
            (places[:, parent], rest[bone] - rest[parent])
            if bone
            else (middle, rest[0] - rest[ours].mean(axis=0))
        )
        places[:, bone] = start + quaternions.rotate(turns[:, max(parent, 0)], arm)
    return replace(poses, places=places, turns=turns)


def in_parents(poses: Poses, skeleton: Skeleton) -> tuple[Floats, Floats]:
    """Each bone's translation and rotation in its parent's frame."""
    back = quaternions.inverse(poses.turns[:, skeleton.parents])
    places = quaternions.rotate(back, poses.places - poses.places[:, skeleton.parents])
    turns = quaternions.multiply(back, poses.turns)
    places[:, 0], turns[:, 0] = poses.places[:, 0], poses.turns[:, 0]
    return places, turns

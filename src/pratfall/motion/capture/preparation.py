"""From a clip as its file has it to one for a database, with what was found out on the way."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.interpolate import CubicSpline

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import about, continuous, multiply, normalised, rotate
from pratfall.model.clip import Clip
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.motion.capture import axes, checks, cleanup, floor_fit
from pratfall.motion.capture.retarget import retarget
from pratfall.motion.capture.tracks import Tracks, chosen_bones, rest_tracks, tracks_of
from pratfall.motion.contacts import label_contacts
from pratfall.motion.reference import reference_skeleton
from pratfall.rigging.bone_names import USED, name_bones
from pratfall.rigging.rig import REFERENCE_LEG

LEAST_FRAMES = 4
LONGEST = 3600.0  # s
SMOOTHING = 0.011  # s: the spread of the filter that takes out marker noise


@dataclass(frozen=True, eq=False)
class Prepared:
    clip: Clip  # on the reference body
    family: str  # of the rig's names
    humanoid: dict[str, str]  # VRM name to the rig's own
    units: str
    up: str
    notes: list[str]  # what was dropped or mended
    doubts: list[str]


def prepare(clip: Clip, own_map: Mapping[str, str], kept: slice = slice(None)) -> Prepared:
    """At 60 frames a second and the reference body's pace. `kept` picks among the file's frames."""
    places, turns = clip.world_pose()
    naming = name_bones(clip.skeleton, places, own_map)
    bones = chosen_bones(clip.skeleton, {name: bone for name, bone in naming.bones.items() if name in USED})
    whole = tracks_of(clip.rate, places, turns, bones)
    t_poses = cleanup.leading_t_poses(whole)
    rest = whole.cut(slice(0, 1)) if t_poses else rest_tracks(clip.skeleton, bones, clip.posed)
    tracks, notes = _cleaned(whole, t_poses, kept)
    (units, metres), up = axes.find_units(tracks), axes.find_up(tracks, rest)
    tracks = tracks.moved(axes.turn_to_upright(up), metres)
    checks.check_root(tracks)
    flat = floor_fit.flat_footed(tracks)
    levels = floor_fit.standing_levels(tracks, flat)
    floor_fit.check_above_floor(tracks, levels)
    # Times scale with the square root of size, as a pendulum's do.
    rate = clip.rate * math.sqrt(tracks.leg_length / REFERENCE_LEG)
    root, rotations = _centred(*(_resampled(track, rate) for track in retarget(tracks, rest, flat, levels)))
    result = floor_fit.set_down(
        Clip(clip.name, reference_skeleton(), TICK_RATE, root, rotations, credit=clip.credit)
    )
    result = replace(result, contacts=label_contacts(*result.world_pose(), captured=True))
    humanoid = {name: clip.skeleton.names[bone] for name, bone in naming.bones.items()}
    return Prepared(
        result, naming.family, humanoid, units, up, notes, checks.rate_warnings(result, clip.rate)
    )


def _cleaned(whole: Tracks, t_poses: int, kept: slice) -> tuple[Tracks, list[str]]:
    start, end, _ = kept.indices(len(whole))
    tracks = whole.cut(slice(max(start, t_poses), end))
    notes = ["dropped the leading T-pose"] if t_poses > start else []
    first, last = cleanup.junk_at_ends(tracks) if len(tracks) >= LEAST_FRAMES else (0, 0)
    for count, place in ((first, "start"), (last, "end")):
        notes += [f"dropped {count} junk frame{'s' * (count > 1)} at the {place}"] if count else []
    count = len(tracks) - first - last
    if count < LEAST_FRAMES or not LEAST_FRAMES * TICK <= count / whole.rate <= LONGEST:
        raise PratfallError(
            f"it has {max(count, 0)} frames of motion at {whole.rate:g} a second: too few or too long"
        )
    tracks, mended = cleanup.without_flips(tracks.cut(slice(first, first + count)))
    return tracks, notes + ([f"bridged a flip of {', '.join(mended[:4])}"] if mended else [])


def _resampled(track: Floats, rate: float) -> Floats:
    is_rotation, times = track.ndim == 3, np.arange(len(track)) / rate
    track = continuous(track) if is_rotation else track
    margin = min(math.ceil(4 * SMOOTHING * rate), len(track) - 1)
    padded = np.pad(track, [(margin, margin)] + [(0, 0)] * (track.ndim - 1), "reflect", reflect_type="odd")
    smooth = ndimage.gaussian_filter1d(padded, SMOOTHING * rate, axis=0)[margin:-margin]
    result = CubicSpline(times, smooth)(np.arange(0, times[-1] + 1e-6, TICK))
    return normalised(result) if is_rotation else np.asarray(result)


def _centred(root: Floats, rotations: Floats) -> tuple[Floats, Floats]:
    left = rotate(rotations[0, 0], (1, 0, 0))
    back = about((0, 1, 0), math.atan2(left[2], left[0]))
    rotations[:, 0] = multiply(back, rotations[:, 0])
    return rotate(back, root - root[0] * (1, 0, 1)), rotations

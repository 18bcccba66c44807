"""Moving pictures of takes and models."""

import math
from collections import deque
from collections.abc import Callable, Collection, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from pratfall import progress
from pratfall.cores import usable_cores
from pratfall.errors import PratfallError, checked_integer, checked_number
from pratfall.maths.arrays import Floats, Pixels
from pratfall.model.recording import Recording
from pratfall.model.stage import Stage
from pratfall.render.camera import Camera
from pratfall.render.encoders import ENCODERS, Settings
from pratfall.render.framing import camera_over_time, cameras_around
from pratfall.render.shots import Shot, camera_path
from pratfall.render.style import style
from pratfall.render.subject import Subject
from pratfall.storage import PathLike, checked_suffix, replacing

MOST_THREADS = 4
MOST_FRAMES = 1_000_000
FASTEST = {".gif": 50}  # frames a second; browsers slow down a GIF's shorter frames
ORBIT = 4.0  # s for one turn around a model that does not move
MODEL_DEGREES = 40.0
PALETTE_SAMPLES = 8

_Frames = Callable[[int], Pixels]


def save_video(
    path: PathLike,
    recording: Recording | Stage,
    *,
    shots: Sequence[Shot] = (),
    start: float = 0.0,
    end: float | None = None,
    size: tuple[int, int] = (768, 432),
    rate: float = 25,
    quality: int = 75,
    overlays: Collection[str] = (),
    sun_degrees: float | None = None,
) -> None:
    """Write an animated WebP or GIF, or an MP4, by the suffix. It plays at the speed of the recording.

    Without `shots` the camera follows the first actor. `sun_degrees` is the sun's side, measured as a shot's
    angle is; by default it lights the first frame from the front.
    """
    suffix = checked_suffix(path, "moving picture", ENCODERS)
    rate = checked_number("rate", rate, 1, FASTEST.get(suffix, 60))
    quality = checked_integer("quality", quality, 1, 100)
    sun = None if sun_degrees is None else math.radians(checked_number("sun_degrees", sun_degrees))
    subject = Subject(recording, size, overlays)
    start, end = subject.span(start, end)
    if subject.is_take or subject.stage.seconds > 0:
        count, draw = _played(subject, shots or [Shot()], _times(start, end, rate), sun)
    else:
        count, draw = _orbited(subject, round(ORBIT * rate), sun)
    picks = np.unique(np.linspace(0, count - 1, PALETTE_SAMPLES).astype(int)).tolist()
    encoder = ENCODERS[suffix](Settings(subject.size, rate, quality, lambda: map(draw, picks)))
    frames = _in_order(lambda frame: encoder.prepare(frame, draw(frame)), count)
    with replacing(path) as scratch, closing(frames):
        encoder.write(scratch, frames)


def _times(start: float, end: float, rate: float) -> Floats:
    count = max(round((end - start) * rate), 1)
    if count > MOST_FRAMES:
        raise PratfallError(f"{end - start:g} s is over {MOST_FRAMES:,} frames; give an earlier end")
    return np.asarray(start + np.arange(count) / rate)


def _played(subject: Subject, shots: Sequence[Shot], times: Floats, sun: float | None) -> tuple[int, _Frames]:
    if not subject.is_take:
        subject.actor_index(shots[0].actor)
        degrees = shots[0].angle_degrees
        camera = camera_over_time(subject, times, math.radians(MODEL_DEGREES if degrees is None else degrees))
        return len(times), lambda frame: subject.paint(times[frame], camera, sun)
    path, lens = camera_path(subject, shots, times), math.radians(style("camera")["lens_degrees"])
    sun = path[0, 4] + math.radians(style("sun")["beside_camera_degrees"]) if sun is None else sun
    # One reach for all frames, since a shadow map that changes size makes shadows crawl.
    reach = min(2 * path[:, 3].min(), 60.0) + 2

    def draw(frame: int) -> Pixels:
        distance, angle, pitch = path[frame, 3:].tolist()
        return subject.paint(times[frame], Camera(path[frame, :3], distance, angle, pitch, lens), sun, reach)

    return len(times), draw


def _orbited(subject: Subject, count: int, sun: float | None) -> tuple[int, _Frames]:
    camera = cameras_around(subject, subject.points(None), np.radians(np.arange(0, 360, 15)).tolist())[0]
    return count, lambda frame: subject.paint(None, replace(camera, angle=math.tau * frame / count), sun)


def _in_order(work: Callable[[int], Any], count: int) -> Generator[Any, None, None]:
    """The results for 0 to `count` - 1, from threads that keep only a little ahead."""
    threads = min(usable_cores(), MOST_THREADS)
    waiting: deque[Future[Any]] = deque()
    with progress.task("Drawing the moving picture", count) as advance, ThreadPoolExecutor(threads) as pool:
        for frame in range(count):
            # The first frame runs alone, because it may compile.
            ahead = min(frame + 2 * threads, count) if frame else 1
            waiting.extend([pool.submit(work, later) for later in range(frame + len(waiting), ahead)])
            yield waiting.popleft().result()
            advance(1)

"""Timed shots, and the smooth path of the camera that follows them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pratfall.errors import checked_number
from pratfall.maths.arrays import Floats
from pratfall.render.framing import clearest_angle, steadied
from pratfall.render.style import style
from pratfall.render.subject import Actor, Subject

PATH_STEP = 0.1  # s between looks at where the actors are
DISTANCE = 5.0  # m from a person
LEASH = 0.2  # how far the aim may stray from its actor, as a share of the camera's distance


@dataclass(frozen=True)
class Shot:
    """From `start` seconds until the next shot, follow `actor` (a name, or a place in the take from 0)."""

    actor: Actor = 0
    start: float = 0.0
    distance: float | None = None  # m; None is 5 for a person, and in proportion for other sizes
    angle_degrees: float | None = (
        None  # 0 is on the actor's +Z side and 90 on its +X side; None finds a clear view
    )
    pitch_degrees: float = 9.0  # above the actor
    glide: float = 1.4  # s to move here from the shot before; 0 cuts
    close_up: bool = False  # of the face

    def __post_init__(self) -> None:
        checked_number("a shot's start", self.start, 0)
        if self.distance is not None:
            checked_number("a shot's distance", self.distance, 0.3, 500)
        checked_number("a shot's pitch_degrees", self.pitch_degrees, 0, 89)
        checked_number("a shot's glide", self.glide, 0)
        if self.angle_degrees is not None:
            checked_number("a shot's angle_degrees", self.angle_degrees)


def camera_path(subject: Subject, shots: Sequence[Shot], times: Floats) -> Floats:
    """A row for each time: the target's x, y and z, then distance, angle and pitch."""
    shots = sorted(shots, key=lambda shot: shot.start)
    looks = np.linspace(times[0], times[-1], math.ceil((times[-1] - times[0]) / PATH_STEP) + 1)
    actors = [subject.actor_index(shot.actor) for shot in shots]
    places = {actor: steadied(subject, actor, looks) for actor in set(actors)}
    ends = [*(shot.start for shot in shots[1:]), math.inf]
    path: Floats = np.zeros((len(times), 6))
    for order, (shot, actor, end) in enumerate(zip(shots, actors, ends, strict=True)):
        pitch, aims = math.radians(shot.pitch_degrees), places[actor]
        distance = shot.distance or DISTANCE * subject.zoom(actor)
        aims = subject.places(actor, looks, ("leftEye", "rightEye", "head")) if shot.close_up else aims
        during = (looks >= shot.start * (order > 0)) & (looks <= end)
        if shot.angle_degrees is None:
            angle = clearest_angle(subject, aims[during] if during.any() else aims, distance, pitch)
        else:
            angle = math.radians(shot.angle_degrees)
        if order > 0:
            angle = path[-1, 4] + math.remainder(angle - path[-1, 4], math.tau)
        targets = _followed(aims, looks, times, LEASH * distance)
        wanted = np.column_stack([targets, np.tile([distance, angle, pitch], (len(times), 1))])
        path += (wanted - path) * (_arrival(shot, times)[:, None] if order > 0 else 1)
    return path


def _arrival(shot: Shot, times: Floats) -> Floats:
    """From 0 to 1, with no jump in speed or acceleration."""
    if shot.glide == 0:
        return (times >= shot.start).astype(float)
    share = ((times - shot.start) / shot.glide).clip(0, 1)
    return np.asarray(share**3 * (10 - 15 * share + 6 * share**2))


def _followed(aims: Floats, looks: Floats, times: Floats, leash: float) -> Floats:
    """Blurred over past and future alike, so the camera does not trail a steady walker."""
    exact = np.column_stack([np.interp(times, looks, column) for column in aims.T])
    if len(times) < 2:
        return exact
    spread = style("camera")["smoothing"] / (times[1] - times[0])
    reach = math.ceil(3 * spread)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    padded = np.pad(exact, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    stray = np.column_stack([np.convolve(column, bell / bell.sum(), "valid") for column in padded.T]) - exact
    return np.asarray(
        exact + stray / (1 + (np.linalg.norm(stray, axis=1, keepdims=True) / leash) ** 4) ** 0.25
    )

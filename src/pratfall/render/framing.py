"""Where a camera stands so that its subject fits and is in sight."""

import math
from collections.abc import Sequence

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.poser import meshes_of
from pratfall.render.camera import Camera, axes
from pratfall.render.style import style
from pratfall.render.subject import Subject

MARGIN = 1.1  # the view, over what it must hold
STILL_PITCH = math.radians(8)
AIM_HEIGHT = 0.95  # m over the ground; these three are for an actor of a usual size
AIM_ABOVE, AIM_BELOW = 0.45, 0.2  # m that the aim may stray, so that it sinks a little with a fall
# From the direction of travel, best first.
TRIED_DEGREES = (55, -55, 75, -75, 35, -35, 95, -95, 18, -18, 130, -130, 0, 160, -160, 180)


def still_camera(target: Floats, height: float, angle: float, pitch: float = STILL_PITCH) -> Camera:
    """A long lens that sees `height` metres around the target."""
    lens = math.radians(style("camera")["still_lens_degrees"])
    return Camera(target, height / 2 / math.tan(lens / 2), angle, pitch, lens)


def cameras_around(subject: Subject, points: Floats, angles: Sequence[float]) -> list[Camera]:
    """Cameras at one distance, each of which sees all the points."""
    points = points if len(points) else np.zeros((1, 3))
    middle = (points.min(0) + points.max(0)) / 2
    lens = math.radians(style("camera")["still_lens_degrees"])
    slopes = math.tan(lens / 2) / MARGIN * np.array([subject.size[0] / subject.size[1], 1])
    seen = ((points - middle) @ axes(angle, STILL_PITCH).T for angle in angles)
    distance = max(float(((np.abs(view[:, :2]) / slopes).max(1) + view[:, 2]).max()) for view in seen)
    return [Camera(middle, max(distance, 0.5), angle, STILL_PITCH, lens) for angle in angles]


def camera_over_time(subject: Subject, times: Floats, angle: float) -> Camera:
    """One still camera that sees all of an animation."""
    points = [subject.points(time) for time in np.linspace(times[0], times[-1], 12)]
    return cameras_around(subject, np.concatenate(points), [angle])[0]


def steadied(subject: Subject, actor: int | None, times: Floats) -> Floats:
    """Targets that keep one height over the ground, so that bobbing and falling show."""
    ground, zoom, (x, heights, z) = subject.stage.ground, subject.zoom(actor), subject.middles(actor, times).T
    level = ground.height + AIM_HEIGHT * zoom if ground else heights
    return np.column_stack([x, np.clip(level, heights - AIM_BELOW * zoom, heights + AIM_ABOVE * zoom), z])


def clearest_angle(subject: Subject, places: Floats, distance: float, pitch: float) -> float:
    """A three-quarter view of whoever travels through `places`, unless props would hide them from there."""
    travel = places[-1] - places[0]
    ahead = math.atan2(travel[0], travel[2]) if math.hypot(travel[0], travel[2]) > 0.5 else 0.0
    angles = [ahead + math.radians(degrees) for degrees in TRIED_DEGREES]
    targets = places[:: len(places) // 32 + 1]
    sights = np.array([axes(angle, pitch)[2] * distance for angle in angles])
    hidden = np.zeros((len(angles), len(targets)), bool)
    matrices = subject.poser.matrices(None)
    for node, matrix in zip(subject.stage.nodes, matrices, strict=True):
        for mesh in meshes_of(subject.stage, node) if node.scenery else ():
            inward = np.linalg.pinv(matrix[:3, :3]).T
            box = np.array([mesh.positions.min(0), mesh.positions.max(0)])
            with np.errstate(divide="ignore", invalid="ignore"):
                shares = (box[:, None] - (targets - matrix[:3, 3]) @ inward) / (sights @ inward)[
                    :, None, None
                ]
            hidden |= shares.min(1).max(-1).clip(0) < shares.max(1).min(-1).clip(None, 1)
    # A lamp post that passes by is no reason to give up the best view.
    return angles[int(np.argmin(hidden.mean(1) + 0.02 * np.arange(len(angles))))]

"""Turntables and filmstrips, as PNG."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pratfall import progress
from pratfall.errors import PratfallError, checked_integer, checked_number, unknown_name
from pratfall.maths.arrays import Floats, Pixels
from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.recording import Recording
from pratfall.model.skeleton import Skeleton
from pratfall.model.stage import Stage
from pratfall.model.staging import stage_figure
from pratfall.render.camera import Camera, axes
from pratfall.render.style import style
from pratfall.render.subject import Actor, Subject
from pratfall.storage import PathLike, checked_suffix, replacing

MOST_PANELS = 240
MOST_PIXELS = 80_000_000
SHEET_WIDTH = 2000  # pixels, beyond which panels start a new row
MARGIN = 1.1  # the view, over what it must hold
PITCH = math.radians(8)
FILMSTRIP_HEIGHT = 2.3  # m in view
HEAD_RISE = 0.03  # m from the head bone to the middle of a portrait


def save_turntable(
    path: PathLike,
    skeleton: Skeleton,
    meshes: Sequence[Mesh],
    *,
    rotations: Floats | None = None,
    ragdoll: RagdollSpec | None = None,
    overlays: Collection[str] = (),
    close_up: str | None = None,
    close_up_height: float = 0.42,
    views: int | Sequence[float] = 4,
    size: tuple[int, int] = (480, 600),
) -> None:
    """Draw a figure at rest, or posed by `rotations` (bone, 4), each in its parent's frame.

    The "colliders" overlay shows `ragdoll`. The other options are those of `save_stage_turntable`.
    """
    stage = stage_figure("figure", skeleton, meshes, ragdoll, rotations)
    save_stage_turntable(
        path,
        stage,
        overlays=overlays,
        close_up=close_up,
        close_up_height=close_up_height,
        views=views,
        size=size,
    )


def save_stage_turntable(
    path: PathLike,
    stage: Stage,
    *,
    overlays: Collection[str] = (),
    close_up: str | None = None,
    close_up_height: float = 0.42,
    views: int | Sequence[float] = 4,
    size: tuple[int, int] = (480, 600),
) -> None:
    """`views` is a count or a list of angles in degrees, and `size` is that of each.

    `close_up` names a bone, around which `close_up_height` metres are shown.
    """
    checked_suffix(path, "turntable", [".png"])
    subject = Subject(stage, size, overlays)
    angles = _angles(views)
    if close_up is None:
        cameras = cameras_around(subject, subject.points(None), angles)
    else:
        height = checked_number("close_up_height", close_up_height, 0.05, 100)
        cameras = [_camera(_bone_place(subject, close_up), height, angle, PITCH / 2) for angle in angles]
    _save_sheet(path, subject, [(None, camera) for camera in cameras])


def save_filmstrip(
    path: PathLike,
    recording: Recording | Stage,
    *,
    actor: Actor = 0,
    start: float = 0.0,
    end: float | None = None,
    frames: int = 12,
    angle_degrees: float = 70.0,
    overlays: Collection[str] = (),
    size: tuple[int, int] = (320, 360),
) -> None:
    """Draw `frames` moments of one actor, evenly from `start` to `end` seconds, each `size` large.

    The camera is on the actor's +Z side at an angle of 0, and on its +X side at 90.
    """
    checked_suffix(path, "filmstrip", [".png"])
    subject = Subject(recording, size, overlays)
    times = np.linspace(*subject.span(start, end), checked_integer("frames", frames, 1, MOST_PANELS))
    angle = math.radians(checked_number("angle_degrees", angle_degrees))
    places = subject.places(subject.actor_index(actor), times)
    if subject.is_take:
        cameras = [_camera(target, FILMSTRIP_HEIGHT, angle, PITCH) for target in steadied(subject, places)]
    else:
        cameras = cameras_around(subject, sweep(subject, times), [angle]) * len(times)
    _save_sheet(path, subject, list(zip(times.tolist(), cameras, strict=True)))


def steadied(subject: Subject, places: Floats) -> Floats:
    """Targets that keep one height over the ground, so that bobbing and falling show."""
    level = (subject.stage.ground.height if subject.stage.ground else places[:, 1].min() - 0.5) + 0.95
    return np.column_stack(
        [places[:, 0], np.clip(level, places[:, 1] - 0.2, places[:, 1] + 0.85), places[:, 2]]
    )


def sweep(subject: Subject, times: Floats) -> Floats:
    return np.concatenate([subject.points(time) for time in np.linspace(times[0], times[-1], 12)])


def cameras_around(subject: Subject, points: Floats, angles: Sequence[float]) -> list[Camera]:
    """Cameras at one distance, each of which sees all the points."""
    points = points if len(points) else np.zeros((1, 3))
    middle = (points.min(0) + points.max(0)) / 2
    lens = math.radians(style("camera")["still_lens_degrees"])
    slopes = math.tan(lens / 2) / MARGIN * np.array([subject.size[0] / subject.size[1], 1])
    seen = [(points - middle) @ axes(angle, PITCH).T for angle in angles]
    distance = max(float(((np.abs(view[:, :2]) / slopes).max(1) + view[:, 2]).max()) for view in seen)
    return [Camera(middle, max(distance, 0.5), angle, PITCH, lens) for angle in angles]


def _camera(target: Floats, height: float, angle: float, pitch: float) -> Camera:
    lens = math.radians(style("camera")["still_lens_degrees"])
    return Camera(target, height / 2 / math.tan(lens / 2), angle, pitch, lens)


def _angles(views: int | Sequence[float]) -> list[float]:
    if isinstance(views, tuple | list):
        checked_integer("the number of views", len(views), 1, MOST_PANELS)
        return [math.radians(checked_number("a view's angle", view)) for view in views]
    count = checked_integer("views", views, 1, MOST_PANELS)
    # Four even steps would show the two sides, which look alike, and no three-quarter view.
    return np.radians([0, 40, 90, 180] if count == 4 else np.arange(count) * 360 / count).tolist()


def _bone_place(subject: Subject, bone: str) -> Floats:
    joints = [node for skin in subject.stage.skins[:1] for node in skin.joints.tolist()]
    nodes = {subject.stage.nodes[node].name: node for node in joints}
    nodes |= {role: node for node in joints if (role := subject.stage.nodes[node].human_bone)}
    if bone not in nodes:
        raise PratfallError(
            unknown_name("bone", bone, nodes) if nodes else "a close-up needs a model with bones"
        )
    place = subject.poser.matrices(None)[nodes[bone], :3, 3] * subject.scale
    return np.asarray(place + np.array([0, HEAD_RISE * (bone == "head"), 0]))


def _save_sheet(path: PathLike, subject: Subject, panels: Sequence[tuple[float | None, Camera]]) -> None:
    width, height = subject.size
    if width * height * len(panels) > MOST_PIXELS:
        raise PratfallError(
            f"{len(panels)} panels of {width} x {height} are over {MOST_PIXELS:,} pixels in all"
        )
    rows = math.ceil(len(panels) / max(SHEET_WIDTH // width, 1))
    columns = math.ceil(len(panels) / rows)
    sheet = Image.new("RGB", (columns * width, rows * height), "white")
    with progress.task("Drawing", len(panels)) as advance:
        for index, (time, camera) in enumerate(panels):
            sun = camera.angle + math.radians(style("sun")["beside_camera_degrees"])
            pixels = subject.paint(time, camera, sun, max(camera.distance * 0.8, 1.5))
            sheet.paste(_labelled(pixels, time), (index % columns * width, index // columns * height))
            advance(1)
    with replacing(path) as scratch:
        sheet.save(scratch, "PNG")


def _labelled(pixels: Pixels, time: float | None) -> Image.Image:
    panel = Image.fromarray(pixels)
    if time is not None:
        pen = ImageDraw.Draw(panel)
        pen.rectangle((0, 0, panel.width, panel.height), outline="white")
        pen.text(
            (8, 6), f"{time:.2f} s", "black", ImageFont.load_default(14), stroke_width=2, stroke_fill="white"
        )
    return panel

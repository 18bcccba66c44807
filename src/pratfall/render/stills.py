"""Turntables and filmstrips, as PNG."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pratfall import progress
from pratfall.errors import PratfallError, checked_integer, checked_number, unknown_name
from pratfall.maths.arrays import Floats, Pixels
from pratfall.model.recording import Recording
from pratfall.model.stage import Stage
from pratfall.render import framing
from pratfall.render.camera import Camera
from pratfall.render.subject import Actor, Subject, zoom_for
from pratfall.storage import PathLike, checked_suffix, replacing

MOST_PANELS = 240
MOST_PIXELS = 80_000_000
SHEET_WIDTH = 2000  # pixels, beyond which panels start a new row
FILMSTRIP_HEIGHT = 2.5  # m in view, for a person, who may lie with an arm towards the camera
CLOSE_UP_HEIGHT = 0.42  # m in view, for a person
CLOSE_UP_PITCH = math.radians(4)
USUAL_CROWNS = (0.05, 0.2)  # m over the middle of a portrait; a head of another size is framed to fit
HEAD_RISE = 0.03  # m from the head bone to the middle of a portrait


def save_stage_turntable(
    path: PathLike,
    stage: Stage,
    *,
    overlays: Collection[str] = (),
    close_up: str | None = None,
    close_up_height: float | None = None,
    views: int | Sequence[float] = 4,
    size: tuple[int, int] = (480, 600),
) -> None:
    """`views` is a count or a list of angles in degrees, and `size` is that of each.

    `close_up` names a bone, around which `close_up_height` metres are shown: by default 0.42 of a person.
    """
    checked_suffix(path, "turntable", [".png"])
    subject = Subject(stage, size, overlays)
    angles = _angles(views)
    if close_up is None:
        cameras = framing.cameras_around(subject, subject.points(None), angles)
    else:
        cameras = _close_ups(subject, close_up, close_up_height, angles)
    _save_sheet(path, subject, [(None, camera) for camera in cameras])


def save_filmstrip(
    path: PathLike,
    recording: Recording | Stage,
    *,
    actor: Actor = 0,
    start: float = 0.0,
    end: float | None = None,
    frames: int = 12,
    angle_degrees: float | None = 70.0,
    overlays: Collection[str] = (),
    size: tuple[int, int] = (320, 360),
) -> None:
    """Draw `frames` moments of one actor, evenly from `start` to `end` seconds, each `size` large.

    The camera is on the actor's +Z side at an angle of 0, and on its +X side at 90. None finds a clear view.
    """
    checked_suffix(path, "filmstrip", [".png"])
    subject = Subject(recording, size, overlays)
    times = np.linspace(*subject.span(start, end), checked_integer("frames", frames, 1, MOST_PANELS))
    index = subject.actor_index(actor)
    targets, height = framing.steadied(subject, index, times), FILMSTRIP_HEIGHT * subject.zoom(index)
    if angle_degrees is None:
        camera = framing.still_camera(targets[0], height, 0)
        angle = framing.clearest_angle(subject, targets, camera.distance, camera.pitch)
    else:
        angle = math.radians(checked_number("angle_degrees", angle_degrees))
    if subject.is_take:
        cameras = [framing.still_camera(target, height, angle) for target in targets]
    else:
        cameras = [framing.camera_over_time(subject, times, angle)] * len(times)
    _save_sheet(path, subject, list(zip(times.tolist(), cameras, strict=True)))


def _angles(views: int | Sequence[float]) -> list[float]:
    if isinstance(views, tuple | list):
        checked_integer("the number of views", len(views), 1, MOST_PANELS)
        return [math.radians(checked_number("a view's angle", view)) for view in views]
    count = checked_integer("views", views, 1, MOST_PANELS)
    # Four even steps would show the two sides, which look alike, and no three-quarter view.
    return [
        math.radians(degrees)
        for degrees in ([0, 40, 90, 180] if count == 4 else np.arange(count) * 360 / count)
    ]


def _close_ups(subject: Subject, bone: str, height: float | None, angles: list[float]) -> list[Camera]:
    place = _bone_place(subject, bone)
    if height is None:
        points = subject.points(None)
        crown = float(points[:, 1].max(initial=place[1]) - place[1])
        if bone.lower().endswith("head") and crown > 0 and not USUAL_CROWNS[0] < crown < USUAL_CROWNS[1]:
            near = (np.abs(points - place) <= crown).all(axis=1) & (points[:, 1] > place[1] - crown / 4)
            return framing.cameras_around(subject, points[near], angles)
        height = CLOSE_UP_HEIGHT * zoom_for(points)
    height = checked_number("close_up_height", height, 0.05, 100)
    return [framing.still_camera(place, height, angle, CLOSE_UP_PITCH) for angle in angles]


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
            pixels = subject.paint(time, camera)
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

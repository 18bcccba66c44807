"""A stage made ready for pictures: its size, its ground, its overlays, and where its actors are."""

import math
import threading
from collections.abc import Collection

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pratfall.errors import PratfallError, checked_integer, checked_number, unknown_name
from pratfall.maths.arrays import Floats, Pixels
from pratfall.model.credit import NON_COMMERCIAL
from pratfall.model.poser import Poser, meshes_of, subjects
from pratfall.model.recording import Recording
from pratfall.model.scenery import Ground
from pratfall.model.stage import Stage
from pratfall.model.stage_builder import stage_recording
from pratfall.render.camera import Camera
from pratfall.render.geometry import Geometry
from pratfall.render.overlays import OVERLAYS, overlay_stage
from pratfall.render.painter import Painter
from pratfall.render.style import style

Actor = int | str  # its place in the take, from 0, or its name
SIDES = (16, 4096)  # pixels
LIFE_SIZES = (0.5, 4.0)  # m; a model outside them is drawn as if it were as large as a person
PERSON = 1.8  # m
USUAL_SIZES = (1.4, 1.9)  # m; a camera stands nearer to an actor under these, and further from one over them


class Subject:
    """All lengths that it gives or takes are in the picture's metres, which are the stage's times `scale`."""

    def __init__(self, source: Recording | Stage, size: tuple[int, int], overlays: Collection[str]) -> None:
        self.size = _checked_size(size)
        self.stage = stage = stage_recording(source) if isinstance(source, Recording) else source
        self.poser = Poser(stage)
        self.is_take, self.scale, ground = stage.anchor is not None, 1.0, stage.ground
        if not self.is_take and len(points := self.points(None)):
            extent = float(np.ptp(points, axis=0).max())
            self.scale = 1.0 if extent == 0 or LIFE_SIZES[0] <= extent <= LIFE_SIZES[1] else PERSON / extent
            ground = ground or Ground(float(points[:, 1].min()))
        self._layers = [(Geometry(self.poser, self.scale), ground, 1.0)]
        for name in _checked_overlays(overlays):
            opacity = style("overlays")["collider_opacity"] if name == "colliders" else 1.0
            self._layers.append((Geometry(Poser(overlay_stage(stage, name)), self.scale), None, opacity))
        self._threads = threading.local()

    def paint(
        self,
        time: float | None,
        camera: Camera,
        sun_angle: float | None = None,
        shadow_reach: float | None = None,
    ) -> Pixels:
        """By default the sun stands beside the camera. Threads may call this at the same time."""
        if sun_angle is None:
            sun_angle = camera.angle + math.radians(style("sun")["beside_camera_degrees"])
        shadow_reach = shadow_reach or max(0.8 * camera.distance, 1.5)
        if not hasattr(self._threads, "painters"):
            self._threads.painters = [
                Painter(shapes, self.size, ground) for shapes, ground, _ in self._layers
            ]
        first, *others = self._threads.painters
        pixels: Pixels = first.paint(time, camera, sun_angle, shadow_reach)
        for painter, (_, _, opacity) in zip(others, self._layers[1:], strict=True):
            overlay = painter.paint(time, camera, sun_angle, shadow_reach)
            share = painter.coverage()[..., None] * opacity
            pixels = (pixels * (1 - share) + overlay * share + 0.5).astype(np.uint8)
        return _marked(pixels) if any(credit.non_commercial for credit in self.stage.credits) else pixels

    def points(self, time: float | None) -> Floats:
        """Every vertex that is not scenery."""
        points = self.poser.points(time) * self.scale
        return np.asarray(points[np.isfinite(points).all(1)])

    def actor_index(self, actor: Actor) -> int | None:
        """The skin to follow, or None where the camera takes in the whole stage."""
        names = [skin.name for skin in self.stage.skins]
        if not names and actor == 0:
            return None
        if not names:
            raise PratfallError(f"there are no actors, so actor {actor!r} cannot be followed")
        if isinstance(actor, str) and actor in names:
            return names.index(actor)
        if isinstance(actor, str) and not actor.isdecimal():
            raise PratfallError(unknown_name("actor", actor, names))
        return checked_integer("actor", int(actor) if isinstance(actor, str) else actor, 0, len(names) - 1)

    def zoom(self, actor: int | None) -> float:
        return zoom_for(self._bound_box(actor) * self.scale)

    def middles(self, actor: int | None, times: Floats) -> Floats:
        """At each time, the hips of a person. For one with short legs, it is half way up the whole body."""
        places = self.places(actor, times)
        joints = np.zeros(0, int) if actor is None else self.stage.skins[actor].joints
        hips = [k for k, node in enumerate(joints) if self.stage.nodes[node].human_bone == "hips"]
        if actor is None or not hips:
            return places
        unbinding = self.stage.skins[actor].inverse_binds[hips[0]]
        lift = max(self._bound_box(actor)[:, 1].mean() - np.linalg.pinv(unbinding)[1, 3], 0) * self.scale
        ups = (
            [(self.poser.matrices(time)[joints[hips[0]]] @ unbinding)[:3, 1] for time in times] if lift else 0
        )
        return np.asarray(places + lift * np.array(ups))

    def _bound_box(self, actor: int | None) -> Floats:
        """Round an actor's meshes, in the pose that they were made in."""
        nodes = [node for node in self.stage.nodes if actor is not None and node.skin == actor]
        parts = [mesh.positions for node in nodes for mesh in meshes_of(self.stage, node)]
        points = np.concatenate([np.zeros((0, 3)), *parts])
        return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))

    def places(self, actor: int | None, times: Floats, bones: Collection[str] = ("hips", "spine")) -> Floats:
        """The middle of these of an actor's joints, or else of all of them, at each time."""
        nodes = np.array(subjects(self.stage), int) if actor is None else self.stage.skins[actor].joints
        trunk = [node for node in nodes.tolist() if self.stage.nodes[node].human_bone in bones]
        if not len(nodes):
            return np.zeros((len(times), 3))
        middles = [self.poser.matrices(time)[trunk or nodes, :3, 3].mean(0) for time in times]
        return np.asarray(np.array(middles) * self.scale)

    def span(self, start: float, end: float | None) -> tuple[float, float]:
        """A checked range of time. An end beyond the last key means the last key."""
        seconds = self.stage.seconds
        start = min(checked_number("start", start, 0, round(seconds + 5e-4, 3)), seconds)
        return start, seconds if end is None else min(checked_number("end", end, start), seconds)


def zoom_for(points: Floats) -> float:
    """What a camera's distances are multiplied by for a body of these points. It is 1 for most people."""
    size = float(np.ptp(points, axis=0).max()) if len(points) else 0.0
    return size / float(np.clip(size, *USUAL_SIZES)) or 1.0


def _marked(pixels: Pixels) -> Pixels:
    picture = Image.fromarray(pixels)
    font, corner = ImageFont.load_default(min(max(picture.width // 18, 6), 14)), (4, picture.height - 4)
    ImageDraw.Draw(picture).text(
        corner, NON_COMMERCIAL, "white", font, "lb", stroke_width=2, stroke_fill="black"
    )
    return np.asarray(picture)


def _checked_size(size: tuple[int, int]) -> tuple[int, int]:
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise PratfallError(f"size must be (width, height) in pixels, not {size!r}")
    return checked_integer("width", size[0], *SIDES), checked_integer("height", size[1], *SIDES)


def _checked_overlays(overlays: Collection[str]) -> list[str]:
    wanted = [overlays] if isinstance(overlays, str) else list(overlays)
    for name in wanted:
        if name not in OVERLAYS:
            raise PratfallError(unknown_name("overlay", name, OVERLAYS))
    return [name for name in OVERLAYS if name in wanted]

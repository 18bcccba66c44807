"""The methods of `Actor` that are about its face."""

import math
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from pratfall.errors import PratfallError, checked_number
from pratfall.face.coarticulation import blended
from pratfall.face.expression import unit_weights
from pratfall.face.lines import VoiceLine
from pratfall.face.shapes import UNITS, VISEMES, mixes_of, named_weights, shapes
from pratfall.face.state import ASKED, INTERESTS, NOBODY
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec
from pratfall.model.recording import TICK
from pratfall.sim.animation.armatures import Armatures
from pratfall.sim.animation.faces import Faces, eyes_of
from pratfall.sim.core.actor_handle import ActorHandle, Host, place_of
from pratfall.sim.core.checks import Triple
from pratfall.sim.core.input_log import logged

HEARING = 0.2  # s for which live visemes are held


class Gaze(NamedTuple):
    origin: Floats  # between the eyes, in the world
    direction: Floats
    reason: str | None  # "asked", "threat", "noise", "shove" or "player"


class _Host(Host, Protocol):
    armatures: Armatures
    faces: Faces


class FaceApi(ActorHandle):
    _sim: _Host

    @property
    def face(self) -> dict[str, float]:
        """The weight of each of ARKit's 52 blend shapes."""
        return dict(zip(UNITS, unit_weights(self._row()["face"]["shown"]).tolist(), strict=True))

    @property
    def gaze(self) -> Gaze:
        """Where its eyes are (m), the way that they look, and why."""
        row = self._row()
        (origin, direction), focus = eyes_of(row), row["face"]["focus"]
        return Gaze(
            np.add(origin, self._sim.anchor),
            np.array(direction),
            None if focus == NOBODY else INTERESTS[focus],
        )

    @property
    def speaking(self) -> bool:
        """Whether a line given to `say` is under way."""
        return bool(self._row()["face"]["speech"]["count"])

    @logged
    def express(self, expression: str | Mapping[str, float] | None, *, seconds: float = 0.25) -> None:
        """Ease into an expression and keep it: one name, or weights for several. docs/faces.md lists them."""
        face, armature = self._row()["face"], self._sim.armatures.members.get(self._slot)
        own, usual = armature.expressions if armature else [], tuple(shapes())
        names = (*usual, *(name for name in own if name not in usual))
        weights = named_weights("expression", expression, names)
        face["easing"] = easing = max(checked_number("seconds", seconds, 0, 3600), TICK)
        face["wanted"] = (weights[: len(usual)] @ mixes_of(usual)).clip(0, 1)
        if armature:
            asked = dict(zip(names[len(usual) :], weights[len(usual) :], strict=True))
            armature.rows.channels["wanted"], armature.rows.spans["easing"] = (
                [asked.get(name, 0) for name in own],
                easing,
            )

    @logged
    def say(self, line: VoiceLine | None) -> None:
        """Lip-sync a voice line from its start, on top of the expression. None stops it."""
        face = self._walker()["face"]
        if not isinstance(line, VoiceLine | None):
            raise PratfallError(f"say needs a VoiceLine, from lipsync or load_line, not {line!r}")
        face["speech"]["count"] = 0
        if line is not None:
            weights = blended(line)
            face["speech"] = (
                self._sim.faces.lines.add(weights, self._sim.table.rows["face"]["speech"]),
                len(weights),
                0,
            )
            face["mouthing"] = True

    @logged
    def set_visemes(self, weights: Mapping[str, float]) -> None:
        """Shape the mouth for a moment, as `LiveVisemes.feed` says to. A line being said comes first."""
        face, heard = self._walker()["face"], named_weights("viseme", weights, VISEMES)
        face["heard"], face["hearing"], face["mouthing"] = heard / max(heard.sum(), 1), HEARING, True

    @logged
    def look_at(
        self, target: Triple | ActorHandle | None, *, priority: float = 0.5, seconds: float | None = None
    ) -> None:
        """Look at a world point or at another actor's eyes. None stops it.

        With `seconds`, the `priority` fades away over that time.
        """
        interest = self._walker()["face"]["interests"][ASKED]
        priority = checked_number("priority", priority, 0.1, 10)
        fading = priority / (math.inf if seconds is None else checked_number("seconds", seconds, TICK))
        point, slot = (
            (Vec(0.0, 0.0, 0.0), NOBODY) if target is None else place_of(self._sim, "target", target)
        )
        if slot == self._slot:
            raise PratfallError("an actor cannot look at itself")
        interest["point"], interest["actor"], interest["fading"] = point, slot, fading
        interest["priority"] = priority * (target is not None)

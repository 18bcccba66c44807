"""The methods of `Actor` that choose its clips and set its IK targets."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from pratfall.bake.gait import gait_styles
from pratfall.character import Character
from pratfall.errors import PratfallError, checked_number, checked_vector, unknown_name
from pratfall.loading.motions import Motion
from pratfall.maths import quaternions
from pratfall.model.gait import IDLE_POSES, Gait
from pratfall.motion.state import HANGING
from pratfall.sim.animation.armatures import Armatures
from pratfall.sim.animation.clip_library import ClipLibrary, Pick
from pratfall.sim.animation.gaits import easy_speeds, set_gait_styles, set_own_gait
from pratfall.sim.animation.playback import MotionPlayback
from pratfall.sim.core.actor_handle import ActorHandle, Host
from pratfall.sim.core.checks import Triple, near_anchor
from pratfall.sim.core.input_log import logged

IDLES = ("auto", "still", *IDLE_POSES)


class _Host(Host, Protocol):
    armatures: Armatures
    clips: ClipLibrary
    playback: MotionPlayback

    def leave_far_tier(self, slot: int) -> None: ...


class AnimationApi(ActorHandle):
    _sim: _Host

    @property
    def pick(self) -> Pick:
        """What motion matching chose in the last tick, and why. docs/motion.md lists its fields."""
        return self._sim.clips.pick(self._walker(), self._sim.anchor)

    @logged
    def set_style(self, style: str | Mapping[str, float] | None) -> None:
        """Move in a style, such as "limp" or "tired", or give several biases: see docs/motion.md."""
        animation, table, clips = self._walker()["animation"], self._sim.table, self._sim.clips
        biases = clips.checked_biases(style, gait_styles())
        tags = {name: bias for name, bias in biases.items() if name in clips.database.tags}
        set_gait_styles(self._row(), {name: bias for name, bias in biases.items() if name not in tags})
        tastes = np.delete(table.rows["animation"]["taste"] * table.rows["live"], self._slot)
        animation["taste"] = clips.taste(tags, set(tastes.tolist()))
        self._row()["top_speeds"] = clips.top_speeds[int(animation["taste"])]
        table.surroundings = table.surroundings._replace(motions=clips.motions)

    @property
    def easy_speed(self) -> float:
        """The speed in m/s at which it likes to walk, in its present style."""
        return float(easy_speeds(self._walker()))

    @logged
    def set_gait(self, character: Character | None) -> None:
        """Walk as that character does. With None, walk just as the clips do."""
        if character is not None and not isinstance(character, Character):
            raise PratfallError(
                f"set_gait needs a Character, such as person() returns, or None, not {character!r}"
            )
        set_own_gait(self._walker(), character._figure.gait if character else Gait())

    @logged
    def set_idle(self, idle: str) -> None:
        """How it stands: "auto", "still", or with a pose such as "arms_folded". See docs/gait.md."""
        row = self._walker()["animation"]["idle"]
        if not isinstance(idle, str) or idle not in IDLES:
            raise PratfallError(unknown_name("idle", idle, IDLES))
        row["lively"], row["tempo"] = idle != "still", row["tempo"] * (idle != "still")
        row["asked_pose"] = row["wanted_pose"] = IDLE_POSES.index(idle) if idle in IDLE_POSES else HANGING

    @logged
    def play(self, clip: str | Motion | None, *, upper_body: bool = False, loop: bool = False) -> None:
        """Play a clip of the database, or a motion from a file, on the whole body or above the hips.

        None stops it.
        """
        part = "upper" if upper_body else "whole"
        script, clips = self._walker()["animation"][part], self._sim.clips
        if self._sim.playback.faces.play(self._slot, clip, bool(loop)):
            self._sim.leave_far_tier(self._slot)
            return
        if clip is not None:
            entry = (
                self._sim.playback.begin(self._slot, clip, part)
                if isinstance(clip, Motion)
                else clips.clip(clip)
            )
            script["first"], script["last"], script["frame"] = (
                entry.first,
                entry.first + entry.count - 1,
                entry.first,
            )
            script["loop"], script["begun"] = bool(loop), script["begun"] and upper_body
            self._sim.leave_far_tier(self._slot)
        script["active"], script["paused"] = clip is not None, False
        self._sim.table.mark(self._slot)

    @property
    def chains(self) -> dict[str, float | None]:
        """Each IK chain, with how far it missed its target in the last tick: in m, or rad for a direction."""
        self._row()
        armature = self._sim.armatures.of(self._slot)
        steps = {name: armature.rows.steps[index] for name, index in armature.chains.items()}
        return {
            name: float(step["miss"]) if step["weight"] or max(step["source"], step["partner"]) >= 0 else None
            for name, step in steps.items()
        }

    @logged
    def reach(
        self, chain: str, point: Triple | None = None, *, direction: Triple | None = None, weight: float = 1.0
    ) -> None:
        """Keep an IK chain's end at a world point, or pointing along a direction. With neither, let it go."""
        self._row()
        armature, weight = (
            self._sim.armatures.of(self._slot),
            checked_number("weight", weight, 0, 1),
        )
        if not isinstance(chain, str) or chain not in armature.chains:
            raise PratfallError(unknown_name("IK chain", chain, armature.chains))
        if direction is not None and (
            point is not None or not any(checked_vector("direction", direction, 1e100))
        ):
            raise PratfallError("reach takes a point, or a direction that is not zero, and not both")
        step = armature.rows.steps[armature.chains[chain]]
        if point is not None:
            step["asked"] = near_anchor("point", point, self._sim.anchor)
        elif direction is not None:
            step["asked"] = quaternions.normalised(direction)
        step["pointing"], step["weight"] = (
            direction is not None,
            weight * (point is not None or direction is not None),
        )

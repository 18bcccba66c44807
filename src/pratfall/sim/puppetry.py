"""The part of an actor's handle by which its bones are taken hold of: IK targets, and dragging."""

from typing import TYPE_CHECKING

import numpy as np

from pratfall.errors import PratfallError, checked_number, checked_vector, unknown_name
from pratfall.maths import quaternions
from pratfall.sim.countenance import Countenance
from pratfall.sim.fitting import Triple
from pratfall.sim.journal import logged
from pratfall.sim.scenery import near_anchor

if TYPE_CHECKING:
    from pratfall.character import Character


class Puppetry(Countenance):
    _character: "Character"

    def _segment(self, bone: str) -> int:
        raise NotImplementedError

    @property
    def chains(self) -> dict[str, float | None]:
        """Each IK chain, with how far it missed its target in the last tick: in m, or rad for a direction."""
        self._row()
        armature = self._world._troupe.armatures.of(self._slot)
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
            self._world._troupe.armatures.of(self._slot),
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
            step["asked"] = near_anchor("point", point, self._world.anchor)
        elif direction is not None:
            step["asked"] = quaternions.normalised(direction)
        step["pointing"], step["weight"] = (
            direction is not None,
            weight * (point is not None or direction is not None),
        )

    @logged
    def drag(self, to: Triple | None, at: str | None = None, *, point: Triple | None = None) -> None:
        """Pull a bone, or a world `point` on it, towards `to` on a spring. None lets go.

        With no `at`, what is already held is kept, or else the hips are taken.
        """
        troupe, anchor = self._world._troupe, self._world.anchor
        if self._row()["kinematic"] and to is not None:
            raise PratfallError(f"{self._character.name} is kinematic, so it has no ragdoll to drag")
        if to is None:
            troupe.drags.release(self._slot)
            return
        target = np.array(near_anchor("to", to, anchor))
        if at is None and point is None and self._slot in troupe.drags.held:
            troupe.drags.move(self._slot, target)
        else:
            grasp = None if point is None else np.array(near_anchor("point", point, anchor))
            troupe.drags.take(self._slot, self._segment(at or "hips"), grasp, target)

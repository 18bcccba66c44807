"""The methods of `Actor` that push, hurt and drag its body, and that read what that has done."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from pratfall.control.state import DOWN, LIMP, REFLEXES
from pratfall.errors import PratfallError, checked_flag, checked_number, checked_vector, unknown_name
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec
from pratfall.model.humanoid import HIT_GROUPS
from pratfall.sim.core.actor_handle import ActorHandle, Host
from pratfall.sim.core.checks import Triple, near_anchor
from pratfall.sim.core.input_log import logged
from pratfall.sim.core.state import TIERS, ActorRow
from pratfall.sim.ragdolls.colliders import point_struck
from pratfall.sim.ragdolls.drags import Drags
from pratfall.sim.ragdolls.hits import Hits
from pratfall.sim.ragdolls.pool import RagdollPool

HARDEST_PUSH = 1e5  # N·s
WORST_DAMAGE = 1e6
TEMPERAMENTS = {"strength": (0.5, 1.5), "alertness": (0.1, 2.0), "will": (0.0, 1.0), "dizziness": (0.0, 1.0)}
DYING_TIMES = 0.05, 60.0  # s


class Assist(NamedTuple):
    """The helper on the pelvis during the last tick, in world axes."""

    force: Floats  # N
    torque: Floats  # N·m


class _Host(Host, Protocol):
    ragdolls: RagdollPool
    hits: Hits
    drags: Drags

    def make_physical(self, slot: int) -> bool: ...

    def posed(self, slot: int) -> ActorRow: ...


class RagdollApi(ActorHandle):
    _sim: _Host

    @property
    def asleep(self) -> bool:
        """Whether the engine has put its ragdoll to sleep, as it does a limp one at rest."""
        row = self._row()
        if row["physical"] or row["limp_creature"]:
            return self._sim.ragdolls.bodies_of(self._slot).asleep
        return bool(row["live"] and row["control"]["mode"] == LIMP)

    @property
    def assist(self) -> Assist:
        """The helper's `force` (N) and `torque` (N·m) on the pelvis in the last tick."""
        control, frame = self._row()["control"], self._row()["outlook"]["in_world"]
        return Assist(
            *quaternions.rotate(frame["rotation"], [control["assist_force"], control["assist_torque"]])
        )

    @property
    def wounds(self) -> dict[str, float]:
        """The damage, up to 1, of each hit group that has any."""
        damage = self._row()["control"]["injuries"]["wounds"]["damage"].tolist()
        return {group: amount for group, amount in zip(HIT_GROUPS, damage, strict=True) if amount}

    @property
    def stunned(self) -> bool:
        """Whether a blow has it dazed: see docs/hits.md."""
        return bool(self._row()["control"]["injuries"]["stun"])

    @property
    def reflexes(self) -> dict[str, bool]:
        """Whether each reflex is on, from the lowest priority to the highest."""
        return dict(zip(REFLEXES, (~self._row()["control"]["reflexes"]["off"]).tolist(), strict=True))

    @property
    def reacting(self) -> dict[str, float]:
        """The weight, up to 1, of each reflex that is at work."""
        weights = self._row()["control"]["reflexes"]["weight"].tolist()
        return {name: weight for name, weight in zip(REFLEXES, weights, strict=True) if weight}

    @property
    def temperament(self) -> dict[str, float]:
        """The values that `set_temperament` sets."""
        return {name: float(self._row()["control"]["temperament"][name]) for name in TEMPERAMENTS}

    @logged
    def push(self, impulse: Triple, at: str = "chest") -> None:
        """Apply an impulse (N·s) at a bone, over 0.1 s. An actor pinned as kinematic ignores it."""
        self._row()
        amount = Vec(*checked_vector("impulse", impulse, HARDEST_PUSH))
        segment = self._segment(at)
        if any(amount):
            self._sim.hits.push(self._slot, segment, amount)

    @logged
    def hit(
        self, impulse: Triple, at: str = "chest", *, damage: float = 0.0, point: Triple | None = None
    ) -> float:
        """Strike a bone with an impulse (N·s), at a world `point` on it if one is given.

        Returns the damage less the armour. A damage of 1 is all that a part can take: see docs/hits.md.
        """
        row, amount = self._row(), Vec(*checked_vector("impulse", impulse, HARDEST_PUSH))
        segment, damage = self._segment(at), checked_number("damage", damage, 0, WORST_DAMAGE)
        place = near_anchor("point", point, self._sim.anchor) if point is not None else (0.0, 0.0, 0.0)
        self._sim.posed(self._slot)
        place = point_struck(row, segment, amount) if point is None and row["live"] else place
        return self._sim.hits.hit(self._slot, segment, Vec(*place), amount, damage)

    @logged
    def heal(self) -> None:
        """End every wound and any stun. A limb that has come off stays off."""
        injuries = self._row()["control"]["injuries"]
        injuries["stun"] = injuries["wounds"]["damage"] = injuries["wounds"]["shock"] = injuries["wounds"][
            "ache"
        ] = 0

    @logged
    def set_armour(self, armour: Mapping[str, float]) -> None:
        """Set the damage taken off each hit, by hit group. This replaces all the outfit's armour."""
        wounds = self._row()["control"]["injuries"]["wounds"]
        amounts = {
            group: checked_number(f"the armour on {group!r}", amount, 0, WORST_DAMAGE)
            for group, amount in _checked_keys("armour", armour, "hit group", HIT_GROUPS).items()
        }
        wounds["armour"] = [amounts.get(group, 0) for group in HIT_GROUPS]

    @logged
    def set_chill(self, chill: float) -> None:
        """Set how hard a physical actor shivers, from 0 to 1."""
        self._row()["control"]["chill"] = checked_number("chill", chill, 0, 1)

    @logged
    def set_reflexes(self, /, **switches: bool) -> None:
        """Turn reflexes on or off by name, as in `set_reflexes(windmill=False)`."""
        wanted = self.reflexes | _checked_keys("switches", switches, "reflex", REFLEXES)
        self._row()["control"]["reflexes"]["off"] = [
            not checked_flag(name, wanted[name]) for name in REFLEXES
        ]

    @logged
    def set_temperament(self, /, **values: float) -> None:
        """Set any of `strength`, `alertness`, `will` and `dizziness`: see docs/balance.md."""
        wanted = self.temperament | _checked_keys("values", values, "temperament", tuple(TEMPERAMENTS))
        checked = (checked_number(name, wanted[name], *bounds) for name, bounds in TEMPERAMENTS.items())
        self._row()["control"]["temperament"] = tuple(checked)

    @logged
    def go_limp(self) -> None:
        """Let every muscle go, until `get_up`."""
        if self._give_ragdoll("to go limp"):
            self._sim.ragdolls.enter(self._slot, LIMP)
        self._sim.table.mark(self._slot)

    @logged
    def die(self, seconds: float = 1.5) -> None:
        """Let the muscles' tone drain over so long, with no reflexes. It is then limp, until `get_up`."""
        seconds = checked_number("seconds", seconds, *DYING_TIMES)
        if self._give_ragdoll("to die with") and (control := self._row()["control"])["mode"] != LIMP:
            control["draining"] = max(control["tone"], 0.01) / seconds
        self._sim.table.mark(self._slot)

    @logged
    def crawl(self, crawling: bool = True) -> None:
        """Go on hands and knees from now on, wherever it is sent. With False, it gets up again."""
        row, crawling = self._walker(), checked_flag("crawling", crawling)
        row["control"]["crawling"] = crawling and self._give_ragdoll("to crawl with")
        self._sim.table.mark(self._slot)

    @logged
    def get_up(self) -> None:
        """End `go_limp` or `die`: the body gets up once it has come to rest. Otherwise this does nothing."""
        row = self._walker()
        if row["control"]["mode"] == LIMP or row["control"]["draining"]:
            row["control"]["draining"] = 0
            self._sim.make_physical(self._slot)
            self._sim.ragdolls.enter(self._slot, DOWN)
            row["control"]["calm"] = 0.4  # it has lain long enough

    @logged
    def drag(self, to: Triple | None, at: str | None = None, *, point: Triple | None = None) -> None:
        """Pull a bone, or a world `point` on it, towards `to` on a spring. None lets go.

        With no `at`, what is already held is kept, or else the hips are taken.
        """
        drags, anchor = self._sim.drags, self._sim.anchor
        if self._row()["kinematic"] and to is not None:
            raise PratfallError(f"{self._character.name} is kinematic, so it has no ragdoll to drag")
        if to is None:
            drags.release(self._slot)
            return
        target = np.array(near_anchor("to", to, anchor))
        if at is None and point is None and self._slot in drags.held:
            drags.move(self._slot, target)
        else:
            grasp = None if point is None else np.array(near_anchor("point", point, anchor))
            drags.take(self._slot, self._segment(at or "hips"), grasp, target)

    def _give_ragdoll(self, purpose: str) -> bool:
        """Returns whether it is a humanoid, with a controller."""
        row = self._row()
        if row["kinematic"]:
            raise PratfallError(
                f"{self._name} is pinned to the {TIERS[row['pin']]} tier, which has no ragdoll {purpose}"
            )
        return bool(row["live"] and self._sim.make_physical(self._slot))


def _checked_keys(name: str, given: object, what: str, valid: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise PratfallError(f"{name} must be a dict with a {what} for each key, not {given!r}")
    for key in given:
        if key not in valid:
            raise PratfallError(unknown_name(what, key, valid))
    return dict(given)

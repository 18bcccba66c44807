"""The handle by which a program steers and reads one person in a world."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pratfall.character import Character
from pratfall.control.state import DOWN, LIMP, REFLEXES
from pratfall.errors import PratfallError, checked_flag, checked_number, checked_vector, unknown_name
from pratfall.loading.motions import Motion
from pratfall.loading.overriding import find_bone
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Record
from pratfall.maths.vectors import Vec, yawed
from pratfall.model.humanoid import HIT_GROUPS
from pratfall.sim.fitting import Triple
from pratfall.sim.hitboxes import point_struck
from pratfall.sim.journal import logged
from pratfall.sim.posing import bone_position, segment_of
from pratfall.sim.puppetry import Puppetry
from pratfall.sim.repertoire import Pick
from pratfall.sim.scenery import near_anchor
from pratfall.sim.state import MID, TIERS
from pratfall.sim.status import STATES, State, state_of, tier_of
from pratfall.sim.vehicle import Vehicle
from pratfall.wardrobe.outfits import Outfit

if TYPE_CHECKING:
    from pratfall.sim.world import World

SLOWEST_WALK, FASTEST_COMMAND = 0.05, 100.0  # m/s
HARDEST_PUSH = 1e5  # N·s
WORST_DAMAGE = 1e6


class Assist(NamedTuple):
    """The helper on the pelvis during the last tick, in world axes."""

    force: Floats  # N
    torque: Floats  # N·m


class Actor(Puppetry):
    """Made by `World.spawn`. Vectors are in world axes. After `World.remove`, using it raises."""

    def __init__(self, world: "World", slot: int, character: Character, name: str) -> None:
        self._world, self._slot, self._character, self._name = world, slot, character, name
        self._id = int(world._troupe.rows[slot]["id"])
        self._journal = world._journal

    def __repr__(self) -> str:
        return f"<Actor {self._name!r}>"

    @property
    def name(self) -> str:
        """No other actor or vehicle in its world has it."""
        return self._name

    @property
    def id(self) -> int:
        """Its number in snapshots, which nothing else in its world ever has."""
        return self._id

    @property
    def character(self) -> Character:
        """Who it is, in its present outfit."""
        return self._character

    @property
    def tier(self) -> str:
        """The one that it is pinned to, or else the one that it is in now."""
        return TIERS[tier_of(self._row())]

    @property
    def state(self) -> State:
        """Such as standing, stumbling or down: docs/world.md lists them."""
        return STATES[state_of(self._row())]

    @property
    def asleep(self) -> bool:
        """Whether the engine has put its ragdoll to sleep, as it does a limp one at rest."""
        row = self._row()
        if row["physical"] or row["limp_creature"]:
            return self._world._troupe.bodies_of(self._slot).asleep
        return bool(row["live"] and row["control"]["mode"] == LIMP)

    @property
    def assist(self) -> Assist:
        """The helper's `force` (N) and `torque` (N·m) on the pelvis in the last tick."""
        control, frame = self._row()["control"], self._row()["outlook"]["in_world"]
        return Assist(
            *quaternions.rotate(frame["rotation"], [control["assist_force"], control["assist_torque"]])
        )

    @property
    def vehicle(self) -> Vehicle | None:
        """What it rides on."""
        self._world._troupe.survey()
        return self._world._vehicles.get(int(self._row()["ride"]["vehicle"]))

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
        """Whether each is on, in rising priority."""
        return dict(zip(REFLEXES, (~self._row()["control"]["reflexes"]["off"]).tolist(), strict=True))

    @property
    def reacting(self) -> dict[str, float]:
        """The weight, up to 1, of each reflex that is at work."""
        weights = self._row()["control"]["reflexes"]["weight"].tolist()
        return {name: weight for name, weight in zip(REFLEXES, weights, strict=True) if weight}

    @property
    def pick(self) -> Pick:
        """Read it after each `step` for a trace of the matcher."""
        return self._world._repertoire.pick(self._walker(), self._world.anchor)

    def position(self, bone: str = "hips") -> Floats:
        """Where a bone, given by its VRM 1.0 name or the model's own, starts: float64, in the world."""
        row, figure, index = self._row(), self._character._figure, self._bone(bone)
        armature, frame = self._world._troupe.armatures.members.get(self._slot), row["outlook"]["in_world"]
        swings = armature and index in armature.numbers and not armature.rows.spans[0]["resting"]
        if (
            armature
            and swings
            and index
            and (figure.origin or index not in figure.skeleton.humanoid.values())
        ):
            own = armature.rows.bones[armature.numbers.searchsorted(index)]["place"]
            place = frame["origin"] + quaternions.rotate(frame["rotation"], own)
        else:
            place = bone_position(figure.skeleton, self._world._troupe.posed(self._slot)["shown"], index)
        return np.asarray(place + self._world.anchor)

    @logged
    def move(self, velocity: Triple, *, facing: float | None = None) -> None:
        """Keep walking or running at this level velocity (m/s), facing along it or as given (rad).

        On a vehicle it is over the floor, and turns with the vehicle from now on.
        """
        row, (x, _, z) = self._walker(), checked_vector("velocity", velocity, FASTEST_COMMAND)
        yaw, intent = float(row["ride"]["yaw"]), row["animation"]["intent"]
        if facing is not None:
            intent["wanted_heading"] = math.remainder(checked_number("facing", facing) - yaw, math.tau)
        elif math.hypot(x, z) > 0.01:
            intent["wanted_heading"] = math.remainder(math.atan2(x, z) - yaw, math.tau)
        row["command"], row["route"]["count"] = yawed(Vec(x, 0.0, z), -yaw), 0
        row["steering"]["reached"] = False

    @logged
    def follow(self, path: Iterable[Triple], speed: float = 1.3, *, loop: bool = False) -> None:
        """Go through these world points at `speed` (m/s), until the last or the next `move`.

        Their heights are ignored. On a vehicle, the points go with it from now on.
        """
        self._walker()
        speed, anchor = checked_number("speed", speed, SLOWEST_WALK, FASTEST_COMMAND), self._world.anchor
        if not isinstance(path, Iterable):
            raise PratfallError(f"path must be a list of points, not {path!r}")
        given = [near_anchor(f"path[{index}]", point, anchor) for index, point in enumerate(path)]
        if len(given) < (2 if loop else 1):
            raise PratfallError("a looped path needs two points" if loop else "a path needs a point")
        self._world._troupe.survey()
        self._world._troupe.journeys.follow(self._slot, np.array(given), speed, bool(loop))

    @logged
    def walk_to(self, goal: Triple, speed: float = 1.3) -> None:
        """Find a way to a world point and go there at `speed` (m/s), keeping clear of people and walls."""
        self._walker()
        point, speed = (
            near_anchor("goal", goal, self._world.anchor),
            checked_number("speed", speed, SLOWEST_WALK, FASTEST_COMMAND),
        )
        self._world._troupe.survey()
        self._world._troupe.journeys.walk_to(self._slot, np.array(point), speed)

    @logged
    def set_style(self, style: str | Mapping[str, float] | None) -> None:
        """Keep to the clips with a tag, such as "limp", or give several tags biases: see docs/motion.md."""
        animation, troupe, repertoire = (
            self._walker()["animation"],
            self._world._troupe,
            self._world._repertoire,
        )
        tastes = np.delete(troupe.rows["animation"]["taste"] * troupe.rows["live"], self._slot)
        animation["taste"] = repertoire.taste(style, set(tastes.tolist()))
        self._row()["top_speeds"] = repertoire.top_speeds[int(animation["taste"])]
        troupe.surroundings = troupe.surroundings._replace(motions=repertoire.motions)

    @logged
    def play(self, clip: str | Motion | None, *, upper_body: bool = False, loop: bool = False) -> None:
        """Play a clip of the database, or a motion from a file, on the whole body or above the hips.

        None stops it.
        """
        part = "upper" if upper_body else "whole"
        script, repertoire = self._walker()["animation"][part], self._world._repertoire
        if self._world._troupe.performers.faces.play(self._slot, clip, bool(loop)):
            return
        if clip is not None:
            entry = (
                self._world._troupe.performers.begin(self._slot, clip, repertoire, part)
                if isinstance(clip, Motion)
                else repertoire.clip(clip)
            )
            script["first"], script["last"], script["frame"] = (
                entry.first,
                entry.first + entry.count - 1,
                entry.first,
            )
            script["loop"], script["begun"] = bool(loop), script["begun"] and upper_body
            self._world._troupe.tiers.set_kinematic(self._slot, MID)
        script["active"] = clip is not None
        self._world._troupe.mark(self._slot)

    @logged
    def push(self, impulse: Triple, at: str = "chest") -> None:
        """Apply an impulse (N·s) at a bone, over 0.1 s. An actor pinned as kinematic ignores it."""
        self._row()
        amount = Vec(*checked_vector("impulse", impulse, HARDEST_PUSH))
        segment = self._segment(at)
        if any(amount):
            self._world._troupe.blows.push(self._slot, segment, amount)

    @logged
    def hit(
        self, impulse: Triple, at: str = "chest", *, damage: float = 0.0, point: Triple | None = None
    ) -> float:
        """A blow (N·s) on a bone, at a world point on it if one is given. Returns the damage less the armour.

        A damage of 1 is all that a part can take: see docs/hits.md.
        """
        row, amount = self._row(), Vec(*checked_vector("impulse", impulse, HARDEST_PUSH))
        segment, damage = self._segment(at), checked_number("damage", damage, 0, WORST_DAMAGE)
        place = near_anchor("point", point, self._world.anchor) if point is not None else (0.0, 0.0, 0.0)
        self._world._troupe.posed(self._slot)
        place = point_struck(row, segment, amount) if point is None and row["live"] else place
        return self._world._troupe.blows.hit(self._slot, segment, Vec(*place), amount, damage)

    @logged
    def heal(self) -> None:
        """End every wound and any stun. A limb that has come off stays off."""
        injuries = self._row()["control"]["injuries"]
        injuries["stun"] = injuries["wounds"]["damage"] = injuries["wounds"]["shock"] = injuries["wounds"][
            "ache"
        ] = 0

    @logged
    def set_armour(self, armour: Mapping[str, float]) -> None:
        """The damage taken off each hit, by hit group. It replaces the outfit's, in every group."""
        wounds = self._row()["control"]["injuries"]["wounds"]
        amounts = {
            group: checked_number(f"the armour on {group!r}", amount, 0, WORST_DAMAGE)
            for group, amount in _checked_keys("armour", armour, "hit group", HIT_GROUPS).items()
        }
        wounds["armour"] = [amounts.get(group, 0) for group in HIT_GROUPS]

    @logged
    def dress(self, outfit: Outfit) -> Future[Character]:
        """Change outfit, as `Character.wearing` does. Its mass and armour count at once.

        The meshes are baked on a worker: draw the new character when the future is done.
        """
        row, before, after = self._row(), self._character, self._character.wearing(outfit)
        if after.look != before.look:
            change = np.subtract(_armour_of(after), _armour_of(before))
            wounds, self._character = row["control"]["injuries"]["wounds"], after
            wounds["armour"] = np.maximum(wounds["armour"] + change, 0)
            self._world._troupe.refit(self._slot, after._figure)
        return self._world._baker.bake(self._slot, self._character)

    @logged
    def set_surface(
        self, *, wet: float | None = None, dirt: float | None = None, burnt: float | None = None
    ) -> Future[Character]:
        """Set these, from 0 to 1, on all that it wears. Otherwise it is as `dress`."""
        given = {
            name: value
            for name, value in (("wet", wet), ("dirt", dirt), ("burnt", burnt))
            if value is not None
        }
        return self.dress([replace(worn, **given) for worn in self._character._own_look().outfit])  # type: ignore[arg-type]

    @logged
    def set_chill(self, chill: float) -> None:
        """From 0 to 1: how hard a physical actor shivers."""
        self._row()["control"]["chill"] = checked_number("chill", chill, 0, 1)

    @logged
    def set_reflexes(self, /, **switches: bool) -> None:
        """Turn reflexes on or off by name, as in `set_reflexes(windmill=False)`."""
        wanted = self.reflexes | _checked_keys("switches", switches, "reflex", REFLEXES)
        self._row()["control"]["reflexes"]["off"] = [
            not checked_flag(name, wanted[name]) for name in REFLEXES
        ]

    @logged
    def go_limp(self) -> None:
        """Let every muscle go, until `get_up`."""
        if self._row()["kinematic"]:
            raise PratfallError(
                f"{self._name} is pinned to the {self.tier} tier, which has no ragdoll to go limp"
            )
        if self._row()["live"] and self._world._troupe.shake(self._slot):
            self._world._troupe.enter(self._slot, LIMP)
        self._world._troupe.mark(self._slot)

    @logged
    def get_up(self) -> None:
        """End `go_limp`: the body gets up once it has come to rest. Otherwise this does nothing."""
        row, troupe = self._walker(), self._world._troupe
        if row["control"]["mode"] == LIMP:
            troupe.shake(self._slot)
            troupe.enter(self._slot, DOWN)
            row["control"]["calm"] = 0.4  # it has lain long enough

    def _reference(self) -> dict[str, object]:
        return {"member": self._id}

    def _wear_armour(self) -> None:
        self._row()["control"]["injuries"]["wounds"]["armour"] = _armour_of(self._character)

    def _segment(self, bone: str) -> int:
        figure = self._character._figure
        return segment_of(figure, self._bone("upperChest" if bone == "chest" and figure.walks else bone))

    def _bone(self, name: str) -> int:
        """A creature's root stands for its hips and its chest."""
        figure = self._character._figure
        is_root = not figure.walks and name in ("hips", "chest") and name not in figure.skeleton.names
        return 0 if is_root else find_bone(figure.skeleton, name)

    def _row(self) -> Record:
        return self._world._row_of(self)


def _armour_of(character: Character) -> list[float]:
    armour = character.clothing.armour
    return [armour.get(group, 0.0) for group in HIT_GROUPS]


def _checked_keys(name: str, given: object, what: str, valid: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise PratfallError(f"{name} must be a dict with a {what} for each key, not {given!r}")
    for key in given:
        if key not in valid:
            raise PratfallError(unknown_name(what, key, valid))
    return dict(given)

"""The handle by which a program steers and reads one person in a world."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from pratfall.character import Character
from pratfall.control.modes import enter
from pratfall.control.state import DOWN, FALL, FOLLOW, LIMP, RISE, STEP
from pratfall.errors import PratfallError, checked_number, checked_vector, unknown_name
from pratfall.maths.arrays import Floats, Record
from pratfall.sim.posing import bone_position, segment_of
from pratfall.sim.repertoire import Pick
from pratfall.sim.scenery import near_anchor

if TYPE_CHECKING:
    from pratfall.sim.world import World

State = Literal["standing", "moving", "stumbling", "falling", "down", "getting_up", "limp"]
Triple = Sequence[float] | Floats

FASTEST_COMMAND = 100.0  # m/s
HARDEST_PUSH = 1e5  # N·s
MOVING_SPEED = 0.15  # m/s
_FALLEN: dict[int, State] = {FALL: "falling", DOWN: "down", RISE: "getting_up", LIMP: "limp"}


class Assist(NamedTuple):
    """The helper on the pelvis during the last tick, in world axes."""

    force: Floats  # N
    torque: Floats  # N·m


class Actor:
    """Made by `World.spawn`. Vectors are in world axes. After `World.remove`, using it raises."""

    def __init__(self, world: "World", slot: int, character: Character, name: str, tier: str) -> None:
        self._world, self._slot, self._character, self._name, self._tier = world, slot, character, name, tier

    def __repr__(self) -> str:
        return f"<Actor {self._name!r}>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def character(self) -> Character:
        return self._character

    @property
    def tier(self) -> str:
        return self._tier

    @property
    def state(self) -> State:
        row = self._row()
        control, animation = row["control"], row["animation"]
        if control["mode"] in _FALLEN:
            return _FALLEN[control["mode"]]
        if control["stumbling"]:
            return "stumbling"
        moving = (
            np.linalg.norm(animation["velocity"]) > MOVING_SPEED or not animation["feet"]["planted"].all()
        )
        return "moving" if moving and control["mode"] != STEP else "standing"

    @property
    def asleep(self) -> bool:
        """Whether the engine has put its ragdoll to sleep, as it does a limp one at rest."""
        return bool(self._row()["physical"]) and self._world._crowd.ragdolls[self._slot].asleep

    @property
    def assist(self) -> Assist:
        control = self._row()["control"]
        return Assist(control["assist_force"].copy(), control["assist_torque"].copy())

    @property
    def pick(self) -> Pick:
        """Read it after each `step` for a trace of the matcher."""
        return self._world._repertoire.pick(self._row()["animation"], self._world.anchor)

    def position(self, bone: str = "hips") -> Floats:
        """Where a bone, given by its VRM 1.0 name, starts: float64, in the world."""
        pose, skeleton = self._row()["pose"], self._character._figure.skeleton
        return np.asarray(bone_position(skeleton, pose, self._bone(bone)) + self._world.anchor)

    def move(self, velocity: Triple, *, facing: float | None = None) -> None:
        """Keep walking or running at this level velocity (m/s), facing along it or as given (rad)."""
        row, (x, _, z) = self._row(), checked_vector("velocity", velocity, FASTEST_COMMAND)
        if facing is not None:
            row["animation"]["intent"]["wanted_heading"] = math.remainder(
                checked_number("facing", facing), math.tau
            )
        elif math.hypot(x, z) > 0.01:
            row["animation"]["intent"]["wanted_heading"] = math.atan2(x, z)
        row["command"], row["route"]["count"] = (x, 0.0, z), 0

    def follow(self, path: Iterable[Triple], speed: float = 1.3, *, loop: bool = False) -> None:
        """Go through these world points, whose heights are ignored, until the last or the next `move`."""
        self._row()
        speed, anchor = checked_number("speed", speed, 0.05, FASTEST_COMMAND), self._world.anchor
        if not isinstance(path, Iterable):
            raise PratfallError(f"path must be a list of points, not {path!r}")
        points = [near_anchor(f"path[{index}]", point, anchor) for index, point in enumerate(path)]
        if len(points) < (2 if loop else 1):
            raise PratfallError("a looped path needs two points" if loop else "a path needs a point")
        self._world._crowd.set_route(self._slot, np.array(points) * (1, 0, 1), speed, bool(loop))

    def set_style(self, style: str | Mapping[str, float] | None) -> None:
        """Keep to the clips with a tag, such as "limp", or give several tags biases: see docs/motion.md."""
        animation, crowd, repertoire = self._row()["animation"], self._world._crowd, self._world._repertoire
        tastes = np.delete(crowd.rows["animation"]["taste"] * crowd.rows["live"], self._slot)
        animation["taste"] = repertoire.taste(style, set(tastes.tolist()))
        self._row()["top_speeds"] = repertoire.top_speeds[int(animation["taste"])]
        crowd.surroundings = crowd.surroundings._replace(motions=repertoire.motions)

    def play(self, clip: str | None, *, upper_body: bool = False, loop: bool = False) -> None:
        """Play a clip of the database from its start, on the whole body or above the hips. None stops it."""
        script = self._row()["animation"]["upper" if upper_body else "whole"]
        if clip is not None:
            entry = self._world._repertoire.clip(clip)
            script["first"], script["last"], script["frame"] = (
                entry.first,
                entry.first + entry.count - 1,
                entry.first,
            )
            script["loop"], script["begun"] = bool(loop), script["begun"] and upper_body
        script["active"] = clip is not None

    def push(self, impulse: Triple, at: str = "chest") -> None:
        """Apply an impulse (N·s) at a bone, over 0.1 s. An actor pinned as kinematic ignores it."""
        row, amount = self._row(), np.array(checked_vector("impulse", impulse, HARDEST_PUSH))
        segment = segment_of(self._character._figure, self._bone("upperChest" if at == "chest" else at))
        if not row["kinematic"] and amount.any():
            self._world._crowd.push(self._slot, segment, amount)

    def go_limp(self) -> None:
        """Let every muscle go, until `get_up`."""
        if self._row()["kinematic"]:
            raise PratfallError(
                f"{self._name} is pinned to the {self._tier} tier, which has no ragdoll to go limp"
            )
        self._world._crowd.shake(self._slot)
        self._enter(LIMP)

    def get_up(self) -> None:
        """End `go_limp`: the body gets up once it has come to rest. Otherwise this does nothing."""
        if self._row()["control"]["mode"] == LIMP:
            self._enter(DOWN)
            self._row()["control"]["clock"] = 0.6  # it has lain long enough

    def _enter(self, mode: int) -> None:
        row = self._row()
        enter(row["control"], mode)
        row["legs_should_pass"] = mode == FOLLOW
        self._world._crowd.update_muscles(self._slot)

    def _bone(self, name: str) -> int:
        humanoid = self._character._figure.skeleton.humanoid
        if not isinstance(name, str) or name not in humanoid:
            raise PratfallError(unknown_name("bone", name, humanoid))
        return humanoid[name]

    def _row(self) -> Record:
        return self._world._row_of(self)

"""Episodes of staying up with no helper, through random commands, clips and pushes."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from pratfall.bake.gait import gait_styles, varied
from pratfall.character import Character
from pratfall.maths.arrays import Floats, Records
from pratfall.maths.vectors import Vec
from pratfall.model.gait import IDLE_POSES, Gait
from pratfall.model.humanoid import LEG_GROUP
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.model.skills import SKILLS
from pratfall.motion.database import STYLE_COST, Database, idle_frames
from pratfall.motion.state import HANGING
from pratfall.motion.vehicle_state import VEHICLE
from pratfall.sim.animation.clip_library import ClipLibrary
from pratfall.sim.animation.gaits import begin_gait, set_gait_styles
from pratfall.sim.animation.placement import place
from pratfall.sim.ragdolls.handover import to_ragdoll
from pratfall.training.bodies import PEOPLE, usual_cast
from pratfall.training.episodes import Episodes
from pratfall.training.gestures import gesture
from pratfall.training.grounds import KINDS, LEDGE_DEPTH
from pratfall.training.kernels import floor_at, rehearse, take_order
from pratfall.training.orders import RESTLESSNESS, plan_order, plan_push
from pratfall.training.tracking_rewards import SHARES, STEP_TIME, TERMS

PUSHES = (0.3, 3.9)  # N·s/kg
# A push's strength is a share of the way from the weakest to the hardest: (least, likeliest, greatest).
SHOVES = (0.3, 0.68, 1.0)  # on a plot for "shoves"
NUDGES = (0.0, 0.11, 0.26)  # on any other plot
WALKERS_SHARE = 0.85  # share of a push's strength that a body on the move gets
NUDGED = 0.2  # share of the episodes that have pushes, on plots that are not for "shoves"
GESTURING = 0.1  # share of the episodes in which the upper body plays a gesture
LAME = 0.08  # share of the episodes with a wounded leg
DIZZY = 0.03  # share of the episodes
OWN_GAIT = 0.8  # share of the episodes with a person's gait in place of the default one
STYLED = 0.12  # share of the episodes with a gait style
IDLING = 0.35  # share of the episodes that begin standing which take an idle pose
PLAYING = 0.38  # share of the episodes on a level plot that play clips
AT_BRINK = 0.4  # share of the episodes on ledges that begin with a wait at the edge
BRINK_GAPS = (0.12, 0.6)  # m from the edge, on the reference body
RETIMED = 0.4  # share of the played clips whose speed is changed
HASTES = (-0.3, 0.25)  # the range of what is then added to their speed of 1
WORST_WOUND = 0.6
FIRST_PUSH = (0.1, 0.4)  # s before an episode's first push
BETWEEN_PUSHES = (1.7, 2.3)  # s
REHEARSAL = (0.05, 1.5)  # s for which a body is animated with no physics before its episode
BETWEEN_CLIPS = (0.6, 1.4)  # s
GESTURES = 4  # how many random ones are made for the episodes to share
NO_VEHICLES = np.zeros(0, VEHICLE)


class TrackingEpisodes(Episodes):
    skill, terms, kinds = SKILLS["tracking"], TERMS, KINDS

    def __init__(
        self,
        count: int,
        random: np.random.Generator,
        cast: Sequence[Character],
        database: Database,
        pushes: tuple[float, float] = PUSHES,
        clips: Sequence[Records] = (),
    ) -> None:
        library, standing = ClipLibrary(database), database.motions.frames[database.motions.rest_frame][None]
        played = [*(gesture(standing, 4 * TICK_RATE, random) for _ in range(GESTURES)), *clips]
        first = library.added("", np.concatenate(played), ()).first
        ends = first + np.cumsum([0, *map(len, played)])
        self._spans, self._idle_frames = list(itertools.pairwise(ends.tolist())), idle_frames(database)
        self._top_speeds, self._pushes = library.top_speeds[0], pushes
        super().__init__(count, random, cast, library.motions, 0.0)

    def _shares(self) -> Floats:
        return np.asarray(SHARES[self.batch.actors["animation"]["whole"]["active"][: self.count].astype(int)])

    def _begin(self, body: int) -> None:
        batch, random, plot, episode = self.batch, self._random, self.plots[body], self.rows[body]
        actor, level = batch.actors[body], plot.kind == "level"
        actor["top_speeds"] = self._top_speeds
        self._give_gait(body)
        actor["control"]["temperament"]["dizziness"] = random.random() * (random.random() < DIZZY)
        if random.random() < LAME:
            injuries = actor["control"]["injuries"]
            injuries["wounds"][LEG_GROUP + random.integers(2)]["damage"] = random.uniform(0, WORST_WOUND)
        # Most start short of their plot's middle, and head across it.
        way = 1 - 2 * int(random.integers(2))
        x, z = plot.x + random.uniform(-2, 2), plot.z - way * random.uniform(-0.5, 1) * (plot.reach + 2)
        facing = math.remainder(math.pi * (way < 0) + random.normal(0, 0.25), math.tau)
        if plot.kind != "stairs" and random.random() > 0.6:
            facing = random.uniform(-math.pi, math.pi)
        waiting = plot.kind == "ledges" and random.random() < AT_BRINK
        if plot.kind == "ledges":
            gap = random.uniform(*BRINK_GAPS) * actor["rig"]["size"]
            x, z = (x + plot.x) / 2, plot.z + way * (LEDGE_DEPTH - gap) * waiting
        x, z = (x, z) if plot.props else (0.0, 0.0)
        at, frame = Vec(x, floor_at(self._world, x, z), z), int(random.choice(self._idle_frames))
        place(actor, self._world, NO_VEHICLES, at, facing, frame)
        ticks = round(random.uniform(*REHEARSAL) * TICK_RATE)
        if len(self._spans) > GESTURES and level and random.random() < PLAYING:
            episode["clip"], ticks = 0, 2 if random.random() < 0.7 else ticks
        else:
            episode["restless"] = np.searchsorted(np.cumsum(RESTLESSNESS), random.random() * level)
            plan_order(episode, plot.kind, actor["rig"]["slowness"], random)
            episode["next_order"]["speed"] *= not waiting
        self._command(body)
        if random.random() < GESTURING:
            self._play(body, "upper", int(random.integers(GESTURES)))
        if not episode["order"]["speed"] and random.random() < IDLING:  # no episode is long enough to wait
            idle = actor["animation"]["idle"]
            idle["asked_pose"] = idle["pose"] = random.integers(HANGING, len(IDLE_POSES))
            idle["rested"], idle["weight"] = TICK, idle["pose"] != HANGING
        rehearse(actor, episode, self._world, ticks)
        to_ragdoll(actor, self._world, batch.poses[body], batch.velocities[body])
        episode["memory"]["ordinary_velocity"] = actor["control"]["velocity"]
        actor["outlook"]["moved"] = actor["control"]["riding"] = plot.kind == "deck"
        if plot.kind == "shoves" or random.random() < NUDGED:
            self._plan_push(body, FIRST_PUSH)

    def _give_gait(self, body: int) -> None:
        """Someone else's, so that every build meets every gait."""
        random, actor = self._random, self.batch.actors[body]
        figure, animation = usual_cast()[random.integers(PEOPLE)]._figure, actor["animation"]
        begin_gait(actor, figure, varied(figure.gait, random, 0.5) if random.random() < OWN_GAIT else Gait())
        if random.random() < STYLED:
            set_gait_styles(actor, {str(random.choice(list(gait_styles()))): STYLE_COST})
            animation["manner"] = animation["gait"]

    def _play(self, body: int, part: str, clip: int) -> None:
        script, (first, end) = self.batch.actors[body]["animation"][part], self._spans[clip]
        script["first"] = script["frame"] = first
        script["last"], script["active"], script["loop"], script["begun"] = (
            end - 1,
            True,
            part == "upper",
            False,
        )

    def _command(self, body: int) -> None:
        random, episode, actor = self._random, self.rows[body], self.batch.actors[body]
        slowness = float(actor["rig"]["slowness"])
        if episode["clip"] >= 0:  # after each clip, it has a moment in which to stop
            episode["clip"] = clip = int(random.integers(GESTURES, len(self._spans)))
            self._play(body, "whole", clip)
            haste = random.uniform(*HASTES) if random.random() < RETIMED else 0.0
            actor["animation"]["whole"]["haste"] = haste
            seconds = np.ptp(self._spans[clip]) / TICK_RATE * slowness / (1 + haste)
            seconds += random.uniform(*BETWEEN_CLIPS)
            episode["next_order"]["step"] = episode["steps"] + seconds / STEP_TIME
        else:
            take_order(self.batch, body)
            plan_order(episode, self.plots[body].kind, slowness, random)

    def _plan_push(self, body: int, wait: tuple[float, float] = BETWEEN_PUSHES) -> None:
        random, episode, rig = self._random, self.rows[body], self._builds[body][0]
        least, most = self._pushes
        seconds, coming = random.uniform(*wait), episode["next_order"]
        order = coming if coming["step"] < episode["steps"] + seconds / STEP_TIME else episode["order"]
        shoved = self.plots[body].kind == "shoves"
        strength = least + (most - least) * random.triangular(*(SHOVES if shoved else NUDGES))
        strength *= WALKERS_SHARE if order["speed"] else 1
        plan_push(episode, seconds, strength, rig["slowness"], random)

"""The compiled parts of an episode: its start, and the two ends of a step."""

from pratfall.control.actions import decide
from pratfall.control.state import STEP
from pratfall.control.surroundings import Surroundings, seen_from
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Float32, Row, Rows, Vector64
from pratfall.maths.vectors import Vec, put_vec, vec, yawed
from pratfall.model.humanoid import THIGH
from pratfall.model.tracking import DECISION_TICKS, ObservationRow, Vector
from pratfall.motion.animate import animate
from pratfall.motion.terrain import surface
from pratfall.sim.core.poses import copy_pose, show_animation, show_in_world
from pratfall.sim.core.state import ActorRow
from pratfall.sim.navigation.speed import choose_gait
from pratfall.sim.ragdolls.hits import PUSH_TICKS
from pratfall.sim.ragdolls.policy import observe_actor
from pratfall.training.rewards import STEP_TIME, MemoryRow, judge

NOTICE = 1.0  # s before a push at which the critic hears of it
PUSH_STEPS = PUSH_TICKS // DECISION_TICKS


class SecretRow(Row):
    """What the critic is told, and a policy cannot know."""

    push: Vector  # the next or the present one, in m/s of the reference body
    push_nearness: Float32  # from 0, to 1 as it begins
    friction: Float32
    late: Float32
    damping: Float32
    stiffness: Float32


class EpisodeRow(Row):
    steps: int
    # The steps at which the next of each comes.
    next_command: int
    next_push: int
    push: Vector64  # m/s
    late: bool  # its actions take effect a tick after they are decided
    friction: float
    clip: int  # that it is playing, or -1
    memory: MemoryRow


EPISODE, SECRET = EpisodeRow.dtype, SecretRow.dtype


@kernel
def floor_at(world: Surroundings, x: float, z: float) -> float:
    return surface(world.terrain, Vec(x, 100.0, z)).y


@kernel
def rehearse(actor: ActorRow, shared: Surroundings, ticks: int) -> None:
    """Animate it alone for a while, with no physics."""
    world, actor.physical = seen_from(shared, actor.outlook), False
    for _ in range(ticks):
        choose_gait(actor, world.terrain)
        animate(actor.animation, actor.rig, world.motions, world.terrain)
        copy_pose(actor.pose, actor.pose_before)
        show_animation(actor)
    show_in_world(actor)
    actor.physical = True


@kernel
def give_actions(actors: Rows[ActorRow], episodes: Rows[EpisodeRow], actions: Floats, late: bool) -> None:
    for slot in range(len(episodes)):
        if episodes[slot].late == late:
            decide(actors[slot].control, actions[slot])


@kernel
def read_observations(
    actors: Rows[ActorRow],
    episodes: Rows[EpisodeRow],
    world: Surroundings,
    seen: Rows[ObservationRow],
    values: Floats,
    secrets: Rows[SecretRow],
) -> None:
    """`values` are the same memory as `seen`."""
    for slot in range(len(episodes)):
        actor, episode, secret = actors[slot], episodes[slot], secrets[slot]
        observe_actor(actor, world, seen[slot], values[slot])
        wait = (episode.next_push - episode.steps) * STEP_TIME
        secret.push_nearness = max(1.0 - wait / NOTICE, 0.0)
        push = yawed(vec(episode.push), -actor.animation.heading) / actor.rig.slowness
        put_vec(
            secret.push, push * (secret.push_nearness * (1.0 + min(wait, 0.0) / (PUSH_STEPS * STEP_TIME)))
        )
        knee = actor.rig.segments[THIGH + 1]
        secret.friction, secret.late = episode.friction, episode.late
        secret.damping, secret.stiffness = (
            knee.damping_time / actor.rig.slowness,
            knee.stiffness / knee.strength,
        )


@kernel
def end_step(actors: Rows[ActorRow], episodes: Rows[EpisodeRow], terms: Floats, fell: Ints) -> None:
    for slot in range(len(episodes)):
        judge(actors[slot], episodes[slot].memory, terms[slot])
        fell[slot] = actors[slot].control.mode > STEP
        episodes[slot].steps += 1

"""The kernels of a drill: a start part way through the reference motion, and the two ends of a step."""

from pratfall.control.nudging import authority, decide
from pratfall.control.perceiving import perceive
from pratfall.control.surroundings import Surroundings, seen_from
from pratfall.drill.rewards import judge
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.motion.animate import animate
from pratfall.sim.core.poses import copy_pose, show_animation, show_in_world
from pratfall.sim.core.state import ActorRow
from pratfall.sim.navigation.speed import choose_gait


@kernel
def rehearse(actor: ActorRow, shared: Surroundings, ticks: int) -> None:
    """Animate it alone for a while, with no physics."""
    world = seen_from(shared, actor.outlook)
    for _ in range(ticks):
        choose_gait(actor, world.terrain)
        animate(actor.animation, actor.rig, world.motions, world.terrain)
        copy_pose(actor.pose, actor.pose_before)
        show_animation(actor)
    show_in_world(actor)


@kernel
def give_actions(actors: Rows[ActorRow], actions: Floats) -> None:
    for slot in range(len(actions)):
        decide(actors[slot].control, actors[slot].animation, actions[slot])


@kernel
def read_senses(actors: Rows[ActorRow], senses: Floats, authorities: Floats) -> None:
    for slot in range(len(senses)):
        actor = actors[slot]
        perceive(actor.control, actor.animation, actor.rig, senses[slot])
        authorities[slot] = authority(actor.control, actor.animation)


@kernel
def read_terms(actors: Rows[ActorRow], terms: Floats) -> None:
    for slot in range(len(terms)):
        judge(actors[slot], terms[slot])

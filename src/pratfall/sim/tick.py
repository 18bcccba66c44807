"""One tick of a world: its phases, in order.

A new phase is a line in `tick`. If it runs for every actor, it is a line in one of `actor_kernels`.
A phase that nobody needs is passed over, so that a first run does not compile it.
"""

from pratfall.control.state import EVENT_KINDS
from pratfall.maths.arrays import Ints
from pratfall.sim.actor_kernels import (
    Drives,
    animate,
    choose_gaits,
    control_ragdolls,
    finish_actors,
    navigate,
    observe,
)
from pratfall.sim.anchor import follow_action
from pratfall.sim.core.state import FAR
from pratfall.sim.ragdolls.hits import SlotEvent
from pratfall.sim.ragdolls.policy import run_policy
from pratfall.sim.simulation import Simulation


def tick(sim: Simulation) -> list[SlotEvent]:
    # Who is simulated, and among what.
    follow_action(sim)
    sim.update_scenery(poll=True)
    sim.drags.step()
    sim.tiers.update()
    sim.props.warn_people()
    sim.routes.replan()
    sim.verbs.step()  # which may give someone a ragdoll
    sim.ragdolls.lay_out()
    sim.ragdolls.overlaps.step()
    # What each body means to do.
    _run_policy(sim)
    _navigate(sim)
    _choose_gaits(sim)
    _animate(sim)  # those with no ragdoll
    _control(sim)  # the animation, reflexes and motors of those with one
    sim.armatures.reach()  # IK
    # Physics. A force is added to `physics.loads` here, since the phases above overwrite them.
    sim.hits.apply()  # and pushes
    sim.water.apply(sim.scenery.pools)
    sim.vehicles.steer()
    sim.physics.step()
    sim.vehicles.read()
    # What has come of it.
    _observe(sim)  # reference frames, sensing and the pose
    changed = _finish_actors(sim)  # faces and gaze, which need everyone's new pose
    sim.playback.step()
    sim.armatures.step()  # other bones, hair and springs
    events = sim.hits.collect() + sim.verbs.collect() + _attend_to(sim, changed)
    sim.table.ticks += 1
    return events


def _run_policy(sim: Simulation) -> None:
    table, slots = sim.table, sim.ragdolls.slots
    if len(slots):
        world = table.rows, slots, table.surroundings
        sim.threads.share(run_policy, len(slots), table.ticks, *world, sim.networks)


def _navigate(sim: Simulation) -> None:
    table, waypoints = sim.table, sim.routes.waypoints
    if len(waypoints) or FAR in table.neighbours.spots["tier"]:
        world = table.rows, table.neighbours, table.surroundings, sim.vehicles.rows, waypoints
        sim.threads.share(navigate, len(table.figures), table.ticks, *world)


def _choose_gaits(sim: Simulation) -> None:
    table = sim.table
    sim.threads.share(choose_gaits, len(table.figures), table.rows, table.neighbours, table.surroundings)


def _animate(sim: Simulation) -> None:
    table = sim.table
    if len(sim.ragdolls.slots) < len(table.figures):
        sim.threads.share(animate, len(table.figures), table.rows, table.neighbours, table.surroundings)


def _control(sim: Simulation) -> None:
    table, physics, slots = sim.table, sim.physics, sim.ragdolls.slots
    if len(slots):
        drives = Drives(physics.targets, physics.strengths, physics.loads)
        sim.threads.share(
            control_ragdolls, len(slots), table.rows, slots, table.surroundings, table.gains, drives
        )


def _observe(sim: Simulation) -> None:
    table, physics = sim.table, sim.physics
    world = (
        table.neighbours.spots,
        table.surroundings.terrain,
        sim.tiers.loops,
        sim.vehicles.rows,
        table.gains,
    )
    sim.threads.share(observe, len(table.figures), table.rows, *world, physics.poses, physics.velocities)


def _finish_actors(sim: Simulation) -> Ints:
    """Returns the slots of those who have events, or a change that the engine must hear of."""
    table, faces = sim.table, sim.faces
    count = finish_actors(table.rows, table.neighbours, faces.lines.rows, faces.players, table.scratch)
    return table.scratch[:count]


def _attend_to(sim: Simulation, slots: Ints) -> list[SlotEvent]:
    events = []
    for slot in slots.tolist():
        row = sim.table.rows[slot]
        if bits := int(row["control"]["events"]):
            events += [SlotEvent(slot, kind) for bit, kind in enumerate(EVENT_KINDS) if bits >> bit & 1]
            row["control"]["events"] = 0
        if row["steering"]["lost"]:
            sim.routes.note_lost(slot)
        if row["physical"]:
            sim.ragdolls.tell_engine(slot)
    return events

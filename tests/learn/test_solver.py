"""The training solver keeps the laws of motion, and moves a body as the engine does."""

import numpy as np
import pytest

import pratfall as pf
from pratfall.control.state import UPRIGHT
from pratfall.maths.lanes import LANES, aligned
from pratfall.model.recording import GRAVITY
from pratfall.physics.engine import CONTACT_HERTZ, SUBSTEPS
from pratfall.physics.step_splitter import Splitter
from pratfall.training.solver.collision import PROBES, collide_scenery
from pratfall.training.solver.state import GROUP, THIGHS, lane_for, lanes_of
from pratfall.training.solver.step import put_bodies, read_bodies, step_group


class Twins:
    """A world of people, and a group with the same bodies whose motors get the same targets."""

    def __init__(self, world, cast):
        people = [cast[lane % len(cast)] for lane in range(LANES)]
        self.actors = [world.spawn(person, (3 * lane, 0, 0)) for lane, person in enumerate(people)]
        self.world, self.groups = world, aligned(1, GROUP)
        lanes_of(self.groups)[0] = [lane_for(person.ragdoll) for person in people]
        self.group = self.groups[0]
        self.group["gravity"][1], self.group["contact_hertz"] = -GRAVITY, CONTACT_HERTZ
        self.masses = np.array([[body.mass for body in person.ragdoll.bodies] for person in people])

    def copy(self, raised=0):
        self.poses, self.velocities = self.engines("poses"), self.engines("velocities")
        self.poses[..., 1] += raised
        for lane in range(LANES):
            put_bodies(self.group, lane, self.poses[lane], self.velocities[lane])

    def engines(self, name):
        values = getattr(self.world._sim.physics, name)
        return values.reshape(LANES, -1, values.shape[1]).copy()

    def step(self, ticks):
        table = self.world._sim.table
        for _ in range(ticks):
            self.world.step()
            self.group["joints"]["target"][1:] = self.engines("targets").transpose(1, 2, 0)
            self.group["joints"]["vigour"][1:] = self.world._sim.physics.strengths.reshape(LANES, -1).T
            for lane, row in enumerate(table.rows[:LANES]):
                upright, motion = row["control"]["mode"] == UPRIGHT, (self.poses[lane], self.velocities[lane])
                self.group["contacts"][THIGHS]["heeded"][lane] = not upright
                collide_scenery(
                    self.group,
                    lane,
                    row["rig"],
                    table.surroundings.terrain,
                    *motion,
                    upright,
                    np.zeros(PROBES),
                )
            step_group(self.group, SUBSTEPS)
            read_bodies(self.group, self.poses, self.velocities)

    def velocity(self):
        return (self.velocities[..., :3] * self.masses[..., None]).sum(1) / self.masses.sum(1)[:, None]


def moving(world, cast, speed, seconds):
    twins = Twins(world, cast)
    for actor in twins.actors:
        actor.move((0, 0, speed))
    world.run(seconds)
    return twins


@pytest.mark.parametrize(("speed", "ground"), [(0, ""), (1.3, ""), (3, ""), (1.3, "stairs"), (1.3, "slope")])
def test_given_the_same_targets_a_body_goes_where_it_does_in_the_engine(
    world, cast, monkeypatch, speed, ground
):
    # One person's stumble would split everyone's ticks, with stiffer contacts. The solver has no such ticks.
    monkeypatch.setattr(Splitter, "splits", lambda *_: 1)
    for step in range(10 * (ground == "stairs")):
        world.add_box((20, 0.17 * step, 11 + 0.3 * step), (60, 0.17, 20))
    if ground == "slope":
        world.add_ramp((20, 0, 6), (60, 2.5, 10))
    twins, errors = moving(world, cast, speed, 3), []
    for _ in range(6):
        twins.copy()
        twins.step(10)
        errors.append(np.linalg.norm((twins.poses - twins.engines("poses"))[..., :3], axis=-1).mean(1))
    assert (np.percentile(errors, (50, 90)) < ((0.005, 0.02) if speed < 2 else (0.02, 0.04))).all()


def test_a_body_that_gets_up_also_goes_where_it_does_in_the_engine(world, cast):
    twins, errors = Twins(world, cast), []
    for lane, actor in enumerate(twins.actors):
        actor.push((0, 0, (-1) ** lane * 4 * actor.character.ragdoll.mass))
    world.run(2.5)
    for _ in range(12):
        twins.copy()
        twins.step(10)
        errors.append(np.linalg.norm((twins.poses - twins.engines("poses"))[..., :3], axis=-1).mean(1))
    assert {actor.state for actor in twins.actors} >= {"getting_up"}
    assert (np.percentile(errors, (50, 90)) < (0.02, 0.04)).all()  # as for a runner


def test_in_the_air_only_gravity_and_a_push_change_the_momentum(world, cast):
    twins = moving(world, cast, 3, 2)
    twins.copy(raised=5)
    before = twins.velocity()
    twins.group["bodies"]["force"][2, 0] = 60 * twins.masses.sum(1)
    twins.step(30)
    assert twins.velocity() - before == pytest.approx(np.tile((1, -GRAVITY / 2, 0), (LANES, 1)), abs=2e-3)


def test_a_lane_is_not_changed_by_its_neighbours(cast):
    ends = []
    for others in (0, 4):
        with pf.World() as world:
            twins = moving(world, cast, 1.3, 1.5)
            twins.copy()
            twins.group["bodies"]["velocity"][10, 0, 1:] -= others
            twins.step(20)
            ends.append(twins.poses)
    assert ends[0][0] == pytest.approx(ends[1][0], abs=1e-3) and np.abs(ends[0] - ends[1]).max() > 0.02

"""What tracking earns and pays after a hard shove."""

import numpy as np

from pratfall.training.stagger_costs import catch_worth, stagger_cost, tumble_cost


def test_standing_is_nearly_free_and_a_kick_is_not(world, man):
    still, kicking = (world.spawn(man, (x, 0, 0)) for x in (0, 20))
    kicking.push((0, 100, 100), at="leftFoot")
    costs = [world.step() or [stagger_cost(each._row()) for each in (still, kicking)] for _ in range(20)]
    calm, kick = np.max(costs, 0)
    assert calm < 0.1 and kick > 1


def test_a_tumble_costs_by_its_spin_and_not_by_its_speed(world, man):
    spun, carried = (world.spawn(man, (x, 0, 0)) for x in (0, 20))
    for actor, bone in ((spun, "upperChest"), (carried, "hips")):
        actor.push(np.array([0, 0, 3]) * man.ragdoll.mass, at=bone)
    world.run(0.12)
    assert tumble_cost(spun._row()) > 2 * tumble_cost(carried._row())


def test_the_first_two_steps_earn_most_and_a_lunge_more_than_a_shuffle():
    assert catch_worth(0.3, 1) > catch_worth(2.0, 2) > catch_worth(0.3, 2) > 0

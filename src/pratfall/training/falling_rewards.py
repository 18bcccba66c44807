"""What a fall costs: the blows, going over the head, poses that people do not take, and effort."""

import math

from pratfall.control.sensing import clearance
from pratfall.control.state import DOWN
from pratfall.control.surroundings import Surroundings
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import log, quat
from pratfall.maths.vectors import dot, length, smoothstep, vec
from pratfall.model.falling import FALLING_ACTION_COUNT
from pratfall.model.humanoid import CHEST, FEET, HANDS, HEAD, PELVIS, SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH
from pratfall.motion.terrain import Terrain
from pratfall.sim.core.state import ActorRow
from pratfall.training.tracking_rewards import MemoryRow

# What each costs for each of its units, in steps' rewards. All are measured on the reference body.
COSTS = {
    "time": 0.08,  # a step, so that it comes to rest
    "head": 7.0,  # m/s that the ground takes from the head
    "blows": 0.35,  # (m/s)² that it takes from the other parts, by their TENDERNESS
    "harm": 2.0,  # (m/s)² by which a part meets the ground at more than HARMFUL
    "nearness": 6.0,  # m by which the head is too near the ground
    "inversion": 14.0,  # m by which the pelvis is over the chest
    "legs": 1.1,  # m by which the feet and the knees are thrown up
    "rebound": 3.0,  # m/s at which the body goes up again, once it has landed
    "contortion": 1.0,  # rad² by which the spine, the neck and the hips are bent beyond ease
    "thrashing": 0.006,  # (rad/s)² of the joints' spins
    "effort": 0.7,  # the mean square of the actions
    "rest": 8.0,  # m by which the hands and the feet are left in the air, at the end
    "sprawl": 35.0,  # m by which the chest is then under PROPPED, as it is not on all fours or sitting
}
TOUCHING = 0.03  # m from the ground within which a part's change of speed is a blow
# By part. If the feet's blows were free, it would stop a tumble by stamping, hard enough to lame itself.
TENDERNESS = (0.5, 1.5, 2.5, 0.0, *(0.3, 0.2, 0.1) * 2, *(0.15, 0.15, 0.45) * 2)
HARMFUL = 5.5  # m/s. A world lames a leg from 5 m/s, and cripples it at 11.
HEAD_ROOM = 0.09  # m
LEVEL = 0.04  # m by which the pelvis may be over the chest
LIFTS = (0.3, 0.4)  # m over the ground that a shin and a foot may be
LOWERED, LOWERING_TIME = 0.25, 0.4  # the share of those that is left, and the s after landing at which it is
EASY_BENDS = (0.35, 0.35, 0.6)  # rad, of the spine's two joints and the neck
EASY_SPLAY = 0.5  # rad by which a hip is turned out or in
PROPPED = 0.28  # m over the ground
MOST_ALOFT = 1.5  # m


@kernel
def note_blows(actor: ActorRow, terrain: Terrain, memory: MemoryRow) -> None:
    """After each tick."""
    control, rig = actor.control, actor.rig
    for index in range(SEGMENT_COUNT):
        climb = control.parts[index].velocity[1] / rig.slowness
        blow = max(min(climb, 0.0) - memory.climbs[index], 0.0)
        if blow > 0.0 and clearance(control, rig, terrain, index) < TOUCHING * rig.size:
            memory.head_blow += blow * (index == HEAD)
            memory.blows += TENDERNESS[index] * blow**2
            memory.harm += max(-memory.climbs[index] - HARMFUL, 0.0) ** 2
        memory.climbs[index] = climb


@kernel
def judge_falling(actor: ActorRow, world: Surroundings, memory: MemoryRow, terms: Floats) -> None:
    control, rig, legs, contortion, thrashing, effort = actor.control, actor.rig, 0.0, 0.0, 0.0, 0.0
    for index in range(1, SEGMENT_COUNT):
        spin = vec(control.parts[index].local_spin) * rig.slowness
        thrashing += dot(spin, spin) / (SEGMENT_COUNT - 1)
    for index in range(1, HEAD + 1):
        contortion += max(length(log(quat(control.parts[index].local))) - EASY_BENDS[index - 1], 0.0) ** 2
    lift = 1.0 + (LOWERED - 1.0) * smoothstep(control.landed / LOWERING_TIME)
    for thigh in (THIGH, THIGH + SEGMENTS_A_LIMB):
        turn = log(quat(control.parts[thigh].local))
        contortion += max(math.hypot(turn.y, turn.z) - EASY_SPLAY, 0.0) ** 2
        for part in range(2):
            legs += max(_gap(actor, world, thigh + 1 + part) - lift * LIFTS[part], 0.0)
    for action in control.decided[:FALLING_ACTION_COUNT]:
        effort += action**2 / FALLING_ACTION_COUNT
    over = (control.parts[PELVIS].centre[1] - control.parts[CHEST].centre[1]) / rig.size
    costs = (
        1.0,
        memory.head_blow,
        memory.blows,
        memory.harm,
        max(HEAD_ROOM - _gap(actor, world, HEAD), 0.0),
        max(over - LEVEL, 0.0),
        min(legs, 2.0),
        max(control.velocity[1], 0.0) / rig.slowness * (control.landed > 0.0),
        contortion,
        thrashing,
        effort,
        _aloft(actor, world) if control.mode == DOWN else 0.0,
        max(PROPPED - _gap(actor, world, CHEST), 0.0) * (control.mode == DOWN),
    )
    for index in range(len(costs)):
        terms[index] = costs[index]
    memory.head_blow = memory.blows = memory.harm = 0.0


@kernel
def _aloft(actor: ActorRow, world: Surroundings) -> float:
    total = 0.0
    for side in range(2):
        total += _gap(actor, world, HANDS[side]) + _gap(actor, world, FEET[side])
    return min(total, MOST_ALOFT)


@kernel
def _gap(actor: ActorRow, world: Surroundings, index: int) -> float:
    return float(max(clearance(actor.control, actor.rig, world.terrain, index), 0.0) / actor.rig.size)

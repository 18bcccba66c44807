"""What a stagger earns for its steps, and pays for moves that people do not make and for a tumble."""

from pratfall.control.actions import ACTIONS_A_SIDE, SHOULDER, SIDES
from pratfall.control.sensing import foot_part
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import log, quat, turn_between
from pratfall.maths.vectors import ZERO, Vec, cross, flat, length, vec
from pratfall.model.humanoid import CHEST, HANDS, HEAD, PELVIS, SEGMENT_COUNT
from pratfall.rigging.rig import RigRow
from pratfall.sim.core.state import ActorRow

# All are in steps' rewards, and measured on the reference body.
# These are charged in each step after a hard push.
KICK = 4.0  # for each m by which an ankle is over EASY_LIFT
LEAP = 5.0  # for each m by which both feet are further off the ground than EASY_FLIGHT
ARCH = 1.0  # for each rad by which the spine is bent aside or back beyond EASY_BEND
WAVE = 1.5  # for each m by which a hand is over the head
MEDDLING = 0.1  # for the square of each action on a shoulder, which would hide the reflexes' variety
TILT = 0.3  # for each rad by which the pelvis is turned from its pose
# These are charged once, at the fall.
SPIN = 5.0  # for each rad/s at which a straight body would tumble, with the same angular momentum
UPENDING = 12.0  # for each m by which an ankle is over EASY_LIFT
# These are earned for a footfall, so that even a body that cannot stay up fights with its feet.
CATCH = 4.0  # for a stride of LUNGE or more
FIRST_CATCHES = 12.0  # more, for each of the first two
LUNGE = 0.9  # m
EASY_LIFT, EASY_FLIGHT = 0.36, 0.07  # m
EASY_BEND = 0.2  # rad at each joint
GYRATION = 0.4  # m: the radius of gyration of someone who stands straight


@kernel
def catch_worth(stride: float, earlier: int) -> float:
    return CATCH * min(stride / LUNGE, 1.0) + FIRST_CATCHES * (earlier < 2)


@kernel
def stagger_cost(actor: ActorRow) -> float:
    control, rig, pelvis = actor.control, actor.rig, actor.control.parts[PELVIS]
    cost = KICK * _kicks(control, rig) + TILT * length(
        turn_between(quat(pelvis.rotation), quat(pelvis.posed))
    )
    flight = min(control.gaps[0, 0], control.gaps[0, 1], control.gaps[1, 0], control.gaps[1, 1]) / rig.size
    cost += LEAP * max(flight - EASY_FLIGHT, 0.0)
    for index in (PELVIS + 1, CHEST):
        bend = log(quat(control.parts[index].local))
        cost += ARCH * max(length(Vec(min(bend.x, 0.0), 0.0, bend.z)) - EASY_BEND, 0.0)
    for side in range(2):
        cost += (
            WAVE * max(control.parts[HANDS[side]].centre[1] - control.parts[HEAD].centre[1], 0.0) / rig.size
        )
        cost += MEDDLING * length(vec(control.actions[SIDES + side * ACTIONS_A_SIDE + SHOULDER :])) ** 2
    return float(cost)


@kernel
def tumble_cost(actor: ActorRow) -> float:
    """Without it, a body that cannot stay up would not care how it goes down."""
    control, rig, momentum = actor.control, actor.rig, ZERO
    for index in range(SEGMENT_COUNT):
        part = control.parts[index]
        own = cross(vec(part.centre) - vec(control.centre), vec(part.velocity) - vec(control.velocity))
        momentum = momentum + own * (rig.segments[index].mass / rig.mass)
    spin = length(flat(momentum)) / (GYRATION * rig.size) ** 2 * rig.slowness
    return float(SPIN * spin + UPENDING * _kicks(control, rig))


@kernel
def _kicks(control: ControlRow, rig: RigRow) -> float:
    total = 0.0
    for side in range(2):
        total += max((foot_part(control, side).position[1] - control.floor) / rig.size - EASY_LIFT, 0.0)
    return total

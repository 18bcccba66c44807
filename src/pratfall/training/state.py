"""What is in store for one body in its episode, and what a critic is told of that."""

from typing import Annotated

from pratfall.maths.arrays import Floats
from pratfall.maths.records import Float32, Row, Vector64
from pratfall.model.tracking import Vector
from pratfall.training.tracking_rewards import MemoryRow


class OrderRow(Row):
    step: int  # at which it is given
    speed: float
    bearing: float  # from the facing
    turn: float  # of the facing, at once
    turn_rate: float  # rad/s from then on
    pull: Vector64  # the deck's acceleration
    jerk: float  # m/s³ at which that is reached


class PushRow(Row):
    step: int
    segment: int
    change: Vector64  # m/s
    harm: float  # the damage that it does, if it is a hit
    lift: float  # m from which the body is dropped instead


class EpisodeRow(Row):
    serial: int
    steps: int
    mode: int  # of its controller, in which it is to stay: UPRIGHT, FALL or RISE
    level: bool  # there are no props on its plot
    late: bool  # its actions take effect a tick after they are decided
    stiffness: float  # these two are factors for its motors
    damping: float
    contact_hertz: float
    clip: int  # that it is playing, or -1
    restless: int  # see orders.py
    order: OrderRow
    next_order: OrderRow
    push: PushRow  # the next or the present one
    struck: int  # the step of the last hard push
    footprints: Annotated[Floats, "f8", (2, 3)]  # where each ankle was when its foot last touched
    catches: int  # footfalls since that push
    bonus: float  # added to this step's reward soon after that push, for footfalls, less the stagger's costs
    pull: Vector64
    memory: MemoryRow


class SecretRow(Row):
    """What the critic is told, and a policy cannot know. A nearness grows to 1 as the thing begins."""

    push: Vector  # in m/s of the reference body, by its nearness
    push_nearness: Float32
    swerve: Vector  # the next change of the wanted velocity or of the deck's pull, by its nearness
    order_nearness: Float32
    friction: Float32
    late: Float32
    damping: Float32
    stiffness: Float32


EPISODE, SECRET = EpisodeRow.dtype, SecretRow.dtype

"""Opens and closes the hands for what the body is doing. `rigging/fingers.py` says what a grip is."""

from pratfall.control.state import BRACE, CATCH_FALL, FLAIL, GRAB, LIMP, RISE, UPRIGHT, WINDMILL
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import clamp
from pratfall.model.recording import TICK
from pratfall.sim.core.state import ActorRow

FASTEST = 12.0  # 1/s at which the grip changes in a hand that is needed
SLOWEST = 3.0  # 1/s at which the grip changes in a hand that is relaxing


@kernel
def shape_hands(actor: ActorRow) -> None:
    control, spread = actor.control, 1.0 * (actor.control.mode == RISE)
    for reflex in (CATCH_FALL, BRACE, WINDMILL, FLAIL):
        spread = max(spread, control.reflexes[reflex].weight)
    for side in range(2):
        goal = actor.animation.pose.grips[side] * (control.mode == UPRIGHT)
        goal += (-1.0 - goal) * spread
        if control.grip.side == side:
            goal += (2.0 * control.grip.holding - 1.0 - goal) * control.reflexes[GRAB].weight
        goal *= control.mode != LIMP and not control.injuries.lost[side]
        before = actor.pose_before.grips[side]
        step = TICK * (FASTEST if abs(goal) > 0.5 else SLOWEST)
        actor.pose.grips[side] = before + clamp(goal - before, -step, step)

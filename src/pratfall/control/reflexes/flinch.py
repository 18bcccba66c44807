"""At a blow, or the threat of one, the head ducks away, the trunk shrinks from it and the hands come up."""

from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import aim_arm, bend, bend_trunk, in_chest
from pratfall.control.state import FLINCH, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, capped, put_vec, vec
from pratfall.model.humanoid import HEAD

LEAST_FRIGHT = 0.15
FLINCH_TIME = 0.3  # s
CURL = 0.2  # rad by which the trunk bends forwards
SHY = 0.15  # rad by which the trunk leans aside, away from the blow
DUCK = 0.3  # rad by which the head bends forwards
TURN_AWAY = 0.5  # rad by which the head turns from the blow


@kernel
def startle(control: ControlRow, direction: Vec, strength: float) -> None:
    """From something that is going in `direction`."""
    if control.startled <= 0.0 or strength >= control.fright:
        control.startled, control.fright = FLINCH_TIME, min(strength, 1.0)
        put_vec(control.blow, capped(direction, 1.0))


@kernel
def flinch(control: ControlRow) -> None:
    weight = arouse(
        control, FLINCH, control.fright * (control.startled > 0.0 and control.fright > LEAST_FRIGHT)
    )
    if weight == 0.0:
        return
    away = in_chest(control, vec(control.blow))
    bend_trunk(control, Vec(CURL, 0.2 * away.x, -SHY * away.x) * weight)
    bend(control.parts[HEAD], Vec(DUCK, TURN_AWAY * away.x, 0.0) * weight)
    for side in range(2):
        outwards, quirk = 1 - 2 * side, control.reflexes[FLINCH].quirks[side]
        # The arm nearer the blow rises further.
        height = -0.75 - 0.35 * away.x * outwards + 0.2 * quirk
        aim_arm(control, side, Vec(0.3 * outwards, height, 0.6), 2.0 + 0.2 * quirk, weight, 0.7)

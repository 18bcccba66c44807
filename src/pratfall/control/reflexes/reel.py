"""Someone who is dizzy lets their trunk sway and their head loll, and holds their arms loosely out."""

from pratfall.control.dizziness import dizziness_of, sway
from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import aim_arm, bend, bend_trunk
from pratfall.control.state import REEL, UPRIGHT, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, smoothstep
from pratfall.model.humanoid import HEAD

SLUMP = 0.18  # rad by which the trunk and the head bend forwards, at a dizziness of 1
LEAN = 0.3  # rad by which the trunk sways, at a dizziness of 1
LOLL = 0.35  # rad by which the head sways, at a dizziness of 1
ARM_SHARE = 0.6  # how far the arms go from their goals to being held out, at a dizziness of 1
ARM_FIRMNESS = 0.15
DROOP = 0.65  # rad


@kernel
def droop(control: ControlRow) -> None:
    """As a dying body's tone drains, its head drops and its trunk folds. That is no reflex."""
    lost = smoothstep(2.0 * (1.0 - control.tone)) * (control.draining > 0.0 and control.mode == UPRIGHT)
    if lost > 0.0:
        bend_trunk(control, Vec(DROOP, 0.0, 0.5 * DROOP * control.habit) * lost)
        bend(control.parts[HEAD], Vec(DROOP, 0.0, 0.6 * DROOP * control.habit) * lost)


@kernel
def reel(control: ControlRow) -> None:
    dizziness = dizziness_of(control)
    weight = arouse(control, REEL, 1.0 * (dizziness > 0.0 and control.mode == UPRIGHT))
    if weight == 0.0:
        return
    ahead, aside = sway(control, 1), sway(control, 0)
    bend_trunk(control, Vec(SLUMP * dizziness + LEAN * 0.6 * ahead, 0.0, -LEAN * aside) * weight)
    bend(
        control.parts[HEAD],
        Vec(SLUMP * dizziness + LOLL * 0.5 * ahead, 0.0, LOLL * sway(control, 2)) * weight,
    )
    for side in range(2):
        outwards = 1 - 2 * side
        direction = Vec(outwards * 0.35 - 0.25 * aside, -1.0, 0.2 + 0.3 * sway(control, 3 + side))
        aim_arm(control, side, direction, 0.45, weight * dizziness * ARM_SHARE, ARM_FIRMNESS)

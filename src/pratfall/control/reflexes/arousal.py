"""Turns a reflex's urge into its weight, after a human delay, and gives each bout its own quirks."""

from pratfall.control.state import ControlRow
from pratfall.maths.chance import next_state, share_of
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import clamp
from pratfall.model.recording import TICK

ATTACK_TIME = 0.07  # s for the weight to go from 0 to 1
RELEASE_TIME = 0.35  # s for the weight to go from 1 to 0


@kernel
def arouse(control: ControlRow, index: int, urge: float) -> float:
    """The weight of a reflex for this tick, from 0 to 1."""
    reflex = control.reflexes[index]
    urge = 0.0 if reflex.off or control.wits == 0.0 or control.draining > 0.0 else urge
    if urge == 0.0 and reflex.weight == 0.0:
        reflex.clock = 0.0
        return 0.0
    if reflex.clock == 0.0:
        reflex.quirks[0], reflex.quirks[1] = roll(control), roll(control)
    reflex.clock += TICK
    wanted = urge if reflex.clock * control.wits * control.temperament.alertness > reflex.delay else 0.0
    reflex.weight += clamp(wanted - reflex.weight, -TICK / RELEASE_TIME, TICK / ATTACK_TIME)
    return float(reflex.weight)


@kernel
def roll(control: ControlRow) -> float:
    """From -1 to 1."""
    control.dice = next_state(control.dice)
    return 2.0 * share_of(control.dice) - 1.0

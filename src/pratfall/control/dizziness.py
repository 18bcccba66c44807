"""How someone who is dazed or drunk weaves, sways and misplaces their feet."""

import math

from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, length, yawed
from pratfall.model.recording import TICK

RATES = (0.83, 1.37, 2.11)  # rad/s. They share no period, so the movement does not repeat.
DAZE = 0.5  # the dizziness of someone who is stunned
VEERING = 0.8  # rad from the way that they mean to go, at most
FALTERING = 0.45  # share of their speed that they lose, at most


@kernel
def dizziness_of(control: ControlRow) -> float:
    return float(max(control.temperament.dizziness, DAZE * min(control.injuries.stun, 1.0)))


@kernel
def sway(control: ControlRow, channel: int) -> float:
    """It wanders within plus and minus the dizziness, in another way for each channel and each person."""
    total = 0.0
    for index in range(len(RATES)):
        rate = RATES[index] * (1.0 + 0.23 * channel + 0.15 * control.habit)
        total += math.sin(rate * control.reeling + 17.0 * (index + 1) * (control.habit + channel))
    return dizziness_of(control) * math.sin(0.7 * total)


@kernel
def weave(control: ControlRow, command: Vec) -> Vec:
    """A tick of it. Returns where they head instead."""
    control.reeling += TICK
    if length(command) == 0.0:
        return command
    return yawed(command, VEERING * sway(control, 0)) * (1.0 - FALTERING * abs(sway(control, 1)))

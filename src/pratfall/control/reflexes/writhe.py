"""Someone who lies in pain draws up one knee and then the other, and twists from side to side."""

import math

from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import ease
from pratfall.control.state import DOWN, WRITHE, ControlRow
from pratfall.control.wounds import is_aching
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import about_x, exp
from pratfall.maths.vectors import Vec
from pratfall.model.humanoid import CHEST, HEAD, PELVIS, SEGMENTS_A_LIMB, THIGH

RATE = 2.1  # rad/s of the cycle in which the knees draw up and the trunk curls
TWIST_RATE = 1.3  # rad/s. It shares no period with RATE, so the movement does not repeat.
HIP = 1.2  # rad at the hip of a leg that is fully drawn up
KNEE = 1.9  # rad at the knee of a leg that is fully drawn up
TWIST = 0.35  # rad either way, at each joint of the trunk and the neck
CURL = 0.25  # rad forwards at most, at each joint of the trunk and the neck
FIRMNESS = 0.3
STAYING_TIME = 1.2  # s: someone who is up sooner than this has no time for it


@kernel
def writhe(control: ControlRow) -> None:
    staying = control.injuries.floored or control.clock > STAYING_TIME
    weight = arouse(control, WRITHE, 1.0 * (control.mode == DOWN and staying and is_aching(control)))
    if weight == 0.0 or control.mode != DOWN:
        return
    reflex = control.reflexes[WRITHE]
    twist = math.sin(reflex.clock * TWIST_RATE + 3.0 * reflex.quirks[0])
    for index in (PELVIS + 1, CHEST, HEAD):
        turn = Vec(CURL * (0.6 + 0.4 * math.sin(reflex.clock * RATE)), TWIST * twist, 0.0)
        ease(control.parts[index], exp(turn), weight, FIRMNESS)
    for side in range(2):
        first, rate = THIGH + side * SEGMENTS_A_LIMB, RATE * (1.0 + 0.25 * reflex.quirks[side])
        drawn = 0.55 + 0.45 * math.sin(reflex.clock * rate + 2.5 * side)
        ease(control.parts[first], exp(Vec(-HIP * drawn, 0.0, -0.25 * twist * drawn)), weight, FIRMNESS)
        ease(control.parts[first + 1], about_x(KNEE * drawn), weight, FIRMNESS)

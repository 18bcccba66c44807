"""Neck and trunk hold the head off the ground. In a tumble, the arms go round it."""

from pratfall.control.falling import flat_speed, ground_way
from pratfall.control.gains import Gains
from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.catch_fall import peril
from pratfall.control.reflexes.gestures import aim_arm, ease
from pratfall.control.state import PROTECT_HEAD, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import exp
from pratfall.maths.vectors import UP, Vec, cross, flat, smoothstep, unit
from pratfall.model.humanoid import CHEST, HEAD, PELVIS
from pratfall.rigging.rig import RigRow

TUMBLING_SPEED = 6.0  # m/s


@kernel
def protect_head(control: ControlRow, rig: RigRow, gains: Gains) -> None:
    weight = arouse(control, PROTECT_HEAD, peril(control, rig))
    if weight == 0.0:
        return
    away = cross(unit(flat(ground_way(control))), UP)
    ease(control.parts[HEAD], exp(away * gains.neck_away), weight, gains.neck_firmness)
    arch = gains.curl if away.x > 0.0 else gains.arch
    for index in (PELVIS + 1, CHEST):
        turn = Vec(away.x * arch, 0.0, away.z * gains.side_bend)
        ease(control.parts[index], exp(turn), weight, gains.guard_firmness)
    cover = weight * smoothstep(flat_speed(control) - TUMBLING_SPEED)
    for side in range(2):
        aim_arm(control, side, Vec(0.3 * (1 - 2 * side), 0.35, 0.9), 2.0, cover, 0.9)

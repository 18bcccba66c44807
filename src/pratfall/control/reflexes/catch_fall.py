"""The hands go out to where the ground will be, and the arms take the landing."""

from pratfall.control.falling import ground_way, head_first
from pratfall.control.gains import Gains
from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.flail import is_far_from_ground
from pratfall.control.reflexes.gestures import aim_arm, shoulder_of
from pratfall.control.state import CATCH_FALL, FALL, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import exp, quat, unrotate
from pratfall.maths.vectors import FORWARD, UP, Vec, mix, sided, smoothstep, unit, vec
from pratfall.model.humanoid import CHEST
from pratfall.rigging.rig import RigRow

# m of upset between which steps look less and less likely to save it. Any sooner, and the reflexes would take
# the arms and the trunk from a stagger that needs them.
DOUBT, DOOM = 1.2, 1.7
HOLD_TIME = 0.35  # s after landing
FURTHEST_BACK = -0.45  # of the upper arm's direction
BEHIND = Vec(0.55, -0.6, -0.55)  # that direction for a left arm that goes down behind the seat


@kernel
def peril(control: ControlRow, rig: RigRow) -> float:
    """From 0 to 1: how surely the ground is coming."""
    if control.stumbling:
        return max(smoothstep((control.upset - DOUBT) / (DOOM - DOUBT)), head_first(control, rig))
    return 1.0 * (
        control.mode == FALL and control.landed < HOLD_TIME and not is_far_from_ground(control, rig)
    )


@kernel
def catch_fall(control: ControlRow, rig: RigRow, gains: Gains) -> None:
    weight = arouse(control, CATCH_FALL, peril(control, rig))
    if weight == 0.0:
        return
    ground = ground_way(control)
    sideways, backwards = abs(ground.x), smoothstep(-2.0 * ground.z - 0.3)
    chest = control.parts[CHEST]
    coming = exp(vec(chest.spin) * gains.foresight) * quat(chest.rotation)
    for side in range(2):
        outwards, quirk = 1 - 2 * side, control.reflexes[CATCH_FALL].quirks[side]
        lead = gains.lead + gains.early_lead * (shoulder_of(control, side).y - control.floor) / rig.size
        way = unrotate(coming, unit(unit(vec(control.toppling)) * (lead + 0.1 * quirk) - UP))
        across = max(-way.x * outwards, 0.0)
        # The far arm comes round in front of the chest, since it cannot go through it.
        direction = Vec(
            outwards * max(way.x * outwards + gains.spread, -gains.most_across),
            way.y - gains.droop,
            max(way.z, FURTHEST_BACK) + across + gains.side_ahead * sideways,
        )
        direction = mix(direction, sided(BEHIND + FORWARD * (0.1 * quirk), side), backwards)
        aim_arm(control, side, direction, gains.elbow + 0.1 * quirk, weight, gains.arm_firmness)

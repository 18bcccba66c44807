"""What a load in the hands, or a deep bow, asks of the arms and the back."""

from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, unrotate
from pratfall.maths.vectors import UP, Vec, cross, put_vec, vec
from pratfall.model.humanoid import HANDS, PELVIS, SEGMENT_PARENTS, THIGH
from pratfall.model.recording import GRAVITY
from pratfall.rigging.rig import RigRow


@kernel
def bear_burden(control: ControlRow, rig: RigRow, own_share: float) -> None:
    """Feeds forward the torques against the burden, and against that share of the upper body's weight."""
    for segment in range(PELVIS + 1, THIGH):
        weight = UP * (-GRAVITY * rig.segments[segment].mass * own_share)
        _resist(
            control,
            segment,
            weight + (vec(control.burden) + vec(control.recoil)) * (0.5 * (segment in HANDS)),
        )


@kernel
def _resist(control: ControlRow, segment: int, force: Vec) -> None:
    """At every joint between that segment and the pelvis."""
    point = vec(control.parts[segment].centre)
    while segment != PELVIS:
        part, segment = control.parts[segment], SEGMENT_PARENTS[segment]
        torque = unrotate(quat(control.parts[segment].rotation), cross(force, point - vec(part.position)))
        put_vec(part.torque, vec(part.torque) + torque)


@kernel
def balance_point(control: ControlRow, rig: RigRow, centre: Vec) -> Vec:
    """Where the centre of mass would be, if its weight alone were to tip the body as the burden does."""
    burden, hands = (
        vec(control.burden),
        (vec(control.parts[HANDS[0]].centre) + vec(control.parts[HANDS[1]].centre)) * 0.5,
    )
    arm = Vec(hands.x - centre.x, hands.y - control.floor, hands.z - centre.z)
    return centre + cross(cross(arm, burden), UP) / (rig.mass * GRAVITY - min(burden.y, 0.0))

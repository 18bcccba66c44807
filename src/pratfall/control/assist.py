"""The helper force and torque on the pelvis: small, capped, reported, and absent at `assist=0`."""

from pratfall.control.state import RISE, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, turn_between
from pratfall.maths.vectors import Vec, capped, put_vec, vec
from pratfall.model.humanoid import PELVIS
from pratfall.model.recording import GRAVITY
from pratfall.rigging.rig import RigRow

REFERENCE_MASS = 69.0  # kg. Torques are given for that body, and scale with mass times length.
FORCE_SHARE = 0.1  # the cap on the force, as a share of body weight
TORQUE_CAP = 50.0  # N·m
RISING_FACTOR = 2.0  # multiplies the force and the torque, and so their caps, while getting up
SPEED_GAIN = 5.0  # 1/s
STIFFNESS = 900.0  # N·m/rad
DAMPING = 30.0  # N·m·s/rad


@kernel
def help_pelvis(control: ControlRow, rig: RigRow, acceleration: Vec, scale: float) -> None:
    """Ask for `acceleration` of the body and for the posed pelvis, within `scale` times the caps."""
    pelvis, heft = control.parts[PELVIS], rig.mass / REFERENCE_MASS
    heft *= rig.lever if control.mode == RISE else rig.size
    turn = turn_between(quat(pelvis.rotation), quat(pelvis.posed))
    torque = turn * STIFFNESS + (vec(pelvis.posed_spin) - vec(pelvis.spin)) * (DAMPING * rig.slowness)
    put_vec(control.assist_force, capped(acceleration, FORCE_SHARE * GRAVITY) * (rig.mass * scale))
    put_vec(control.assist_torque, capped(torque, TORQUE_CAP) * (heft * scale))

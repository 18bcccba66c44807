"""Fills in what the policy for falling observes. `model/falling.py` says what each field is."""

from pratfall.control.observations import observe_build, observe_joint
from pratfall.control.rising_observations import near_clearance, observe_limbs
from pratfall.control.sensing import lie_of_ground
from pratfall.control.state import CATCH_FALL, PROTECT_HEAD, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import about_y, quat, rotate, yaw_of
from pratfall.maths.vectors import FORWARD, UP, at_height, put_vec, vec
from pratfall.model.falling import FallingObservationRow
from pratfall.model.humanoid import CHEST, HEAD, PELVIS, UPPER_ARM
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

HIGHEST = 1.5  # m. More is all the same.


@kernel
def observe_falling(control: ControlRow, rig: RigRow, terrain: Terrain, seen: FallingObservationRow) -> None:
    """All but the actions. `seen` begins as zeros."""
    back, centre = about_y(-yaw_of(quat(control.parts[CHEST].rotation))), vec(control.centre)
    for row, index in enumerate((PELVIS, CHEST, HEAD)):
        part, trunk = control.parts[index], seen.trunk[row]
        put_vec(trunk.place, rotate(back, vec(part.centre) - centre) / rig.size)
        put_vec(trunk.velocity, rotate(back, vec(part.velocity)) / rig.slowness)
        put_vec(trunk.up, rotate(back * quat(part.rotation), UP))
        put_vec(trunk.forward, rotate(back * quat(part.rotation), FORWARD))
        put_vec(trunk.spin, rotate(back, vec(part.spin)) * rig.slowness)
    for index in range(UPPER_ARM):
        seen.clearances[index] = near_clearance(control, rig, terrain, index)
    for index in range(1, UPPER_ARM):
        observe_joint(control.parts[index], rig, 0, seen.joints[index - 1])
    seen.height = min((centre.y - control.floor) / rig.size, HIGHEST)
    put_vec(seen.velocity, rotate(back, vec(control.velocity)) / rig.slowness)
    put_vec(seen.slope, rotate(back, lie_of_ground(terrain, at_height(centre, control.floor))))
    seen.load, seen.tone = control.load, control.tone
    seen.landed, seen.calm = min(control.landed, 1.0), control.calm
    seen.catching, seen.protecting = (
        control.reflexes[CATCH_FALL].weight,
        control.reflexes[PROTECT_HEAD].weight,
    )
    observe_build(control, rig, seen.build)
    for side in range(2):
        observe_limbs(control, rig, terrain, back, side, seen.sides[side])

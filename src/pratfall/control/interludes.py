"""A played clip has no steps that could catch a body. One that loses its balance, or whose legs would tangle,
is left to the matcher for a while. It follows the clip's path, and takes the clip up where that has got to.
"""

from pratfall.control.state import UPRIGHT, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.vectors import flat, length, put_vec, vec, yawed
from pratfall.model.recording import TICK
from pratfall.motion.frames import FrameRow
from pratfall.motion.playback import jump
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

LEAVING_UPSET = 0.27  # m of upset above which the clip is left
RETURNING_UPSET = 0.12  # m of upset under which the clip may be taken up again
CROSSED = 0.05  # m by which one foot must be across the other for the legs to tangle
LEGROOM = 0.25  # m ahead or behind, beyond which crossed feet do not tangle


@kernel
def review_clip(control: ControlRow, animation: AnimationRow, rig: RigRow, frames: Rows[FrameRow]) -> None:
    """Before the tick of a physical body, once it has its command."""
    script, intent = animation.whole, animation.intent
    hard = control.upset > LEAVING_UPSET or _crosses_legs(frames[int(animation.frame)])
    if script.active and script.begun and hard:
        script.active, script.paused, script.frame, animation.search_in = False, True, animation.frame, 0
    script.paused &= control.mode == UPRIGHT
    if not script.paused:
        return
    rate = (1.0 + script.haste) / rig.slowness
    script.frame += rate
    if script.frame >= script.last - 1:
        script.frame, script.paused = script.first, script.loop
        animation.finished |= not script.loop
    frame, feet = frames[int(script.frame)], animation.feet
    turn = frame.turn_rate * rate * TICK
    script.heading += turn
    if length(vec(intent.wanted_velocity)) == 0.0:
        intent.wanted_heading += turn
        travel = yawed(flat(vec(frame.velocity)), intent.wanted_heading)
        put_vec(intent.wanted_velocity, travel * (rate * rig.size))
    in_step = feet[0].planted == frame.contacts[0] and feet[1].planted == frame.contacts[1]
    if in_step and control.upset < RETURNING_UPSET and not _crosses_legs(frame):
        resume_clip(animation, rig, frames)


@kernel
def _crosses_legs(frame: FrameRow) -> bool:
    """Whether its feet are, or are about to be, so tightly crossed that a ragdoll's would tangle."""
    apart = vec(frame.landings[0]) - vec(frame.landings[1])
    return bool(apart.x < -CROSSED and abs(apart.z) < LEGROOM)


@kernel
def resume_clip(animation: AnimationRow, rig: RigRow, frames: Rows[FrameRow]) -> None:
    if animation.whole.paused:
        jump(animation, rig, frames, int(animation.whole.frame))
        animation.whole.active, animation.whole.paused = True, False

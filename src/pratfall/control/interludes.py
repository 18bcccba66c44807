"""A played clip has no steps that could catch a body. One that loses its balance is left to the matcher for
a while. It follows the clip's path meanwhile, and takes the clip up again where that has got to.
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

LEAVING_UPSET, RETURNING_UPSET = 0.27, 0.12  # m


@kernel
def review_clip(control: ControlRow, animation: AnimationRow, rig: RigRow, frames: Rows[FrameRow]) -> None:
    """Before the tick of a physical body, once it has its command."""
    script, intent = animation.whole, animation.intent
    if script.active and script.begun and control.upset > LEAVING_UPSET:
        script.active, script.paused, script.frame, animation.search_in = False, True, animation.frame, 0
    script.paused &= control.mode == UPRIGHT
    if not script.paused:
        return
    script.frame += (1.0 + script.haste) / rig.slowness
    if script.frame >= script.last - 1:
        script.frame, script.paused = script.first, script.loop
        animation.finished |= not script.loop
    frame, feet = frames[int(script.frame)], animation.feet
    turn = frame.turn_rate * TICK / rig.slowness
    script.heading += turn
    if length(vec(intent.wanted_velocity)) == 0.0:
        intent.wanted_heading += turn
        travel = yawed(flat(vec(frame.velocity)), intent.wanted_heading)
        put_vec(intent.wanted_velocity, travel * rig.slowness)
    in_step = feet[0].planted == frame.contacts[0] and feet[1].planted == frame.contacts[1]
    if in_step and control.upset < RETURNING_UPSET:
        resume_clip(animation, rig, frames)


@kernel
def resume_clip(animation: AnimationRow, rig: RigRow, frames: Rows[FrameRow]) -> None:
    if animation.whole.paused:
        jump(animation, rig, frames, int(animation.whole.frame))
        animation.whole.active, animation.whole.paused = True, False

"""Plays a named clip in place of the matcher's choice, or over it on the upper body."""

from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import blend, put_quat, quat
from pratfall.maths.vectors import ZERO, capped, clamp, flat, put_vec, smoothstep, vec, wrapped
from pratfall.model.humanoid import THIGH_BONE
from pratfall.model.recording import TICK
from pratfall.motion.frames import FrameRow
from pratfall.motion.intent import halt
from pratfall.motion.playback import advance, jump, rotation_at, spread_arms
from pratfall.motion.state import PLAYED, AnimationRow
from pratfall.rigging.rig import RigRow

FADE_TIME = 0.3  # s
MOST_STEERING = 0.8  # rad/s
FREE_STRAY = 0.02  # m that a planted foot may be from the clip's before the body is moved
RETURN_RATE = 10.0  # 1/s at which the distance beyond FREE_STRAY is taken up


@kernel
def play_whole(animation: AnimationRow, rig: RigRow, frames: Rows[FrameRow]) -> None:
    """One tick of the clip, which carries the root and the intent with it."""
    script, intent = animation.whole, animation.intent
    if not script.begun or (script.loop and animation.frame >= script.last - 1):
        jump(animation, rig, frames, script.first)
    if not script.begun:
        script.heading = animation.heading
    script.begun, animation.pace, animation.pick.reason = True, 1.0 + script.haste, PLAYED
    before = animation.heading
    advance(animation, rig, frames, ZERO)
    turn = animation.heading - before
    script.heading += turn
    # A physical body may have been turned off its course.
    animation.heading += clamp(
        wrapped(script.heading - animation.heading), -MOST_STEERING * TICK, MOST_STEERING * TICK
    )
    for side in range(2):
        # A clip may begin in mid-stride. The body keeps over the foot that it stands on, or it would sink.
        foot, other = animation.feet[side], animation.feet[1 - side]
        astray = flat(vec(foot.offset) - vec(foot.foothold)) * (foot.support * (1.0 - other.support))
        astray = astray - capped(astray, FREE_STRAY * rig.size)
        put_vec(animation.position, vec(animation.position) + astray * (RETURN_RATE * TICK))
    halt(intent, vec(animation.position), animation.heading)
    put_vec(intent.velocity, flat(vec(animation.velocity)))
    if intent.wanted_velocity[0] == 0.0 and intent.wanted_velocity[2] == 0.0:
        intent.wanted_heading += turn  # or it would turn back afterwards
    if animation.frame >= script.last - 1 and not script.loop:
        script.active, animation.finished, animation.search_in = False, True, 0


@kernel
def play_upper_body(animation: AnimationRow, rig: RigRow, frames: Rows[FrameRow]) -> None:
    """Blends the clip's spine, head and arms into the sampled pose."""
    script, pose = animation.upper, animation.pose
    if script.active:
        script.frame += 1.0 / rig.slowness
        if script.frame >= script.last - 1:
            script.frame = script.first if script.loop else script.last - 1
            script.active, animation.finished = script.loop, animation.finished or not script.loop
    script.weight = clamp(script.weight + (1.0 if script.active else -1.0) * TICK / FADE_TIME, 0.0, 1.0)
    now, soon, share = frames[int(script.frame)], frames[int(script.frame) + 1], script.frame % 1.0
    for bone in range(1, THIGH_BONE):
        # What is shown chases the clip, which hides the seam of a loop or of a change of clip.
        wanted = spread_arms(rig, bone) * rotation_at(now, soon, bone, share)
        shown = blend(quat(script.shown[bone]), wanted, 0.35) if script.begun else wanted
        put_quat(script.shown[bone], shown)
        put_quat(pose.rotations[bone], blend(quat(pose.rotations[bone]), shown, smoothstep(script.weight)))
    script.begun = script.weight > 0.0

"""What the motion matcher remembers about one actor. Vectors are in the actor's frame."""

from typing import Annotated

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.records import Rotation64, Row, Rows, Vector64
from pratfall.model.gait import Gait
from pratfall.model.humanoid import BONE_COUNT, LIMB_COUNT, THIGH_BONE
from pratfall.motion.search import LABEL_SHIFT
from pratfall.rigging.arm_poses import ArmPoseRow

Spring = Annotated[Floats, "f8", (2, 3)]  # a gap and its rate
ScalarSpring = Annotated[Floats, "f8", 2]
GaitValues = Annotated[Floats, "f8", len(Gait._fields)]


class PoseRow(Row):
    hips: Annotated[Floats, "f4", 3]
    rotations: Annotated[Floats, "f4", (BONE_COUNT, 4)]  # each in its parent's frame; the hips have none
    loose: Annotated[
        Floats, "f4", (LIMB_COUNT, 3)
    ]  # how far each limb that has come off is from its joint, likewise
    grips: Annotated[Floats, "f4", 2]  # see rigging/fingers.py


class IntentRow(Row):
    wanted_velocity: Vector64
    wanted_heading: float
    # An ideal walker that follows those through springs, of this frequency (rad/s).
    eagerness: float
    position: Vector64
    velocity: Vector64
    acceleration: Vector64
    heading: float
    turn_rate: float


class FootRow(Row):
    # As the clip has it, over level ground at height 0.
    animated_ankle: Vector64
    animated_rotation: Rotation64
    animated_reach: float  # from hip to ankle
    knee_axis: Vector64
    landing: Vector64
    contact: bool
    until: float  # s of the clip before it lifts or lands
    # As it is being placed.
    planted: bool
    clock: float  # s since it was planted or lifted
    progress: float  # through its swing, 0 to 1
    support: float  # how far the body relies on it, 0 to 1
    offset: Vector64  # from the clip's ankle, without the floor
    lift_offset: Vector64
    twist: float  # from the clip's heading for it
    foothold: Vector64  # from where the clip lands it to where it fits on a step
    floor: Vector64  # height as y, gradient as x and z
    lift_floor: Vector64
    landing_floor: float  # the height at which it will land
    ankle: Vector64
    rotation: Rotation64
    velocity: Vector64
    misplaced: Vector64  # of a real foot from the clip's, as the matcher is told of it


REASONS = ("continued", "better match", "clip ended", "resting", "played")
CONTINUED, BETTER_MATCH, CLIP_ENDED, RESTING, PLAYED = range(len(REASONS))


class PickRow(Row):
    reason: int
    pose_cost: float
    future_cost: float
    tag_cost: float
    staying_cost: float


class ScriptRow(Row):
    """A named clip that is being played. The last two are for the upper body."""

    active: bool
    begun: bool
    paused: bool  # for a while, in which it is not active: see control/interludes.py
    loop: bool
    first: int
    last: int
    haste: float  # added to a whole clip's playback rate of 1
    heading: float  # that a whole clip has come to by its own turns
    frame: float
    weight: float
    shown: Annotated[Floats, "f4", (THIGH_BONE, 4)]


HANGING = -1  # in place of one of IDLE_POSES


class IdleRow(Row):
    lively: bool  # or else it stands just as the clip does
    disturbed: bool
    habits: int  # a bit for each pose that it takes up unasked
    asked_pose: int
    dice: int
    rested: float  # s for which it has stood at ease
    shift_at: float  # when it will next shift its weight, by that clock
    pose_at: float
    tempo: float  # added to the playback rate while it rests
    leg: float  # that it means to stand on, from -1 (right) to 1 (left)
    shift: ScalarSpring  # towards that
    wanted_pose: int
    pose: int  # that its arms are in, or are leaving
    weight: float  # of that pose, 0 to 1


class VerbRow(Row):
    """What a script in `sim/verbs` asks of the body. All zero is nothing."""

    active: bool
    state: int  # as `Actor.state` gives it, or 0 for the usual one
    steering: bool  # these two stand in for the actor's own commands
    velocity: Vector64
    heading: float
    squat: float  # m on the reference body by which the hips are lowered
    bow: float  # rad by which the trunk leans forwards
    swing: float  # rad by which the arms are swung forwards
    feet_ahead: float  # m, of the centre of mass
    rooted: float  # 0 to 1: the feet stay where they are, and only the ankles keep the balance
    seated: float  # 0 to 1: a seat bears the weight
    seat: Vector64  # where the hips are then kept
    reach: float  # 0 to 1, the weight of `arms`
    arms: Annotated[Rows[ArmPoseRow], 2]
    mark: Vector64  # the ankles are to come down abreast of it
    aims: Annotated[Floats, "f8", 2]  # m by which each footfall may be moved for that
    lifts: Annotated[Ints, "u1", 2]  # whether each foot is to step now
    thrust: float  # body weights with which the legs push, beyond the usual
    hurry: float  # a factor for the playback rate, in place of the usual one, or 0
    air: float  # m by which a jump has the body above the clip


class AnimationRow(Row):
    intent: IntentRow
    wishes: Annotated[Floats, "f4", LABEL_SHIFT]  # see search.price
    taste: int  # its row of the labels' prices
    pick: PickRow
    whole: ScriptRow
    upper: ScriptRow
    finished: bool  # one of those two has just ended
    frame: float
    shove: Vector64  # from the intent's velocity to a real body's, as the matcher is told of it
    grade: float  # of the ground that it is crossing, up or down
    search_in: int  # ticks
    pace: float  # playback rate that matches the wanted speed
    hurry: float  # playback rate that balance and the stride ask for
    haste: float  # added to that by a limp, or an uneven gait
    soreness: Annotated[Floats, "f8", 2]  # of each leg, 0 to 1
    gait: GaitValues
    manner: GaitValues  # as much of that as it shows now
    idle: IdleRow
    verb: VerbRow
    # The root, under the centre of mass.
    position: Vector64
    heading: float
    velocity: Vector64
    acceleration: Vector64
    rise: ScalarSpring  # of the hips above the clip's: the floor's height, less any crouch
    # What is left of past jumps between clips, in the root's frame.
    turn_gaps: Annotated[Floats, "f4", (BONE_COUNT, 2, 3)]
    hips_gap: Spring
    velocity_gap: Spring
    turn_rate_gap: ScalarSpring
    feet: Annotated[Rows[FootRow], 2]
    pose: PoseRow

"""What the motion matcher remembers about one actor. Vectors are in the actor's frame."""

from pratfall.maths.records import ROTATION, VECTOR, record
from pratfall.model.humanoid import BONE_COUNT, LIMB_COUNT, THIGH_BONE
from pratfall.motion.search import LABEL_SHIFT

SPRING = ("f8", (2, 3))  # a gap and its rate
SCALAR_SPRING = ("f8", 2)

POSE = record(
    hips=("f4", 3),
    rotations=("f4", (BONE_COUNT, 4)),  # each in its parent's frame; the hips have none
    loose=("f4", (LIMB_COUNT, 3)),  # how far each limb that has come off is from its joint, likewise
)

INTENT = record(
    wanted_velocity=VECTOR,
    wanted_heading="f8",
    # An ideal walker that follows those through springs, of these frequencies (rad/s).
    eagerness="f8",
    turn_eagerness="f8",
    position=VECTOR,
    velocity=VECTOR,
    acceleration=VECTOR,
    heading="f8",
    turn_rate="f8",
)

FOOT = record(
    # As the clip has it, over level ground at height 0.
    animated_ankle=VECTOR,
    animated_rotation=ROTATION,
    animated_reach="f8",  # from hip to ankle
    knee_axis=VECTOR,
    landing=VECTOR,
    contact="?",
    until="f8",  # s of the clip before it lifts or lands
    # As it is being placed.
    planted="?",
    clock="f8",  # s since it was planted or lifted
    progress="f8",  # through its swing, 0 to 1
    support="f8",  # how far the body relies on it, 0 to 1
    offset=VECTOR,  # from the clip's ankle, without the floor
    lift_offset=VECTOR,
    twist="f8",  # from the clip's heading for it
    foothold=VECTOR,  # from where the clip lands it to where it fits on a step
    floor=VECTOR,  # height as y, gradient as x and z
    lift_floor=VECTOR,
    landing_floor="f8",  # the height at which it will land
    ankle=VECTOR,
    rotation=ROTATION,
    velocity=VECTOR,
)

REASONS = ("continued", "better match", "clip ended", "resting", "played")
CONTINUED, BETTER_MATCH, CLIP_ENDED, RESTING, PLAYED = range(len(REASONS))
PICK = record(reason="i8", pose_cost="f8", future_cost="f8", tag_cost="f8", staying_cost="f8")

# A named clip that is being played. The last three are for the upper body.
SCRIPT = record(
    active="?",
    begun="?",
    loop="?",
    first="i8",
    last="i8",
    frame="f8",
    weight="f8",
    shown=("f4", (THIGH_BONE, 4)),
)

ANIMATION = record(
    intent=INTENT,
    wishes=("f4", LABEL_SHIFT),  # see search.price
    taste="i8",  # its row of the labels' prices
    pick=PICK,
    whole=SCRIPT,
    upper=SCRIPT,
    finished="?",  # one of those two has just ended
    frame="f8",
    search_in="i8",  # ticks
    pace="f8",  # playback rate that matches the wanted speed
    hurry="f8",  # playback rate that the balance controller asks for
    haste="f8",  # added to that by a limp
    soreness=("f8", 2),  # of each leg, 0 to 1
    manner=("f8", 4),  # see gait_variation.py
    bearing="f8",  # how much of that it shows, 0 to 1
    # The root, under the centre of mass.
    position=VECTOR,
    heading="f8",
    velocity=VECTOR,
    acceleration=VECTOR,
    rise=SCALAR_SPRING,  # of the hips above the clip's: the floor's height, less any crouch
    # What is left of past jumps between clips, in the root's frame.
    turn_gaps=("f4", (BONE_COUNT, 2, 3)),
    hips_gap=SPRING,
    velocity_gap=SPRING,
    turn_rate_gap=SCALAR_SPRING,
    feet=(FOOT, (2,)),
    pose=POSE,
)

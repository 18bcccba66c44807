"""What the controller knows and decides about one actor. Vectors are in the actor's frame."""

from pratfall.maths.records import ROTATION, SMALL_ROTATION, SMALL_VECTOR, VECTOR, record
from pratfall.model.humanoid import BONE_COUNT, HIT_GROUPS, LIMB_COUNT, SEGMENT_COUNT
from pratfall.model.policy import ACTION_COUNT

FOLLOW, STEP, FALL, DOWN, RISE, LIMP = range(6)
GAITS = ("straight", "turning", "climbing", "descending", "sidling", "running")  # each has its own gains
STRAIGHT, TURNING, CLIMBING, DESCENDING, SIDLING, RUNNING = range(len(GAITS))
# In rising priority: a later reflex overrides an earlier one.
REFLEXES = (
    *("shiver", "stagger", "trip", "windmill", "flinch", "clutch"),
    *("flail", "catch_fall", "protect_head", "brace", "grab"),
)
SHIVER, STAGGER, TRIP, WINDMILL, FLINCH, CLUTCH, FLAIL, CATCH_FALL, PROTECT_HEAD, BRACE, GRAB = range(
    len(REFLEXES)
)
EVENT_KINDS = (
    *("tripped", "stunned", "stumbled", "recovered", "fell"),
    *("got_up", "arrived", "finished", "grabbed", "lost_grip", "said"),
)
TRIPPED, STUNNED, STUMBLED, RECOVERED, FELL, GOT_UP, ARRIVED, FINISHED, GRABBED, LOST_GRIP, SAID = (
    1 << bit for bit in range(len(EVENT_KINDS))
)

PART = record(
    position=SMALL_VECTOR,  # of its joint
    rotation=SMALL_ROTATION,
    centre=SMALL_VECTOR,  # of mass
    spin=SMALL_VECTOR,
    # The rest are in its parent's frame; the pelvis's parent is the world.
    local=SMALL_ROTATION,
    local_spin=SMALL_VECTOR,
    posed=SMALL_ROTATION,  # as the animation has it
    posed_spin=SMALL_VECTOR,
    goal=SMALL_ROTATION,  # as balance has it
    goal_spin=SMALL_VECTOR,
    torque=SMALL_VECTOR,  # fed forward
    firmness="f8",  # share of the motor's stiffness and damping in use
)

STEPPING = record(
    swinging="i8",  # the side, or -1
    clock="f8",  # s since the last lift or landing
    lift_off=VECTOR,
    lift_rotation=ROTATION,
    urgency="f8",  # 0 for a step that tidies the stance, 1 for one that catches a fall
    share="f8",  # of a whole step: less for one that the clip began
    load="f8",  # on the foot as it lifted, 0 to 1
    way="f8",  # 1 if a crossing foot passes in front of the other, -1 if behind
    stance_kind="i8",  # see stance_of
    stance=VECTOR,
    tidyings="i8",  # steps taken to tidy this stance
    settled="f8",  # s at rest in a tidy stance
)

RISING = record(
    clip="i8",
    frame="f8",
    heading="f8",
    delay="f8",  # s lost waiting for the body to catch up
    start=("f8", (BONE_COUNT, 4)),  # the pose in which it lay
)

REFLEX = record(
    off="?",
    delay="f8",  # s from the urge to the first movement
    clock="f8",  # s since the urge began
    weight="f8",
    hold="f8",  # s, on a timer of the reflex's own
    way="f8",  # a choice that it keeps through a bout
    quirks=("f8", 2),  # from -1 to 1, drawn for each bout
)

WOUND = record(
    armour="f8",  # taken from the damage of each hit
    damage="f8",  # 0 to 1; it heals slowly
    shock="f8",  # 0 to 1; it soon fades
    weakness="f8",  # share of the strength that those two take away
    ache="f8",  # s for which it will draw a hand
    segment="i8",  # where it was last struck
    point=VECTOR,  # in that segment's frame
)

INJURIES = record(
    any="?",
    wounds=(WOUND, (len(HIT_GROUPS),)),
    stun="f8",  # s left
    senseless="?",
    floored="?",  # by a wound too bad to stand with
    lost=("u1", LIMB_COUNT),
)

GRIP = record(
    holding="?",
    side="i8",
    carried="?",  # whether the rail is the nearest vehicle's
    point=VECTOR,  # in that vehicle's frame, or the world's
    first_rail="i8",  # that vehicle's rows among the rails
    last_rail="i8",
)

CONTROL = record(
    mode="i8",
    clock="f8",  # s in this mode
    parts=(PART, (SEGMENT_COUNT,)),
    centre=VECTOR,  # of mass
    velocity=VECTOR,
    floor="f8",  # height of what it stands or lies on
    slope=VECTOR,  # its gradient, while getting up
    touching=("u1", 2),  # each foot
    footing=("f8", 2),  # 1 for a foot that grips the ground, falling to 0 as it slides or lifts
    load="f8",  # share of its weight that the ground is bearing
    upset="f8",  # m on the reference body: how far the capture point is from where it should be
    stray=VECTOR,  # of the body from where it should be, over the feet
    toppling=VECTOR,  # the direction of the upset, and as long
    gait="i8",
    turning="f8",  # s for which it still counts as turning
    sidling="f8",  # likewise, for any step that is not forwards
    burden=("f8", 2),  # share of the weight that each leg should bear
    trim="f8",  # multiplies the wanted speed
    alarm="f8",  # the fading peak of that
    stumbling="?",
    calm="f8",  # s since it was last upset, or since a fallen body last moved
    waited="f8",  # s by which a foot is late
    shift=VECTOR,  # of the next footfall, from the clip's
    decided=("f8", ACTION_COUNT),  # by a policy, in the actions' units and unmirrored
    nudges=("f8", ACTION_COUNT),  # which ease towards those
    stepping=STEPPING,
    rising=RISING,
    reflexes=(REFLEX, (len(REFLEXES),)),
    wits="f8",  # 1, falling to 0 for someone stunned
    habit="f8",  # from -1 to 1: which leg it leads with, and how markedly
    dice="i8",
    startled="f8",  # s left
    chill="f8",  # 0 to 1
    fright="f8",  # 0 to 1
    blow=VECTOR,  # the way that what startled it was going
    wall=VECTOR,  # the way to the one that it braces against
    wary="f8",  # s for which it looks where it treads
    landed="f8",  # s since a fall ended
    injuries=INJURIES,
    grip=GRIP,
    riding="?",
    felt=VECTOR,  # the acceleration of what it rides on
    tone="f8",  # share of each joint's strength
    assist_force=VECTOR,
    assist_torque=VECTOR,
    events="i8",  # bits, raised this tick
)

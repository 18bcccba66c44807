"""What the controller knows and decides about one physical actor."""

from pratfall.maths.records import ROTATION, VECTOR, record
from pratfall.model.humanoid import BONE_COUNT, SEGMENT_COUNT

FOLLOW, STEP, FALL, DOWN, RISE, LIMP = range(6)
EVENT_KINDS = ("stumbled", "recovered", "fell", "got_up", "arrived", "finished")
STUMBLED, RECOVERED, FELL, GOT_UP, ARRIVED, FINISHED = 1, 2, 4, 8, 16, 32

PART = record(
    position=VECTOR,  # of its joint
    rotation=ROTATION,
    centre=VECTOR,  # of mass
    spin=VECTOR,
    # The rest are in its parent's frame; the pelvis's parent is the world.
    local=ROTATION,
    local_spin=VECTOR,
    posed=ROTATION,  # as the animation has it
    posed_spin=VECTOR,
    goal=ROTATION,  # as balance has it
    goal_spin=VECTOR,
    torque=VECTOR,  # fed forward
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
    settled="f8",  # s at rest in a tidy stance
)

RISING = record(
    clip="i8",
    frame="f8",
    heading="f8",
    delay="f8",  # s lost waiting for the body to catch up
    start=("f8", (BONE_COUNT, 4)),  # the pose in which it lay
)

CONTROL = record(
    mode="i8",
    clock="f8",  # s in this mode
    parts=(PART, (SEGMENT_COUNT,)),
    centre=VECTOR,  # of mass
    velocity=VECTOR,
    floor="f8",  # height of what it stands or lies on
    touching=("u1", 2),  # each foot
    footing=("f8", 2),  # 1 for a foot that grips the ground, falling to 0 as it slides or lifts
    load="f8",  # share of its weight that the ground is bearing
    upset="f8",  # m on the reference body: how far the capture point is from where it should be
    stray=VECTOR,  # of the body from where it should be, over the feet
    trim="f8",  # multiplies the wanted speed
    alarm="f8",  # the fading peak of that
    stumbling="?",
    calm="f8",  # s since it was last upset, or since a fallen body last moved
    waited="f8",  # s by which a foot is late
    shift=VECTOR,  # of the next footfall, from the clip's
    stepping=STEPPING,
    rising=RISING,
    tone="f8",  # share of each joint's strength
    assist_force=VECTOR,
    assist_torque=VECTOR,
    events="i8",  # bits, raised this tick
)

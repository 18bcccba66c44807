"""One row of the world's array of actors, and one of its array of vehicles."""

from pratfall.control.state import CONTROL
from pratfall.face.state import FACE
from pratfall.maths.placements import PLACEMENT
from pratfall.maths.records import VECTOR, record
from pratfall.motion.routes import ROUTE
from pratfall.motion.state import ANIMATION, POSE
from pratfall.motion.terrain import OUTLOOK
from pratfall.rigging.rig import RIG

NO_ACTOR = NO_VEHICLE = -1
TIERS = ("near", "mid", "far")
NEAR, MID, FAR, UNPINNED = 0, 1, 2, -1
MOST_NEARBY = 12
EASING_TIME = 0.35  # s in which a far actor's velocity follows its orders

VEHICLE = record(
    live="?",
    now=PLACEMENT,
    before=PLACEMENT,  # a tick ago
    velocity=VECTOR,
    acceleration=VECTOR,
    spin=VECTOR,
    spin_up=VECTOR,
    bounds=("f8", (2, 3)),  # of its parts, in its own frame
    first_top="i8",
    last_top="i8",
    first_rail="i8",
    last_rail="i8",
)

# What carries an actor's frame. Vectors are in the world.
RIDE = record(
    vehicle="i8",
    nearest="i8",
    gap="f8",  # m to that one
    yaw="f8",  # of the frame
    pivot=VECTOR,  # the point of the floor under the actor
    velocity=VECTOR,  # of that point
    turn_rate="f8",
    felt=VECTOR,  # its acceleration, as the actor senses it
)

# What the engine must be told by a call, and so only when it changes.
SWITCHES = record(limp="?", upright="?", holding="?")

# A far actor's whole motion, in the world.
FAR_MOTION = record(
    position=VECTOR,  # on the floor
    velocity=VECTOR,
    heading="f8",
    wanted_velocity=VECTOR,
    wanted_heading="f8",
    gait="f8",  # see loops.gait_at
    phase="f8",  # 0 to 1
    settling="f8",  # s until the pose that it came with has given way to the loop
    size="f8",  # these two are the rig's, kept here since a far actor's cost is the memory that it touches
    hips_shift=VECTOR,
    posed="?",  # in every tick, since other bones hang on its pose
)

# How someone on their way to a goal departs from their route.
STEERING = record(
    swerve=("f8", 2),  # the shares of the route's velocity that go along it, and to its left
    pace="f8",  # m/s at which it likes to walk
    goal=VECTOR,
    reached="?",
    stalled="f8",  # s for which it has made little way
    lost="?",  # something is between it and its next waypoint
    nearby=("i4", MOST_NEARBY),  # room for a search among its neighbours
)

ACTOR = record(
    id="u4",  # 0 for a free row
    live="?",
    limp_creature="?",  # no humanoid, so never live: its root is the first of its bodies
    tier="i1",  # how it is simulated now
    pin="i1",  # the tier that it was given, or UNPINNED
    kinematic="?",  # pinned to one that has no ragdoll
    physical="?",  # has a ragdoll now
    needs_body="?",
    first_body="i8",  # its rows in the engine's arrays
    first_joint="i8",
    told=SWITCHES,
    shaken="f8",  # s for which it stays physical whatever its speed
    fading="f8",  # s until the motion of the ragdoll that it had has given way to its animation
    parting=VECTOR,  # the velocity, in the world, at which it steps out of a ragdoll that it overlaps
    far_motion=FAR_MOTION,
    top_speeds=VECTOR,  # of its clips on the reference body: forwards, backwards and aside
    route=ROUTE,
    steering=STEERING,
    rig=RIG,
    ride=RIDE,
    outlook=OUTLOOK,
    shown=POSE,  # the result of the tick, in the world
    face=FACE,
    # The rest are in the actor's frame.
    command=VECTOR,  # the wanted velocity
    animation=ANIMATION,
    control=CONTROL,
    pose=POSE,
    pose_before=POSE,
)

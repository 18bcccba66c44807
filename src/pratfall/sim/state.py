"""One row of the world's array of actors, and one of its array of vehicles."""

from pratfall.control.state import CONTROL
from pratfall.face.state import FACE
from pratfall.maths.placements import PLACEMENT
from pratfall.maths.records import VECTOR, record
from pratfall.motion.routes import ROUTE
from pratfall.motion.state import ANIMATION, POSE
from pratfall.motion.terrain import OUTLOOK
from pratfall.rigging.rig import RIG

NO_VEHICLE = -1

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

ACTOR = record(
    live="?",
    limp_creature="?",  # no humanoid, so never live: its root is the first of its bodies
    kinematic="?",  # pinned so, by its tier
    physical="?",  # has a ragdoll now
    needs_body="?",
    first_body="i8",  # its rows in the engine's arrays
    first_joint="i8",
    told=SWITCHES,
    shaken="f8",  # s for which it stays physical whatever its speed
    top_speeds=VECTOR,  # of its clips on the reference body: forwards, backwards and aside
    route=ROUTE,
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

"""What the controller knows and decides about one actor. Vectors are in the actor's frame."""

from typing import Annotated

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.records import Rotation32, Row, Rows, Vector32, Vector64
from pratfall.model.humanoid import BONE_COUNT, HIT_GROUPS, LIMB_COUNT, SEGMENT_COUNT
from pratfall.model.skills import MOST_ACTIONS

UPRIGHT, FALL, DOWN, RISE, LIMP = range(5)
# In rising priority: a later reflex overrides an earlier one.
REFLEXES = (
    *("shiver", "reel", "writhe", "stagger", "trip", "windmill", "flinch", "clutch"),
    *("flail", "catch_fall", "protect_head", "brace", "grab"),
)
(
    SHIVER,
    REEL,
    WRITHE,
    STAGGER,
    TRIP,
    WINDMILL,
    FLINCH,
    CLUTCH,
    FLAIL,
    CATCH_FALL,
    PROTECT_HEAD,
    BRACE,
    GRAB,
) = range(len(REFLEXES))
EVENT_KINDS = (
    *("tripped", "stunned", "stumbled", "recovered", "fell"),
    *("got_up", "arrived", "finished", "grabbed", "lost_grip", "said"),
)
TRIPPED, STUNNED, STUMBLED, RECOVERED, FELL, GOT_UP, ARRIVED, FINISHED, GRABBED, LOST_GRIP, SAID = (
    1 << bit for bit in range(len(EVENT_KINDS))
)


class PartRow(Row):
    position: Vector32  # of its joint
    rotation: Rotation32
    centre: Vector32  # of mass
    velocity: Vector32  # of that
    spin: Vector32
    # The rest are in its parent's frame; the pelvis's parent is the world.
    local: Rotation32
    local_spin: Vector32
    posed: Rotation32  # as the animation has it
    posed_spin: Vector32
    goal: Rotation32  # as balance has it
    goal_spin: Vector32
    correction: Vector32  # the turn that the policy adds to the goal
    torque: Vector32  # fed forward
    firmness: float  # share of the motor's stiffness and damping in use


class TrackingRow(Row):
    urges: Annotated[Floats, "f8", 2]  # to step with each foot
    shifts: Annotated[Floats, "f8", (2, 3)]  # of each foot's next fall, from the clip's
    rolling: Annotated[Floats, "f8", (2, 2, 3)]  # each foot's velocity and spin, as the clip has them
    bends: Annotated[Floats, "f8", 2]  # the goal of each free knee, or 0 while its leg bears weight
    folding: Annotated[Floats, "f8", 2]  # rad/s at which each knee bends beyond the clip's, smoothed
    own_steps: Annotated[Floats, "f8", 2]  # s left of each foot's step that a played clip does not have
    gathering: float  # s for which someone who has just got up turns slowly
    early: float  # s by which a played clip has been hurried
    bracing: float  # how far it means to stand with the feet apart, 0 to 1
    rise_rate: float  # m/s at which the posed hips rise from the clip's, smoothed
    expected_velocity: Vector64  # the animation's, as fast as a body can take it up


class RisingRow(Row):
    clip: int
    frame: float
    heading: float
    time: float  # s since it began, at its pace
    blend_time: float
    blended: float  # how far the goals have gone from how it lay to the clip's, 0 to 1
    rate: float  # of playback, which is negative while it gets down
    turning: float  # rad/s
    thwarted: int  # 1 if it failed in turning over to the left, and -1 to the right
    failures: int  # attempts from the back that have failed, in its life
    steering: float  # of a crawler, from -1 to 1, which is to the left
    delay: float  # s lost waiting for the body to catch up
    start: Annotated[Floats, "f8", (BONE_COUNT, 4)]  # the pose in which it lay


class ReflexRow(Row):
    off: bool
    delay: float  # s from the urge to the first movement
    clock: float  # s since the urge began
    weight: float
    hold: float  # s, on a timer of the reflex's own
    way: float  # a choice that it keeps through a bout
    quirks: Annotated[Floats, "f8", 2]  # from -1 to 1, drawn for each bout


class LurchRow(Row):
    """How a hard shove pitches the trunk over."""

    shove: Vector64  # the way that it sends the body. Its length fades from 1 or less.
    lean: Vector64  # the same, as the trunk follows it
    time: float  # these four are drawn for each bout: see `reflexes/lurch.py`. The time is 0 between bouts.
    bow: float
    turn: float
    width: float


class SettlingRow(Row):
    """The gesture that ends a stagger."""

    gesture: int  # 0 if there is none
    turn: float  # from -1 to 1: how far round to the left the shove came from
    share: float  # from 0 to 1: how far it has gone into the gesture


class WoundRow(Row):
    armour: float  # taken from the damage of each hit
    damage: float  # 0 to 1; it heals slowly
    shock: float  # 0 to 1; it soon fades
    weakness: float  # share of the strength that those two take away
    ache: float  # s for which it will draw a hand
    segment: int  # where it was last struck
    point: Vector64  # in that segment's frame


class InjuriesRow(Row):
    any: bool
    wounds: Annotated[Rows[WoundRow], len(HIT_GROUPS)]
    stun: float  # s left
    senseless: bool
    floored: bool  # by a wound too bad to stand with
    lost: Annotated[Ints, "u1", LIMB_COUNT]


class TemperamentRow(Row):
    """See `Actor.set_temperament`."""

    strength: float
    alertness: float
    will: float
    dizziness: float


class GripRow(Row):
    holding: bool
    side: int
    carried: bool  # whether the rail is the nearest vehicle's
    point: Vector64  # in that vehicle's frame, or the world's
    further: Vector64  # another point of the rail, in the same frame as `point`
    hollow: Vector64  # where the rail lies in the closed hand, from the hand's centre of mass
    first_rail: int  # that vehicle's rows among the rails
    last_rail: int


class ControlRow(Row):
    mode: int
    clock: float  # s in this mode
    parts: Annotated[Rows[PartRow], SEGMENT_COUNT]
    centre: Vector64  # of mass
    velocity: Vector64
    floor: float  # height of what it stands or lies on
    slope: Vector64  # its gradient, while down or getting up
    touching: Annotated[Ints, "u1", 2]  # each foot
    gaps: Annotated[Floats, "f8", (2, 2)]  # m under each foot's heel and toe
    slips: Annotated[Floats, "f8", 2]  # m/s at which the stillest part of each sole slides
    footing: Annotated[
        Floats, "f8", 2
    ]  # 1 for a foot that grips the ground, falling to 0 as it slides or lifts
    load: float  # share of its weight that the ground is bearing
    upset: float  # m on the reference body: how far the capture point is from where it should be
    stray: Vector64  # of the body from where it should be, over the feet
    toppling: Vector64  # the direction of the upset, and as long
    leeway: float  # how much of that is excused, during a played clip and just after it
    alarm: float  # the fading peak of the upset
    stumbling: bool
    lurch: LurchRow
    settling: SettlingRow
    calm: float  # s since it was last upset, or since a fallen body last moved
    decided: Annotated[Floats, "f4", MOST_ACTIONS]  # by the policy for its mode, within ±1
    actions: Annotated[Floats, "f4", MOST_ACTIONS]  # which ease towards those
    tracking: TrackingRow
    rising: RisingRow
    reflexes: Annotated[Rows[ReflexRow], len(REFLEXES)]
    temperament: TemperamentRow
    lapse: float  # s before someone who is not alert answers a shove
    reeling: float  # s for which it has been dizzy
    draining: float  # tone lost each second by someone who is dying
    crawling: bool  # it is to go on hands and knees
    wits: float  # 1, falling to 0 for someone stunned
    habit: float  # from -1 to 1: which leg it leads with, and how markedly
    dice: int
    startled: float  # s left
    chill: float  # 0 to 1
    fright: float  # 0 to 1
    blow: Vector64  # the way that what startled it was going
    wall: Vector64  # the way to the one that it braces against
    bystander: Vector64  # the hips of someone who is in its way, while it is off balance
    bystander_girth: float  # m, or 0 if there is nobody
    wary: float  # s for which it looks where it treads
    landed: float  # s since a fall ended
    injuries: InjuriesRow
    grip: GripRow
    burden: Vector64  # N on the two hands, of what they hold, which the body balances against
    recoil: Vector64  # N on the two hands, of a throw or a shove, which is too brief to balance against
    afloat: bool  # in water too deep to get up in
    riding: bool
    braced: bool  # as a rider is who has nowhere to go
    felt: Vector64  # the acceleration of what it rides on
    tone: float  # share of each joint's strength
    assist_force: Vector64
    assist_torque: Vector64
    events: int  # bits, raised this tick

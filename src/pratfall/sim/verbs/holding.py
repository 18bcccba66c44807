"""What an actor has in their hands: a loose prop, or someone else."""

from collections.abc import Callable

import numpy as np

from pratfall.control.reflexes.grab import GRIP_SHARE
from pratfall.control.state import RISE, UPRIGHT
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import HANDS, PELVIS
from pratfall.model.recording import GRAVITY, TICK
from pratfall.physics.grips import Grip
from pratfall.sim.ragdolls.hits import SlotEvent
from pratfall.sim.verbs.hands import aim_hands, shown_bodies
from pratfall.sim.verbs.performer import UP, GaveUp, Performer, Script, Subjects, VerbEvent, facing

PALM = 0.02  # m from a hand's middle to what it holds
SLIPPED = 0.2  # m between a hand and its handhold, at which a prop is dropped
HOLDING_GRIP = 0.25  # how far the fingers close on a prop; see rigging/fingers.py
SLIDING = 0.33  # share of its friction that a dragged body has, as it slides on its clothes
FIRM = 0.6  # share of a grip's full force that is used on someone who is down
GENTLE = 0.06  # share of a grip's full force that is used on someone on their feet
TORN_AWAY = 0.5  # m between each hand and the wrist that it holds, at which the grip is lost
LEAN = np.array([0.62, 1, 0.62])  # share of a pull that it balances against, along each axis
STRAINING = 500.0  # how fast it leans further while a dragged body lags
MOST_STRAIN = 300.0  # N·s/m: the most extra pull that it leans for, for each m/s of its wanted speed
FASTEST = 10.0  # m/s of a prop in animated hands
FEELING_TIME = 0.17  # s over which a pull is averaged
CARRYING_HEIGHT = 0.14  # m of a load over the hips
BELLY_ROOM = 0.03  # m between the belly and a load
HIGH = 0.7  # share of the way from its centre to its top, at which it is held


class Holder(Performer):
    def __init__(
        self,
        world: Subjects,
        slot: int,
        events: list[SlotEvent],
        begin: Callable[[int, Callable[["Holder"], Script]], None],
    ) -> None:
        """`begin` gives another actor a script."""
        super().__init__(world, slot, events)
        self.begin = begin
        self.prop: int | None = None
        self.partner: int | None = None  # the slot of whoever it pulls
        self.grips: list[Grip] = []
        # A held prop's two handholds in its own frame, and its rotation in the holder's.
        self.handholds: Floats = np.zeros((2, 3))
        self._turn = quaternions.identity()
        self.offset: Floats = np.zeros(3)  # where the hands are to be, from the hips, in the heading's axes
        self._strain = 0.0
        self.borne = 0.0  # share of its weight

    @property
    def holds(self) -> bool:
        return self.prop is not None or self.partner is not None

    def hands(self) -> Floats:
        bodies, segments = shown_bodies(self.row)[list(HANDS)], self.row["rig"]["segments"][list(HANDS)]
        return np.asarray(bodies[:, :3] + quaternions.rotate(bodies[:, 3:], segments["centre"]))

    def pose_of(self, number: int) -> Floats:
        """Of a prop, unless it has gone or someone else has it."""
        if (
            number not in self.world.props.bodies
            or self.world.props.holders.get(number, self.slot) != self.slot
        ):
            raise GaveUp
        return self.world.props.pose(number)

    def set_prop(self, number: int, pose: Floats, velocity: Floats) -> None:
        """`velocity` is over what the actor stands on."""
        self.world.props.move(number, pose, np.array([*velocity + self.row["ride"]["velocity"], 0, 0, 0]))

    def handholds_of(self, number: int) -> Floats:
        """On a prop's two sides as this actor faces it, in its frame. High, so that it hangs upright."""
        shape, pose = self.world.props.bodies[number].shape, self.world.props.pose(number)
        left, up = quaternions.rotate(quaternions.inverse(pose[3:]), [np.cross(UP, facing(self.heading)), UP])
        ways = quaternions.normalised(
            [side * shape.reach(side) + up * shape.reach(up) * HIGH for side in (left, -left)]
        )
        return np.array(
            [way * shape.reach(way) + side * PALM for way, side in zip(ways, (left, -left), strict=True)]
        )

    def reach_for(self, points: Floats, grip: float) -> None:
        """With the palms facing each other."""
        inwards = quaternions.normalised(points[::-1] - points)
        aim_hands(self.row, points, inwards, grip)

    def carrying_offset(self, number: int) -> Floats:
        shape, pose = self.world.props.bodies[number].shape, self.world.props.pose(number)
        back = quaternions.rotate(quaternions.inverse(pose[3:]), -facing(self.heading))
        belly = self.row["rig"]["segments"][PELVIS + 1]
        depth = float(belly["middle"][2] + belly["radius"] + np.abs(belly["half_axes"][:, 2]).sum())
        ahead = max(depth + BELLY_ROOM + shape.reach(back), 0.27 * self.size)
        return np.array([0, CARRYING_HEIGHT * self.size, ahead])

    def take(self, number: int) -> None:
        pose, heading = self.pose_of(number), quaternions.about(UP, -self.heading)
        self.prop, self.handholds = number, self.handholds_of(number)
        self.world.props.holders[number] = self.slot
        self._turn = quaternions.multiply(heading, pose[3:])
        self.offset = quaternions.rotate(heading, pose[:3] - self.row["shown"]["hips"])

    def let_go(self, event: VerbEvent = "dropped") -> None:
        for grip in self.grips:
            grip.release()
        if self.partner is not None:
            self.world.drags.release(self.partner)
            if ragdoll := self.world.ragdolls.humanoids.get(self.partner):
                ragdoll.scale_friction(1)
        if self.prop is not None:
            del self.world.props.holders[self.prop]
            self.tell(event)
        self.prop, self.partner, self.grips = None, None, []
        self.row["control"]["burden"] = self.row["control"]["recoil"] = self.borne = self._strain = 0

    def grip(self, other: int, body: int, hand: int, point: Floats, share: float = 1) -> Grip:
        """Of a body of the ragdoll or the prop with this number."""
        pool, rig = self.world.ragdolls, self.row["rig"]
        held = self.world.props.bodies.get(other) or pool.bodies_of(other)
        force = (
            GRIP_SHARE
            * rig["segments"][hand - 1]["strength"]
            * self.row["control"]["temperament"]["strength"]
        )
        points = np.array([rig["segments"][hand]["centre"], point])
        return self.world.physics.grip(
            pool.humanoids[self.slot], hand, held, body, points, float(force * share)
        )

    def haul(self, hand: int) -> None:
        """In each tick, of the partner by that hand. Someone with no ragdoll drags them by a spring."""
        world = self.world
        if self.partner is None or not world.make_physical(self.partner):
            self.let_go()
            return
        other = world.table.rows[self.partner]
        lying = other["control"]["mode"] not in (UPRIGHT, RISE)
        world.ragdolls.humanoids[self.partner].scale_friction(SLIDING if lying else 1)
        if not self.physical:
            world.drags.take(self.partner, hand, None, self.hands().mean(axis=0))
        elif not (self.grips and all(grip.holds for grip in self.grips)):
            world.drags.release(self.partner)
            wrist = other["rig"]["segments"][hand]["anchor"]
            self.grips = [
                self.grip(self.partner, hand - 1, own, wrist, FIRM if lying else GENTLE) for own in HANDS
            ]
        elif min(grip.gap for grip in self.grips) > TORN_AWAY:
            self.tell("lost_grip")
            self.let_go()
        else:
            self._lean(other["control"]["velocity"], lying)

    def _lean(self, velocity: Floats, lying: bool) -> None:
        """Against the pull that it feels, and further if the partner does not keep up at that velocity."""
        control, wanted = self.row["control"], self.row["animation"]["intent"]["wanted_velocity"]
        lag = float((wanted - velocity * 1.5) @ wanted)
        self._strain = min(max(self._strain + lag * STRAINING * TICK, 0), MOST_STRAIN)
        force = (
            self.turned_in(np.sum([grip.force for grip in self.grips], axis=0)) * LEAN - self._strain * wanted
        )
        control["burden"] += (force * lying - control["burden"]) * (TICK / FEELING_TIME)

    def keep_hold(self) -> None:
        """In each tick. A ragdoll bears the prop by its grips, and anyone else has it put in their hands."""
        if self.prop is None:
            return
        props, heading = self.world.props, quaternions.about(UP, self.heading)
        centre = self.row["shown"]["hips"] + quaternions.rotate(heading, self.offset)
        turn = quaternions.multiply(heading, self._turn)
        sides = quaternions.rotate(turn, self.handholds)
        self.reach_for(centre + sides, HOLDING_GRIP)
        if not self.physical:
            before = props.pose(self.prop)
            velocity = (self.hands().mean(axis=0) - sides.mean(axis=0) - before[:3]) / TICK
            velocity = np.clip(velocity, -FASTEST, FASTEST) + self.velocity + UP * GRAVITY * TICK / 2
            self.set_prop(self.prop, np.array([*before[:3], *turn]), velocity)
            return
        if not (self.grips and all(grip.holds for grip in self.grips)):
            self.grips = [self.grip(self.prop, 0, *each) for each in zip(HANDS, self.handholds, strict=True)]
        mass = props.bodies[self.prop].mass
        self.row["control"]["burden"] = self.turned_in(UP * (-mass * GRAVITY * self.borne))
        if max(grip.gap for grip in self.grips) > SLIPPED:
            self.let_go()

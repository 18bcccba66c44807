"""What hits have done to a body, and how it mends. A damage of 1 is all that a part can take."""

from pratfall.control.reflexes.flinch import startle
from pratfall.control.state import STUNNED, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, length, put_vec, unit
from pratfall.model.humanoid import ARM_GROUP, HEAD_GROUP, HIT_GROUPS, LEG_GROUP
from pratfall.model.recording import TICK
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

GROUP_COUNT = len(HIT_GROUPS)
HEALING = 0.01  # damage that heals each second
SHOCK_FADE = 0.7  # shock that fades each second
SHOCK = 1.6  # shock from a damage of 1
JOLT = 0.25  # shock from each N·s/kg of a hit's impulse
LASTING_LOSS = 0.25  # share of its strength that any part loses to a damage of 1
TRUNK_LOSS = 0.65  # share of its strength that the trunk loses to full shock
NECK_LOSS = 0.9  # share of its strength that the neck loses to full shock
ARM_LOSS = 0.95  # share of its strength that an arm loses to full shock
LEG_LOSS = 0.35  # share of its strength that a leg loses to full shock
LAME = 0.6  # damage at which a limp is at its worst
DROPPING = 0.8  # damage to the trunk or a leg that fells someone
BEARABLE = 0.65  # damage under which they can get up again
CRIPPLED_VIGOUR = 0.12  # share of its strength left to a leg that is too hurt to stand on
CRAWLING_VIGOUR = 0.4  # share left to such a leg in a crawl, since it can still be knelt on
LEAST_STUN = 0.05  # damage to the head, in one hit, that stuns
KNOCK_OUT = 0.6  # damage to the head, in one hit, that leaves someone senseless
STUN_TIME = 1.0  # s that any stun lasts
LONGER_STUN = 6.0  # s more for a damage of 1
DAZED_WITS = 0.4  # the wits of someone who is stunned, which divide each reflex's delay
LEAST_ACHE = 0.1  # damage, in one hit, that draws a hand to the wound
ACHE_TIME = 1.5  # s that any ache lasts
LONGER_ACHE = 8.0  # s more for a damage of 1


@kernel
def wound(control: ControlRow, rig: RigRow, segment: int, point: Vec, impulse: Vec, damage: float) -> float:
    """Returns the damage that got through. `point` is in the segment's frame, `impulse` in the actor's."""
    injuries, group = control.injuries, rig.segments[segment].group
    hurt = injuries.wounds[group]
    taken, jolt = max(damage - hurt.armour, 0.0), length(impulse) / rig.mass
    hurt.damage = min(hurt.damage + taken, 1.0)
    hurt.shock = min(hurt.shock + SHOCK * taken + JOLT * jolt, 1.0)
    if taken >= LEAST_ACHE:
        hurt.ache, hurt.segment = ACHE_TIME + LONGER_ACHE * hurt.damage, segment
        put_vec(hurt.point, point)
    if group == HEAD_GROUP and taken >= LEAST_STUN:
        control.events |= STUNNED * (injuries.stun == 0.0)
        injuries.stun = max(injuries.stun, STUN_TIME + LONGER_STUN * min(taken, 1.0))
        injuries.senseless |= taken >= KNOCK_OUT
    startle(control, unit(impulse), 2.0 * jolt * (group < LEG_GROUP) + 3.0 * taken)
    injuries.any = True
    return float(taken)


@kernel
def mend(control: ControlRow, animation: AnimationRow) -> None:
    """A tick of healing. It also works out what the wounds now allow."""
    injuries = control.injuries
    injuries.stun = max(injuries.stun - TICK, 0.0)
    injuries.senseless &= injuries.stun > 0.0
    control.wits = 0.0 if injuries.senseless else DAZED_WITS if injuries.stun > 0.0 else 1.0
    injuries.any, worst = injuries.stun > 0.0, 0.0
    for group in range(GROUP_COUNT):
        hurt = injuries.wounds[group]
        hurt.damage = 1.0 if is_lost(control, group) else max(hurt.damage - HEALING * TICK, 0.0)
        hurt.shock, hurt.ache = max(hurt.shock - SHOCK_FADE * TICK, 0.0), max(hurt.ache - TICK, 0.0)
        hurt.weakness = 1.0 - _vigour(control, group)
        injuries.any |= hurt.damage + hurt.shock + hurt.ache > 0.0
        if group < HEAD_GROUP or group >= LEG_GROUP:
            worst = max(worst, hurt.damage)
    injuries.floored = worst >= (BEARABLE if injuries.floored else DROPPING)
    for side in range(2):
        animation.soreness[side] = min(injuries.wounds[LEG_GROUP + side].damage / LAME, 1.0)


@kernel
def is_lost(control: ControlRow, group: int) -> bool:
    return bool(group >= ARM_GROUP and control.injuries.lost[group - ARM_GROUP])


@kernel
def is_whole(control: ControlRow) -> bool:
    lost = control.injuries.lost
    return not (lost[0] or lost[1] or lost[2] or lost[3])


@kernel
def can_stand(control: ControlRow) -> bool:
    return not (control.injuries.floored or control.injuries.senseless)


@kernel
def can_crawl(control: ControlRow) -> bool:
    lost = control.injuries.lost
    return not (control.injuries.senseless or lost[2] or lost[3] or (lost[0] and lost[1]))


@kernel
def is_aching(control: ControlRow) -> bool:
    for group in range(GROUP_COUNT):  # noqa: SIM110 - a kernel has no generators
        if control.injuries.wounds[group].ache > 0.0:
            return True
    return False


@kernel
def can_use_arm(control: ControlRow, side: int) -> bool:
    return bool(control.injuries.wounds[ARM_GROUP + side].weakness < 0.5)


@kernel
def _vigour(control: ControlRow, group: int) -> float:
    hurt, loss = control.injuries.wounds[group], TRUNK_LOSS
    shock = hurt.shock
    if is_lost(control, group):
        return 0.0
    if group >= LEG_GROUP:
        if control.injuries.floored and hurt.damage >= BEARABLE:
            return CRAWLING_VIGOUR if control.crawling else CRIPPLED_VIGOUR
        loss = LEG_LOSS
    elif group >= ARM_GROUP:
        loss = ARM_LOSS
    elif group == HEAD_GROUP:
        loss, shock = NECK_LOSS, max(shock, min(control.injuries.stun, 1.0))
    return float((1.0 - LASTING_LOSS * hurt.damage) * (1.0 - loss * shock))
